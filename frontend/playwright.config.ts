import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const chromium = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "chromium.exe"].map((name) => join(folder, name)))
  .find(existsSync);

if (!chromium) {
  const mend = "no chromium is on PATH. Install it, on Debian with `apt install chromium`.";
  console.error(`Browser tests ${process.env.CI ? "cannot run" : "skipped"}: ${mend}`);
  process.exit(process.env.CI ? 1 : 0);
}

export default defineConfig({
  testDir: "e2e",
  globalSetup: "./e2e/support/build.ts",
  workers: 2, // each with a server of its own
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  // Patience for a busy machine. Nothing waits this long when all is well.
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: {
    launchOptions: {
      executablePath: chromium,
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    },
    viewport: { width: 1280, height: 900 },
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
  },
});
