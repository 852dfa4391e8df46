import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { audit } from "./support/audit";
import { MODEL, test } from "./support/fixtures";

const MARKUP = '<img src="/x.png" onerror="alert(1)"> {goal}';

test("a persona is written with a live preview, outlives a reload, and is edited and deleted", async ({
  page,
}) => {
  await page.goto("/agents");
  await page.getByRole("link", { name: "New agent" }).click();
  await page.getByLabel("Start from").selectOption("forgiving");
  await expect(page.getByLabel("Persona type")).toHaveValue("forgiving");
  await page.getByLabel("Name", { exact: true }).fill("Trader");
  await page.getByLabel("Role").fill("a trader");
  await page.getByLabel("Goal").fill("Profit.");
  await page.getByLabel("Backstory").fill(MARKUP);
  await page.reload();

  const system = page.getByRole("figure", { name: "System prompt" }).locator("pre");
  await expect(system).toHaveText(`You are a trader. ${MARKUP}\n\nYour goal: Profit.`);
  await page.getByRole("button", { name: "Opponent, round 1: C" }).click();
  await expect(page.getByRole("figure", { name: "Round prompt" })).toContainText(
    "Round 1: You=C, Opponent=D",
  );
  await audit(page);

  await page.getByRole("button", { name: "Create agent" }).click();
  await expect(page).toHaveURL("/agents/trader");
  await expect(page.getByRole("definition").filter({ hasText: MARKUP })).toBeVisible();
  await expect(page.getByRole("img", { name: /State diagram: calm goes to calm on C/ })).toBeVisible();
  await audit(page);

  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByLabel("Temperature").fill("0.7");
  await page.getByRole("button", { name: "Save changes" }).click();
  await page.getByRole("tab", { name: "YAML" }).click();
  const saved = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download" }).click();
  expect(readFileSync(await (await saved).path(), "utf8")).toContain("temperature: 0.7");

  await page.getByRole("button", { name: "Delete Trader" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await page.getByLabel("Search agents").fill("trader");
  await expect(page.getByText("No agent fits")).toBeVisible();
});

test("Random takes any α", async ({ page, request }) => {
  await page.goto("/new-agent");
  await page.getByRole("radio", { name: "Policy" }).check();
  await page.getByLabel("Name", { exact: true }).fill("Rarely");
  await page.getByLabel("α").pressSequentially("0.05");
  await page.getByRole("button", { name: "Create agent" }).click();
  await expect(page).toHaveURL("/agents/rarely");
  expect(await (await request.get("/api/v1/agents/rarely")).json()).toMatchObject({
    policy: "RANDOM",
    alpha: 0.05,
  });
});

test("files are imported by choosing, dropping and pasting, and a bad one names its fault", async ({
  page,
  expectedStatuses,
}) => {
  await page.goto("/agents");
  await expect(page.getByRole("link", { name: "GRIM", exact: true })).toBeVisible();
  await audit(page);

  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["name: Dropped\nrole: r\ngoal: g\nbackstory: b"], "dropped.yaml"));
    return transfer;
  });
  await page.getByRole("heading", { name: "Agents" }).dispatchEvent("drop", { dataTransfer });
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByText("dropped.yaml added Dropped.")).toBeVisible();

  const utf16 = Buffer.from("\ufeffname: Café\nrole: r\ngoal: g\nbackstory: b\nverbose: true", "utf16le");
  await dialog
    .getByLabel("Drop YAML files")
    .setInputFiles({ name: "cafe.yaml", mimeType: "text/yaml", buffer: utf16 });
  await expect(dialog.getByRole("link", { name: "Café" })).toBeVisible();
  await expect(dialog.getByText(/verbose/)).toBeVisible();

  expectedStatuses.push(422);
  const misspelt = "name: Pasted\nrole: r\ngoal: g\nbackstory: b\ntemprature: 1";
  await dialog.getByLabel("Or paste YAML").fill(misspelt);
  await dialog.getByRole("button", { name: "Import the text" }).click();
  await expect(dialog.getByRole("alert")).toContainText("temperature");
  await expect(dialog.getByLabel("Or paste YAML")).toHaveValue(misspelt);
  await audit(page);

  await dialog.getByLabel("Or paste YAML").fill(misspelt.replace("temprature", "temperature"));
  await dialog.getByRole("button", { name: "Import the text" }).click();
  await expect(dialog.getByRole("link", { name: "Pasted" })).toBeVisible();
  await dialog.getByRole("button", { name: "Done" }).click();
  await expect(page.getByRole("link", { name: /^(Dropped|Café|Pasted)$/ })).toHaveCount(3);
});

test("the test chat sends the whole conversation and shows replies as text", async ({
  page,
  model,
  expectedStatuses,
}) => {
  model.script = ({ messages }) => `<b>${messages.map(({ role }) => role).join(" ")}</b>`;
  await page.goto("/agents/selfish?tab=chat");
  const message = page.getByLabel("Message");

  expectedStatuses.push(422);
  await message.fill("Can I trust you?");
  await message.press("Enter");
  await expect(page.getByRole("alert")).toContainText("OPENAI_API_KEY");
  await expect(message).toHaveValue("Can I trust you?");

  await page.getByLabel("Model").fill(MODEL);
  await message.press("Enter");
  await expect(page.getByRole("log")).toContainText("<b>system user</b>");
  await message.fill("Really?");
  await page.getByRole("button", { name: "Send" }).click();
  await expect(page.getByRole("log")).toContainText("<b>system user assistant user</b>");
  await audit(page);
});
