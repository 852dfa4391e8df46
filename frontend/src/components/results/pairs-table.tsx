import clsx from "clsx";
import type { Schemas } from "@/api/client";
import { PagedTable } from "@/components/ui/paged-table";
import { Td, Th } from "@/components/ui/table";
import { Term } from "@/components/ui/tooltip";
import { pValue, signed } from "@/lib/format";
import { type Format, StatValue } from "./stat";

type Props = {
  pairs: Schemas["PairDifference"][];
  /** For each side's own mean. */
  format: Format;
  ofShares: boolean;
  nameOf?: (side: string) => string;
};

const NAME = "wrap-anywhere";

/** Every pair's difference, with p-values that allow for how many pairs there are. */
export function PairsTable({ pairs, format, ofShares, nameOf = (side) => side }: Props) {
  if (pairs.length === 0)
    return <p className="px-4 pt-2 pb-4 text-muted">No two of them have this figure.</p>;
  const side = (name: string, mean: number) => (
    <>
      {nameOf(name)}
      <span className="block text-[0.6875rem] text-muted tabular-nums leading-4">{format(mean)}</span>
    </>
  );
  return (
    <PagedTable
      label="All pairs"
      rows={pairs}
      head={
        <>
          <Th>First</Th>
          <Th>Second</Th>
          <Th numeric>
            <Term
              explanation={`The first minus the second${ofShares ? ", in percentage points" : ""}, with the 95% interval of this pair alone.`}
            >
              Difference
            </Term>
          </Th>
          <Th numeric>
            <Term explanation="The two-sided p-value, adjusted by Holm’s method for the number of pairs. It is bold below 0.05.">
              p, Holm
            </Term>
          </Th>
        </>
      }
    >
      {(pair) => (
        <>
          <Td className={NAME}>{side(pair.a, pair.first_mean)}</Td>
          <Td className={NAME}>{side(pair.b, pair.second_mean)}</Td>
          <Td numeric>
            <StatValue stat={pair} format={(value) => signed(value, ofShares)} n={pair.n} />
          </Td>
          <Td numeric className={clsx((pair.p_holm ?? 1) < 0.05 ? "font-semibold" : "text-muted")}>
            {pValue(pair.p_holm)}
          </Td>
        </>
      )}
    </PagedTable>
  );
}
