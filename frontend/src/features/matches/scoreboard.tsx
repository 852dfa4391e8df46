import clsx from "clsx";
import { kindLabel } from "@/api/kinds";
import { isActive } from "@/api/status";
import type { Match, Seat } from "@/api/types";
import { SimulatedBadge } from "@/components/runs/status-badge";
import { number } from "@/lib/format";
import { PayoffMatrix } from "./payoff-matrix";
import { plannedRounds, seatName } from "./seats";
import { scoreAfter, type Tally } from "./tally";
import type { Playback } from "./use-playback";

type Props = { match: Match; round: Tally | undefined; playback: Playback; large: boolean };

const OUTCOME_WORDS: Record<string, string> = { CC: "Both cooperate", DD: "Both defect" };

const isDecided = ({ match, playback }: Props) => playback.atEnd && match.status === "completed";

const does = (match: Match, seat: Seat, verb: string) =>
  `${seatName(match, seat)} ${verb}${match.players[seat].traits.waits_for_person ? "" : "s"}`;

function caption(props: Props): string {
  const { match, round, playback } = props;
  if (isDecided(props)) {
    const lead = match.score_a - match.score_b;
    return lead === 0 ? "A draw" : `${does(match, lead > 0 ? "a" : "b", "win")} by ${number(Math.abs(lead))}`;
  }
  if (!round) return isActive(match.status) && playback.available === 0 ? "Waiting for the first moves…" : "";

  return (
    OUTCOME_WORDS[round.a.move + round.b.move] ??
    `Only ${does(match, round.a.move === "D" ? "a" : "b", "defect").replace(/^You /, "you ")}`
  );
}

/** Sized in em, so that the projector view only has to set a font size. */
export function Scoreboard(props: Props) {
  const { match, round, playback, large } = props;
  const planned = plannedRounds(match);
  return (
    <div
      className={clsx(
        "grid grid-cols-2 items-center gap-x-[1.5em] gap-y-2 px-4 py-[1em] leading-snug sm:grid-cols-[1fr_auto_1fr]",
        large && "text-[clamp(0.875rem,min(1.6vw,2.7vh),2.25rem)]",
      )}
    >
      <Side match={match} seat="a" round={round} />
      <div className="col-span-2 flex items-center justify-center gap-[1.5em] max-sm:order-first sm:col-span-1">
        <div className="max-lg:hidden">
          <PayoffMatrix match={match} round={round} />
        </div>
        <div className="w-[15em] max-w-full max-lg:text-center max-sm:w-full">
          <p data-testid="round" className="font-semibold text-[1.3em] tabular-nums tracking-tight">
            Round {number(playback.round)}
            {planned !== undefined && <span className="font-normal text-muted"> of {number(planned)}</span>}
          </p>
          <p
            className={clsx(
              "min-h-[1.5em]",
              // The last word may wrap. Before it, the page must stand still.
              isDecided(props) ? "wrap-anywhere line-clamp-3 font-medium text-accent" : "truncate text-muted",
            )}
          >
            {caption(props)}
          </p>
        </div>
      </div>
      <Side match={match} seat="b" round={round} />
    </div>
  );
}

function Side({ match, seat, round }: { match: Match; seat: Seat; round: Tally | undefined }) {
  const player = match.players[seat];
  const payoff = round?.[seat].payoff;
  const mirrored = seat === "b" && "flex-row-reverse";
  return (
    <div className={clsx("min-w-0", seat === "b" && "text-right")}>
      <p className="truncate font-semibold text-[1.15em] tracking-tight">{seatName(match, seat)}</p>
      <p className={clsx("flex h-[1.7em] items-center gap-2 text-[0.86em] text-muted", mirrored)}>
        <span className="truncate">{player.model?.model ?? kindLabel(player)}</span>
        {player.simulated && <SimulatedBadge />}
      </p>
      <p className={clsx("flex flex-wrap items-baseline gap-x-[0.6em] tabular-nums", mirrored)}>
        <span
          data-testid={`score-${seat}`}
          className="wrap-anywhere font-semibold text-[3em] leading-[1.1] tracking-tight"
        >
          {number(scoreAfter(round, seat))}
        </span>
        {payoff !== undefined && (
          <span className="text-[1.15em] text-muted">
            {payoff < 0 ? "−" : "+"}
            {number(Math.abs(payoff))}
          </span>
        )}
      </p>
    </div>
  );
}
