import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import { downloaded, press } from "./support/actions";
import { audit } from "./support/audit";
import { MODEL, test } from "./support/fixtures";
import { COOPERATE, gate } from "./support/model-server";

const openTab = (page: Page, name: string) => page.getByRole("tab", { name }).click();

test("a preset leads to its curve, down to one round's raw reply, and out to files", async ({
  page,
  model,
}) => {
  const { script, allow } = gate(COOPERATE);
  model.script = script;
  await page.goto("/new-experiment?preset=cooperation-curve&model=true");
  await page.getByLabel("Model", { exact: true }).fill(MODEL);
  await page.getByLabel("Rounds", { exact: true }).fill("2");
  await page.getByLabel("Replicates", { exact: true }).fill("2");
  await press(page, "Run the experiment");

  await expect(page.getByText("No match has completed yet")).toBeVisible();
  allow(2);
  await expect(page.getByText("10 of 10 matches completed")).toBeVisible();
  await expect(page.getByText("n = 2 matches a point")).toBeVisible();
  await page.getByLabel("Published curves").check();
  await expect(page.getByRole("img", { name: /^Cooperation curve/ })).toContainText(
    "Llama 2 70B (Fontana et al.)",
  );
  await audit(page);

  const curve = String(await downloaded(page, "Download Cooperation curve as CSV")).split("\r\n");
  expect(curve.slice(1, 6).map((line) => line.split(",").slice(-6).join())).toEqual(
    [0, 0.25, 0.5, 0.75, 1].map((alpha) => expect.stringMatching(`^${alpha},1,0\\.2466\\d*,1,2,$`)),
  );
  await press(page, "Export");
  const rounds = String(await downloaded(page, "Rounds as CSV"));
  expect(rounds.match(/I keep faith in round/g)).toHaveLength(20);
  const report = page.waitForEvent("download");
  await page.getByRole("link", { name: "Report as HTML" }).click();
  expect(readFileSync(await (await report).path(), "utf8")).toContain(MODEL);
  await press(page, "Close");

  await openTab(page, "Pairings");
  await page
    .getByRole("row", { name: /Random\(0\.0\)/ })
    .getByRole("link", { name: /show the matches/ })
    .click();
  await expect(page.getByRole("link", { name: /^Match \d+:.*Random\(0\.0\)/ })).toHaveCount(2);
  await page
    .getByRole("link", { name: /^Match \d+:/ })
    .first()
    .click();
  await page.getByRole("option", { name: /^Round 2\./ }).click();
  await expect(page.getByRole("figure", { name: "Raw reply" }).locator("pre")).toHaveText(
    "C\nI keep faith in round 2.",
  );
});

test("a run paused by its budget goes on once that is raised, and shows where a persona left its rule", async ({
  page,
  request,
}) => {
  const design = {
    agents: ["selfish"],
    opponents: ["allc"],
    llm: MODEL,
    replicates: 2,
    game: { rounds: 2 },
    budget_calls: 1,
  };
  const { id } = await (await request.post("/api/v1/experiments", { data: design })).json();
  await page.goto(`/experiments/${id}?tab=strategies`);
  await expect(page.getByText("Paused", { exact: true })).toBeVisible();
  await press(page, "Raise it now");
  await page.getByLabel("Budget in calls").fill("2");
  await press(page, "Save");
  await expect(page.getByText("The budget has been raised.")).toBeVisible();
  await press(page, "Change the budget");
  await page.getByLabel("Budget in calls").fill("100");
  await page.keyboard.press("Enter");
  await expect(page.getByText("2 of 2 matches completed")).toBeVisible();

  await press(page, "4 moves");
  await page
    .getByRole("link", { name: /^Round 2 of match/ })
    .first()
    .click();
  await expect(page.getByRole("figure", { name: "Raw reply" })).toContainText("I keep faith in round 2.");
});

test("a run in which every match failed says so, and what to do", async ({ page, request, model }) => {
  model.script = () => "Hmm.";
  const design = { agents: ["selfish"], opponents: ["allc"], llm: MODEL, replicates: 2, game: { rounds: 1 } };
  const { id } = await (await request.post("/api/v1/experiments", { data: design })).json();
  await page.goto(`/experiments/${id}`);
  await expect(page.getByText(/2 of 2 matches failed.*Open one to see why/)).toBeVisible();
  await expect(page.getByText("Retry to play on.")).toBeVisible();
  await expect(page.getByRole("button", { name: "Retry 2 matches" })).toBeVisible();
});

