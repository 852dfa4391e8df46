import clsx from "clsx";
import { Check, Plus } from "lucide-react";
import type { ComponentProps } from "react";

export const CHIP = "inline-flex h-7 max-w-full items-center gap-1 rounded-md border px-2 text-[0.8125rem]";

/** One of many that can each be on or off. */
export function ToggleChip({ on, className, children, ...rest }: ComponentProps<"button"> & { on: boolean }) {
  const Icon = on ? Check : Plus;
  return (
    <button
      type="button"
      {...rest}
      aria-pressed={on}
      className={clsx(
        CHIP,
        on ? "border-accent/40 bg-accent-soft text-accent" : "bg-surface hover:border-line-strong",
        className,
      )}
    >
      <Icon className={clsx("-ml-0.5 size-3.5 shrink-0", !on && "text-muted")} />
      <span className="truncate">{children}</span>
    </button>
  );
}
