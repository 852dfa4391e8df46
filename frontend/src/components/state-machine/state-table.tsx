import { useState } from "react";
import type { Machine } from "@/api/types";
import { MoveChip } from "@/components/moves/move-chip";
import { Pager } from "@/components/ui/pager";
import { Table, Td, Th } from "@/components/ui/table";
import { percent } from "@/lib/format";
import { OUTCOMES } from "./machine-edges";

const PAGE_SIZE = 12;

export function StateTable({ machine: { states } }: { machine: Machine }) {
  const [wanted, setPage] = useState(1);
  const page = Math.min(wanted, Math.ceil(states.length / PAGE_SIZE));
  const start = (page - 1) * PAGE_SIZE;
  const rows = states.slice(start, start + PAGE_SIZE).map((state, row) => ({ ...state, index: start + row }));
  return (
    <div className="overflow-clip rounded-lg border">
      <Table label="States">
        <thead>
          <tr>
            <Th pinned>State</Th>
            <Th>Plays</Th>
            {OUTCOMES.map((outcome) => (
              <Th key={outcome}>After {outcome}</Th>
            ))}
          </tr>
        </thead>
        <tbody className="whitespace-nowrap">
          {rows.map(({ index, name, cooperate, next }) => (
            <tr key={index}>
              <Th scope="row" pinned>
                {name}
              </Th>
              <Td>{cooperate % 1 ? `${percent(cooperate)} C` : <MoveChip move={cooperate ? "C" : "D"} />}</Td>
              {OUTCOMES.map((outcome, column) => (
                <Td key={outcome} className="text-muted">
                  {states[next[column] ?? 0]?.name}
                </Td>
              ))}
            </tr>
          ))}
        </tbody>
      </Table>
      <p className="border-t px-4 py-2 text-muted text-xs">
        Play starts in the first state. Each outcome, own move first, leads to the state in its column.
      </p>
      <Pager page={page} size={PAGE_SIZE} total={states.length} onChange={setPage} />
    </div>
  );
}
