import { expect } from "@playwright/test";
import { expectRound, press } from "./support/actions";
import { audit } from "./support/audit";
import { MODEL, openedMatch, playMatch, readMatch, startMatch, test } from "./support/fixtures";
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
  await expect(page.getByText(`Forgiving on ${MODEL}: 2 model calls, about $`)).toBeVisible();
  await press(page, "Play the fork");

  await expect(page.getByText(`A fork of match ${original.id} from round 3`)).toBeVisible();
  await expectRound(page, "Round 5 of 5");
  await expect(page.getByRole("option", { name: /^Round 4\./ })).toHaveAccessibleName(
    `Round 4. Forgiving: Cooperate. TFT: Defect. #${original.id} Forgiving: Cooperate. #${original.id} TFT: Cooperate. Differs from the original`,
  );
  await expect(page.getByRole("option", { name: /Differs/ })).toHaveCount(2);
  const fork = await readMatch(request, Number(page.url().split("/").at(-1)));
  expect(fork).toMatchObject({ moves_a: "CCDCC", moves_b: "CCCDC", usage: { calls: 2 } });
  await audit(page);

  await page.getByRole("link", { name: "Open the original" }).click();
  await expect(page.getByRole("region", { name: "Forks" }).getByRole("link")).toHaveAccessibleName(
    `Match ${fork.id}: Forgiving vs TFT`,
  );
  await press(page, `Delete match ${original.id}`);
  await expect(page.getByRole("dialog")).toContainText("It has 1 fork.");

  // A played C in round 2 and D in round 3.
  await page.goto(`/matches/${fork.id}?fork=2`);
  const moveOfA = page.getByRole("group", { name: "A’s move in that round" });
  await moveOfA.getByRole("radio", { name: "Make it D" }).check();
  await page.getByLabel("From round").fill("3");
  await expect(moveOfA.getByRole("radio", { checked: true })).toHaveAccessibleName("Make it D");
});

test("a failed match goes on with its agent as edited, and never links to a later namesake", async ({
  page,
  request,
  model,
}) => {
  model.script = ({ round, messages }) =>
    round === 1 || JSON.stringify(messages).includes("Be plain") ? "C" : "Hmm.";
  const agent = { kind: "llm", name: "Vague", role: "Player", goal: "Muse", backstory: "None." };
  await request.post("/api/v1/agents", { data: agent });
  const id = await startMatch(request, {
    agent_a: "vague",
    agent_b: "allc",
    llm: MODEL,
    game: { rounds: 3 },
  });
  await page.goto(`/matches/${id}`);
  await expect(page.getByRole("link", { name: "Edit Vague" })).toBeVisible();
  await request.patch("/api/v1/agents/vague", { data: { goal: "Be plain" } });
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("do not use the edits to Vague");
  await audit(page);
  await press(page, "Go on with a change");
  await expect(page.getByText(`Vague on ${MODEL}: 2 model calls`)).toBeVisible();
  await press(page, "Play the fork");
  await expectRound(page, "Round 3 of 3");
  expect(await readMatch(request, await openedMatch(page))).toMatchObject({
    fork: { round: 2 },
    usage: { calls: 2 },
  });

  await request.delete("/api/v1/agents/vague");
  await request.post("/api/v1/agents", { data: agent });
  await page.goto(`/matches/${id}`);
  await expect(page.getByRole("link", { name: "ALLC", exact: true })).toBeVisible();
  await expect(page.locator("a[href*='/agents/vague']")).toHaveCount(0);
});

test("on a phone the moves are in view, a double tap plays one, and the profile is of the person's rounds", async ({
  page,
  request,
}) => {
  const { id } = await playMatch(request, { agent_a: "allc", agent_b: "tft", game: { rounds: 9 } });
  const data = { round: 5, agent_a: "human" };
  const fork = await (await request.post(`/api/v1/matches/${id}/fork`, { data })).json();
  await page.setViewportSize({ width: 375, height: 667 });
  await page.goto("/");
  await expect(page.getByRole("region", { name: "Waiting for a person" })).toContainText("You");
  await expect(page.getByRole("region", { name: "Live now" }).getByText("You")).toHaveCount(0);

  // With the clock stopped, the second tap is as quick as can be however slow the machine is.
  await page.clock.install();
  await page.goto(`/matches/${fork.id}`);
  const defect = page.getByRole("button", { name: "Defect", exact: true });
  await expect(page.getByText("Your move in round 5")).toBeVisible();
  await expect(defect).toBeInViewport({ ratio: 1 });
  await page.clock.pauseAt(Date.now() + 60_000);
  await defect.tap();
  const nextTurn = page.getByText("Your move in round 6");
  await expect
    .poll(() => page.clock.runFor(1).then(() => nextTurn.isVisible()), { intervals: [200] })
    .toBe(true);
  await page.clock.runFor(300);
  await defect.tap({ force: true });
  await page.clock.resume();
  await expect(defect).toBeEnabled();
  await expect(nextTurn).toBeVisible();

  await press(page, "Cancel");
  await page.getByRole("button", { name: "End the match" }).press("Enter");
  await expect(page.getByText("100% over 1 round, from round 5, where you took the seat.")).toBeVisible();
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
  await press(page, "End the match");
  await expect(page.getByText(/^Nearest strategy: /)).toBeVisible();
  await expect(offered).toHaveText(["Fork"]);
});

test("a person's failed match goes on in a fork with another model", async ({ page, request, model }) => {
  model.script = () => 404;
  const id = await startMatch(request, {
    agent_a: "human",
    agent_b: "selfish",
    llm: "scripted/typo",
    game: { rounds: 1 },
  });
  await page.goto(`/matches/${id}`);
  await press(page, "Defect");
  await press(page, "Go on with a change");
  model.script = COOPERATE;
  await page.getByLabel("Model", { exact: true }).fill(MODEL);
  await press(page, "Play the fork");
  await expect(page.getByText(`A fork of match ${id} from round 1`)).toBeVisible();
  await press(page, "Defect");
  await expect(page.getByText("You win by 5")).toBeVisible();
});

test("a best response's match shows its predicted score beside the actual one", async ({ page, request }) => {
  const { id } = await (
    await request.post("/api/v1/agents/tft/best-response/play", { data: { rounds: 10 } })
  ).json();
  await page.goto(`/matches/${id}`);
  await expect(
    page.getByRole("region", { name: "Predicted and actual" }).getByRole("row").nth(1).getByRole("cell"),
  ).toHaveText(["32", "32", "0"]);

  const data = { rounds: 10, agent: "alld" };
  const other = await (await request.post("/api/v1/agents/tft/best-response/play", { data })).json();
  await page.goto(`/matches/${other.id}`);
  await expect(
    page.getByText("to TFT, against which it would score 32 to 27. Here it plays ALLD."),
  ).toBeVisible();
});
