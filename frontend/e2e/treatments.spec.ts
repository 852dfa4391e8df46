import { expect } from "@playwright/test";
import { audit } from "./support/audit";
import { MODEL, test } from "./support/fixtures";

test("treatments change the previewed prompt, which is the one sent", async ({ page, model }) => {
  await page.goto("/?a=selfish&b=allc");
  await page.getByText("Game settings").click();
  await page.getByText("Treatments and prompt").click();
  const preview = page.getByRole("region", { name: "Prompt preview" });
  const prompt = preview.getByRole("figure", { name: "Round prompt" }).locator("pre");
  await page.getByLabel("Framing").selectOption("Neutral");
  await expect(page.getByText("“Framing” changes nothing here, because no model plays.")).toBeVisible();
  await expect(preview).toContainText("gives the game away");

  await page.getByLabel("word for cooperate").fill("Left");
  await page.getByLabel("word for defect").fill("Right");
  await expect(prompt).toContainText("You=Left, Opponent=Right");
  await page.getByLabel("Protocol").selectOption("Filtered");
  await expect(page.getByLabel("Blocked phrases")).toHaveValue(/or else/);
  await page.getByText("Templates", { exact: true }).click();
  await expect(page.getByLabel("Round template")).toHaveValue(/for two players/);
  await audit(page);
  await page.getByText("Templates", { exact: true }).click();

  for (let left = 3; left > 0; left--) await preview.getByLabel("Remove the last round").press("Enter");
  await expect(prompt).toContainText("round 1");
  const shown = await prompt.textContent();

  const sent: string[] = [];
  model.script = ({ messages }) => {
    sent.push(messages.at(-1)?.content ?? "");
    return "Right";
  };
  await page.getByRole("radio", { name: "A model" }).check();
  await page.getByLabel("Model", { exact: true }).fill(MODEL);
  await page.getByLabel("Rounds", { exact: true }).fill("1");
  await page.getByRole("button", { name: "Play", exact: true }).click();
  await expect.poll(() => sent).toEqual([shown]);
});

test("a persona's own system prompt replaces the assembled one", async ({ page, request }) => {
  await page.goto("/new-agent?from=selfish");
  await page.getByText("Your own system prompt").click();
  await page.getByLabel("System prompt override").fill("Be {brief}.");
  await expect(page.getByRole("figure", { name: "System prompt" }).locator("pre")).toHaveText("Be {brief}.");
  await page.getByRole("button", { name: "Create agent" }).click();
  await expect(page).toHaveURL("/agents/selfish-copy");
  expect((await (await request.post("/api/v1/agents/selfish-copy/prompt")).json()).system).toBe(
    "Be {brief}.",
  );
});
