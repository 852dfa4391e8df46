import type { Stat } from "@/api/experiments";
import { number, plural } from "@/lib/format";

export type Format = (value: number | null | undefined) => string;

const matchesOf = (stat: Stat) => plural(stat.n, "match", "matches");

/** What stands beside a mean: its 95% interval, which only an exact mean or an estimate from one unit is `without`. */
export function spreadOf(stat: Stat, format: Format, without = "exact"): string {
  if (stat.mean === null) return "";
  if (stat.ci_low !== null) return `${format(stat.ci_low)} to ${format(stat.ci_high)}`;
  return without;
}

/** For a tooltip. */
export function statLines(stat: Stat, format: Format): string[] {
  const interval = `, ${stat.ci_low === null ? "" : "95% interval "}${spreadOf(stat, format)}`;
  return [`${format(stat.mean)}${interval}`, `n = ${matchesOf(stat)}`];
}

/** For a CSV. */
export const statColumns = ({ mean, ci_low, ci_high, n }: Stat) => ({ mean, ci_low, ci_high, n });

type Props = {
  stat: Stat | undefined;
  format: Format;
  /** The row's own n. Only another is shown. */
  n?: number;
};

export function StatValue({ stat, format, n }: Props) {
  if (!stat || stat.mean === null) return <span className="text-muted">–</span>;

  return (
    <>
      <span className="block font-medium">{format(stat.mean)}</span>
      <span className="block text-[0.6875rem] text-muted leading-4">
        {spreadOf(stat, format)}
        {stat.n !== n && `, n = ${number(stat.n)}`}
      </span>
    </>
  );
}
