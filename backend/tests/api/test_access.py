import asyncio
import re
import time

import pytest
from pydantic import SecretStr
from starlette.requests import HTTPConnection
from websockets.exceptions import InvalidStatus

from pd_arena.api.credentials import (
    COOKIE,
    COOKIE_SECONDS,
    FREE_GUESSES,
    LONGEST_WAIT_SECONDS,
    Guesses,
    TooManyGuesses,
    new_cookie,
)
from tests.support.arena import Api, Processes
from tests.support.openapi import operations

TOKEN = "a-long-token-0123456789"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
MATCH = {"agent_a": "tft", "agent_b": "alld", "game": {"rounds": 3}}


@pytest.fixture(scope="module")
def servers(tmp_path_factory, fork_server):
    """Two servers on one database, of which one admits spectators. Match 1 is complete."""
    with Processes(tmp_path_factory.mktemp("access"), fork_server) as processes:
        processes.env["PD_ARENA_TOKEN"] = TOKEN
        closed = processes.start("serve", "--port", "0")
        public = processes.start("serve", "--port", "0", "--no-worker", PD_ARENA_SPECTATORS="true")
        owner = processes.client(closed, headers=BEARER)
        owner.match("tft", "alld", game={"rounds": 3})
        yield owner.url, processes.client(public).url


@pytest.fixture
def visitor(servers):
    with Api(servers[0]) as client:
        yield client


@pytest.fixture
def spectator(servers):
    with Api(servers[1]) as client:
        yield client


def code_of(response):
    assert response.headers["content-type"] == "application/problem+json"
    return response.status_code, response.json()["code"]


def socket_refusal(client, path="/matches/1/stream", **options):
    with pytest.raises(InvalidStatus) as refused:
        client.stream(path, **options)
    return refused.value.response.status_code


def requests_of(client):
    return [(each.method, each.example_url()) for each in operations(client)]


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:1", "127.9.9.9", "[::1]:8000"])
def test_without_a_token_loopback_names_are_served(api, host):
    assert api.get("/agents", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "host",
    ["arena.test", "localhost.arena.test", "127.0.0.1.arena.test", "0.0.0.0", "a@localhost", "[::]", ""],
)
def test_without_a_token_other_names_are_refused(api, host):
    for path in ("/api/v1/agents", "/", "/metrics"):
        response = api.get(api.url + path, headers={"Host": host})
        assert code_of(response) == (403, "foreign_host")
        assert "PD_ARENA_TOKEN" in response.json()["detail"]


def test_without_a_token_a_proxy_cannot_pass_a_stranger_off_as_local(api):
    assert code_of(api.get("/agents", headers={"X-Forwarded-For": "192.0.2.7"})) == (403, "foreign_host")


@pytest.mark.parametrize(
    "origin", ["https://arena.test", "null", "", "http://127.0.0.1:1", "http://127.0.0.1", "{}.arena.test"]
)
def test_a_foreign_origin_can_neither_play_nor_read_nor_watch(api, origin):
    headers, before = {"Origin": origin.format(api.url)}, api.read("/matches")["total"]
    assert code_of(api.post("/matches", json=MATCH, headers=headers)) == (403, "foreign_origin")
    assert code_of(api.get("/agents", headers=headers)) == (403, "foreign_origin")
    assert socket_refusal(api, additional_headers=headers) == 403
    assert api.read("/matches")["total"] == before


def test_our_own_pages_play_and_watch(api):
    match = api.ok(
        "POST", "/matches", json=MATCH, headers={"Origin": api.url, "Sec-Fetch-Site": "same-origin"}
    )
    assert api.stream(f"/matches/{match['id']}/stream", origin=api.url)[-1]["status"] == "completed"


@pytest.mark.parametrize("site", ["cross-site", "same-site"])
def test_another_site_may_link_to_us_and_no_more(api, site):
    def sent(method, mode):
        return api.request(method, "/agents", headers={"Sec-Fetch-Site": site, "Sec-Fetch-Mode": mode})

    assert sent("GET", "navigate").status_code == 200
    assert code_of(sent("GET", "no-cors")) == code_of(sent("POST", "navigate")) == (403, "foreign_origin")


def test_without_a_token_no_sign_in_is_needed(api):
    assert api.read("/session") == {"required": False, "signed_in": True, "read_only": False}
    assert "set-cookie" not in api.post("/session", json={"token": "any"}).headers


@pytest.mark.parametrize("host", ["0.0.0.0", ""])
def test_listening_beyond_loopback_needs_a_token(processes, host):
    refused = processes.run("serve", "--host", host, "--port", "0")
    assert refused.returncode == 2
    assert "needs PD_ARENA_TOKEN" in refused.errors()


def test_with_a_token_every_route_is_closed_but_health_signing_in_and_joining(visitor):
    served = {
        path for method, path in requests_of(visitor) if visitor.request(method, path).status_code != 401
    }
    assert served == {"/health", "/session", "/rooms/ACF347/join"}
    assert socket_refusal(visitor) == socket_refusal(visitor, "/experiments/1/stream") == 401
    for path in ("/metrics", "/metrics%0A", "/api/v1/health/%2e%2e/agents", "/%61pi/v1/agents"):
        response = visitor.get(visitor.url + path)
        assert code_of(response) == (401, "unauthorized")
        assert response.headers["www-authenticate"] == "Bearer"
    for path in ("/health", "/docs", "/openapi.json"):
        assert visitor.get(visitor.url + path).status_code == 200
    assert "tit-for-tat" not in visitor.get(f"{visitor.url}//api/v1/agents").text


