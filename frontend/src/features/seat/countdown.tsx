import clsx from "clsx";
import { Timer } from "lucide-react";
import { useEffect, useReducer } from "react";

const HURRY_SECONDS = 5;

export function Countdown({ deadline }: { deadline: number }) {
  const [, tick] = useReducer((ticks: number) => ticks + 1, 0);
  useEffect(() => {
    const timer = setInterval(tick, 250);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.ceil((deadline - Date.now()) / 1000));
  return (
    <p
      role="timer"
      className={clsx(
        "flex shrink-0 items-center gap-1 font-semibold text-xl tabular-nums",
        seconds <= HURRY_SECONDS && "text-danger",
      )}
    >
      <Timer className="size-5" />
      {seconds} s
    </p>
  );
}