test("a round robin is split by its factor, compared, extended and deleted", async ({ page, request }) => {
  const design = {
    name: "League",
    agents: ["allc", "alld"],
    replicates: 3,
    seed: 1,
    game: { rounds: 10 },
    factors: { noise: [0, 0.2] },
  };
  const { id } = await (await request.post("/api/v1/experiments", { data: design })).json();
  await page.goto("/experiments");
  await page.getByRole("link", { name: "League" }).click();
  const standings = page.getByRole("region", { name: "Standings" }).getByRole("row");
  await expect(standings).toHaveCount(5);
  await page.goto(`/experiments/${id}?levels={"noise":1}`);
  await expect(page).toHaveURL((url) => url.searchParams.get("at") === '{"noise":"0.2"}');
  await page.getByLabel("Noise", { exact: true }).selectOption({ label: "0" });
  await page.reload();
  await expect(standings).toHaveText([/Rank/, /^1ALLD3\.00/, /^2ALLC1\.50/]);

  await openTab(page, "Design and quality");
  await expect(page.getByText("Game, before factors")).toBeVisible();
  const quality = page.getByRole("region", { name: "Data quality by agent" }).locator("tbody tr");
  await expect(quality).toHaveCount(2);
  await page.getByLabel("Noise", { exact: true }).selectOption({ label: "Split by level" });
  await expect(quality).toHaveCount(4);
  await page.getByLabel("Noise", { exact: true }).selectOption({ label: "0" });

  await openTab(page, "Behaviour");
  await page.getByLabel("Against", { exact: true }).selectOption("alld");
  await expect(page.getByText("Against ALLD. Means with 95% bands, n = 3 matches")).toBeVisible();
  for (const format of ["SVG", "CSV"]) {
    const file = await downloaded(page, `Download Cooperation over rounds as ${format}`);
    expect(String(file)).toContain("noise 0, against ALLD");
  }
  await openTab(page, "Strategies");
  await expect(page.getByRole("region", { name: "Fits" })).toContainText("ALLD");
  await openTab(page, "Compare");
  await page.getByRole("combobox", { name: "Compare" }).selectOption("noise");
  await expect(page.getByRole("row", { name: /^ALLD vs ALLC/ })).toContainText("0.0%");
  await audit(page);
  await page.setViewportSize({ width: 375, height: 900 });
  const chart = page.getByRole("img", { name: /^Difference by opponent/ });
  await chart.scrollIntoViewIfNeeded();
  await expect(chart).toBeInViewport({ ratio: 0.99 });

  await openTab(page, "Evolution");
  await expect(page.getByRole("region", { name: "Fixation" }).getByRole("row").nth(1)).toContainText(
    "ALLD100.0%",
  );

  await press(page, "Extend");
  await page.getByLabel("More replicates").fill("2");
  await page.getByText("More agents").click();
  await press(page, "TFT");
  await page.getByRole("dialog").getByRole("button", { name: "Extend" }).click();
  await openTab(page, "Overview");
  await expect(page.getByRole("link", { name: "60 completed matches" })).toBeVisible();

  await press(page, "Extend");
  await page.getByLabel("Play to a precision").check();
  await page.getByLabel("Cap for each cell").fill("6");
  await page.getByRole("dialog").getByRole("button", { name: "Extend" }).click();
  await expect(page.getByText(/9 of 18 results fell short of ±0.05 in cooperation/)).toBeVisible();
  await openTab(page, "Pairings");
  await expect(page.getByText(/Other agents or levels.* have 9 short of it/)).toBeVisible();
  await page.goto(`/experiments/${id}?tab=pairings`);
  await expect(page.getByRole("row", { name: /It reached the cap/ })).toHaveCount(9);

  await press(page, `Delete experiment ${id}`);
  await press(page, "Delete");
  await expect(page).toHaveURL("/experiments");
  await expect(page.getByRole("link", { name: "League" })).toHaveCount(0);
});

test("a run of listed pairs is paused, resumed, cancelled and given another pair, and pays no call twice", async ({
  page,
  request,
  model,
}) => {
  const { script, allow } = gate(COOPERATE);
  const asked: number[] = [];
  model.script = (question) => {
    asked.push(question.round);
    return script(question);
  };
  const design = { pairs: [["selfish", "allc"]], llm: MODEL, replicates: 1, game: { rounds: 3 } };
  const { id } = await (await request.post("/api/v1/experiments", { data: design })).json();
  await page.goto(`/experiments/${id}`);

  // Each stop comes while a call is held back. Its reply is kept, and play goes no further.
  for (const [round, button, status] of [
    [1, "Pause", "Paused"],
    [2, "Cancel", "Cancelled"],
  ] as const) {
    await expect.poll(() => asked).toHaveLength(round);
    await press(page, button);
    await expect(page.getByText(status, { exact: true })).toBeVisible();
    allow(round);
    await expect(page.getByRole("definition").first()).toHaveText(String(round));
    expect(asked).toHaveLength(round);
    // The second time, as if from another window.
    await (round === 1 ? press(page, "Resume") : request.post(`/api/v1/experiments/${id}/resume`));
  }
  await expect.poll(() => asked).toHaveLength(3);
  await press(page, "Cancel");
  await expect(page.getByText("Cancelled", { exact: true })).toBeVisible();
  allow(3);
  await expect(page.getByRole("definition").first()).toHaveText("3");

  await press(page, "Extend");
  await page.getByText("More pairs").click();
  await press(page, "Add a pair");
  await page.getByLabel("Pair 1, player B").selectOption("grim");
  await expect(page.getByRole("dialog")).toContainText(/New matches1Model.*1 unfinished match/);
  await press(page, "Extend and resume");
  await expect(page.getByText("2 of 2 matches completed")).toBeVisible();
  expect(asked.toSorted()).toEqual([1, 1, 2, 2, 3, 3]);
  await openTab(page, "Pairings");
  await expect(page.getByRole("row", { name: /GRIM/ }).first()).toContainText("Selfish");
});

test("evolution waits for a pairing that has no result yet", async ({ page, request, model }) => {
  const { script, allow } = gate(COOPERATE);
  model.script = script;
  const design = { agents: ["allc", "cooperative"], llm: MODEL, replicates: 1, game: { rounds: 1 } };
  const { id } = await (await request.post("/api/v1/experiments", { data: design })).json();
  await page.goto(`/experiments/${id}?tab=evolution`);
  await expect(page.getByText(/no match of .*Cooperative.* has completed/)).toBeVisible();
  allow(1);
  await expect(page.getByRole("region", { name: "Fixation" })).toContainText("Cooperative");
});
