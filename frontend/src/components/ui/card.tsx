import clsx from "clsx";
import type { ReactNode } from "react";

type Props = {
  title?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  /** No padding around the content, for a table. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
};

export function Card({ title, description, actions, flush, className, children }: Props) {
  return (
    <section className={clsx("flex min-w-0 flex-col rounded-xl border bg-surface", className)}>
      {title && (
        <div className="wrap-anywhere px-4 pt-3.5">
          <div className="flex items-start justify-between gap-3">
            <h2 className="min-w-0 font-semibold text-[0.9375rem] tracking-tight">{title}</h2>
            {actions && (
              <div className="-my-1 -mr-1.5 flex min-h-7 shrink-0 items-center gap-1">{actions}</div>
            )}
          </div>
          {description && <p className="mt-1 text-muted text-xs">{description}</p>}
        </div>
      )}
      <div
        className={clsx(
          "flex flex-1 flex-col",
          flush ? ["overflow-clip rounded-b-[inherit]", title ? "pt-2" : "rounded-t-[inherit]"] : "gap-4 p-4",
        )}
      >
        {children}
      </div>
    </section>
  );
}
