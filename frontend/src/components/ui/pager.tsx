import { ChevronLeft, ChevronRight, ChevronsLeft, ChevronsRight } from "lucide-react";
import { number, plural } from "@/lib/format";
import { Button, IconButton } from "./button";

type Props = {
  /** Counted from 1. */
  page: number;
  size: number;
  total: number;
  onChange: (page: number) => void;
};

export function Pager({ page, size, total, onChange }: Props) {
  const last = Math.max(1, Math.ceil(total / size));
  if (last === 1 && page === 1) return null;
  if (page > last) {
    return (
      <div className="flex flex-col items-center gap-3 not-first:border-t px-4 py-10 text-center">
        <p className="text-muted">This page is past the end of the list, which has {plural(last, "page")}.</p>
        <Button onClick={() => onChange(last)}>Go to the last page</Button>
      </div>
    );
  }
  const step = (label: string, icon: typeof ChevronLeft, to: number) => (
    <IconButton label={label} icon={icon} disabled={to === page || to < 1} onClick={() => onChange(to)} />
  );
  return (
    <div className="flex items-center border-t py-1.5 pr-2 pl-4">
      <p className="flex-1 text-muted text-xs tabular-nums">
        {number((page - 1) * size + 1)}–{number(Math.min(total, page * size))} of {number(total)}
      </p>
      {step("First page", ChevronsLeft, 1)}
      {step("Previous page", ChevronLeft, page - 1)}
      {step("Next page", ChevronRight, Math.min(last, page + 1))}
      {step("Last page", ChevronsRight, last)}
    </div>
  );
}
