import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { api, byId, unwrap } from "@/api/client";
import { matchQuery } from "@/api/matches";
import type { Match, Seat } from "@/api/types";
import { pointsOf } from "@/components/game-settings/payoffs";
import { MoveChip, moveName } from "@/components/moves/move-chip";
import { Badge } from "@/components/ui/badge";
import { DOUBLE_CLICK_MS } from "@/components/ui/double-click";
import { number } from "@/lib/format";

const MOVES = ["C", "D"] as const;
type Move = (typeof MOVES)[number];

type Props = {
  match: Match;
  seat: Seat;
  /** How many rounds have reached this page. */
  arrived: number;
  onMove: () => void;
};

export function MovePad({ match, seat, arrived, onMove }: Props) {
  const queryClient = useQueryClient();
  const round = arrived + 1;
  const send = useMutation({
    mutationFn: (body: { round: number; move: Move }) =>
      unwrap(api.POST("/api/v1/matches/{id}/moves", { ...byId(match.id), body })),
    onSettled: () => void queryClient.invalidateQueries(matchQuery(match.id)),
  });
  // A move names its round, and is offered only for the round after the last one seen. So a second press
  // or a second tab can never play a round blind.
  const open = match.open_round?.round === round ? match.open_round : null;
  const given = open?.move ?? (send.variables?.round === round && !send.isError ? send.variables.move : null);
  const yourTurn = open !== null && given === null;

  function play(move: Move) {
    if (!yourTurn) return;
    onMove();
    send.mutate({ round, move });
  }

  // A policy answers faster than a finger taps twice, so the buttons rest after each press.
  const [resting, setResting] = useState(false);
  function press(move: Move) {
    if (resting || !yourTurn) return;
    setResting(true);
    setTimeout(() => setResting(false), DOUBLE_CLICK_MS);
    play(move);
  }

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const move = MOVES.find((each) => each === event.key.toUpperCase());
    const typing = (event.target as Element).closest("input:not([type=range]), select, textarea");
    const covered = document.querySelector("[data-modal]");
    if (move && !typing && !covered && !event.repeat && !event.ctrlKey && !event.metaKey && !event.altKey)
      play(move);
  });
  useEffect(() => {
    window.addEventListener("keydown", onKey);
    return () => window.removeEventListener("keydown", onKey);
  }, []);

  const points = pointsOf(match.game, seat);
  return (
    <div className="flex flex-1 flex-col gap-[0.6em] px-3 pb-3 md:px-4 md:pb-4 leading-normal">
      <p role="status" className={yourTurn ? "font-medium text-accent" : "text-muted"}>
        {yourTurn
          ? `Your move in round ${number(round)}`
          : given
            ? `You chose ${given}. Waiting for the other side…`
            : "Waiting for the other side…"}
      </p>
      {open && (open.message || open.declared) && (
        <p className="wrap-anywhere rounded-lg bg-accent-soft px-[0.6em] py-[0.25em]">
          It says: {open.message && <q>{open.message}</q>}{" "}
          {open.declared && <Badge>Declares {open.declared}</Badge>}
        </p>
      )}
      <div className="grid flex-1 grid-cols-2 gap-3">
        {MOVES.map((move) => (
          // Not `disabled`, which would drop the keyboard's focus after every move.
          <button
            key={move}
            type="button"
            aria-label={moveName(move)}
            aria-keyshortcuts={move}
            aria-disabled={resting || !yourTurn}
            className="flex touch-manipulation flex-wrap content-center items-center justify-center gap-x-[0.5em] gap-y-[0.2em] md:flex-col md:flex-nowrap rounded-lg border border-line-strong p-2 hover:bg-sunken aria-disabled:opacity-50"
            onClick={() => press(move)}
          >
            <MoveChip move={move} className="md:text-[1.3em]" />
            <span className="font-semibold">{moveName(move)}</span>
            <span className="text-[0.8em] text-muted max-md:basis-full md:text-[0.86em]">
              <span className="inline-block">{number(points[`${move}C`])} against C,</span>{" "}
              <span className="inline-block">{number(points[`${move}D`])} against D</span>
            </span>
          </button>
        ))}
      </div>
    </div>
  );
}
