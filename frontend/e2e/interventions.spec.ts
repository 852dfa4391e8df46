import { expect } from "@playwright/test";
import { expectRound, press } from "./support/actions";
import { audit } from "./support/audit";
import { MODEL, playMatch, readMatch, test } from "./support/fixtures";
import { COOPERATE } from "./support/model-server";

test.use({ hasTouch: true });

test("a fork changes one move, pays only for what follows, and shows both lines", async ({
  page,
  request,
}) => {
  const original = await playMatch(request, {
    agent_a: "forgiving",
    agent_b: "tft",
    llm: MODEL,
    game: { rounds: 5 },
  });
  await page.goto(`/matches/${original.id}?round=3`);
  await press(page, "Fork from here");
  await page
    .getByRole("group", { name: "A’s move in that round" })
    .getByRole("radio", { name: "Make it D" })
    .check();
  await expect(page.getByText("A model plays up to 2 moves")).toBeVisible();
  await press(page, "Play the fork");

  await expect(page.getByText(`A fork of match ${original.id} from round 3`)).toBeVisible();
  await expectRound(page, "Round 5 of 5");
  await expect(page.getByRole("option", { name: /^Round 4\./ })).toHaveAccessibleName(
    `Round 4. Forgiving: Cooperate. TFT: Defect. #${original.id} Forgiving: Cooperate. #${original.id} TFT: Cooperate`,
  );
  const fork = await readMatch(request, Number(page.url().split("/").at(-1)));
  expect(fork).toMatchObject({ moves_a: "CCDCC", moves_b: "CCCDC", usage: { calls: 2 } });
  await audit(page);

  await page.getByRole("link", { name: "Open the original" }).click();
  await expect(page.getByRole("region", { name: "Forks" }).getByRole("link")).toHaveAccessibleName(
    `Match ${fork.id}: Forgiving vs TFT`,
  );
});

test("a person plays a model by key and by touch, through a reload, and gets a profile", async ({
  page,
  model,
}) => {
  const asked: number[] = [];
  model.script = (question) => {
    asked.push(question.round);
    return COOPERATE(question);
  };
  await page.goto("/?b=cooperative");
  await page.getByLabel("Player A").selectOption("You");
  await expect(page.getByText(/^20 rounds · /)).toBeVisible();
  await page.getByRole("radio", { name: "A model" }).check();
  await page.getByLabel("Model", { exact: true }).fill(MODEL);
  await page.getByText("Game settings").click();
  await page.getByLabel("Rounds", { exact: true }).fill("3");
  await press(page, "Play");

  await expect(page.getByText("Your move in round 1")).toBeVisible();
  await page.keyboard.press("d");
  await expect(page.getByText("I keep faith in round 1.")).toBeVisible();
  await page.reload();
  await expect(page.getByText("Your move in round 2")).toBeVisible();
  await audit(page);
  expect(asked).toEqual([1]);

  await page.getByRole("button", { name: /^Defect/ }).tap();
  await expect(page.getByText("Your move in round 3")).toBeVisible();
  await press(page, "Defect");
  await expect(page.getByText("You win by 15")).toBeVisible();
  await expect(page.getByText("Nearest strategy: ALLD")).toBeVisible();
});

test("a person's failed match gives nothing away until it is cancelled, and then cannot resume", async ({
  page,
  request,
  model,
}) => {
  model.script = (question) => (question.round === 1 ? COOPERATE(question) : "Hmm.");
  const data = { agent_a: "human", agent_b: "selfish", llm: MODEL, game: { rounds: 3 } };
  const { id } = await (await request.post("/api/v1/matches", { data })).json();
  await page.goto(`/matches/${id}`);
  for (const round of [1, 2]) {
    await expect(page.getByText(`Your move in round ${round}`)).toBeVisible();
    await press(page, "Defect");
  }
  const offered = page.getByRole("button", { name: /^(Resume|Cancel|Fork|See the calls.*)$/ });
  await expect(offered).toHaveText(["Resume", "Cancel"]);
  await press(page, "Cancel");
  await expect(page.getByText(/^Nearest strategy: /)).toBeVisible();
  await expect(offered).toHaveText(["Fork"]);
});

test("a best response's match shows its predicted score beside the actual one", async ({ page, request }) => {
  const { id } = await (
    await request.post("/api/v1/agents/tft/best-response/play", { data: { rounds: 10 } })
  ).json();
  await page.goto(`/matches/${id}`);
  await expect(
    page.getByRole("region", { name: "Predicted and actual" }).getByRole("row").nth(1).getByRole("cell"),
  ).toHaveText(["32", "32", "0"]);
});