def test_the_bearer_header_works_under_any_name(visitor):
    assert visitor.get("/agents", headers={**BEARER, "Host": "arena.test"}).status_code == 200
    assert visitor.get(f"{visitor.url}/metrics", headers=BEARER).status_code == 200
    assert visitor.stream("/matches/1/stream", additional_headers=BEARER)[-1]["type"] == "end"


@pytest.mark.parametrize("offered", [TOKEN[:-1], f"{TOKEN}0", TOKEN.upper(), "é"])
def test_a_wrong_token_is_refused(visitor, offered):
    headers = {"Authorization": f"Bearer {offered}".encode()}
    assert code_of(visitor.get("/agents", headers=headers)) == (401, "wrong_token")
    assert code_of(visitor.post("/session", json={"token": offered})) == (401, "wrong_token")
    assert not visitor.cookies


def test_a_browser_signs_in_and_out(visitor, spectator):
    assert visitor.read("/session") == {"required": True, "signed_in": False, "read_only": False}
    cookie = visitor.post("/session", json={"token": TOKEN}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie
    assert TOKEN not in cookie and "Secure" not in cookie
    assert visitor.read("/session")["signed_in"]
    assert visitor.post("/matches", json=MATCH, headers={"Origin": visitor.url}).status_code == 201

    held = {"Cookie": cookie.partition(";")[0]}
    assert visitor.stream("/matches/1/stream", additional_headers=held, origin=visitor.url)
    assert spectator.get("/session", headers=held).json()["signed_in"]  # any process honours it
    neighbour = "http://127.0.0.1:1"  # a browser sends the cookie from here too
    assert code_of(visitor.post("/matches/1/rematch", headers={"Origin": neighbour})) == (
        403,
        "foreign_origin",
    )
    assert socket_refusal(visitor, additional_headers=held, origin=neighbour) == 403

    visitor.ok("DELETE", "/session")
    assert code_of(visitor.get("/agents")) == (401, "unauthorized")
    assert code_of(visitor.get("/agents", headers=held)) == (401, "unauthorized")  # a copy is void too
    assert not spectator.get("/session", headers=held).json()["signed_in"]


async def test_a_flood_of_wrong_tokens_is_held_to_a_few_and_then_refused():
    guesses, token = Guesses(), SecretStr(TOKEN)

    def guess(address, offered):
        connection = HTTPConnection({"type": "http", "client": (address, 1)})
        return asyncio.create_task(guesses.is_right(connection, token, offered.encode()))

    flood = [guess("192.0.2.1", f"guess {n}") for n in range(100)]
    right, elsewhere = guess("192.0.2.1", TOKEN), guess("192.0.2.2", TOKEN)
    assert await elsewhere
    assert isinstance(right.exception(), TooManyGuesses)
    refused = [each for each in flood if each.done() and each.exception()]
    assert len(flood) - len(refused) == FREE_GUESSES + LONGEST_WAIT_SECONDS + 1
    for each in flood:
        each.cancel()


def test_behind_https_the_cookie_is_secure_and_plain_http_is_foreign(visitor):
    def sign_in(**headers):
        return visitor.post("/session", json={"token": TOKEN}, headers={"Host": "arena.test", **headers})

    proxied = {"X-Forwarded-Proto": "https"}
    assert "Secure" in sign_in(**proxied).headers["set-cookie"]
    assert "Secure" in sign_in(Origin="https://arena.test").headers["set-cookie"]
    assert code_of(sign_in(Origin="http://arena.test", **proxied)) == (403, "foreign_origin")


def test_only_a_fresh_cookie_of_this_token_counts(visitor):
    def status(cookie):
        return visitor.get("/agents", headers={"Cookie": f"{COOKIE}={cookie}"}).status_code

    fresh = new_cookie(SecretStr(TOKEN), time.time())
    expired = new_cookie(SecretStr(TOKEN), time.time() - COOKIE_SECONDS - 5)
    assert status(fresh) == 200
    others = [expired, f"9{expired}", new_cookie(SecretStr("another"), time.time()), fresh[:-1], TOKEN, "."]
    assert {status(cookie) for cookie in others} == {401}


def test_spectators_read_and_watch_but_change_nothing(spectator):
    assert spectator.read("/session") == {"required": True, "signed_in": False, "read_only": True}
    assert spectator.read("/matches/1")["moves_a"] == "CDD"
    assert spectator.stream("/matches/1/stream")[-1]["type"] == "end"
    assert spectator.ok("POST", "/agents/selfish/prompt")
    assert spectator.get(f"{spectator.url}/metrics").status_code == 401
    for method, path in requests_of(spectator):
        harmless = re.search("(agents|policies)/preview$|/prompt$|/estimate$|^/session$", path)
        refused = spectator.request(method, path).status_code == 401
        if path.startswith("/rooms"):
            assert refused != path.endswith("/join"), (method, path)
        else:
            assert refused == (method != "GET" and not harmless), (method, path)


def test_every_answer_carries_the_policy(api, visitor):
    for response in (api.get("/agents"), api.get(f"{api.url}/docs"), visitor.get("/agents")):
        policy = dict(part.split(" ", 1) for part in response.headers["content-security-policy"].split("; "))
        assert (policy["script-src"], policy["frame-ancestors"]) == ("'self'", "'none'")
        assert f"ws://{response.url.netloc.decode()}" in policy["connect-src"].split()
        assert response.headers["x-content-type-options"] == "nosniff"
        assert "access-control-allow-origin" not in response.headers
    odd = visitor.get("/health", headers={"Host": "a; script-src *"})
    assert "*" not in odd.headers["content-security-policy"]
