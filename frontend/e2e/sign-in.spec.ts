import { expect, type Page } from "@playwright/test";
import { audit } from "./support/audit";
import { test } from "./support/fixtures";

const TOKEN = "a-token-for-the-browser-tests";

const serverWith = (settings: Record<string, string>) =>
  test.extend({ settings: [{ PD_ARENA_TOKEN: TOKEN, ...settings }, { scope: "worker" }] });

async function signIn(page: Page, token = TOKEN) {
  await page.getByLabel("Token").fill(token);
  await page.getByRole("button", { name: "Sign in" }).click();
}

serverWith({})(
  "a token's server asks for it and leads back, also in mid-edit",
  async ({ page, context, expectedStatuses }) => {
    await page.goto("/new-agent?from=tft");
    await expect(page).toHaveTitle("Sign in · PD Arena");
    await audit(page);
    expectedStatuses.push(401);
    await signIn(page, "wrong");
    await expect(page.getByRole("alert")).toContainText("not this server's token");
    await signIn(page);
    await page.getByLabel("Name", { exact: true }).fill("Kept");

    await page.getByRole("img", { name: /^State diagram/ }).waitFor();
    await context.clearCookies();
    await page.getByRole("button", { name: "Create agent" }).click();
    await signIn(page);
    await expect(page.getByLabel("Name", { exact: true })).toHaveValue("Kept");

    await page.setViewportSize({ width: 375, height: 900 });
    await expect(page.getByRole("navigation").getByRole("link", { name: "Agents" })).toBeInViewport({
      ratio: 0.9,
    });
    await page.getByRole("button", { name: "Sign out" }).click();
    await expect(page).toHaveTitle("Sign in · PD Arena");
    await page.goto("/sign-in?next=//elsewhere.invalid");
    await signIn(page);
    await expect(page).toHaveURL("/");
  },
);

serverWith({ PD_ARENA_SPECTATORS: "true" })(
  "a spectator reads, and is offered no action until signed in",
  async ({ page }) => {
    const actions = page
      .getByRole("link", { name: /^(Play|Edit|Duplicate)$/ })
      .or(page.getByRole("button", { name: /Play|Delete/ }));
    await page.goto("/");
    await expect(page.getByText("They appear here as they end.")).toBeVisible();
    await page.goto("/new-experiment");
    await expect(page.getByText("Spectators cannot do this")).toBeVisible();
    await page.goto("/agents/tft?tab=best-response");
    await expect(page.getByRole("definition").first()).toHaveText("302");
    await expect(actions).toHaveCount(0);

    await page.getByRole("note").filter({ hasText: "You are a spectator" }).getByRole("link").click();
    await signIn(page);
    await expect(actions).toHaveCount(5);
    await expect(page.getByText("You are a spectator")).toBeHidden();
  },
);
