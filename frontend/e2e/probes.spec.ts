import { expect } from "@playwright/test";
import { audit } from "./support/audit";
import { MODEL, openedMatch, readMatch, test } from "./support/fixtures";

test("a probe pauses at its budget, resumes, finds a secret Tit-for-Tat, and its copy is tested and exploited", async ({
  page,
  request,
  model,
}) => {
  let calls = 0;
  model.script = ({ messages }) => {
    calls++;
    const last = [...(messages.at(-1)?.content ?? "").matchAll(/Opponent=([CD])/g)].at(-1)?.[1] ?? "C";
    return `${last}\nI <b>mirror</b> them.`;
  };
  // A persona of its own, since other tests' matches would count towards the copy's fidelity.
  const data = { name: "Secretive", kind: "llm", role: "r", goal: "g", backstory: "b" };
  await request.post("/api/v1/agents", { data });
  await page.goto("/agents/secretive?tab=probes");
  await page.getByLabel("Model", { exact: true }).fill(MODEL);
  await page.getByRole("radio", { name: "1 round" }).check();
  await page.getByLabel("Budget in calls").fill("5");
  await expect(page.getByRole("definition")).toHaveText(["13", "13", /^\$0\.0/, "< 1 min"]);
  await page.getByRole("button", { name: "Start the probe" }).click();

  await expect(page.getByText("Paused", { exact: true })).toBeVisible();
  await page.getByRole("button", { name: "Change the budget" }).click();
  await page.getByLabel("Budget in calls").fill("");
  await page.getByRole("button", { name: "Save and resume" }).click();
  await expect(page.getByRole("listitem").first()).toHaveText("TFT 100%");
  await expect(page.getByText("Untested", { exact: true })).toBeVisible();
  expect(calls).toBe(13);
  await expect(page.getByRole("table", { name: "Hostile past" }).locator("tbody button")).toHaveText([
    ..."CDCD",
  ]);

  await page.getByRole("button", { name: /^Hostile past, after CD: 0% C.*I <b>mirror<\/b> them/ }).click();
  await page.reload();
  await expect(page.getByRole("figure", { name: "Raw reply" })).toContainText("D\nI <b>mirror</b> them.");
  await page.keyboard.press("Escape");

  await expect(page.getByText("6 matches: 150 model calls")).toBeVisible();
  await page.getByRole("button", { name: "Play validation matches" }).click();
  await expect(page.getByText("The copy predicts 100.0% of 150 real moves")).toBeVisible();
  await expect(page.getByText("Explained", { exact: true })).toBeVisible();
  await audit(page);

  await page.getByRole("link", { name: "Find its weak spot" }).click();
  await expect(page.getByText("Explained", { exact: true })).toBeVisible();
  await expect(page.getByTestId("recipe")).toHaveText("The way to win it:C99 timesthenD");
  await page.getByLabel("Rounds", { exact: true }).fill("3");
  await expect(page.getByRole("definition")).toHaveText(["11", "6", "9", "+2"]);
  await page.getByRole("button", { name: "Play it against the model" }).click();
  const id = await openedMatch(page);
  await expect.poll(() => readMatch(request, id)).toMatchObject({ score_a: 11, usage: { calls: 3 } });

  await page.goto("/agents/secretive?tab=probes");
  await expect(page.getByRole("region", { name: "Its probes" })).toContainText("Nearest TFT Explained");
});

test("a comprehension check gives accuracy by group, and the reply behind a wrong answer", async ({
  page,
  request,
  model,
}) => {
  model.script = () => "5";
  await page.goto("/agents/selfish?tab=checks");
  await page.getByLabel("Model", { exact: true }).fill(MODEL);
  await page.getByLabel("Histories").fill("1");
  await page.getByRole("button", { name: "Start the check" }).click();
  await expect(page.getByText("Completed", { exact: true })).toBeVisible();
  const { groups } = await (await request.get(`/api/v1${new URL(page.url()).pathname}`)).json();
  await expect(page.getByRole("listitem").first()).toContainText(`${groups[0].correct} of ${groups[0].n}`);
  await expect(page.getByRole("row", { name: /highest/ }).getByRole("img", { name: "Right" })).toBeVisible();
  await audit(page);

  await page.getByLabel("Only wrong ones").click();
  await expect(page.getByRole("img", { name: "Right" })).toHaveCount(0);
  await page.getByRole("button", { name: /lowest/ }).click();
  await expect(page.getByRole("dialog")).toContainText("The right answer is 0.");
  await expect(page.getByRole("figure", { name: "Raw reply" }).locator("pre")).toHaveText("5");
});
