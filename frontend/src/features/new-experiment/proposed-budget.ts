import type { Schemas } from "@/api/client";
import type { Budget } from "@/components/design/budget-fields";

type Forecast = Pick<Schemas["Estimate"], "calls" | "cost_usd" | "max_cost_usd">;

function roundUp(amount: number): number {
  const unit = 10 ** (Math.floor(Math.log10(amount)) - 1);
  return Number((Math.ceil(amount / unit - 1e-9) * unit).toPrecision(2));
}

/**
 * A limit that a run is unlikely to reach if its estimate is fair: twice the cost, or without a price a fifth
 * more calls. A call is sent only if its longest reply fits the budget, so there is room for one of those too.
 */
export function proposedBudget({ calls, cost_usd, max_cost_usd }: Forecast): Budget {
  if (calls === 0) return {};
  if (!cost_usd) return { budget_calls: Math.ceil(roundUp(1.2 * calls)) };
  return { budget_usd: roundUp(2 * cost_usd + (max_cost_usd ?? 0) / calls) };
}
