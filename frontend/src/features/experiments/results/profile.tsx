import { useMemo } from "react";
import { ChartCard } from "@/components/chart/chart-card";
import { SHARE_AXIS } from "@/components/chart/figure";
import { TRAITS } from "@/components/results/metric-label";
import { statColumns } from "@/components/results/stat";
import { Card } from "@/components/ui/card";
import { PagedTable } from "@/components/ui/paged-table";
import { Th } from "@/components/ui/table";
import { matchRange, percent, words } from "@/lib/format";
import type { Slice } from "../slice";
import {
  LeftOut,
  MatchesCell,
  MetricCells,
  MetricHeads,
  OVER_REPLICATES,
  SubjectCell,
  useMetrics,
} from "./cells";
import { intervalFigure } from "./interval-figure";

const MOST_DRAWN = 8;

/** Headings for the catalogue's groups. Outcomes are in the standings, and rules under adherence. */
const TITLES: Record<string, string> = {
  profile: "Profile in numbers",
  fingerprint: "Memory-one fingerprint",
};
const ELSEWHERE = ["outcomes", "rule"];

export function Profile({ slice }: { slice: Slice }) {
  const { standings } = slice;
  const { catalogue } = useMetrics();
  const figure = useMemo(
    () =>
      intervalFigure({
        rows: TRAITS.map(words),
        rowTitle: "Trait",
        series: slice.standings.slice(0, MOST_DRAWN).map((each) => ({
          name: slice.labelOf(each),
          look: slice.lookOf(each),
          stats: TRAITS.map((name) => each.metrics[name]),
        })),
        x: { name: "Share", ...SHARE_AXIS },
        format: (value) => percent(value, 1),
      }),
    [slice],
  );
  const measured = catalogue.filter(
    ({ name, group }) => !ELSEWHERE.includes(group) && standings.some(({ metrics }) => metrics[name]?.n),
  );
  const groups = [...new Set(measured.map(({ group }) => group))].sort(
    (a, b) => Number(b === "profile") - Number(a === "profile"),
  );
  const cells = standings.flatMap((each) =>
    TRAITS.flatMap((trait) =>
      each.metrics[trait] ? { ...slice.columnsOf(each), trait, ...statColumns(each.metrics[trait]) } : [],
    ),
  );
  return (
    <>
      <ChartCard
        title="Behavioural profile"
        description={`The five traits of Fontana, Pierri and Aiello, over all opponents. Means with 95% intervals, n = ${matchRange(cells.map(({ n }) => n).filter(Boolean))}. A trait whose situation never arose has no mark.`}
        filename={slice.filename("profile")}
        condition={slice.condition}
        figure={figure}
        rows={() => cells}
      >
        <LeftOut shown={MOST_DRAWN} total={standings.length} what="agents" />
      </ChartCard>
      {groups.map((group) => (
        <MetricsCard
          key={group}
          slice={slice}
          title={TITLES[group] ?? words(group)}
          names={measured.filter((each) => each.group === group).map(({ name }) => name)}
        />
      ))}
    </>
  );
}

function MetricsCard({ slice, title, names }: { slice: Slice; title: string; names: string[] }) {
  return (
    <Card flush title={title} description={OVER_REPLICATES}>
      <PagedTable
        label={title}
        rows={slice.standings}
        head={
          <>
            <Th pinned>Agent</Th>
            <MetricHeads names={names} />
            <Th numeric>Matches</Th>
          </>
        }
      >
        {(standing) => {
          const link = slice.matchesOf(standing);
          return (
            <>
              <SubjectCell slice={slice} subject={standing} />
              <MetricCells names={names} metrics={standing.metrics} n={standing.matches} link={link} />
              <MatchesCell {...standing} link={link} />
            </>
          );
        }}
      </PagedTable>
    </Card>
  );
}
