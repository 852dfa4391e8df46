import { percent } from "@/lib/format";

type Interval = { ci_low?: number | null; ci_high?: number | null };

/** Words an interval as "20% to 60%", or as nothing where there is none. */
export function intervalText({ ci_low, ci_high }: Interval): string {
  return ci_low == null ? "" : `${percent(ci_low)} to ${percent(ci_high)}`;
}

type Props = Interval & {
  share: number;
  /** A chance of C, in the moves' colours. */
  ofMoves?: boolean;
};

/** A share from 0 to 1 with its interval as a whisker below. It repeats figures that stand beside it. */
export function ShareBar({ share, ci_low, ci_high, ofMoves }: Props) {
  return (
    <span aria-hidden className="block w-full">
      <span className={`flex h-2 overflow-hidden rounded-xs ${ofMoves ? "bg-defect" : "bg-line"}`}>
        <span className={ofMoves ? "bg-cooperate" : "bg-accent"} style={{ width: `${share * 100}%` }} />
      </span>
      {ci_low != null && ci_high != null && (
        <span
          className="mt-0.5 flex h-1.5 items-center border-muted border-x before:h-px before:flex-1 before:bg-muted"
          style={{ marginLeft: `${ci_low * 100}%`, width: `${(ci_high - ci_low) * 100}%` }}
        />
      )}
    </span>
  );
}
