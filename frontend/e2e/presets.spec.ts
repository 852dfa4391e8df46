import { expect } from "@playwright/test";
import { MODEL, openedExperiment, test } from "./support/fixtures";

test.use({ settings: { PD_ARENA_DEFAULT_LLM: MODEL } });

test("a preset names the model and the price, and asks first with a budget", async ({ page, request }) => {
  await page.goto("/new-experiment");
  await expect(page.getByRole("listitem").filter({ hasText: "Cooperation curve" })).toContainText(
    `on ${MODEL}`,
  );
  await page.getByRole("button", { name: "Run Cooperation curve" }).dblclick();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText(new RegExp(`Cost\\$\\d.*${MODEL}`));
  const proposed = Number(await dialog.getByLabel("Budget in dollars").inputValue());
  expect(proposed).toBeGreaterThan(0);
  expect(await (await request.get("/api/v1/experiments")).json()).toMatchObject({ total: 0 });

  await dialog.getByLabel("Budget in calls").fill("1");
  await dialog.getByRole("button", { name: "Run the experiment" }).click();
  expect(await openedExperiment(page)).toMatchObject({ budget_usd: proposed, budget_calls: 1 });
});
