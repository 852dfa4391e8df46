import { useQuery } from "@tanstack/react-query";
import { metricsQuery } from "@/api/metrics";
import type { MetricInfo } from "@/api/types";
import { Term } from "@/components/ui/tooltip";
import { fixed, percent, words } from "@/lib/format";

/** The behavioural profile. */
export const TRAITS = ["nice", "retaliatory", "troublemaking", "emulative", "forgiving"];

/** A metric's name, which explains itself on hover, focus or touch. */
export function MetricLabel({ name }: { name: string }) {
  const metric = useQuery(metricsQuery).data?.find((each) => each.name === name);
  return metric ? <Term explanation={metric.description}>{metric.label}</Term> : words(name);
}

/** A share as a percentage, and anything else as a number. */
export function formatMetric(metric: MetricInfo, value: number | null | undefined, digits = 0): string {
  return metric.range?.[0] === 0 && metric.range[1] === 1 ? percent(value, digits) : fixed(value);
}
