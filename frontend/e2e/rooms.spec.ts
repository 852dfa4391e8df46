import { type Browser, expect, type Page } from "@playwright/test";
import { downloaded, press } from "./support/actions";
import { audit } from "./support/audit";
import { test as base } from "./support/fixtures";

const TOKEN = "a-token-for-the-browser-tests";
const PHONE = { width: 375, height: 667 };
const LONG_NAME = "<b>Wilhelmina</b> Wolfeschlegelsteinhaus";

const test = base.extend({ settings: [{ PD_ARENA_TOKEN: TOKEN }, { scope: "worker" }] });

/** A browser that has no token. Whatever goes wrong in it is added to `faults`. */
async function newPhone(browser: Browser, faults: string[]) {
  const phone = await (await browser.newContext({ viewport: PHONE })).newPage();
  phone.on("pageerror", (error) => faults.push(String(error)));
  phone.on("response", (response) => {
    if (response.status() >= 400 || /\/engine-/.test(response.url())) faults.push(response.url());
  });
  return phone;
}

async function join(phone: Page, nickname: string) {
  await phone.getByLabel("Nickname").fill(nickname);
  await press(phone, "Join");
  await expect(phone.getByRole("heading", { level: 1 })).toHaveText(nickname);
}

const expectRound = (phone: Page, round: number) =>
  expect(phone.getByRole("heading", { level: 2 })).toHaveText(`Round ${round}`);

async function play(phone: Page, round: number, move: string) {
  await expectRound(phone, round);
  await press(phone, move);
}

async function expectToFit(phone: Page) {
  await phone.setViewportSize(PHONE);
  const { scrollWidth, scrollHeight } = await phone.evaluate(() => {
    const { scrollWidth, scrollHeight } = document.documentElement;
    return { scrollWidth, scrollHeight };
  });
  expect({ width: scrollWidth, height: scrollHeight }).toEqual(PHONE);
}

test("a class plays from three phones, through a reload, a departure and the reveal", async ({
  page,
  browser,
}) => {
  await page.goto(`/sign-in?next=/rooms#token=${TOKEN}`);
  await expect(page).toHaveURL("/rooms");
  await page.getByRole("radio", { name: /^Person or machine\?/ }).check();
  await page.getByLabel("Rounds", { exact: true }).fill("2");
  await expect(page.getByRole("region", { name: "Estimate" })).toContainText("Free");
  await audit(page);
  await page.getByRole("button", { name: "Open the room" }).dblclick();
  const code = await page.getByTestId("code").innerText();
  expect(await (await page.request.get("/api/v1/rooms")).json()).toMatchObject({ total: 1 });
  await expect(page.getByRole("note")).toContainText("pd-arena serve --share");

  const faults: string[] = [];
  const [ann, bo, cy] = [
    await newPhone(browser, faults),
    await newPhone(browser, faults),
    await newPhone(browser, faults),
  ];
  await ann.goto("/join");
  await ann.getByLabel("Room code").fill(` ${code.toLowerCase()}`);
  await press(ann, "Continue");
  await join(ann, LONG_NAME);
  await bo.goto(ann.url());
  await join(bo, "Bo");
  await expect(page.getByRole("list", { name: "Who has joined" }).getByRole("listitem")).toHaveText([
    "Bo",
    LONG_NAME,
  ]);

  await test.step("classmates meet, and a latecomer waits", async () => {
    await page.getByRole("button", { name: "Start stage 1" }).dblclick();
    await cy.goto(ann.url());
    await join(cy, "Cy");
    await expect(cy.getByRole("status")).toContainText("You play from the next stage");

    // The first try of a move is lost on the way.
    await ann.route("**/moves", (route) => route.abort(), { times: 1 });
    await play(ann, 1, "Cooperate");
    await expect(page.getByRole("list", { name: "Yet to move" })).toHaveText("Bo");
    await ann.reload();
    await expect(ann.getByRole("button", { name: "Cooperate", pressed: true })).toBeVisible();
    await bo.getByRole("button", { name: "Defect" }).dblclick({ delay: 100 });
    await expectRound(ann, 2);
    await expectToFit(ann);
    await audit(ann);
    await expect(bo.getByRole("status")).toHaveText("Your move.");
    await Promise.all([play(ann, 2, "Cooperate"), play(bo, 2, "Defect")]);
    await expect(bo.getByRole("region", { name: "Your result" })).toContainText(
      /10Rank1 of 2.*Always Defect/,
    );
  });

  await test.step("one of three meets a machine, and one of the others leaves", async () => {
    await page.getByText("After stage 1").waitFor();
    await press(page, "Start stage 2");
    await Promise.all([ann, bo, cy].map((phone) => play(phone, 1, "Cooperate")));
    await expect(page.getByText("Who has yet to move could give away")).toBeVisible();
    await expect(page.getByRole("main")).not.toContainText(/Bo|Cy|Wilhelmina|Tit-for-Tat/);
    await expectRound(cy, 2);
    await press(cy, "Leave");
    await press(cy, "Leave the room");
    await expect(cy.getByLabel("Nickname")).toBeVisible();
    for (const phone of [ann, bo]) await play(phone, 2, "Cooperate");
    for (const phone of [ann, bo]) await press(phone, "A machine");
    await expect(page.getByText("2 students have guessed")).toBeVisible();
    await expectToFit(ann);
  });

  await test.step("the reveal, and the close", async () => {
    await press(page, "Reveal");
    await press(page, "Reveal now");
    const hidden = await page.getByRole("list", { name: "Who met a machine" }).innerText();
    await expect(page.getByText(`${hidden === "Cy" ? 0 : 1} of 2 guessed right`)).toBeVisible();
    await expect(bo.getByRole("region", { name: "Whom you met" })).toContainText(
      hidden === "Bo" ? "Stage 2: a machine, Tit-for-TatGuessed right" : "Stage 2: a classmateGuessed wrong",
    );
    await audit(page);

    await press(page, "Close the room");
    await press(page, "Close it for good");
    await expect(ann.getByRole("heading", { name: "The room is closed" })).toBeVisible();
    await expectToFit(ann);
    await audit(ann);
    expect(String(await downloaded(page, "Download Standings as CSV"))).toContain("\r\n1,Bo,16,4,0.5,");
    await page.getByRole("link", { name: "Open the experiment" }).click();
    await expect(page.getByRole("link", { name: "Go to the room" })).toBeVisible();
  });
  expect(faults).toEqual([]);
  await Promise.all([ann, bo, cy].map((phone) => phone.context().close()));
});
