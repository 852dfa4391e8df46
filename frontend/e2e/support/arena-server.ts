import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { python } from "../../scripts/python.mjs";

const BACKEND = join(import.meta.dirname, "../../../backend");
const OPERATOR_SETTING = /^(PD_ARENA_(?!WEB_DIR)|OPENAI_|ANTHROPIC_|OPENROUTER_|GEMINI_|OLLAMA_)/i;

/** The real server on a new database. It runs in an empty folder, away from any .env, and sees no key. */
export async function startArena(settings: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), "pd-arena-"));
  const inherited = Object.entries(process.env).filter(([name]) => !OPERATOR_SETTING.test(name));
  const child = spawn(python, [join(BACKEND, "manage.py"), "serve", "--port", "0"], {
    cwd: folder,
    env: { ...Object.fromEntries(inherited), ...settings },
  });
  const exited = once(child, "exit");
  let log = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => {
      log += text;
    });
  }

  let url: string | undefined;
  while (!url) {
    if (child.exitCode !== null) throw new Error(`The server did not start:\n${log}`);
    await sleep(100);
    url = /is at (http:\S+)\s/.exec(log)?.[1];
  }
  return {
    url,
    /** Runs a script on the server's database, but without its settings, as a notebook would. */
    async runPython(source: string) {
      writeFileSync(join(folder, "script.py"), source);
      const env = { ...Object.fromEntries(inherited), PYTHONPATH: BACKEND };
      await promisify(execFile)(python, ["script.py"], { cwd: folder, env });
    },
    async stop() {
      child.kill("SIGKILL"); // a clean stop would wait for any call that a failed test still holds back
      await exited;
      rmSync(folder, { recursive: true, maxRetries: 3 });
    },
  };
}
