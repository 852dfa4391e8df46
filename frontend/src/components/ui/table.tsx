import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";

/** Scrolls sideways on a narrow screen. Fill it with thead, tbody and tr, and the cells below. */
export function Table({ label, children }: { label: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section aria-label={label} tabIndex={0} className="relative overflow-x-auto -outline-offset-2">
      <table className="w-full text-left [&_tbody_tr]:border-t">{children}</table>
    </section>
  );
}

const CELL = "px-3 py-2 first:pl-4 last:pr-4";

export function Th({
  numeric,
  className,
  scope = "col",
  ...rest
}: ComponentProps<"th"> & { numeric?: boolean }) {
  const style = scope === "col" ? "whitespace-nowrap font-medium text-muted text-xs" : "font-normal";
  return <th scope={scope} className={clsx(CELL, style, numeric && "text-right", className)} {...rest} />;
}

export function Td({ numeric, className, ...rest }: ComponentProps<"td"> & { numeric?: boolean }) {
  return (
    <td className={clsx(CELL, numeric && "whitespace-nowrap text-right tabular-nums", className)} {...rest} />
  );
}
