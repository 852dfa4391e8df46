import { Card } from "@/components/ui/card";
import { PagedTable } from "@/components/ui/paged-table";
import { Select } from "@/components/ui/select";
import { Td, Th } from "@/components/ui/table";
import { Term } from "@/components/ui/tooltip";
import { number, words } from "@/lib/format";
import type { Slice } from "../slice";
import { useChoices } from "../use-choices";
import { MatchesCell, MetricCells, MetricHeads, OVER_MATCHES, SubjectCell, useMetrics } from "./cells";
import { Shortfalls } from "./shortfalls";

/** Every metric of every pairing, one family of metrics at a time. */
export function Pairings({ slice }: { slice: Slice }) {
  const [choices, choose] = useChoices();
  const { catalogue, find } = useMetrics();
  const measured = catalogue.filter(({ name }) => slice.groups.some(({ metrics }) => metrics[name]?.n));
  const families = [...new Set(measured.map(({ group }) => group))];
  const family = families.find((each) => each === find(choices.metric ?? "")?.group) ?? families[0];
  const names = measured.filter(({ group }) => group === family).map(({ name }) => name);
  const picker = (
    <Select
      aria-label="Metrics shown"
      value={family}
      onChange={(next) => choose({ metric: measured.find(({ group }) => group === next)?.name })}
      className="w-40"
    >
      {families.map((each) => (
        <option key={each} value={each}>
          {words(each)}
        </option>
      ))}
    </Select>
  );
  return (
    <>
      <Shortfalls slice={slice} />
      <Card flush title="Pairings" description={OVER_MATCHES} actions={picker}>
        <PagedTable
          label="Pairings"
          rows={slice.groups}
          head={
            <>
              <Th pinned>Agent</Th>
              <Th>Opponent</Th>
              <MetricHeads names={names} />
              <Th numeric>
                <Term explanation="How many different games the matches hold. At 1, the replicates all went the same way.">
                  Distinct
                </Term>
              </Th>
              <Th numeric>Matches</Th>
            </>
          }
        >
          {(group) => {
            const link = slice.matchesOf(group, [group.opponent]);
            return (
              <>
                <SubjectCell slice={slice} subject={group} />
                <Td className="max-w-44 truncate">{slice.nameOf(group.opponent)}</Td>
                <MetricCells names={names} metrics={group.metrics} n={group.matches} link={link} />
                <Td numeric>
                  {!group.distinct_is_exact && "≈ "}
                  {number(group.distinct_trajectories)}
                </Td>
                <MatchesCell {...group} link={link} />
              </>
            );
          }}
        </PagedTable>
      </Card>
    </>
  );
}
