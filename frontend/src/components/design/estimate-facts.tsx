import type { ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { SettingWarnings } from "@/components/game-settings/setting-warnings";
import { Fact } from "@/components/ui/facts";
import { dollars, number, plural } from "@/lib/format";
import { FaultNotice } from "./fault-notice";

type Forecast = Pick<
  Schemas["Estimate"],
  "calls" | "cost_usd" | "max_cost_usd" | "hours" | "models" | "warnings" | "fault"
> &
  Partial<Pick<Schemas["Estimate"], "most">>;

function duration(hours: number): string {
  if (hours >= 1.5) return `${number(hours, hours < 10 ? 1 : 0)} h`;
  return hours * 60 < 1 ? "< 1 min" : `${number(hours * 60, 0)} min`;
}

/** A figure, and where a precision may raise it, the most that it can come to. */
export function UpTo({ least, most }: { least: string; most?: string }) {
  return (
    <>
      {least}
      {most && most !== least && <span className="block font-normal text-muted text-sm"> up to {most}</span>}
    </>
  );
}

/** Such as "5,000 model calls, about $0.42". */
export function describeCost({ calls, cost_usd }: Forecast): string {
  if (calls === 0) return "free";
  return `${plural(calls, "model call")}, ${cost_usd === null ? "price unknown" : `about ${dollars(cost_usd)}`}`;
}

/** The models that a run would call. */
export const describeModels = ({ models }: Forecast) =>
  [...new Set(models.map(({ model }) => model))].join(", ");

/** The cost of what is being typed. An answer to earlier input is never shown. */
export function costLine({ data, stale }: { data?: Forecast; stale: boolean }, ending: string) {
  return stale ? "Estimating…" : data && describeCost(data) + ending;
}

/** What a run will take, what that rests on, and what stands in its way. Children are Facts to put first. */
export function EstimateFacts({ estimate, children }: { estimate: Forecast; children?: ReactNode }) {
  const { calls, cost_usd, hours, models, warnings, fault } = estimate;
  const most = estimate.most ?? estimate;
  const cost = (usd: number | null) => (most.calls === 0 ? "Free" : dollars(usd));
  const assumed = models.flatMap(({ model, basis }) => (basis === "assumed" ? model : []));
  return (
    <>
      <dl className="grid grid-cols-2 gap-x-4 gap-y-3 tabular-nums [&_dd]:font-semibold [&_dd]:text-xl">
        {children}
        <Fact label={calls > 0 && models.length === 0 ? "Remote calls" : "Model calls"}>
          <UpTo least={number(calls)} most={number(most.calls)} />
        </Fact>
        <Fact label="Cost">
          <UpTo least={cost(cost_usd)} most={cost(most.cost_usd)} />
        </Fact>
        <Fact label="Time">
          <UpTo least={duration(hours)} most={duration(most.hours)} />
        </Fact>
      </dl>
      {calls > 0 && models.length > 0 && (
        <p className="wrap-anywhere in-aria-busy:invisible">
          Played by <span className="font-medium">{describeModels(estimate)}</span>.
        </p>
      )}
      {calls > 0 && models.length > 0 && (
        <p className="wrap-anywhere in-aria-busy:invisible text-muted text-xs">
          {assumed.length > 0
            ? `Rough, because too little is recorded here of ${[...new Set(assumed)].join(", ")}.`
            : "From the tokens and latency of calls recorded here."}
          {Boolean(most.max_cost_usd) &&
            ` If every reply ran to its cap: ${estimate.most ? "up to " : ""}${dollars(most.max_cost_usd)}.`}
        </p>
      )}
      <FaultNotice of={fault} />
      <SettingWarnings of={warnings} />
    </>
  );
}
