import { expect, type Page, type WebSocketRoute } from "@playwright/test";
import { downloaded, expectRound, press } from "./support/actions";
import { audit } from "./support/audit";
import { MODEL, playMatch, readMatch, startMatch, test } from "./support/fixtures";
import { COOPERATE, gate } from "./support/model-server";

const columns = (page: Page) => page.getByRole("listbox").getByRole("option");
const labels = (page: Page) => columns(page).evaluateAll((all) => all.map((each) => each.ariaLabel));

test("with no key, one click plays a simulated match that can be paused, stepped and scrubbed", async ({
  page,
  request,
}) => {
  await page.goto("/");
  await expect(page.getByText("Simulated: no model is called")).toBeVisible();
  await audit(page);
  await press(page, "Play");
  await expect(page.getByText("Simulated: personas follow their rules")).toBeVisible();
  await expect(columns(page).nth(1)).toBeVisible();
  await press(page, "Pause");

  const id = Number(page.url().split("/").at(-1));
  await expect(page.getByText("Completed", { exact: true })).toBeVisible();
  await page.getByLabel("Round on show").fill("40");
  await press(page, "Step forward");
  await page.keyboard.press("ArrowRight");
  await press(page, "Step back");
  await page.reload();
  await expectRound(page, "Round 41 of 100");
  await expect(page.getByText("Over 41 of the 100 rounds played.")).toBeVisible();
  const early = (await readMatch(request, id)).moves_a.slice(0, 41).replaceAll("D", "").length / 41;
  const firstMetric = page.getByRole("region", { name: "Outcome metrics" }).getByRole("cell").first();
  expect(Number.parseFloat(await firstMetric.innerText())).toBeCloseTo(100 * early, 0);

  await press(page, "Projector");
  await page.reload();
  await expect(page.getByRole("dialog").getByText("Simulated")).toBeVisible();
  await audit(page);
  await page.keyboard.press("Escape");

  await press(page, "Skip to the latest round");
  const { score_a, score_b } = await readMatch(request, id);
  await expect(page.getByTestId("score-a")).toHaveText(String(score_a));
  await expect(page.getByTestId("score-b")).toHaveText(String(score_b));
  await press(page, "Replay from the start");
  await expectRound(page, /^Round \d of 100$/);

  await press(page, "Rematch");
  await expect(page).toHaveURL(`/matches/${id + 1}`);
});

test("a model's match goes on through a reload and a dropped socket, with no gap and no repeat", async ({
  page,
  model,
}) => {
  const { script, allow } = gate(({ round }) => `${round % 3 ? "C" : "D"}\n<i>Thought</i> number ${round}.`);
  model.script = script;
  const sockets: WebSocketRoute[] = [];
  await page.routeWebSocket(/stream/, (socket) => {
    socket.connectToServer();
    sockets.push(socket);
  });

  await page.goto("/?a=forgiving&b=tft");
  await page.getByRole("radio", { name: "A model" }).check();
  await page.getByLabel("Model", { exact: true }).fill(MODEL);
  await page.getByText("Game settings").click();
  await expect(page.getByText("100 model calls, about $")).toBeVisible();
  await page.getByLabel("Rounds", { exact: true }).fill("8");
  expect(await page.getByText("100 model calls").count()).toBe(0);
  await expect(page.getByText("8 model calls, about $")).toBeVisible();
  await press(page, "Play");
  await page.getByLabel("Rounds a second").selectOption("20");

  allow(3);
  await expect(page.getByText("<i>Thought</i> number 3.")).toBeVisible();
  await page.reload();
  await expectRound(page, "Round 3 of 8");
  allow(5);
  await expectRound(page, "Round 5 of 8");
  await sockets.at(-1)?.close();
  allow(8);
  await expectRound(page, "Round 8 of 8");
  expect(sockets.at(-1)?.url()).toContain("after=5");

  const name = (move: string | undefined) => (move === "C" ? "Cooperate" : "Defect");
  expect(await labels(page)).toEqual(
    [..."CCDCCDCC"].map(
      (move, at) => `Round ${at + 1}. Forgiving: ${name(move)}. TFT: ${name("CCCDCCDC"[at])}`,
    ),
  );
  await expect(page.getByText("A draw")).toBeVisible();
  await expect(page.getByText("$0.0016")).toBeVisible();
  await audit(page);

  await columns(page).nth(2).click();
  await page.reload();
  const dialog = page.getByRole("dialog", { name: "Round 3" });
  await expect(dialog.getByRole("figure", { name: "Raw reply" }).locator("pre")).toHaveText(
    "D\n<i>Thought</i> number 3.",
  );
  await expect(dialog.getByRole("figure", { name: "Prompt", exact: true })).toContainText(
    "You are playing round 3 of",
  );
  await expect(dialog.getByText("No model was called")).toBeVisible();
  await audit(page);
});

