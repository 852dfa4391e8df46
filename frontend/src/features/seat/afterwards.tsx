import { Bot, User } from "lucide-react";
import { Badge } from "@/components/ui/badge";
import { Fact } from "@/components/ui/facts";
import { number, percent } from "@/lib/format";
import { nameNearest, plainName, plainRule } from "@/lib/strategy-words";
import { GuessCard } from "./guess-card";
import { History } from "./history";
import type { Seat } from "./seat";
import type { Sitting } from "./use-seat";

const CUT_SHORT = {
  timer: "Time ran out before you moved, so your match ended.",
  stopped: "Your match was stopped early. Its rounds still count.",
};

function whatIsNext({ status, stage, stages, standing }: Seat): string {
  if (status === "closed") return "Thank you for playing.";
  if (stage < stages) return "Keep this page open for the next stage.";
  return standing ? "That was the last stage." : "Your result comes when everyone has finished.";
}

/** For a student whose match has ended. */
export function Afterwards({ seat, guess }: { seat: Seat; guess: Sitting["guess"] }) {
  return (
    <>
      <div role="status" className="px-1">
        <h2 className="font-semibold text-2xl tracking-tight">
          {seat.status === "closed" ? "The room is closed" : "Your match is over"}
        </h2>
        {seat.cut_short && <p className="font-medium text-caution text-sm">{CUT_SHORT[seat.cut_short]}</p>}
        <p className="text-muted text-sm">{whatIsNext(seat)}</p>
      </div>
      {/* Above the place of the move buttons, so that a late tap is no guess. */}
      {seat.can_guess && <GuessCard seat={seat} guess={guess} />}
      <History seat={seat} />
      {seat.standing && <Standing {...seat.standing} />}
      {seat.partners.length > 0 && !seat.can_guess && <Partners partners={seat.partners} />}
    </>
  );
}

function Standing({ score, rank, among, cooperation, nearest }: NonNullable<Seat["standing"]>) {
  return (
    <section aria-label="Your result" className="rounded-xl border bg-surface px-3 py-2.5">
      <dl className="flex justify-between gap-2 tabular-nums [&_dd]:mt-0 [&_dd]:font-semibold [&_dd]:text-xl">
        <Fact label="Total score">{number(score)}</Fact>
        <Fact label="Rank">
          {number(rank)} of {number(among)}
        </Fact>
        <Fact label="You cooperated">{percent(cooperation)}</Fact>
      </dl>
      {nearest[0] && (
        <p className="mt-2 border-t pt-2 text-sm">
          You played most like <b className="font-semibold">{nameNearest(nearest)}</b>.{" "}
          <span className="text-muted">
            {nearest.length > 1 ? "They fit your moves equally well." : plainRule(nearest[0])}
          </span>
        </p>
      )}
    </section>
  );
}

function Partners({ partners }: Pick<Seat, "partners">) {
  return (
    <section
      aria-label="Whom you met"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a long list
      tabIndex={0}
      className="min-h-16 overflow-y-auto rounded-xl border bg-surface px-3 py-2.5"
    >
      <h3 className="text-muted text-xs">Whom you met</h3>
      <ul className="mt-1 flex flex-col gap-1.5 text-sm">
        {[...partners.entries()].toReversed().map(([at, { stage, machine, agent, guess }]) => {
          const Icon = machine ? Bot : User;
          const right = (guess === "machine") === machine;
          return (
            <li key={at} className="flex items-center gap-2">
              <Icon className="size-4 shrink-0 text-muted" />
              <span className="wrap-anywhere min-w-0 flex-1">
                Stage {stage}
                {partners[at - 1]?.stage === stage && ", later"}:{" "}
                <b className="font-semibold">{machine ? "a machine" : "a classmate"}</b>
                {agent && `, ${plainName(agent)}`}
              </span>
              {guess && (
                <Badge tone={right ? "accent" : "caution"}>Guessed {right ? "right" : "wrong"}</Badge>
              )}
            </li>
          );
        })}
      </ul>
    </section>
  );
}
