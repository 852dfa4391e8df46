import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";

/** Scrolls sideways on a narrow screen. Fill it with thead, tbody and tr, and the cells below. */
export function Table({ label, children }: { label: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section aria-label={label} tabIndex={0} className="scrolls-sideways relative -outline-offset-2">
      <table className="w-full text-left [&_tbody_tr]:border-t">{children}</table>
    </section>
  );
}

const CELL = "px-2 py-2 first:pl-4 last:pr-4 sm:px-3";

type ThProps = ComponentProps<"th"> & {
  numeric?: boolean;
  /** It stays in view while the other columns scroll. */
  pinned?: boolean;
};

export function Th({ numeric, pinned, className, scope = "col", ...rest }: ThProps) {
  const style = clsx(
    CELL,
    scope === "col" ? "whitespace-nowrap font-medium text-muted text-xs" : "font-normal",
    numeric && "text-right",
    pinned && "sticky left-0 z-1 bg-surface bg-clip-padding",
    className,
  );
  return <th scope={scope} className={style} {...rest} />;
}

export function Td({ numeric, className, ...rest }: ComponentProps<"td"> & { numeric?: boolean }) {
  return (
    <td className={clsx(CELL, numeric && "whitespace-nowrap text-right tabular-nums", className)} {...rest} />
  );
}