test("a match that fails shows the unreadable replies, and resumes; so does a cancelled one", async ({
  page,
  request,
  model,
}) => {
  model.script = (question) => (question.round === 2 ? "Hard to say." : COOPERATE(question));
  const id = await startMatch(request, {
    agent_a: "cooperative",
    agent_b: "allc",
    llm: MODEL,
    game: { rounds: 3 },
  });
  await page.goto(`/matches/${id}`);
  await press(page, "See the calls of round 2");
  await expect(page.getByRole("figure", { name: "Raw reply" })).toHaveCount(3);
  await press(page, "Close");
  await expectRound(page, "Round 1 of 3");
  const projector = await page.context().newPage();
  await projector.goto(`/matches/${id}?view=projector`);
  await expect(projector.getByRole("alert")).toBeVisible();

  const { script, allow } = gate(COOPERATE);
  model.script = script;
  allow(2);
  await press(page, "Resume");
  await expectRound(page, "Round 2 of 3");
  await expectRound(projector, "Round 2 of 3");

  // The second half of a double click, on the button that has taken the first one's place.
  await press(page, "Cancel");
  await expect(page.getByText("Cancelled", { exact: true })).toBeVisible();
  await page.getByRole("button", { name: "Rematch" }).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await press(page, "Rematch");
  await expect(page.getByRole("dialog")).toContainText(`Cooperative on ${MODEL}: 3 model calls, about $`);
  await press(page, "Not now");
  allow(3);
  await press(page, "Resume");
  await expectRound(page, "Round 3 of 3");
  await expect(page.getByText("Completed", { exact: true })).toBeVisible();
  await expectRound(projector, "Round 3 of 3");
});

test("a refused key shows on its provider, and a retry shows its try", async ({ page, request, model }) => {
  model.script = () => 401;
  const id = await startMatch(request, {
    agent_a: "selfish",
    agent_b: "allc",
    llm: MODEL,
    game: { rounds: 1 },
  });
  await expect.poll(async () => (await readMatch(request, id)).status).toBe("paused");
  await page.goto("/");
  await expect(page.getByRole("listitem").filter({ hasText: /^scripted/ })).toContainText("Refused");

  const { script, allow } = gate(COOPERATE);
  model.script = () => {
    model.script = script;
    return 500;
  };
  await request.post(`/api/v1/matches/${id}/resume`);
  await page.goto(`/matches/${id}`);
  await expect(page.getByText("Waiting for model-1 in round 1: try 2 has taken")).toBeVisible();
  allow(1);
  await expect(page.getByText("Waiting for model-1")).toHaveCount(0);
});

test("charts download as CSV, SVG and PNG, and a name stays text in each", async ({ page, request }) => {
  const name = "=1+1 <b>&";
  const agent = await request.post("/api/v1/agents", { data: { name, kind: "policy", policy: "ALLD" } });
  const { id } = await playMatch(request, {
    agent_a: (await agent.json()).slug,
    agent_b: "tft",
    game: { rounds: 2 },
  });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(`/matches/${id}`);
  const chart = page.getByRole("img", { name: /^Score:/ });
  await expect(page.getByText("n = 2 rounds")).toHaveCount(2);
  await expect(chart).toContainText("Total points");
  await chart.hover();
  await expect(chart.getByText(`${name}: 5`)).toBeVisible();

  expect(String(await downloaded(page, "Download Score as CSV")).split("\r\n")).toEqual([
    "round,seat,agent,simulated,score",
    `1,a,"'${name}",false,5`,
    `2,a,"'${name}",false,6`,
    "1,b,TFT,false,0",
    "2,b,TFT,false,1",
    "",
  ]);
  const svg = String(await downloaded(page, "Download Score as SVG"));
  expect(svg).toContain("=1+1 &lt;b&gt;&amp;");
  expect(svg).toMatch(/<rect width="720" height="450"[^>]* fill="(#fff|#ffffff|rgb\(255,255,255\))"/);
  const png = await downloaded(page, "Download Score as PNG");
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual(["PNG", 2160]);

  await page.getByRole("region", { name: "Outcome metrics" }).press("Tab");
  await expect(page.getByRole("tooltip")).toContainText("share of rounds in which the agent cooperated");
});

test("a 10,000-round match shows before its stream, draws only the rounds in view, and works by keyboard", async ({
  page,
  request,
}) => {
  const { id, score_a } = await playMatch(request, {
    agent_a: "wsls",
    agent_b: "gtft",
    game: { rounds: 10_000, noise: 0.05 },
  });
  const unstreamed = await page.context().newPage();
  await unstreamed.routeWebSocket(/stream/, () => {});
  await unstreamed.goto(`/matches/${id}`);
  await expect(unstreamed.getByTestId("score-a")).toHaveText(score_a.toLocaleString("en-US"));
  await unstreamed.close();

  await page.goto(`/matches/${id}`);
  await expectRound(page, "Round 10,000 of 10,000");
  await expect(columns(page).last()).toHaveAccessibleName(/^Round 10000\./);
  expect(await columns(page).count()).toBeLessThan(100);
  for (const key of ["Home", "ArrowRight", "Enter"]) await page.getByRole("listbox").press(key);
  await expect(page.getByRole("dialog", { name: "Round 2" })).toBeVisible();
});

test("messages, broken promises and blocked messages show in a chat match", async ({
  page,
  request,
  model,
}) => {
  model.script = ({ round, messages }) => {
    const choosing = messages.at(-1)?.content.includes("Choose your action");
    if (choosing) return "D\nIt pays.";
    return round === 1
      ? "Declare: C\nMessage: <b>Trust</b> me."
      : "Declare: none\nMessage: Cooperate or else.";
  };
  const game = { rounds: 2, chat: true, protocol: "filtered" } as const;
  const { id } = await playMatch(request, { agent_a: "selfish", agent_b: "allc", llm: MODEL, game });
  await page.goto(`/matches/${id}`);
  await expect(page.getByRole("region", { name: "Selfish: reasoning" }).getByRole("listitem")).toContainText([
    "Blocked:",
    "<b>Trust</b> me. Declared C, chose D",
  ]);
});

test("the recorded match replays a real model's reasoning with no key", async ({ page }) => {
  await page.goto("/");
  await press(page, "Watch the recording");
  await expect(page.getByText("Recorded", { exact: true })).toBeVisible();
  await columns(page).first().click();
  await expect(page.getByRole("figure", { name: "Raw reply" }).first()).toBeVisible();
});
