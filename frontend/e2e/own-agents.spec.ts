import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, type Page } from "@playwright/test";
import { downloaded, press } from "./support/actions";
import { test as base, openedMatch, readMatch } from "./support/fixtures";

const test = base.extend({
  settings: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const remote = createServer(async (request, response) => {
        const { round } = (await json(request)) as { round: number };
        response.end(JSON.stringify({ move: "D", reasoning: `Round ${round} is mine.` }));
      });
      await once(remote.listen(0, "127.0.0.1"), "listening");
      const agents = {
        bob: { url: `http://127.0.0.1:${(remote.address() as AddressInfo).port}` },
        mine: { python: `${join(import.meta.dirname, "support/registered.py")}:patient` },
      };
      await use({ PD_ARENA_AGENTS: JSON.stringify(agents) });
      remote.close().closeAllConnections();
    },
    { scope: "worker" },
  ],
});

/** The server lacks `fragile`, and has other code for `mine`. Both fail in round 3. */
const NOTEBOOK = `
import pd_arena as pa

def fragile(view):
    if view.round == 3:
        raise ValueError("<b>no</b> third round")
    return "C"

def mine(view):
    return fragile(view)

for agent in (fragile, mine):
    pa.play(agent, "tft", game={"rounds": 4})
    pa.run(agents=[agent], opponents=["tft"], replicates=1, game={"rounds": 4})
`;

const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name });

test("registered agents are read-only, play in the Arena, and show what they were sent", async ({ page }) => {
  await page.goto("/new-experiment");
  await expect(page.getByRole("group", { name: "Own agents" })).toContainText("bobmine");
  await page.goto("/agents");
  await page.getByRole("link", { name: "mine", exact: true }).click();
  await expect(page.getByText("Waits for <b>two</b> defections.")).toBeVisible();
  await expect(page.getByText(/^(Edit|Duplicate|Delete|YAML)$/)).toHaveCount(0);

  await page.getByRole("link", { name: "Play", exact: true }).click();
  await page.getByLabel("Player B").selectOption("bob");
  await page.getByText("Game settings").click();
  await page.getByLabel("Rounds", { exact: true }).fill("3");
  await press(page, "Play");
  await page.goto(`/matches/${await openedMatch(page)}?round=2`);
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("figure", { name: "Its reasoning" })).toContainText("I have seen 1 rounds.");
  await expect(dialog.getByRole("figure", { name: "Raw reply" })).toContainText("Round 2 is mine.");
  await expect(dialog.getByRole("figure", { name: "Request" })).toContainText('"own": "D"');
  await expect(dialog).not.toContainText("tokens");
});

test("a notebook's runs say where to resume, and changed code goes on only when told to", async ({
  page,
  request,
  arena,
  expectedStatuses,
}) => {
  expectedStatuses.push(409);
  await arena.runPython(NOTEBOOK);
  async function loneMatchOf(agent: string) {
    const { items } = await (await request.get(`/api/v1/matches?agent=${agent}&status=failed`)).json();
    return items.find(({ experiment }: { experiment: number | null }) => experiment === null).id;
  }

  await page.goto(`/matches/${await loneMatchOf("fragile")}`);
  await expect(page.getByRole("figure", { name: "Traceback" })).toContainText("ValueError: <b>no</b> third");
  await expect(page.getByText(/Resume where it is defined, with pd_arena.load\(match=/)).toBeVisible();
  await expect(page.getByText("Not on this server")).toBeVisible();
  await expect(button(page, /Resume|Rematch/)).toHaveCount(0);
  await expect(page.getByRole("link", { name: "fragile" })).toHaveCount(0);
  await press(page, "Fork");
  await expect(page.getByLabel("Player A")).toHaveAccessibleDescription("fragile is not on this server.");

  const changed = await loneMatchOf("mine");
  await page.goto(`/matches/${changed}`);
  await press(page, "Resume");
  await press(page, "Go on with the new code");
  await expect.poll(async () => (await readMatch(request, changed)).moves_a).toBe("CCCC");

  await page.goto("/experiments/1");
  await expect(page.getByText("pd_arena.load(1).resume(fragile)")).toBeVisible();
  await expect(button(page, /Resume|Retry/)).toHaveCount(0);
  await press(page, "Extend");
  await expect(page.getByRole("dialog")).toContainText("cannot be extended from here");

  await page.goto("/experiments/2");
  await press(page, "Extend");
  await page.getByLabel("More replicates").fill("1");
  await press(page, "Extend and resume with the new code");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(page.getByText("Completed", { exact: true })).toBeVisible();
  await press(page, "Export");
  expect(String(await downloaded(page, "Standings as CSV"))).toMatch(/^mine,1,1,2,/m);
  expect(String(await downloaded(page, "Summary as CSV"))).toContain("mine,tft,cooperation,1");
});
