import { type ReactNode, useEffect } from "react";

type Props = {
  title: string;
  /** A small line above the title, such as a link to the list. */
  parent?: ReactNode;
  badges?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
};

/** The page's heading, which also names the browser's tab. */
export function PageHeader({ title, parent, badges, description, actions }: Props) {
  useEffect(() => {
    document.title = `${title} · PD Arena`;
  }, [title]);
  return (
    <div className="mb-1 flex flex-wrap items-end justify-between gap-x-6 gap-y-3">
      <div className="wrap-anywhere min-w-0">
        {parent && <div className="mb-1 text-muted text-xs [&_a:hover]:underline">{parent}</div>}
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <h1 className="mr-1 font-semibold text-2xl tracking-tight">{title}</h1>
          {badges}
        </div>
        {description && <p className="mt-1 max-w-3xl text-muted">{description}</p>}
      </div>
      {actions && (
        <div className="flex flex-wrap items-center gap-2 max-sm:gap-1.5 max-sm:[&>:not([aria-label])]:px-2.5 max-sm:[&>:not([aria-label])>svg]:hidden">
          {actions}
        </div>
      )}
    </div>
  );
}
