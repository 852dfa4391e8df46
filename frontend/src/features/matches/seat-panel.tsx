import clsx from "clsx";
import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { isActive } from "@/api/status";
import type { Match, Round, Seat } from "@/api/types";
import { isCompact, isDrawn } from "@/components/state-machine/state-diagram";
import { Acting } from "@/components/ui/acting";
import { Loading } from "@/components/ui/states";
import { useCanAct } from "@/hooks/use-session";
import { MovePad } from "./human/move-pad";
import { OwnProfile } from "./human/own-profile";
import { Reasoning } from "./reasoning";
import { RuleAtWork } from "./rule-at-work";
import { handSetRound, humanSeat, isBeingPlayedByHand, isInRoom, isSecret, seatName } from "./seats";
import type { Tally } from "./tally";
import type { Playback } from "./use-playback";

type Props = {
  match: Match;
  seat: Seat;
  shown: Tally[];
  /** Those that have arrived in full. */
  rounds: Round[];
  playback: Playback;
  large: boolean;
  onOpen: (round: number) => void;
};

const Aside = ({ children }: { children: ReactNode }) => (
  <p className="m-auto px-4 pb-4 text-center text-muted">{children}</p>
);

function contentOf({
  match,
  seat,
  shown,
  rounds,
  playback,
  onOpen,
}: Props): [caption: string, content: ReactNode] {
  const { traits, rule, model } = match.players[seat];
  if (traits.waits_for_person && isInRoom(match))
    return ["in a room", <Aside key="student">This is a student’s seat, played from a phone.</Aside>];
  if (traits.waits_for_person) {
    if (isActive(match.status)) {
      const pad = (
        <Acting otherwise={<Aside>A person is playing this seat.</Aside>}>
          <MovePad match={match} seat={seat} arrived={playback.available} onMove={playback.follow} />
        </Acting>
      );
      return ["press C or D", pad];
    }
    if (isSecret(match))
      return ["are waiting", <Aside key="resume">Resume to play on, or cancel to see how you played.</Aside>];
    return ["and how you played", <OwnProfile key="profile" match={match} seat={seat} />];
  }
  if (rule && !model) {
    const work = isSecret(match) ? (
      <Aside>Its state would give its next move away, so it is shown when the match ends.</Aside>
    ) : shown.length === handSetRound(match, seat) ? (
      <Aside>This move was set by hand.</Aside>
    ) : (
      <RuleAtWork rule={rule} seat={seat} shown={shown} />
    );
    return ["follows a rule", work];
  }
  if (rounds.length === 0 && shown.length > 0) return ["reasoning", <Loading key="loading" />];
  const told = rounds.slice(0, shown.length);
  const reasons =
    model || told.some((round) => round[seat].reasoning) ? (
      <Reasoning seat={seat} handSet={handSetRound(match, seat)} shown={told} onOpen={onOpen} />
    ) : (
      <Aside>No reasoning was recorded.</Aside>
    );
  return ["reasoning", reasons];
}

/** What is behind a side's moves: a model's reasoning, the state of a rule, or a person's own controls. */
export function SeatPanel(props: Props) {
  const { match, seat, playback, large } = props;
  const [caption, content] = contentOf(props);
  const { rule, model, traits } = match.players[seat];
  const ring = rule && !model && isDrawn(rule) && !isCompact(rule);
  const isPerson = humanSeat(match) === seat;
  const hasPad = useCanAct() && isPerson && isBeingPlayedByHand(match);
  const thinking =
    (model || traits.is_own) && match.status === "running" && playback.round === playback.available;
  return (
    <section
      aria-label={`${seatName(match, seat)}: ${caption}`}
      className={clsx(
        "flex min-w-0 flex-col overflow-hidden rounded-xl border bg-surface",
        large
          ? "min-h-44 text-[clamp(1rem,min(1.6vw,2.7vh),2.25rem)]"
          : ring
            ? "min-h-72 md:min-h-96"
            : match.game.chat || match.game.tools
              ? "min-h-72"
              : "min-h-48 md:min-h-56",
        hasPad
          ? "max-md:sticky max-md:bottom-0 max-md:z-10 max-md:-mx-4 max-md:min-h-0 max-md:rounded-none max-md:border-line-strong max-md:border-x-0 max-md:pt-2 max-md:[&>h2]:sr-only"
          : isPerson && !isActive(match.status) && "max-md:order-first",
      )}
    >
      <h2 className="shrink-0 truncate px-4 pt-3 pb-1 font-semibold text-[1.07em] leading-normal tracking-tight">
        {seatName(match, seat)}
        <span className="ml-[0.5em] font-normal text-[0.85em] text-muted tracking-normal">{caption}</span>
        {thinking && (
          <LoaderCircle
            aria-label="Waiting for its next move"
            role="img"
            className="ml-[0.5em] inline size-[0.85em] text-muted motion-safe:animate-spin"
          />
        )}
      </h2>
      {/* Only a person's panel may grow: the others change every round, and the page must stand still. */}
      <div className={clsx("flex min-h-0 grow flex-col", !isPerson && "basis-0")}>{content}</div>
    </section>
  );
}
