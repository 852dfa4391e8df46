import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

type Message = { role: string; content: string };

type Request = { model: string; messages: Message[]; logprobs?: boolean };

/** `round` is 0 outside a match. */
export type Question = { model: string; round: number; messages: Message[] };
/** A reply, or the HTTP status of a refusal. */
export type Script = (question: Question) => string | number | Promise<string | number>;

export const COOPERATE: Script = ({ round }) => `C\nI keep faith in round ${round}.`;

/** Gives a reply's opening C or D a chance of 80%, and the other move the rest. */
function chancesOf(reply: string) {
  const said = { token: reply.charAt(0), logprob: Math.log(0.8) };
  const other = { token: said.token === "C" ? "D" : "C", logprob: Math.log(0.2) };
  return { content: [{ ...said, top_logprobs: [said, other] }] };
}

/** A model in OpenAI's wire format on loopback. A test sets `script` to say what it replies. */
export async function startModelServer() {
  const server = createServer(async (request, response) => {
    const { model: name, messages, logprobs } = (await json(request)) as Request;
    const prompt = messages.find(({ role }) => role === "user")?.content ?? "";
    const content = await model.script({
      model: name,
      round: Number(/playing round (\d+)/.exec(prompt)?.[1] ?? 0),
      messages,
    });
    response.setHeader("Content-Type", "application/json");
    if (typeof content === "number") {
      response.statusCode = content;
      response.end(JSON.stringify({ error: { message: "Refused by the script." } }));
      return;
    }
    response.end(
      JSON.stringify({
        model: name,
        choices: [
          {
            index: 0,
            finish_reason: "stop",
            message: { role: "assistant", content },
            logprobs: logprobs && chancesOf(content),
          },
        ],
        usage: { prompt_tokens: 100, completion_tokens: 10 },
      }),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const model = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    script: COOPERATE,
    stop: () => server.close().closeAllConnections(),
  };
  return model;
}

/** Holds replies back, so that a test decides how far a match has come. */
export function gate(script: Script) {
  let allowed = 0;
  let opened = () => {};
  let waiting = new Promise<void>((resolve) => {
    opened = resolve;
  });
  return {
    async script(question: Question) {
      while (question.round > allowed) await waiting;
      return script(question);
    },
    allow(round: number) {
      allowed = round;
      opened();
      waiting = new Promise((resolve) => {
        opened = resolve;
      });
    },
  };
}
