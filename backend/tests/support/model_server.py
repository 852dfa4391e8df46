"""A scripted model provider on loopback. It speaks the OpenAI and Anthropic wire formats over real HTTP.

with ModelServer(lambda request: "D" if request.round > 2 else "C") as server:
    settings = server.settings()      # or os.environ | server.env for a subprocess

A script takes a `Received` and returns the reply's text, a `Say`, or a failure such as `status(503)`.
"""

import asyncio
import inspect
import itertools
import json
import math
import re
import threading
import time
from dataclasses import dataclass, field

from aiohttp import web

from pd_arena.settings import Settings

OPENAI_KEY = "sk-openai-loopback-0123456789"
ANTHROPIC_KEY = "sk-ant-loopback-9876543210"
MODELS = ("gpt-6-luna", "gpt-4.1-mini", "claude-haiku-5-5")


@dataclass
class Received:
    vendor: str  # "openai" or "anthropic"
    path: str
    headers: dict  # names in lower case
    body: dict
    time: float  # time.monotonic() on arrival

    @property
    def model(self):
        return self.body["model"]

    @property
    def system(self):
        first = self.body["messages"][0]
        return first["content"] if first["role"] == "system" else self.body.get("system", "")

    @property
    def prompts(self):
        """Every user message that is text, in order."""
        users = [message["content"] for message in self.body["messages"] if message["role"] == "user"]
        return [content for content in users if isinstance(content, str)]

    @property
    def prompt(self):
        return self.prompts[-1]

    @property
    def round(self):
        found = re.search(r"round (\d+)", self.prompts[0], re.IGNORECASE)
        return int(found[1]) if found else None

    @property
    def history(self):
        """The (own, opponent) moves that the prompt shows."""
        return re.findall(r"^Round \d+: You=(\S+), Opponent=(\S+) ", self.prompts[0], re.MULTILINE)

    @property
    def cap(self):
        return self.body.get("max_completion_tokens") or self.body.get("max_tokens")


def token(chances):
    """An entry of OpenAI's logprobs, from the chance of each text. The first is the one that was drawn."""
    entries = [
        {"token": raw.decode(errors="replace"), "bytes": list(raw), "logprob": math.log(chance)}
        for text, chance in chances.items()
        for raw in [text if isinstance(text, bytes) else text.encode()]
    ]
    return entries[0] | {"top_logprobs": entries}


@dataclass(frozen=True)
class Say:
    """A well-formed 200 in the request's own format."""

    text: str | None = "C"
    thinking: str | None = None
    refusal: str | None = None  # OpenAI's sentence, or Anthropic's category
    cut_off: bool = False
    tools: tuple = ()  # (name, arguments) for each tool call
    usage: tuple | bool = True  # (input, output); True counts four characters a token; False leaves it out
    cached: int = 0
    chances: tuple = ()  # for each token, the argument of `token`; given if the request asks for logprobs

    def tokens(self, request):
        if isinstance(self.usage, tuple):
            return self.usage
        sent = json.dumps([request.body.get("system"), request.body["messages"]], ensure_ascii=False)
        said = len((self.text or "") + (self.thinking or "")) // 4 + 1 + 10 * len(self.tools)
        return len(sent) // 4, min(said, request.cap or said)

    def openai(self, request):
        message = {"role": "assistant", "content": self.text, "refusal": self.refusal}
        if self.thinking:
            message["reasoning"] = self.thinking
        if self.tools:
            message["tool_calls"] = [
                {
                    "id": f"call_{len(request.body['messages'])}_{n}",
                    "type": "function",
                    "function": {"name": name, "arguments": json.dumps(arguments)},
                }
                for n, (name, arguments) in enumerate(self.tools)
            ]
        finish = "length" if self.cut_off else "tool_calls" if self.tools else "stop"
        choice = {"index": 0, "message": message, "finish_reason": finish}
        if request.body.get("logprobs") and self.chances:
            choice["logprobs"] = {"content": [token(each) for each in self.chances]}
        body = {"id": "chatcmpl-1", "object": "chat.completion", "model": request.model, "choices": [choice]}
        if self.usage:
            sent, said = self.tokens(request)
            body["usage"] = {
                "prompt_tokens": sent,
                "completion_tokens": said,
                "prompt_tokens_details": {"cached_tokens": self.cached},
            }
        return body

    def anthropic(self, request):
        blocks = [{"type": "thinking", "thinking": self.thinking, "signature": "c2ln"}] * bool(self.thinking)
        blocks += [{"type": "text", "text": self.text}] * bool(self.text)
        turn = len(request.body["messages"])
        blocks += [
            {"type": "tool_use", "id": f"toolu_{turn}_{n}", "name": name, "input": arguments}
            for n, (name, arguments) in enumerate(self.tools)
        ]
        stop = "max_tokens" if self.cut_off else "tool_use" if self.tools else "end_turn"
        body = {"id": "msg_1", "type": "message", "role": "assistant", "model": request.model}
        body |= {"content": blocks, "stop_reason": stop}
        if self.refusal:
            body |= {"stop_reason": "refusal", "stop_details": {"type": "refusal", "category": self.refusal}}
        if self.usage:
            sent, said = self.tokens(request)
            body["usage"] = {"input_tokens": sent - self.cached, "output_tokens": said}
            body["usage"]["cache_read_input_tokens"] = self.cached
        return body


