import { expect } from "@playwright/test";
import { audit } from "./support/audit";
import { openedExperiment, test } from "./support/fixtures";

const file = (rows: string[]) => ({
  name: "lab.csv",
  mimeType: "text/csv",
  buffer: Buffer.from(["game;period;mine;theirs;<b>arm</b>", ...rows].join("\r\n")),
});

test("a file is mapped, outlives a reload, and has its faulty line or field named", async ({
  page,
  request,
}) => {
  await page.goto("/import");
  await expect(page.getByRole("navigation").locator("[aria-current]")).toHaveText("Experiments");
  async function map(rows: string[]) {
    await page.getByLabel("Drop a CSV").setInputFiles(file(rows));
    await page.getByLabel("Move of A").selectOption("mine");
    await page.getByLabel("Move of B").selectOption("theirs");
    await expect(page.getByText("Say above which symbol is cooperation")).toBeVisible();
    await expect(page.getByRole("button", { name: "Import" })).toBeDisabled();
    await page.getByLabel("0 means").selectOption("Cooperate");
  }
  await map(["1;1;0;1;x", "1;2;0;1;x", "1;2;1;1;x"]);
  await expect(page.getByRole("alert")).toContainText(/line 4/i);
  await expect(page.getByRole("button", { name: "Import" })).toBeDisabled();

  await page.getByRole("button", { name: "Change file" }).click();
  await map(["1;1;0;1;x", "1;2;0;1;x", "1;3;1;1;x", "2;1;0;0;y"]);
  await expect(page.getByLabel("1 means")).toHaveValue("D");
  await page.getByLabel("Factors").selectOption("<b>arm</b>");
  await page.getByLabel("Name of Player A").fill("People");
  await page.getByLabel("Payoffs", { exact: true }).fill("10,8,5,0");
  await expect(page.getByText("Players: People")).toBeVisible();
  await page.getByLabel("Move of B").selectOption("period");
  await expect(page.getByRole("alert")).toContainText(/'period' does not look like moves.*Check “Move of B”/);
  await expect(page.getByLabel("Move of B")).toHaveAccessibleDescription("This looks wrong.");
  await page.getByLabel("Move of B").selectOption("theirs");
  await page.reload();
  await expect(page.getByText("Players: People")).toBeVisible();
  await audit(page);

  await page.getByRole("button", { name: "Import" }).click();
  const { id, name } = await openedExperiment(page);
  expect(name).toBe("lab");
  const { items } = await (await request.get(`/api/v1/matches?experiment=${id}`)).json();
  expect(items).toHaveLength(2);
  expect(items).toContainEqual(
    expect.objectContaining({ moves_a: "CCD", moves_b: "DDD", score_b: 25, factors: { "<b>arm</b>": "x" } }),
  );

  await page.goto("/import");
  await page.getByLabel("Drop a CSV").setInputFiles("../backend/tests/data/imports/otree_per_app.csv");
  await expect(page.getByLabel("Each row holds")).toHaveValue("player_rounds");
  await page.getByLabel("1 means").selectOption("Cooperate");
  await expect(page.getByText("read as temptation 300")).toBeVisible();
  await page.getByRole("button", { name: "Import" }).click();
  expect((await openedExperiment(page)).progress.completed).toBe(4);

  await test.step("its saved run verifies, and is imported once", async () => {
    await page.getByRole("button", { name: "Export" }).click();
    const downloading = page.waitForEvent("download");
    await page.getByRole("button", { name: "Saved run as ZIP" }).click();
    const zip = test.info().outputPath("run.zip");
    await (await downloading).saveAs(zip);
    await page.getByRole("link", { name: "verify" }).click();
    await page.getByLabel("Drop a saved run").setInputFiles(zip);
    await expect(page.getByText("Verified: 4 matches")).toBeVisible();
    await audit(page);
    await page.getByRole("button", { name: "Import" }).click();
    const { id, elsewhere } = await openedExperiment(page);
    expect(elsewhere).not.toBeNull();

    await page.goto("/import");
    await page.getByLabel("Drop a CSV").setInputFiles(zip);
    await page.getByRole("button", { name: "Import" }).click();
    await expect(page.getByText(`already here, as experiment ${id}`)).toBeVisible();
  });
});
