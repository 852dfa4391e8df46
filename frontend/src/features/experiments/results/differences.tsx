import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { ChartCard } from "@/components/chart/chart-card";
import { describeFactors, levelKey } from "@/components/results/levels";
import { LinkedCell } from "@/components/results/linked-cell";
import { StatValue, spreadOf, statColumns } from "@/components/results/stat";
import { SimulatedBadge } from "@/components/runs/status-badge";
import { Card } from "@/components/ui/card";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { PagedTable } from "@/components/ui/paged-table";
import { Td, Th } from "@/components/ui/table";
import { Term } from "@/components/ui/tooltip";
import { number, plural, pValue, range, signed as withSign } from "@/lib/format";
import type { Slice } from "../slice";
import { useMetrics } from "./cells";
import { intervalFigure } from "./interval-figure";

type Comparison = Schemas["Comparison"];
type Row = Comparison["opponents"][number];
type Props = { slice: Slice; comparison: Comparison; first: string; second: string };

const MOST_DRAWN = 30;
const METHODS = { paired: "Paired", welch: "Unpaired", by_replicate: "Clustered" };

/** With what its interval rests on. */
const testOf = ({ method, units }: Pick<Row, "method" | "units">) =>
  `${METHODS[method]}, ${method === "welch" ? plural(units, "match", "matches") : plural(units, "replicate")}`;

function rowLabel(slice: Slice, { agent, opponent, factors }: Row): string {
  const pairing = [agent, opponent].flatMap((slug) => (slug === null ? [] : slice.nameOf(slug))).join(" vs ");
  return [pairing, describeFactors(factors)].filter(Boolean).join(", ");
}

export function Differences({ slice, comparison, first, second }: Props) {
  const { overall, metric, factor } = comparison;
  const opponents = useMemo(
    () =>
      comparison.opponents.toSorted(
        (a, b) => slice.inOrder(a.agent ?? "", b.agent ?? "") || slice.inOrder(a.opponent, b.opponent),
      ),
    [comparison, slice],
  );
  const { find, formatOf } = useMetrics();
  const info = find(metric);
  const inPoints = info?.range?.[0] === 0 && info.range[1] === 1;
  const quantity = `${info?.label ?? metric}: ${first} minus ${second}${inPoints ? ", percentage points" : ""}`;

  const { figure, signed } = useMemo(() => {
    const signed = (value: number | null | undefined) => withSign(value, inPoints);
    const drawn = opponents.slice(0, MOST_DRAWN);
    const rows = ["Overall", ...drawn.map((row) => rowLabel(slice, row))];
    const figure = intervalFigure({
      rows,
      rowTitle: "Opponent",
      series: [{ name: "", stats: [overall ?? undefined, ...drawn] }],
      x: {
        name: `${quantity}${comparison.simulated ? " (simulated)" : ""}`,
        axisLabel: { formatter: signed },
      },
      zeroLine: true,
      format: signed,
      lines: (stat) => [`${signed(stat.mean)} (${spreadOf(stat, signed)})`, `n = ${number(stat.n)}`],
    });
    return { figure, signed };
  }, [slice, comparison.simulated, overall, opponents, quantity, inPoints]);

  function linkTo(row: Row, arm: string) {
    const sameLevels = (factors: Row["factors"]) =>
      Object.entries(row.factors).every(([name, level]) => levelKey(factors[name]) === levelKey(level));
    const isArm = (factors: Row["factors"]) => !factor || levelKey(factors[factor]) === arm;
    const agent = row.agent ?? arm;
    const subject = slice.results.standings.find(
      (each) => each.agent === agent && sameLevels(each.factors) && isArm(each.factors),
    );
    // A row of a room is against "anyone", which is no player.
    const met = slice.results.players.some(({ slug }) => slug === row.opponent) ? [row.opponent] : undefined;
    return slice.matchesOf(subject ?? { agent, factors: row.factors, simulated: false }, met);
  }

  const format = formatOf(metric);
  return (
    <>
      {comparison.warnings.map((warning) => (
        <Notice key={warning} tone="caution">
          {warning}
        </Notice>
      ))}
      {overall && (
        <Card
          title="Overall difference"
          description={quantity}
          actions={comparison.simulated && <SimulatedBadge />}
        >
          <Facts>
            <Fact label="Difference">
              <span className="font-semibold text-2xl tabular-nums">{signed(overall.mean)}</span>
            </Fact>
            <Fact label="95% interval">{spreadOf(overall, signed)}</Fact>
            <Fact label="p, two-sided">{pValue(overall.p_value)}</Fact>
            <Fact label={first}>{format(overall.first_mean)}</Fact>
            <Fact label={second}>{format(overall.second_mean)}</Fact>
            <Fact
              label={
                <Term explanation="The two sides’ intervals are combined by MOVER. Matches that used the same seeds are paired, which allows for their shared random draws. Where only some are paired, the replicate is the unit.">
                  Test
                </Term>
              }
            >
              {testOf(overall)}
            </Fact>
          </Facts>
        </Card>
      )}
      <ChartCard
        title="Difference by opponent"
        description={`With unadjusted 95% intervals, n = ${range(opponents.map(({ n }) => n))} a row.${opponents.length > MOST_DRAWN ? ` The first ${MOST_DRAWN} rows are drawn; the table has all.` : ""}`}
        filename={slice.filename("comparison")}
        figure={figure}
        rows={() =>
          opponents.map((row) => ({
            against: rowLabel(slice, row),
            metric,
            first,
            second,
            first_mean: row.first_mean,
            second_mean: row.second_mean,
            ...statColumns(row),
            method: row.method,
            p_value: row.p_value,
            p_holm: row.p_holm,
            simulated: comparison.simulated,
          }))
        }
      />
      <Card flush title="Tests by opponent">
        <PagedTable
          label="Tests by opponent"
          rows={opponents}
          head={
            <>
              <Th pinned>Against</Th>
              <Th numeric>{first}</Th>
              <Th numeric>{second}</Th>
              <Th numeric>Difference</Th>
              <Th numeric>
                <Term explanation="The two-sided p-value, adjusted by Holm’s method for the number of rows tested.">
                  p, Holm
                </Term>
              </Th>
              <Th>Test</Th>
            </>
          }
        >
          {(row) => (
            <>
              <Th scope="row" pinned className="min-w-28 sm:min-w-40">
                {rowLabel(slice, row)}
              </Th>
              <LinkedCell link={linkTo(row, comparison.a)}>{format(row.first_mean)}</LinkedCell>
              <LinkedCell link={linkTo(row, comparison.b)}>{format(row.second_mean)}</LinkedCell>
              <Td numeric>
                <StatValue stat={row} format={signed} n={row.n} />
              </Td>
              <Td numeric>{pValue(row.p_holm)}</Td>
              <Td className="whitespace-nowrap text-muted">
                {testOf(row)}
                {row.left_out > 0 && `, ${number(row.left_out)} without a partner`}
              </Td>
            </>
          )}
        </PagedTable>
      </Card>
    </>
  );
}
