import { expect } from "@playwright/test";
import { audit } from "./support/audit";
import { playMatch, startMatch, test } from "./support/fixtures";

test("the list of matches is paged and filtered through its URL", async ({ page, request }) => {
  // An agent of its own, so that other tests' matches are filtered out.
  await request.post("/api/v1/agents", { data: { name: "Listed", kind: "policy", policy: "TFT" } });
  const pairing = { agent_a: "grim", agent_b: "listed", game: { rounds: 1 } };
  const first = await playMatch(request, pairing);
  await Promise.all(Array.from({ length: 20 }, () => startMatch(request, pairing)));
  const rows = page.getByRole("link", { name: /^Match \d+:/ });

  await page.goto("/matches");
  await page.getByLabel("Agent", { exact: true }).selectOption("listed");
  await expect(page.getByText("1–20 of 21")).toBeVisible();
  await page.getByRole("button", { name: "Next page" }).click();
  await page.reload();
  await expect(rows).toHaveAccessibleName(`Match ${first.id}: GRIM vs Listed`);
  await audit(page);

  await page.goto("/matches?agent=listed&page=9000000000000000");
  await page.getByRole("button", { name: "Go to the last page" }).click();
  await expect(page.getByText("21–21 of 21")).toBeVisible();

  await page.getByLabel("Status").selectOption("failed");
  await expect(page.getByText("No match fits")).toBeVisible();
  await page.goto(`/matches?cell=${first.cell}&status=nonsense&page=-1`);
  await rows.click();
  await expect(page).toHaveURL(`/matches/${first.id}`);
});

test("a wrong address says what to do, and the chosen theme outlives a reload", async ({
  page,
  expectedStatuses,
}) => {
  for (const path of [
    "/nowhere",
    "/matches/abc",
    "/experiments/1.5",
    "/probes/-1",
    `/checks/${"9".repeat(20)}`,
  ]) {
    await page.goto(path);
    await expect(page.getByRole("heading", { name: "Page not found" })).toBeVisible();
  }
  await page.getByRole("button", { name: "Switch to the dark theme" }).click();

  expectedStatuses.push(404);
  await page.goto("/agents/forgivng");
  await expect(page.getByRole("alert")).toContainText("Did you mean 'forgiving'?");
  await expect(page).toHaveTitle("Agent · PD Arena");
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await page.goto("/matches/999999");
  await page.getByRole("link", { name: "See all matches" }).click();
  await expect(page).toHaveTitle("Matches · PD Arena");
});

test("an experiment does not push a single match out of the Arena or out of reach", async ({
  page,
  request,
}) => {
  const { id } = await playMatch(request, { agent_a: "wsls", agent_b: "grim", game: { rounds: 1 } });
  const design = { agents: ["allc"], replicates: 30, game: { rounds: 1 } };
  const experiment = await (await request.post("/api/v1/experiments", { data: design })).json();
  await page.goto(`/matches?experiment=${experiment.id}&status=completed`);
  await expect(page.getByText("1–20 of 30")).toBeVisible();

  const newest = page.getByRole("link", { name: /^Match \d+:/ }).first();
  await page.goto("/matches");
  await page.getByLabel("Part of an experiment").selectOption("Single matches");
  await expect(newest).toHaveAccessibleName(`Match ${id}: WSLS vs GRIM`);
  await page.goto("/");
  await expect(
    page.getByRole("region", { name: "Recent matches" }).getByRole("link").first(),
  ).toHaveAccessibleName(`Match ${id}: WSLS vs GRIM`);
});

test("the API's reference page needs no other host, keeps the theme, and leads back", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("/docs");
  await expect(page.getByText("/api/v1/agents/import")).toBeVisible();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await page.getByRole("link", { name: "Back to the app" }).click();
  await expect(page).toHaveTitle("Arena · PD Arena");
});
