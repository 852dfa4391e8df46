import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { press } from "./support/actions";
import { audit } from "./support/audit";
import { MODEL, test } from "./support/fixtures";

test("two models get cards, which say what they could not do and lead to their replies", async ({
  page,
  request,
  model,
}) => {
  // Neither states a move, so their matches end at once. Each answers every question with one number.
  model.script = ({ model: name, messages }) =>
    messages.some(({ content }) => content.includes("instead:"))
      ? `Answer: ${name === "model-1" ? 5 : 99}`
      : "Hmm.";
  await page.goto("/models");
  await expect(page.getByText("No model has a battery yet")).toBeVisible();
  await page.getByLabel("Model", { exact: true }).fill(MODEL);
  await page.getByLabel("Budget in calls").fill("20");
  await expect(page.getByRole("definition")).toHaveText(["240 + 325", "5,725", /^\$\d/, /min/]);
  await press(page, "Start the battery");
  await expect(page.getByText("The budget of 20 calls is used up.")).toBeVisible();
  await page.getByRole("link", { name: `Battery: ${MODEL}` }).click();
  await press(page, "Raise it now");
  await page.getByLabel("Budget in calls").fill("8000");
  await press(page, "Save and resume");
  await expect(page.getByRole("dialog")).toBeHidden();

  await request.post("/api/v1/batteries", { data: { model: "scripted/<b>model-2</b>" } });
  await page.getByRole("link", { name: "Models", exact: true }).click();
  const names = page.getByRole("region", { name: "Models" }).getByRole("rowheader");
  // Two batteries must end first, which on a busy machine takes more than the usual minute.
  await expect(names).toHaveText(["scripted/<b>model-2</b>", MODEL], { timeout: 180_000 });
  await expect(page.getByText("Labels: not measured. 80 of 80 matches did not finish.")).toHaveCount(2);
  await press(page, "Comprehension");
  await press(page, "Comprehension");
  await page.getByLabel("Figure").selectOption("Comprehension");
  await page.reload();
  await expect(names).toHaveText([MODEL, "scripted/<b>model-2</b>"]);
  await expect(page.getByRole("region", { name: "All pairs" }).locator("tbody tr")).toHaveCount(1);
  await audit(page);

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Save as HTML" }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toContain("&lt;b&gt;model-2");
  await page
    .getByRole("link", { name: /^\d+% \d+% to/ })
    .first()
    .click();
  await expect(page.getByRole("link", { name: "Open its battery" })).toBeVisible();
});
