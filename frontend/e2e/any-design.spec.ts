import { expect } from "@playwright/test";
import { parse } from "yaml";
import { downloaded, press } from "./support/actions";
import { MODEL, openedExperiment, openedMatch, test } from "./support/fixtures";

const OTHER = "scripted/model-2";

test("two models meet in a Battle of the Sexes, in the user's own words", async ({
  page,
  model,
  expectedStatuses,
}) => {
  expectedStatuses.push(422);
  const sent: Record<string, unknown> = {};
  model.script = (question) => {
    sent[question.model] = question.messages;
    return "C";
  };
  await page.goto("/?a=selfish&b=selfish");
  await page.getByRole("radio", { name: "A model" }).check();
  await page.getByLabel("A model for each seat").check();
  await page.getByLabel("Model of Player A").fill(MODEL);
  await page.getByLabel("Model of Player B").fill(OTHER);
  await press(page, "Temperature, thinking and more");
  await page.getByLabel("Token probabilities").selectOption("On");
  await page.getByText("Game settings").click();
  await page.getByLabel("Rounds", { exact: true }).fill("1");
  await page.getByLabel("Seat B has different payoffs").check();
  const points = {
    "Temptation of A": 0,
    "Reward of A": 10,
    "Punishment of A": 7,
    "Reward of B": 7,
    "Punishment of B": 10,
  };
  for (const [label, value] of Object.entries(points)) await page.getByLabel(label).fill(String(value));
  await expect(page.getByText("Kind of game: Battle of the Sexes")).toBeVisible();

  await page.getByText("Templates", { exact: true }).click();
  const editor = page.getByRole("region", { name: "Template editor" });
  const template = editor.getByLabel("Round template");
  await expect(template).toHaveValue(/history/);
  await template.fill(" <b>{{ payoffs.cc.own }}</b>\n");
  await expect(editor.locator("pre")).toHaveText("<b>10</b>");
  await template.fill("Tour\n{{ rond }}");
  await expect(editor.getByRole("alert")).toContainText(/Line 2 .*Did you mean 'round'/);
  await expect(editor.locator("pre")).toHaveText("<b>10</b>");
  await template.fill(" <b>{{ payoffs.cc.own }}</b>\n");
  await editor.getByRole("radio", { name: "System" }).check();
  await editor.getByLabel("No system message").check();

  await page.reload();
  await press(page, "Play");
  const id = await openedMatch(page);
  await expect(page.getByTestId("score-b")).toHaveText("7");
  expect(sent).toEqual({
    "model-1": [{ role: "user", content: " <b>10</b>\n" }],
    "model-2": [{ role: "user", content: " <b>7</b>\n" }],
  });
  await expect(page.getByRole("table", { name: /^Payoffs/ })).toContainText(/10, 7.*7, 10/);
  await expect(page.getByRole("link", { name: "Selfish", exact: true }).last()).toHaveAttribute(
    "href",
    "/agents/selfish",
  );
  await page.goto(`/matches/${id}?round=1`);
  await expect(page.getByRole("dialog")).toContainText(/cooperating was 80.0%.*No system message was sent/);
});

test("named levels outlive a reload, the download, Extend and Duplicate", async ({ page }) => {
  await page.goto("/new-experiment");
  await page.getByRole("radio", { name: "Round robin" }).check();
  await page
    .getByRole("group", { name: "Policies" })
    .getByRole("button", { name: "TFT", exact: true })
    .click();
  await page.getByLabel("Add a factor").selectOption("Named levels, such as languages");
  await page.getByLabel("Name of level 1").fill("calm");
  await expect(page.getByRole("alert")).toContainText("needs a name of its own");
  await page.getByLabel("Name of the factor").fill("weather");
  await page.getByLabel("Name of level 2").fill("wild");
  await page
    .getByLabel("Settings of level 2")
    .fill('noise: 0.2\ntemplates:\n  system: ""\n  round: |\n    {{ round }}? \n');
  const weather = { calm: {}, wild: { noise: 0.2, templates: { system: "", round: "{{ round }}? \n" } } };

  await page.reload();
  expect(parse(String(await downloaded(page, "Download the design"))).factors).toEqual({ weather });
  await press(page, "Run the experiment");
  const { id } = await openedExperiment(page);
  await press(page, "Extend");
  const dialog = page.getByRole("dialog");
  await dialog.getByText("More levels of weather").click();
  await dialog.getByLabel("Name of level 1").fill("short");
  await dialog.getByLabel("Settings of level 1").fill("rounds: 2");
  await dialog.getByRole("button", { name: "Extend", exact: true }).click();
  await expect(dialog).toBeHidden();

  await page.goto(`/experiments/${id}?tab=strategies`);
  await page.getByLabel("Add a candidate").selectOption("Grim2");
  await expect(page.getByRole("table").filter({ hasText: "Shares" })).toContainText("grim2");
  await page.goto(`/new-experiment?from=${id}`);
  expect(parse(String(await downloaded(page, "Download the design"))).factors).toEqual({
    weather: { ...weather, short: { rounds: 2 } },
  });
});

test("a design with a prompt of placeholders stays editable", async ({ page, request }) => {
  const data = {
    pairs: [["selfish", "tft"]],
    replicates: 1,
    simulate: true,
    game: { prompt: "Pick: {round}" },
  };
  const { id } = await (await request.post("/api/v1/experiments", { data })).json();
  await page.goto(`/new-experiment?from=${id}`);
  await page.getByText("Templates", { exact: true }).last().click();
  await page.getByLabel("Your own round prompt").fill("Choose: ");
  await press(page, "{options}");
  await expect(page.getByRole("figure", { name: "Round prompt" })).toContainText("Choose: C or D");
});
