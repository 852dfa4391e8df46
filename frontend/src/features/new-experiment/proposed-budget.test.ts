import { expect, test } from "vitest";
import { proposedBudget } from "./proposed-budget";

test.each([
  [{ calls: 5000, cost_usd: 0.42, max_cost_usd: 5 }, { budget_usd: 0.85 }],
  [{ calls: 2, cost_usd: 0.001, max_cost_usd: 0.2 }, { budget_usd: 0.11 }],
  [{ calls: 5000, cost_usd: null, max_cost_usd: null }, { budget_calls: 6000 }],
  [{ calls: 3, cost_usd: 0, max_cost_usd: 0 }, { budget_calls: 4 }],
  [{ calls: 0, cost_usd: 0, max_cost_usd: 0 }, {}],
])("%o is given %o", (estimate, budget) => expect(proposedBudget(estimate)).toEqual(budget));
