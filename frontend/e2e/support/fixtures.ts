import { type APIRequestContext, test as base, expect, type Page } from "@playwright/test";
import type { Schemas } from "../../src/api/client";
import { startArena } from "./arena-server";
import { COOPERATE, startModelServer } from "./model-server";

/** The scripted model, at $1 and $10 for a million tokens in and out: $0.0002 a call. */
export const MODEL = "scripted/model-1";

type Shared = {
  /** More settings for the server. Tests that change them get a server of their own. */
  settings: Record<string, string>;
  model: Awaited<ReturnType<typeof startModelServer>>;
  arena: Awaited<ReturnType<typeof startArena>>;
};

type PerTest = {
  /** The browser logs every 4xx as an error. A test that provokes one names its status here. */
  expectedStatuses: number[];
};

export const test = base.extend<PerTest, Shared>({
  model: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const model = await startModelServer();
      await use(model);
      model.stop();
    },
    { scope: "worker" },
  ],
  settings: [{}, { scope: "worker" }],
  arena: [
    async ({ model, settings }, use) => {
      const arena = await startArena({
        PD_ARENA_ENDPOINTS: JSON.stringify({ scripted: { base_url: model.url } }),
        PD_ARENA_PRICES: JSON.stringify({ [MODEL]: { input: 1, output: 10 } }),
        ...settings,
      });
      await use(arena);
      await arena.stop();
    },
    { scope: "worker" },
  ],
  baseURL: ({ arena }, use) => use(arena.url),

  // Also the guard of every test: no console error, no crash, and no request to another host.
  expectedStatuses: [
    async ({ context, arena, model }, use) => {
      model.script = COOPERATE;
      const statuses: number[] = [];
      const faults: string[] = [];
      const foreign = (url: URL) => /^(http|ws)/.test(url.protocol) && url.host !== new URL(arena.url).host;
      // Watched and not routed, which would slow every request and turn the cache off.
      context.on("request", (request) => {
        if (foreign(new URL(request.url()))) faults.push(`A request to ${request.url()}`);
      });
      context.on("weberror", (error) => faults.push(String(error.error())));
      context.on("console", (message) => {
        const status = Number(/responded with a status of (\d+)/.exec(message.text())?.[1]);
        if (message.type() === "error" && !statuses.includes(status))
          faults.push(`${message.text()} at ${message.location().url}`);
      });
      await use(statuses);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});

export async function startMatch(request: APIRequestContext, data: Schemas["MatchRequest"]): Promise<number> {
  const response = await request.post("/api/v1/matches", { data });
  expect(response.status(), await response.text()).toBe(201);
  return (await response.json()).id;
}

export async function readMatch(request: APIRequestContext, id: number): Promise<Schemas["MatchPublic"]> {
  return (await request.get(`/api/v1/matches/${id}`)).json();
}

export async function playMatch(request: APIRequestContext, data: Schemas["MatchRequest"]) {
  const id = await startMatch(request, data);
  await expect
    .poll(async () => (await readMatch(request, id)).status, { intervals: [100] })
    .toBe("completed");
  return readMatch(request, id);
}

/** The experiment whose page is opening. */
export async function openedExperiment(page: Page): Promise<Schemas["ExperimentPublic"]> {
  await page.waitForURL(/\/experiments\/\d+/);
  return (await page.request.get(`/api/v1${new URL(page.url()).pathname}`)).json();
}

/** The id of the match whose page is opening. */
export async function openedMatch(page: Page): Promise<number> {
  await page.waitForURL(/\/matches\/\d+/);
  return Number(new URL(page.url()).pathname.split("/").at(-1));
}
