import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "vite";

/** Builds the app afresh, unless make just has, so that the tests never pass on an old build. */
export default async function buildApp() {
  if (process.env.PD_ARENA_BUILT_WEB) {
    process.env.PD_ARENA_WEB_DIR = process.env.PD_ARENA_BUILT_WEB;
    return;
  }
  const folder = mkdtempSync(join(tmpdir(), "pd-arena-web-"));
  process.env.PD_ARENA_WEB_DIR = folder;
  await build({ root: join(import.meta.dirname, "../.."), logLevel: "warn" });
  return () => rmSync(folder, { recursive: true });
}
