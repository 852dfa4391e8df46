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
        <div className="flex items-start justify-between gap-3 px-4 pt-3.5">
          <div className="wrap-anywhere min-w-0">
            <h2 className="font-semibold text-[0.9375rem] tracking-tight">{title}</h2>
            {description && <p className="mt-0.5 text-muted text-xs">{description}</p>}
          </div>
          {actions && <div className="-mt-0.5 flex shrink-0 items-center gap-1">{actions}</div>}
        </div>
      )}
      <div className={clsx("flex flex-1 flex-col", flush ? title && "pt-2" : "gap-4 p-4")}>{children}</div>
    </section>
  );
}
