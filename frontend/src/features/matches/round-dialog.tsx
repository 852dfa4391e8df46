import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ChevronLeft, ChevronRight, GitFork } from "lucide-react";
import { api, isPassing, unwrap } from "@/api/client";
import { type Call, type Entrant, type Match, type Round, SEATS } from "@/api/types";
import { CallView } from "@/components/calls/call-view";
import { MoveChip } from "@/components/moves/move-chip";
import { SimulatedBadge } from "@/components/runs/status-badge";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { TextBlock } from "@/components/ui/text-block";
import { number as figure, percent } from "@/lib/format";
import { useOriginal } from "./forks/fork-cards";
import { stateOfLastMove } from "./rule-at-work";
import { handSetRound, seatName } from "./seats";
import { TurnTalk } from "./turn-talk";

type Props = {
  match: Match;
  rounds: Round[];
  number: number;
  onOpen: (round: number) => void;
  onClose: () => void;
  /** Left out where no fork can be made. */
  onFork?: () => void;
};

/** One round under the microscope: each seat's exact prompts and raw replies. */
export function RoundDialog({ match, rounds, number, onOpen, onClose, onFork }: Props) {
  const round = rounds[number - 1];
  const { fork } = match;
  const inherited = fork && number < fork.round + Math.sign(fork.changed_moves.length) ? fork : null;
  const { error } = useOriginal(match);
  const orphaned = error !== null && !isPassing(error);
  const calls = useQuery({
    queryKey: ["match", match.id, "calls", number, Boolean(round)],
    queryFn: () =>
      unwrap(
        api.GET("/api/v1/matches/{id}/calls", {
          params: { path: { id: match.id }, query: { round: number, limit: 1000 } },
        }),
      ),
  });
  return (
    <Dialog
      wide
      title={`Round ${number}`}
      description={
        round ? "What each side was asked, and what it answered." : "This round has not been completed."
      }
      onClose={onClose}
    >
      <div className="flex gap-2">
        <Button size="sm" icon={ChevronLeft} disabled={number <= 1} onClick={() => onOpen(number - 1)}>
          Previous
        </Button>
        <Button size="sm" disabled={number >= rounds.length} onClick={() => onOpen(number + 1)}>
          Next
          <ChevronRight />
        </Button>
        {round && onFork && (
          <Button size="sm" icon={GitFork} className="ml-auto" onClick={onFork}>
            Fork from here
          </Button>
        )}
      </div>
      {inherited && orphaned && (
        <Notice>
          This round was copied from match {inherited.match}, which was deleted with its prompts and replies.
        </Notice>
      )}
      {inherited && !orphaned && (
        <Notice>
          This round was copied from{" "}
          <Link
            to="/matches/$id"
            params={{ id: String(inherited.match) }}
            search={{ round: number }}
            className="link"
          >
            match {inherited.match}
          </Link>
          , which holds its prompts and replies.
        </Notice>
      )}
      <div className="grid gap-6 md:grid-cols-2">
        {SEATS.map((seat) => {
          const player = match.players[seat];
          const turn = round?.[seat];
          const state =
            turn && player.rule?.states[stateOfLastMove(player.rule, seat, rounds.slice(0, number))];
          return (
            <section key={seat} aria-label={seatName(match, seat)} className="flex min-w-0 flex-col gap-3">
              <div className="flex min-h-9 items-center gap-2 border-b pb-2">
                {turn && (
                  <MoveChip move={turn.move} flipped={turn.move !== turn.chosen} className="text-sm" />
                )}
                <h3 className="truncate font-semibold text-base">{seatName(match, seat)}</h3>
                {player.simulated && <SimulatedBadge />}
                {number === handSetRound(match, seat) && <Badge tone="accent">Set by hand</Badge>}
                {turn && (
                  <span className="ml-auto shrink-0 text-muted tabular-nums">
                    got {figure(turn.payoff)}, total {figure(turn.score)}
                  </span>
                )}
              </div>
              {turn && turn.move !== turn.chosen && (
                <p>
                  It chose {turn.chosen}, and noise flipped that to {turn.move}.
                </p>
              )}
              {turn?.p_cooperate != null && (
                <p>
                  Its chance of cooperating was{" "}
                  <b className="font-semibold">{percent(turn.p_cooperate, 1)}</b>, read from token
                  probabilities.
                </p>
              )}
              {turn && <TurnTalk turn={turn} />}
              {inherited ? (
                <p className="wrap-anywhere whitespace-pre-line">{turn?.reasoning}</p>
              ) : (
                <Loaded query={calls}>
                  {({ items }) => (
                    <SeatCalls
                      calls={items.filter((call) => call.seat === seat)}
                      player={player}
                      state={state?.name}
                      reasoning={turn?.reasoning}
                    />
                  )}
                </Loaded>
              )}
            </section>
          );
        })}
      </div>
    </Dialog>
  );
}

type SeatCallsProps = { calls: Call[]; player: Entrant; state?: string; reasoning?: string | null };

function SeatCalls({ calls, player, state, reasoning }: SeatCallsProps) {
  if (player.traits.runs_in_thread) {
    return reasoning ? (
      <TextBlock label="Its reasoning" text={reasoning} />
    ) : (
      <p className="text-muted">Its own code chooses its moves, and gave no reasoning for this round.</p>
    );
  }
  if (calls.length === 0) {
    return (
      <p className="wrap-anywhere text-muted">
        {player.traits.waits_for_person
          ? "A person chose this move."
          : state && !player.model
            ? `No model was called. The move came from the rule, in its state “${state}”.`
            : `No ${player.traits.is_own ? "" : "model "}call is recorded for this round.`}
      </p>
    );
  }
  return (
    <div className="flex flex-col divide-y">
      {calls.map((call) => (
        <div key={call.id} className="not-first:pt-4 not-last:pb-4">
          <CallView call={call} folded={call !== calls.at(-1)} />
        </div>
      ))}
    </div>
  );
}
