import { type ReactNode, useState } from "react";
import { Pager } from "./pager";
import { Table } from "./table";

type Props<Row> = {
  label: string;
  head: ReactNode;
  rows: Row[];
  size?: number;
  children: (row: Row, index: number) => ReactNode;
};

/** A table of rows that are all at hand, a page at a time. `head` and `children` give cells. */
export function PagedTable<Row>({ label, head, rows, size = 20, children }: Props<Row>) {
  const [wanted, setPage] = useState(1);
  const page = Math.max(1, Math.min(wanted, Math.ceil(rows.length / size)));
  const shown = [...rows.entries()].slice((page - 1) * size, page * size);
  return (
    <>
      <Table label={label}>
        <thead>
          <tr>{head}</tr>
        </thead>
        <tbody>
          {shown.map(([index, row]) => (
            <tr key={index}>{children(row, index)}</tr>
          ))}
        </tbody>
      </Table>
      <Pager page={page} size={size} total={rows.length} onChange={setPage} />
    </>
  );
}
