import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { press } from "./support/actions";
import { audit } from "./support/audit";
import { MODEL, playMatch, test } from "./support/fixtures";
import { gate } from "./support/model-server";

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
  await expect(page.getByText("Your unsaved draft was restored.")).toBeVisible();
  await expect(page.getByLabel("Persona type")).toHaveValue("custom");
  await page.getByLabel("Persona type").selectOption("forgiving");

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
  await page.request.patch("/api/v1/agents/trader", { data: { goal: "Saved elsewhere." } });
  await press(page, "Save changes");
  await expect(page.getByRole("alert")).toContainText("Nothing was saved");
  await expect(page.getByLabel("Goal", { exact: true })).toHaveValue("Saved elsewhere.");
  await press(page, "Use my draft");
  await press(page, "Save changes");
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

test("the test chat sends the whole conversation, shows replies as text, and keeps one that was cancelled", async ({
  page,
  model,
  expectedStatuses,
}) => {
  model.script = ({ messages }) => `<b>${messages.map(({ role }) => role).join(" ")}</b>`;
  await page.goto("/agents/selfish?tab=chat");
  const message = page.getByLabel("Message");

  expectedStatuses.push(422);
  await message.fill("Can I trust you?");
  await expect(page.getByRole("button", { name: "Send" })).toBeEnabled();
  await message.press("Enter");
  await expect(page.getByRole("alert")).toContainText("OPENAI_API_KEY");
  await expect(message).toHaveValue("Can I trust you?");

  await page.getByLabel("Model").fill(MODEL);
  await message.press("Enter");
  await expect(page.getByRole("log")).toContainText("<b>system user</b>");
  await message.fill("Really?");
  await page.getByRole("button", { name: "Send" }).click();
  await expect(page.getByRole("log")).toContainText("<b>system user assistant user</b>");

  const { script, allow } = gate(() => "Late, but paid for.");
  allow(-1);
  let asked = 0;
  model.script = (question) => {
    asked++;
    return script(question);
  };
  await message.fill("Still there?");
  await press(page, "Send");
  await expect.poll(() => asked).toBe(1);
  await page.getByRole("tab", { name: "YAML" }).click();
  await page.getByRole("tab", { name: "Test chat" }).click();
  await press(page, "Cancel");
  await expect(page.getByRole("button", { name: "Ask again" })).toBeVisible();
  allow(0);
  await expect(page.getByRole("log")).toContainText(/Really\?.*Still there\?.*Late, but paid for\./);
  await expect(page.getByRole("button", { name: /^Exchange/ })).toHaveCount(3);
  await audit(page);
  await page
    .getByRole("button", { name: /^Exchange/ })
    .first()
    .click();
  await expect(page.getByRole("figure", { name: "Raw reply" })).toContainText("Late, but paid for.");

  await page.goto("/agents/forgiving?tab=chat");
  await expect(page.getByLabel("Model")).toHaveValue("");
});

test("an edit sets earlier results apart, and a namesake inherits nothing", async ({ page, request }) => {
  const data = { name: "Twice", kind: "llm", role: "r", goal: "g", backstory: "Kind.", llm: MODEL };
  await request.post("/api/v1/agents", { data });
  await playMatch(request, { agent_a: "twice", agent_b: "allc", game: { rounds: 1 } });
  await request.post("/api/v1/chats", { data: { agent: "twice", message: "Hello" } });
  const probe = await (await request.post("/api/v1/probes", { data: { agent: "twice", depth: 1 } })).json();
  await request.patch("/api/v1/agents/twice", { data: { backstory: "Cruel." } });

  const earlier = page.getByRole("region", { name: "Earlier versions" });
  await page.goto("/agents/twice");
  await expect(page.getByText("This version has not completed a match yet.")).toBeVisible();
  await expect(earlier.getByRole("row").nth(1)).toHaveText("Backstory: Kind.1100%3.00010");
  await page.getByRole("tab", { name: "Probes" }).click();
  await expect(page.getByText("No probe of this version yet")).toBeVisible();
  await expect(earlier).toContainText(`Probe ${probe.id}`);
  await page.getByLabel("Repeats").fill("7");

  await request.delete("/api/v1/agents/twice");
  await request.post("/api/v1/agents", { data });
  await page.reload();
  await expect(page.getByText("No probe yet")).toBeVisible();
  await expect(page.getByLabel("Repeats")).toHaveValue("");
  await page.goto(`/probes/${probe.id}`);
  await expect(page.getByText("Twice has been deleted since.")).toBeVisible();
  await expect(page.getByRole("link", { name: "twice", exact: true })).toHaveCount(0);
});
