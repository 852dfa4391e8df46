import clsx from "clsx";

type Props = { label: string; done: number; failed?: number; total: number; className?: string };

export function Progress({ label, done, failed = 0, total, className }: Props) {
  const width = (count: number) => ({ width: `${(100 * count) / Math.max(1, total)}%` });
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={done + failed}
      aria-valuemax={total}
      className={clsx("flex h-1.5 overflow-hidden rounded-full bg-line", className)}
    >
      <div className="bg-accent motion-safe:transition-[width]" style={width(done)} />
      {failed > 0 && <div className="ml-px min-w-0.5 bg-danger" style={width(failed)} />}
    </div>
  );
}
