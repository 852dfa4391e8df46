import clsx from "clsx";
import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "./button";

const ROWS_AT_ONCE = 40;

type Props<T> = {
  /** What a row is, such as "level". */
  noun: string;
  rows: readonly T[];
  /** What the Add button adds. */
  next: T;
  /** The fewest rows that may be left. */
  least?: number;
  /** Short rows flow side by side. */
  inline?: boolean;
  onChange: (rows: T[]) => void;
  /** `number` counts from 1. */
  children: (row: T, setRow: (row: T) => void, number: number) => ReactNode;
};

/** A list whose rows are edited in place, added and removed. */
export function RowList<T>({ noun, rows, next, least = 0, inline, onChange, children }: Props<T>) {
  const [most, setMost] = useState(ROWS_AT_ONCE);
  function add() {
    setMost(Math.max(most, rows.length + 1));
    onChange([...rows, next]);
  }
  return (
    <div className={clsx("flex gap-2", inline ? "flex-wrap items-center" : "flex-col")}>
      {[...rows.slice(0, most).entries()].map(([index, row]) => (
        <div key={index} className={clsx("flex items-start", inline ? "w-32" : "gap-1")}>
          <div className="min-w-0 flex-1">
            {children(row, (changed) => onChange(rows.with(index, changed)), index + 1)}
          </div>
          <Button
            aria-label={`Remove ${noun} ${index + 1}`}
            variant="ghost"
            size="icon"
            icon={X}
            disabled={rows.length <= least}
            onClick={() => onChange(rows.toSpliced(index, 1))}
          />
        </div>
      ))}
      <div className="flex gap-2">
        <Button size="sm" icon={Plus} onClick={add}>
          Add a {noun}
        </Button>
        {rows.length > most && (
          <Button size="sm" variant="ghost" onClick={() => setMost(most + ROWS_AT_ONCE)}>
            Show more of the {rows.length}
          </Button>
        )}
      </div>
    </div>
  );
}
