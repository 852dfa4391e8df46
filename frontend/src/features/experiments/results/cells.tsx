/** The parts that every table of results is made of. */
import { useQuery } from "@tanstack/react-query";
import { Link, type LinkOptions } from "@tanstack/react-router";
import type { Results, Stat } from "@/api/experiments";
import { metricsQuery } from "@/api/metrics";
import { LinkedCell } from "@/components/results/linked-cell";
import { formatMetric, MetricLabel } from "@/components/results/metric-label";
import { type Format, StatValue } from "@/components/results/stat";
import { SimulatedBadge } from "@/components/runs/status-badge";
import { Badge } from "@/components/ui/badge";
import { Td, Th } from "@/components/ui/table";
import { fixed, number } from "@/lib/format";
import type { Slice, Subject } from "../slice";

export const OVER_MATCHES = "Means with 95% intervals over matches, not rounds.";
/** For a figure that pools opponents, whose matches in one replicate can share a seed. */
export const OVER_REPLICATES = "Means with 95% intervals over replicates, not rounds.";

/** More lines than this cannot be told apart. */
export const MOST_LINES = 12;

/** Looks metrics up in the catalogue by their names. */
export function useMetrics() {
  const catalogue = useQuery(metricsQuery).data ?? [];
  const find = (name: string) => catalogue.find((metric) => metric.name === name);
  return {
    catalogue,
    find,
    formatOf(name: string): Format {
      const metric = find(name);
      return (value) => (metric ? formatMetric(metric, value, 1) : fixed(value));
    },
  };
}

export function SubjectCell({ slice, subject }: { slice: Slice; subject: Subject }) {
  return (
    <Th scope="row" pinned className="min-w-28 sm:min-w-40">
      <span className="flex items-center gap-x-2 gap-y-0.5 max-sm:flex-col max-sm:items-start">
        <span className="wrap-anywhere line-clamp-3 max-w-28 font-medium sm:max-w-56">
          {slice.nameOf(subject.agent)}
        </span>
        {subject.simulated && <SimulatedBadge />}
      </span>
      <span className="wrap-anywhere block text-muted text-xs">{slice.conditionOf(subject)}</span>
    </Th>
  );
}

export function MetricHeads({ names }: { names: string[] }) {
  return names.map((name) => (
    <Th key={name} numeric>
      <MetricLabel name={name} />
    </Th>
  ));
}

type MetricCellsProps = { names: string[]; metrics: Record<string, Stat>; n?: number; link: LinkOptions };

export function MetricCells({ names, metrics, n, link }: MetricCellsProps) {
  const { formatOf } = useMetrics();
  return names.map((name) => (
    <LinkedCell key={name} link={link}>
      <StatValue stat={metrics[name]} format={formatOf(name)} n={n} />
    </LinkedCell>
  ));
}

/** How many matches a row stands on, and whatever should make a reader doubt them. */
export function MatchesCell({
  matches,
  quality,
  link,
}: {
  matches: number;
  quality: Results["quality"];
  link: LinkOptions;
}) {
  const doubts = Object.entries({
    failed: quality.failed,
    unfinished: quality.unfinished,
    "re-asked": quality.reasked,
    "cut off": quality.cut_off,
  });
  return (
    <Td numeric>
      <span className="flex items-center justify-end gap-1.5">
        {doubts.map(
          ([what, count]) =>
            count > 0 && (
              <Badge
                key={what}
                tone={what === "failed" ? "danger" : what === "unfinished" ? "neutral" : "caution"}
              >
                {number(count)} {what}
              </Badge>
            ),
        )}
        {quality.refused_parameters.length > 0 && (
          <Badge tone="caution">refused {quality.refused_parameters.join(", ")}</Badge>
        )}
        <Link
          {...link}
          aria-label={`${number(matches)} completed: show the matches`}
          className="link min-w-6 py-1"
        >
          {number(matches)}
        </Link>
      </span>
    </Td>
  );
}

export function LeftOut({ shown, total, what = "lines" }: { shown: number; total: number; what?: string }) {
  if (total <= shown) return null;
  return (
    <p className="text-muted text-xs">
      Only {shown} of {number(total)} {what} are drawn. Choose an agent or a level above to see the others.
    </p>
  );
}
