"""Past a limit, the answer names it and nothing is stored."""

import http.client
import json

import pytest

MB = 2**20
PERSONA = {"name": "Long", "kind": "llm", "role": "r", "goal": "g", "backstory": "b"}
PAIR = {"agent_a": "tft", "agent_b": "alld"}
LONG = "x" * 20_001
STATES = {f"s{n}": {"play": "C", "next": "s0"} for n in range(4097)}
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
LONG_GAME = "match,round,agent_a,agent_b,move_a,move_b\n" + "".join(
    f"1,{n},a,b,C,D\n" for n in range(1, 10_002)
)


def design(**more):
    return {"agents": ["tft"], "opponents": ["alld", "allc"], **more}


PAST_A_LIMIT = {
    "rounds of a match": ("/matches", {**PAIR, "game": {"rounds": 10_001}}, "10000"),
    "rounds of a design": ("/experiments", design(game={"rounds": 10_001}), "10000"),
    "rounds as a factor": ("/experiments", design(factors={"rounds": [5, 10_001]}), "10000"),
    "rounds of an import": ("/experiments/import", LONG_GAME, "10000"),
    "matches": ("/experiments", design(replicates=500_001), "may have 1000000."),
    "matches past any integer": ("/experiments", design(replicates=10**30), "may have 1000000."),
    "matches by factors": (
        "/experiments",
        design(replicates=250_001, factors={"noise": [0, 0.1]}),
        "1000000",
    ),
    "matches of an estimate": ("/experiments/estimate", design(replicates=500_001), "may have 1000000."),
    "rounds in all": ("/experiments", design(replicates=50_001, game={"rounds": 10_000}), "1000000000"),
    "text": ("/agents", {**PERSONA, "backstory": LONG}, "20000"),
    "text of a chat": ("/agents/selfish/chat", {"messages": [{"role": "user", "content": LONG}]}, "20000"),
    "text of a file": ("/agents/import", f"role: r\ngoal: g\nbackstory: {LONG}\n", "20000"),
    "size of YAML": ("/agents/import", "#" * (MB + 1), "1 MB"),
    "levels of YAML": ("/agents/import", "role: " + "[" * 21 + "]" * 21, "20 levels"),
    "very many levels of YAML": ("/agents/import", "[" * 500_000, "20 levels"),
    "nodes of YAML": ("/agents/import", "tools: [" + "x, " * 10_001 + "]", "10000"),
    "nodes of YAML by aliases": ("/agents/import", ALIASES, "10000"),
    "states": ("/agents", {"name": "Vast", "kind": "policy", "states": STATES}, "4096"),
}


def stored(api):
    return [api.read(path, limit=0)["total"] for path in ("/agents", "/matches", "/experiments")]


def assert_names(status, problem, limit):
    assert status in (413, 422), problem
    assert limit in problem["detail"].replace(",", ""), problem


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_request_past_a_limit_is_refused(api, name):
    path, body, limit = PAST_A_LIMIT[name]
    before = stored(api)
    answer = api.post(path, **{"content" if isinstance(body, str) else "json": body})
    assert_names(answer.status_code, answer.json(), limit)
    assert stored(api) == before


def test_an_extension_and_an_edit_meet_the_same_limits(api):
    path = f"/experiments/{api.experiment(**design(replicates=1))['id']}"
    answer = api.post(f"{path}/extend", json={"replicates": 1_000_000})
    assert_names(answer.status_code, answer.json(), "may have 1000000.")
    assert api.read(path)["progress"]["total"] == 2
    answer = api.patch("/agents/selfish", json={"goal": LONG})
    assert_names(answer.status_code, answer.json(), "20000")


def test_a_page_holds_at_most_1000(api):
    answer = api.get("/matches", params={"limit": 1001})
    assert_names(answer.status_code, answer.json(), "1000")


@pytest.mark.parametrize(
    ("path", "megabytes"),
    [
        ("/experiments/import", 100),
        ("/experiments/import/preview", 100),
        ("/agents/import", 1),
        ("/agents", 8),
    ],
)
def test_a_body_declared_too_large_is_refused_before_any_of_it_is_sent(api, path, megabytes):
    connection = http.client.HTTPConnection(api.base_url.netloc.decode(), timeout=60)
    connection.request("POST", f"/api/v1{path}", headers={"Content-Length": str(megabytes * MB + 1)})
    with connection.getresponse() as answer:
        assert_names(answer.status, json.load(answer), f"{megabytes} MB")
    connection.close()


def test_a_body_of_undeclared_size_is_refused_once_it_passes_the_limit(api):
    answer = api.post("/agents/import", content=iter([b"#" * MB, b"#"]))
    assert_names(answer.status_code, answer.json(), "1 MB")
