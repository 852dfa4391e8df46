import { execFileSync } from "node:child_process";
import { expect, type Locator, type Page } from "@playwright/test";
import { python } from "../scripts/python.mjs";
import type { Schemas } from "../src/api/client";
import { downloaded } from "./support/actions";
import { audit } from "./support/audit";
import { MODEL, openedExperiment, test } from "./support/fixtures";

const READ_DESIGN = `
import sys
from pd_arena.experiments.design_file import read_design
print(read_design(sys.stdin.buffer.read()).model_dump_json())`;

async function drag(page: Page, from: Locator, to: Locator) {
  await to.scrollIntoViewIfNeeded();
  await from.hover();
  await page.mouse.down();
  await to.hover();
  await to.hover({ position: { x: 20, y: 20 } });
  await page.mouse.up();
  // dnd-kit swallows clicks until a 50 ms timer of its own has fired, which this one follows.
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 50)));
}

test("with no key a preset says that it is simulated, and runs in one click", async ({ page }) => {
  await page.goto("/new-experiment");
  await expect(page.getByText("they run simulated")).toBeVisible();
  await expect(page.getByRole("listitem").filter({ hasText: "Cooperation curve" })).toContainText(
    "250 matches · free",
  );
  await page.getByRole("button", { name: "Run Cooperation curve" }).click();
  expect(await openedExperiment(page)).toMatchObject({ simulated: true, progress: { total: 250 } });
});

test("a design is made by drag and by keyboard, is estimated, and outlives a reload", async ({
  page,
  expectedStatuses,
}) => {
  await page.goto("/new-experiment");
  const chip = (name: string) => page.getByRole("button", { name, exact: true });
  const list = (name: string) => page.getByRole("region", { name });
  await drag(page, chip("TFT"), list("Agents"));
  await drag(page, list("Agents").getByText("TFT"), list("Opponents"));
  await chip("Forgiving").press("Enter");
  await page.getByRole("group", { name: "click to add to" }).getByLabel("Opponents").check();
  await chip("ALLD").press("Space");
  await page.getByLabel("Add a factor").selectOption("noise");
  await page.getByRole("button", { name: "Add a level" }).click();
  await page.getByLabel("Noise, level 3").fill("0.2");
  await page.getByRole("radio", { name: "A model" }).check();
  await expect(list("Estimate").getByRole("alert")).toContainText("OPENAI_API_KEY");
  await expect(chip("Run the experiment")).toBeDisabled();

  await page.getByLabel("Model", { exact: true }).fill(MODEL);
  await page.getByLabel("Rounds", { exact: true }).fill("2");
  await page.getByLabel("Replicates").fill("1");
  await page.getByRole("button", { name: /^Limit it to/ }).click();
  await expect(page.getByLabel("Budget in dollars")).toHaveValue(/^0\.0/);
  await page.getByLabel("Budget in dollars").fill("");
  await page.getByLabel("Budget in calls").fill("5");
  await page.reload();
  await expect(list("Opponents").getByRole("listitem")).toHaveText(["TFT", "ALLD"]);
  await expect(list("Estimate").getByRole("definition")).toHaveText(["6", "12", /^\$0\.0/, "< 1 min"]);
  await expect(list("Estimate")).toContainText("likely to pause");
  await audit(page);

  await page.getByLabel("Play to a precision").check();
  expectedStatuses.push(422);
  await page.getByLabel("Half-width").fill("5");
  await expect(list("Estimate").getByRole("alert")).toContainText("Half-width: Cooperation lies between");
  await page.getByLabel("Half-width").fill("0.1");
  await expect(list("Estimate").getByRole("definition").first()).toHaveText("6 up to 600");
  await page.getByLabel("Play to a precision").uncheck();

  await page.getByLabel("Budget in calls").fill("12");
  await chip("Run the experiment").click();
  expect((await openedExperiment(page)).design).toMatchObject({
    agents: ["forgiving"],
    opponents: ["tft", "alld"],
    llm: MODEL,
    budget_calls: 12,
    factors: { noise: [0, 0.05, 0.2] },
  });
});

test("a copy of an experiment, and its file, keep every field", async ({ page, request }) => {
  const data: Schemas["Design-Input"] = {
    name: "No: #1, {really}",
    description: 'Two lines,\nwith "quotes" and α.',
    pairs: [
      ["own", "tft"],
      ["selfish", "own"],
    ],
    replicates: 1,
    precision: { metric: "payoff", half_width: 0.25, max_replicates: 12 },
    seed: 0,
    budget_usd: 0.5,
    budget_calls: 0,
    llm: { model: MODEL, max_output_tokens: 40 },
    game: { rounds: 1, memory: "none", prompt: "Round {round}: {instruction}", blocked_phrases: ["no"] },
    factors: { labels: [null, { cooperate: "Yes", defect: "No" }], goal: [null, "gap"], temperature: [0.5] },
    definitions: { own: { kind: "policy", name: "Own", lookup: { "xD xD": 0, default: 1 } } },
  };
  const original = await (await request.post("/api/v1/experiments", { data })).json();
  await page.goto(`/new-experiment?from=${original.id}`);
  await expect(page.getByLabel("Pair 1, player A")).toHaveValue("own");

  const input = await downloaded(page, "Download the design");
  const read = execFileSync(python, ["-X", "utf8", "-c", READ_DESIGN], { input, encoding: "utf8" });
  expect(JSON.parse(read)).toEqual(original.design);

  await page.getByLabel("Replicates").fill("2");
  await page.getByLabel("Seed", { exact: true }).fill("7");
  await page.reload();
  await expect(page.getByText("Your unsaved draft was restored.")).toBeVisible();
  await expect(page.getByText("The copy has another seed")).toBeVisible();
  await page.getByRole("button", { name: "Run the experiment" }).click();
  expect((await openedExperiment(page)).design).toEqual({ ...original.design, replicates: 2, seed: 7 });
  await expect(page.getByRole("region", { name: "Notes" })).toHaveText(data.description ?? "");

  await page.goto(`/new-experiment?from=${original.id}`);
  await expect(page.getByLabel("Seed", { exact: true })).toHaveValue("0");
});
