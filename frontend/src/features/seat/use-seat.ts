import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { api, hasStatus, isPassing, unwrap } from "@/api/client";
import { followSeat } from "./follow-seat";
import { type Guess, lead, type Move, type Seat } from "./seat";

const UNSEEN_DROPS = 4;
const PATIENCE_MS = 8000;

/** For a request that is safe to repeat: it is sent until the server has answered it. */
const INSISTENT = {
  retry: (_failures: number, error: Error) => isPassing(error),
  retryDelay: () => 500 + 1000 * Math.random(),
  meta: { inline: true },
};

export type Sitting = ReturnType<typeof useSeat>;

/** A student's seat as it changes, and what they can do in it. */
export function useSeat(code: string, key: string, onGone: () => void) {
  const [known, setKnown] = useState<{ seat: Seat; at: number }>();
  const [lost, setLost] = useState(false);
  const heard = useRef(0);

  const options = () => ({
    params: { path: { code } },
    headers: { Authorization: `Bearer ${key}` },
    signal: AbortSignal.timeout(PATIENCE_MS),
  });

  /** The socket and the requests overtake one another. `winsTie` is for a seat that play has not moved on. */
  function take(seat: Seat, winsTie: boolean) {
    const next = { seat, at: Date.now() };
    heard.current++;
    setLost(false);
    setKnown((old) => (!old || lead(seat, old.seat) >= (winsTie ? 0 : 1) ? next : old));
  }

  async function ask(request: Parameters<typeof unwrap<Seat>>[0]) {
    const before = heard.current;
    try {
      const seat = await unwrap(request);
      take(seat, heard.current === before);
    } catch (error) {
      if (hasStatus(error, 401)) onGone();
      throw error;
    }
  }

  const hear = useEffectEvent((seat: Seat) => take(seat, true));
  const lose = useEffectEvent(onGone);
  // Where a network lets no socket through, this alone keeps the game going.
  const poll = useEffectEvent((drops: number) => {
    if (drops > 1)
      ask(api.GET("/api/v1/rooms/{code}/seat", options())).catch(() => setLost(drops >= UNSEEN_DROPS));
  });
  useEffect(() => followSeat(code, key, { onSeat: hear, onDrop: poll, onGone: lose }), [code, key]);

  const move = useMutation({
    ...INSISTENT,
    mutationFn: (body: { stage: number; round: number; move: Move }) =>
      ask(api.POST("/api/v1/rooms/{code}/moves", { ...options(), body })),
  });
  const guess = useMutation({
    ...INSISTENT,
    scope: { id: "guess" }, // in turn, so that the last one given is the one that stays
    mutationFn: (body: { stage: number; guess: Guess }) =>
      ask(api.PATCH("/api/v1/rooms/{code}/seat", { ...options(), body })),
  });
  async function leave() {
    await unwrap(api.DELETE("/api/v1/rooms/{code}/seat", options())).catch((error) => {
      if (!hasStatus(error, 401)) throw error;
    });
  }

  const seconds = known?.seat.seconds_left;
  const deadline = known && seconds != null ? known.at + 1000 * seconds : null;
  return { seat: known?.seat, deadline, lost, move, guess, leave };
}
