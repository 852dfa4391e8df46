import { useEffect, useRef, useState } from "react";
import type { Match } from "@/api/types";
import { keepPlace, keptPlace } from "@/lib/playback-place";
import { recall, remember } from "@/lib/storage";

/** Rounds a second. */
export const SPEEDS = [0.25, 0.5, 1, 2, 5, 20];
const DEFAULT_SPEED = 2;

export type Playback = ReturnType<typeof usePlayback>;

/**
 * The round on show. The server plays as fast as it can; this walks through the `available` rounds at the
 * viewer's pace, and waits at the newest for more unless the match is `complete`.
 */
export function usePlayback(
  match: Pick<Match, "id" | "created_at" | "rounds_played">,
  available: number,
  complete: boolean,
) {
  const [place, setPlace] = useState(() => keptPlace(match) ?? { round: match.rounds_played, playing: true });
  const [speed, setSpeed] = useState(
    () => SPEEDS.find((each) => String(each) === recall("sessionStorage", "speed")) ?? DEFAULT_SPEED,
  );
  const steppedAt = useRef(0);
  const round = Math.min(place.round, available);
  const atEnd = complete && round === available;
  const advancing = place.playing && place.round < available;

  useEffect(() => keepPlace(match, place), [match, place]);

  useEffect(() => {
    if (!advancing) return;
    const timer = setTimeout(
      () => {
        steppedAt.current = performance.now();
        setPlace((now) => (now === place ? { ...now, round: now.round + 1 } : now));
      },
      steppedAt.current + 1000 / speed - performance.now(),
    );
    return () => clearTimeout(timer);
  }, [advancing, place, speed]);

  function go(to: number, playing: boolean) {
    steppedAt.current = performance.now();
    setPlace({ round: Math.max(0, Math.min(available, to)), playing });
  }

  return {
    round,
    available,
    atEnd,
    speed,
    playing: place.playing && !atEnd,
    seek: (to: number) => go(to, false),
    toggle: () => (atEnd ? go(0, true) : go(round, !place.playing)),
    play: () => go(round, true),
    /** To the newest round, and on to the next one the moment that it comes. */
    follow() {
      go(available, true);
      steppedAt.current = 0;
    },
    replay: () => go(0, true),
    skipToLatest: () => go(available, true),
    setSpeed(next: number) {
      setSpeed(next);
      remember("sessionStorage", "speed", String(next));
    },
  };
}
