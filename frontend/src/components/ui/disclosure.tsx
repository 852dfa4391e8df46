import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

type Props = {
  title: ReactNode;
  summary?: ReactNode;
  open?: boolean;
  onToggle?: (open: boolean) => void;
  children: ReactNode;
};

/** Folds away what is not always wanted. `summary` says what is inside. */
export function Disclosure({ title, summary, open, onToggle, children }: Props) {
  return (
    <details
      open={open}
      onToggle={({ currentTarget }) => onToggle?.(currentTarget.open)}
      className="min-w-0 [&[open]>summary>svg]:rotate-90"
      // The browser cannot point at a wrong field that is folded away.
      onInvalidCapture={({ currentTarget }) => currentTarget.setAttribute("open", "")}
    >
      <summary className="flex list-none items-start gap-1.5 rounded py-0.5 [&::-webkit-details-marker]:hidden">
        <ChevronRight className="mt-0.5 size-4 shrink-0 text-muted" />
        <span className="shrink-0 font-medium">{title}</span>
        {summary && <span className="ml-1 min-w-0 truncate text-muted">{summary}</span>}
      </summary>
      <div className="mt-3 flex flex-col gap-4">{children}</div>
    </details>
  );
}
