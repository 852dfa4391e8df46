import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { python } from "../../scripts/python.mjs";

const MANAGE = join(import.meta.dirname, "../../../backend/manage.py");
const OPERATOR_SETTING = /^(PD_ARENA_(?!WEB_DIR)|OPENAI_|ANTHROPIC_|OPENROUTER_|GEMINI_|OLLAMA_)/i;

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** The real server on a new database. It runs in an empty folder, away from any .env, and sees no key. */
export async function startArena(settings: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), "pd-arena-"));
  const port = await freePort();
  const inherited = Object.entries(process.env).filter(([name]) => !OPERATOR_SETTING.test(name));
  const child = spawn(python, [MANAGE, "serve", "--port", String(port)], {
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

  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/api/v1/health`).catch(() => null))?.ok) {
    if (child.exitCode !== null) throw new Error(`The server did not start:\n${log}`);
    await sleep(100);
  }
  return {
    url,
    async stop() {
      child.kill("SIGKILL"); // a clean stop would wait for any call that a failed test still holds back
      await exited;
      rmSync(folder, { recursive: true, maxRetries: 3 });
    },
  };
}
