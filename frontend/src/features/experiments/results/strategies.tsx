import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { api, isPassing, type Schemas, unwrap } from "@/api/client";
import { analysisOf, type Experiment, type Stat } from "@/api/experiments";
import { ChartCard } from "@/components/chart/chart-card";
import { SHARE_AXIS } from "@/components/chart/figure";
import { LinkedCell } from "@/components/results/linked-cell";
import { spreadOf, statColumns } from "@/components/results/stat";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Notice } from "@/components/ui/notice";
import { PagedTable } from "@/components/ui/paged-table";
import { Loaded } from "@/components/ui/states";
import { Td, Th } from "@/components/ui/table";
import { Term } from "@/components/ui/tooltip";
import { fixed, number, percent, range } from "@/lib/format";
import { EVERYONE, type Slice } from "../slice";
import { useChoices } from "../use-choices";
import { Candidates } from "./candidates";
import { LeftOut, SubjectCell } from "./cells";
import { intervalFigure } from "./interval-figure";

type Fit = Schemas["Fit"];
type Props = { slice: Slice; fits: Fit[] };

const MOST_DRAWN = 8;
const LEAST_SHARE = 0.005;

function shareOf(fit: Fit, name: string): Stat {
  const [ci_low = null, ci_high = null] = fit.share_intervals?.[name] ?? [];
  return { mean: fit.shares[name] ?? null, ci_low, ci_high, n: fit.units, no_variation: false };
}

/** The strategies that even the interval leaves at nothing would be most of the chart. */
const foundIn = (fit: Fit) =>
  Object.keys(fit.shares)
    .map((name) => ({ fit, name, stat: shareOf(fit, name) }))
    .filter(({ stat }) => Math.max(stat.mean ?? 0, stat.ci_high ?? 0) >= LEAST_SHARE)
    .sort((a, b) => (b.stat.mean ?? 0) - (a.stat.mean ?? 0));

/** A bar for each strategy found in each agent, in the agent's colour. */
function sharesFigure(slice: Slice, fits: Fit[]) {
  const found = fits.flatMap(foundIn);
  return intervalFigure({
    rows: found.map(({ fit, name }) => `${slice.labelOf(fit)}: ${name}`),
    rowTitle: "Agent and strategy",
    series: fits.map((fit) => ({
      name: "",
      look: slice.lookOf(fit),
      stats: found.map((each) => (each.fit === fit ? each.stat : undefined)),
    })),
    barred: true,
    x: { name: "Estimated share", ...SHARE_AXIS },
    format: (value) => percent(value, 1),
    lines: (stat, format) => [
      `${format(stat.mean)} (${spreadOf(stat, format, "no interval")})`,
      `n = ${number(stat.n)} units`,
    ],
  });
}

export function Strategies({ experiment, slice }: { experiment: Experiment; slice: Slice }) {
  const [{ candidates }, choose] = useChoices();
  const query = { candidates, agent: slice.agent === EVERYONE ? undefined : slice.agent, level: slice.level };
  const estimates = useQuery({
    ...analysisOf(experiment, "strategies", query, 20_000),
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/api/v1/experiments/{id}/strategies", {
          signal,
          params: { path: { id: experiment.id }, query },
        }),
      ),
  });
  const fits = useMemo(() => estimates.data?.fits.filter(slice.holds) ?? [], [estimates.data, slice]);
  if (candidates && estimates.error && !isPassing(estimates.error)) {
    return (
      <Notice tone="danger">
        <p>{estimates.error.message}</p>
        <Button size="sm" className="mt-2" onClick={() => choose({ candidates: undefined })}>
          Use the standard candidates
        </Button>
      </Notice>
    );
  }
  return (
    <Loaded query={estimates}>
      {() =>
        fits.length > 0 && (
          <div
            aria-busy={estimates.isPlaceholderData}
            className="flex flex-col gap-4 aria-busy:cursor-progress"
          >
            <Shares experiment={experiment} slice={slice} fits={fits} />
            <Fits slice={slice} fits={fits} />
          </div>
        )
      }
    </Loaded>
  );
}

function Shares({ experiment, slice, fits }: Props & { experiment: Experiment }) {
  const [{ candidates }, choose] = useChoices();
  const names = Object.keys(fits[0]?.shares ?? {});
  const chosen = candidates?.split(",") ?? names;
  const figure = useMemo(() => sharesFigure(slice, fits.slice(0, MOST_DRAWN)), [slice, fits]);
  return (
    <ChartCard
      title="Estimated strategies"
      description={`The mix of known strategies that best explains the moves (SFEM), with 95% bootstrap intervals, n = ${range(fits.map(({ units }) => units))} units. A unit is a subject, or else a match. Strategies with no share are left out.`}
      filename={slice.filename("strategies")}
      condition={slice.condition}
      figure={figure}
      rows={() =>
        fits.flatMap((fit) =>
          names.map((strategy) => ({
            ...slice.columnsOf(fit),
            strategy,
            ...statColumns(shareOf(fit, strategy)),
            beta: fit.beta,
            gamma: fit.gamma,
            log_likelihood: fit.log_likelihood,
          })),
        )
      }
    >
      <LeftOut shown={MOST_DRAWN} total={fits.length} what="agents" />
      <Candidates
        experiment={experiment}
        chosen={chosen}
        onChange={(list) => choose({ candidates: list.join() })}
      />
    </ChartCard>
  );
}

const COLUMNS = {
  β: "The chance that a move is the one its strategy intends. Near 0.5, the candidates explain nothing.",
  γ: "The same slips as a noise level: 1 / ln(β / (1 − β)).",
  "ln L": "The log-likelihood of the fit.",
};

function Fits({ slice, fits }: Props) {
  return (
    <Card flush title="Fits" description="Strategies with a share of 0.5% or more.">
      <PagedTable
        label="Fits"
        rows={fits}
        head={
          <>
            <Th pinned>Agent</Th>
            <Th>Shares</Th>
            {Object.entries(COLUMNS).map(([name, explanation]) => (
              <Th key={name} numeric>
                <Term explanation={explanation}>{name}</Term>
              </Th>
            ))}
            <Th numeric>Units</Th>
          </>
        }
      >
        {(fit) => (
          <>
            <SubjectCell slice={slice} subject={fit} />
            <Td className="min-w-44 sm:min-w-64">
              <p className="flex flex-wrap gap-x-4">
                {Object.entries(fit.shares)
                  .filter(([, share]) => share >= LEAST_SHARE)
                  .sort(([, a], [, b]) => b - a)
                  .map(([name, share]) => (
                    <span key={name} className="whitespace-nowrap">
                      {name} <span className="font-medium tabular-nums">{percent(share, 1)}</span>
                    </span>
                  ))}
              </p>
              {fit.indistinguishable.map((names) => (
                <p key={names.join()} className="text-caution text-xs">
                  These data cannot tell apart {names.join(", ")}: only their total is known.
                </p>
              ))}
              {fit.fitted_units < fit.units && (
                <p className="text-muted text-xs">Fitted on a sample of {number(fit.fitted_units)} units.</p>
              )}
            </Td>
            <Td numeric>{fixed(fit.beta, 3)}</Td>
            <Td numeric>{fixed(fit.gamma, 3)}</Td>
            <Td numeric>{fixed(fit.log_likelihood)}</Td>
            <LinkedCell link={slice.matchesOf(fit)}>
              <span className="link">{number(fit.units)}</span>
            </LinkedCell>
          </>
        )}
      </PagedTable>
    </Card>
  );
}
