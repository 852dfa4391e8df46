import { expect } from "@playwright/test";
import { audit } from "./support/audit";
import { openedMatch, playMatch, readMatch, test } from "./support/fixtures";

test("a policy is defined in each form, with a live diagram, and plays as drawn", async ({
  page,
  request,
}) => {
  const diagram = page.getByRole("img", { name: /^State diagram/ });
  async function movesAgainstDefection(button: string) {
    await page.getByRole("button", { name: button }).click();
    await expect(page).toHaveURL("/agents/mine");
    return (await playMatch(request, { agent_a: "mine", agent_b: "alld", game: { rounds: 5 } })).moves_a;
  }
  await page.goto("/new-agent");
  await page.getByRole("radio", { name: "Policy" }).check();
  await page.getByLabel("Name", { exact: true }).fill("Mine");
  await page.getByRole("radio", { name: "Memory one" }).check();
  await page.getByLabel("After DD", { exact: true }).fill("1");
  await expect(diagram).toHaveAccessibleName(/; 0% C after CD; 100% C after DC; 100% C after DD$/);
  expect(await movesAgainstDefection("Create agent")).toBe("CDCDC");

  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByRole("radio", { name: "Lookup" }).check();
  await page.getByRole("button", { name: "Row 1: look further back" }).click();
  await page.getByRole("button", { name: "Row 1, opponent’s move 3 back: either" }).click();
  await page.getByRole("button", { name: "Row 1, opponent’s move 3 back: C" }).click();
  expect(await movesAgainstDefection("Save changes")).toBe("CCCDD");

  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByRole("radio", { name: "States" }).check();
  await page.getByRole("button", { name: "Remove state 2" }).click();
  await page.getByRole("button", { name: "Add a state" }).click();
  const state = (number: number) => page.getByRole("group", { name: `State ${number}` });
  await state(1).getByLabel("After CD").selectOption({ index: 3 });
  await state(4).getByLabel("State", { exact: true }).fill("never again");
  await state(4).getByLabel("P(C)").fill("0");
  await expect(diagram).toHaveAccessibleName(/start goes to never again on CD/);
  await audit(page);
  expect(await movesAgainstDefection("Save changes")).toBe("CDDDD");
});

test("a strategy is added from the library, and its best response wins what was predicted", async ({
  page,
  request,
}) => {
  await page.goto("/library");
  const entry = page
    .getByRole("listitem")
    .filter({ has: page.getByRole("heading", { name: "Tit for two tats", exact: true }) });
  await expect(entry).toContainText("Axelrod (1984)");
  const grudger = page.getByRole("listitem").filter({ hasText: "Soft grudger" });
  await expect(grudger.getByRole("img")).toHaveAccessibleName(/punish 4 goes to offer on any/);
  await entry.getByRole("button", { name: "Add" }).click();
  await expect(entry).toContainText("In the roster");

  await page.goto("/agents/tf2t?tab=best-response");
  const figures = page.getByRole("definition");
  await expect(figures.first()).toHaveText("402");
  await page.getByLabel("Rounds", { exact: true }).fill("4");
  await expect(figures).toHaveText(["18", "3", "12", "+6"]);
  await audit(page);
  await page.getByRole("button", { name: "Play it" }).click();
  const id = await openedMatch(page);
  await expect.poll(() => readMatch(request, id)).toMatchObject({ score_a: 18, score_b: 3 });

  await page.goto("/new-agent?from=tf2t");
  await expect(page.getByLabel("Source")).toHaveValue(/Axelrod/);
  await page.getByRole("radio", { name: "Built in" }).check();
  await page.getByRole("combobox", { name: "Policy" }).selectOption("ALLD");
  await page.getByRole("button", { name: "Create agent" }).click();
  await page.waitForURL(/\/agents\//);
  await expect(page.getByRole("tabpanel")).toContainText("Always defects.");
  await expect(page.getByRole("tabpanel")).not.toContainText("Axelrod");
});
