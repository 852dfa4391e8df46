import { useMemo } from "react";
import { type Match, type Round, SEATS } from "@/api/types";
import { Card } from "@/components/ui/card";
import { plural } from "@/lib/format";
import { differingRounds } from "./forks/differences";
import { useOriginal } from "./forks/fork-cards";
import { MoveRibbons } from "./move-ribbons";
import { PlaybackControls } from "./playback-controls";
import { Scoreboard } from "./scoreboard";
import { movesOf, plannedRounds, seatName } from "./seats";
import type { Tally } from "./tally";
import type { Playback } from "./use-playback";

type Props = {
  match: Match;
  played: Tally[];
  rounds: Round[];
  playback: Playback;
  large: boolean;
  onOpen: (round: number) => void;
};

/** The scoreboard, the ribbons and the playback controls. */
export function Stage({ match, played, rounds, playback, large, onOpen }: Props) {
  const lines = useMemo(
    () =>
      SEATS.map((seat) => ({
        seat,
        moves: movesOf(played, seat),
        chosen: rounds.map((round) => round[seat].chosen).join(""),
      })),
    [played, rounds],
  );
  const ribbons = lines.map(({ seat, moves, chosen }) => ({
    name: seatName(match, seat),
    moves: moves.slice(0, playback.round),
    chosen,
  }));
  const original = useOriginal(match).data;
  const differing = useMemo(() => (original ? differingRounds(played, original) : []), [played, original]);
  const differingSoFar = differing.filter((round) => round <= playback.round);
  const before =
    match.fork && original
      ? SEATS.map((seat) => ({
          name: `#${original.id} ${seatName(original, seat)}`,
          moves: original[`moves_${seat}`].slice(0, playback.round),
          aside: true,
        }))
      : [];
  return (
    <Card flush>
      <Scoreboard match={match} round={played[playback.round - 1]} playback={playback} large={large} />
      <div className="border-t px-4 pt-2">
        <MoveRibbons
          ribbons={[...ribbons, ...before]}
          branchAt={match.fork?.round}
          differing={differingSoFar}
          length={plannedRounds(match)}
          current={playback.round}
          onOpen={onOpen}
          large={large}
        />
        {original && (
          <p className="pb-2 text-muted text-xs">
            ≠ differs from the original: {plural(differingSoFar.length, "round")}
            {playback.atEnd ? "" : " so far"}.
          </p>
        )}
        {match.game.noise > 0 && (
          <p className="pb-2 text-muted text-xs">A dashed outline marks a move that noise flipped.</p>
        )}
      </div>
      <PlaybackControls playback={playback} traces={ribbons} length={plannedRounds(match)} />
    </Card>
  );
}
