import { Badge } from "@/components/ui/badge";
import { Table, Td, Th } from "@/components/ui/table";
import { columnsIn, type Preview, type Role, rolesIn } from "./mapping";

const SHOWN_ROWS = 5;

/** The top of the file, each column marked with what it is read as. */
export function FirstRows({ preview: { columns, rows, mapping } }: { preview: Preview }) {
  const roles = rolesIn(mapping.shape);
  const rolesOf = (column: string) =>
    (Object.keys(roles) as Role[]).filter((role) => columnsIn(mapping[role], columns).includes(column));
  return (
    <Table label="The first rows">
      <thead>
        <tr className="align-top">
          {[...columns.entries()].map(([index, column]) => (
            <Th key={index}>
              <span className="font-mono text-ink">{column || "(no heading)"}</span>
              <span className="mt-1 flex h-5 gap-1">
                {rolesOf(column).map((role) => (
                  <Badge key={role} tone="accent">
                    {roles[role]}
                  </Badge>
                ))}
              </span>
            </Th>
          ))}
        </tr>
      </thead>
      <tbody className="font-mono text-xs">
        {[...rows.slice(0, SHOWN_ROWS).entries()].map(([line, row]) => (
          <tr key={line}>
            {[...columns.keys()].map((index) => (
              <Td key={index} className="max-w-48 truncate">
                {row[index]}
              </Td>
            ))}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
