"""An agent on the user's own server. Its calls have the same limits, retries and log as a model's."""

import asyncio
from typing import TYPE_CHECKING, Any

from pd_arena.game.own_players import MAX_MEMORY_BYTES, Memory
from pd_arena.llm.clients import Request
from pd_arena.llm.conversation import Answer, CallKey, Reply
from pd_arena.llm.endpoints import configured_addresses, configured_keys
from pd_arena.llm.providers.base import Scrubber
from pd_arena.llm.providers.errors import ErrorBody, ProviderError, read_error_body, retry_after
from pd_arena.llm.remote_player import ViewPlayer
from pd_arena.settings import Settings, limit_name

if TYPE_CHECKING:
    import httpx

    from pd_arena.calls.caller import Caller, Read

MAX_ANSWER_BYTES = 2 * MAX_MEMORY_BYTES


class RemoteClient:
    """Sends views to the addresses in the settings, and to no other. No address is ever stored or shown."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._scrub = Scrubber(configured_keys(settings), configured_addresses(settings))
        self._http: httpx.AsyncClient | None = None

    async def send(self, request: Request) -> Reply:
        import httpx

        name, seconds = request.model, self._settings.call_timeout_seconds
        try:
            async with asyncio.timeout(seconds):
                response, body = await self._post(name, request.body)
        except TimeoutError:
            fix = "make it quicker, or raise PD_ARENA_CALL_TIMEOUT_SECONDS"
            raise ProviderError(
                "passing", "timeout", f"{name} did not answer within {seconds:g} s; {fix}."
            ) from None
        except httpx.HTTPError:
            fix = "check that its server is running, and its address in PD_ARENA_AGENTS"
            raise ProviderError("passing", "unreachable", f"{name} cannot be reached; {fix}.") from None
        if body is None:
            raise ProviderError("prompt", "too_large", f"{name} answered with more than the limit of 2 MB.")
        text = self._scrub.text(body.decode(errors="replace"))
        if not response.is_success:
            answer = self._scrub.parse(text)
            raise _refusal(name, response, ErrorBody(text) if answer is None else read_error_body(answer))
        return Reply(text=text, cost_usd=0)

    async def _post(self, name: str, view: dict[str, Any]) -> tuple["httpx.Response", bytes | None]:
        """The body is None once it passes the limit."""
        import httpx

        if self._http is None:
            self._http = httpx.AsyncClient(timeout=None, trust_env=False, limits=httpx.Limits())
        agent, body = self._settings.agents[name], bytearray()
        headers = {"Accept-Encoding": "identity"}
        if agent.token:
            headers["Authorization"] = f"Bearer {agent.token.get_secret_value()}"
        async with self._http.stream("POST", str(agent.url), json=view, headers=headers) as response:
            async for piece in response.aiter_raw():
                body += piece
                if len(body) > MAX_ANSWER_BYTES:
                    return response, None
        return response, bytes(body)

    async def aclose(self) -> None:
        if self._http:
            await self._http.aclose()


def _refusal(name: str, response: "httpx.Response", body: ErrorBody) -> ProviderError:
    status, wait = response.status_code, retry_after(response.headers, "")
    said = f"{name} answered with HTTP {status}"
    if status == 429:
        return ProviderError("rate_limit", "rate_limited", f"{said}.{body.quoted}", retry_after=wait)
    if status >= 500 or status == 408:
        return ProviderError("passing", "server_error", f"{said}.{body.quoted}", retry_after=wait)
    if status in (401, 403):
        return ProviderError(
            "account", "bad_key", f"{said}; check its token in PD_ARENA_AGENTS.{body.quoted}"
        )
    if status in (404, 405) or status < 400:  # a redirect is not followed, so the token goes nowhere else
        return ProviderError(
            "account", "bad_address", f"{said}; check its url in PD_ARENA_AGENTS.{body.quoted}"
        )
    return ProviderError("prompt", "rejected", f"{said}, and so gave no move.{body.quoted}")


class RemotePlayer(ViewPlayer):
    """Plays one seat of one match by posting to the agent's server."""

    def __init__(self, name: str, match_id: int, memory: Memory, caller: "Caller") -> None:
        async def post(key: CallKey, body: dict[str, Any], read: "Read") -> Answer:
            request = Request(limit_name(name), name, body, (), 0.0, None, None, None)
            return await caller.call(key, lambda: request, caller.queue.remote.send, read)

        super().__init__(name, match_id, memory, post)