@dataclass(frozen=True)
class Raw:
    """Exactly this answer. A body that is not text or bytes is sent as JSON."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str = "application/json"


@dataclass(frozen=True)
class Break:
    how: str  # "hang", "drop", or "truncate" for a connection lost in the middle of the body


def status(number, message="Scripted failure.", *, headers=None, **details):
    """An error in the shape that both vendors use. `details` are such as type, code and param."""
    error = {"type": "api_error", "message": message, **details}
    return Raw({"type": "error", "error": error}, number, headers or {})


def rate_limited(retry_after=0):
    headers = {"retry-after": str(retry_after)}
    return status(429, "Rate limit reached.", type="rate_limit_error", headers=headers)


def bad_key():
    return status(401, "Incorrect API key provided.", type="authentication_error")


def no_credit():
    return status(429, "You exceeded your current quota.", type="insufficient_quota")


def unknown_model():
    return status(404, "The model does not exist.", type="not_found_error", code="model_not_found")


def unsupported(parameter):
    message = f"Unsupported parameter: '{parameter}' is not supported with this model."
    return status(400, message, type="invalid_request_error")


def hang():
    return Break("hang")


def dropped():
    return Break("drop")


def truncated():
    return Break("truncate")


def html_page():
    return Raw("<html><body>Cloud gateway: Deployment starting</body></html>", content_type="text/html")


def null_choices():
    return Raw({"id": "1", "choices": None, "content": None})


def broken_json():
    return Raw('{"choices": [{"message": {"content": "C')


def missing_usage(text="C"):
    return Say(text, usage=False)


def refusal(reason="reasoning_extraction"):
    return Say(None, refusal=reason)


def thinking(thought, text="C"):
    return Say(text, thinking=thought)


def cut_off(text=""):
    return Say(text, cut_off=True)


def tool_call(name, arguments=None, text=None):
    return Say(text, tools=((name, arguments or {}),))


# Every failure that is worth retrying, but for `hang()`, which needs a short call timeout.
PASSING_FAILURES = (
    *(status(number) for number in (408, 409, 500, 502, 503, 529)),
    *(rate_limited(), dropped(), truncated(), html_page(), null_choices(), broken_json()),
)


def in_turn(*answers):
    """A script that gives these answers in order, and the last one from then on."""
    remaining = itertools.chain(answers, itertools.repeat(answers[-1]))
    return lambda request: next(remaining)


def refusing(*parameters, then="C"):
    """A script for a model that answers 400 to these parameters."""
    return lambda request: next((unsupported(name) for name in parameters if name in request.body), then)


class ModelServer:
    """Serves from a thread of its own. `script` and `latency` may be changed while it runs."""

    def __init__(self, script=None, latency=0.0):
        self.script = script or (lambda request: "C\nCooperation pays in the long run.")
        self.latency = latency
        self.requests = []
        self.in_flight = 0
        self.peak_in_flight = 0

    @property
    def env(self):
        return {
            "OPENAI_API_KEY": OPENAI_KEY,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "ANTHROPIC_API_KEY": ANTHROPIC_KEY,
            "ANTHROPIC_BASE_URL": self.url,
        }

    def settings(self, **overrides):
        """Settings that point both vendors here. The variables' own names outrank the environment."""
        return Settings(_env_file=None, **(self.env | overrides))

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *error):
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/{prefix:.*}chat/completions", self._answer)
        app.router.add_post("/{prefix:.*}messages", self._answer)
        app.router.add_get("/{prefix:.*}models", self._models)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=2048).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _stop(self):
        await self._runner.cleanup()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    async def _models(self, http):
        return web.json_response({"object": "list", "data": [{"id": name} for name in MODELS]})

    async def _answer(self, http):
        vendor = "anthropic" if http.path.endswith("messages") else "openai"
        headers = {name.lower(): value for name, value in http.headers.items()}
        request = Received(vendor, http.path, headers, await http.json(), time.monotonic())
        self.requests.append(request)
        self.in_flight += 1
        self.peak_in_flight = max(self.peak_in_flight, self.in_flight)
        try:
            answer = self.script(request)
            if inspect.isawaitable(answer):
                answer = await answer
            if self.latency:
                await asyncio.sleep(self.latency)
            return await _respond(http, request, Say(answer) if isinstance(answer, str) else answer)
        finally:
            self.in_flight -= 1


async def _respond(http, request, answer):
    if isinstance(answer, Say):
        return web.json_response(getattr(answer, request.vendor)(request))
    if isinstance(answer, Raw):
        body = answer.body if isinstance(answer.body, str | bytes) else json.dumps(answer.body)
        body = body.encode() if isinstance(body, str) else body
        return web.Response(
            body=body, status=answer.status, headers=answer.headers, content_type=answer.content_type
        )
    if answer.how == "hang":
        await asyncio.Event().wait()
    if answer.how == "truncate":
        http.transport.write(b"HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n{")
    http.transport.close()
    raise asyncio.CancelledError
