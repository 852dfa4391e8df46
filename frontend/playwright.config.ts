import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

// The headless shell comes first. The whole browser also draws its own window for every test, unseen.
const chromium = ["chromium-headless-shell", "chromium", "chromium-browser", "chromium.exe"]
  .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync);

if (!chromium) {
  const fix = "no chromium is on PATH. On Debian, run `apt install chromium-headless-shell`.";
  console.error(`Browser tests ${process.env.CI ? "cannot run" : "skipped"}: ${fix}`);
  process.exit(process.env.CI ? 1 : 0);
}

export default defineConfig({
  testDir: "e2e",
  globalSetup: "./e2e/support/build.ts",
  workers: 2, // each with a server of its own
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  // Patience for a busy machine. Nothing waits this long when all is well.
  timeout: 240_000,
  expect: { timeout: 60_000 },
  use: {
    launchOptions: {
      executablePath: chromium,
      args: [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        // Drawing directly is cheaper than through an emulated GPU.
        "--disable-gpu",
        "--disable-software-rasterizer",
      ],
    },
    contextOptions: { reducedMotion: "reduce" }, // a spinner would draw 60 frames a second while a test waits
    viewport: { width: 1280, height: 900 },
    actionTimeout: 60_000,
    screenshot: "only-on-failure",
  },
});
