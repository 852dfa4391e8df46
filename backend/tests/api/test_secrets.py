import json
import subprocess

from tests.support.model_server import ANTHROPIC_KEY, OPENAI_KEY, Say, status
from tests.support.openapi import operations

TOKEN = "the-owners-token-0123456789"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
PASSWORD = "the-database-password"
SECRETS = (OPENAI_KEY, ANTHROPIC_KEY, TOKEN, PASSWORD)


def echoing(request):
    """Repeats the key, in a reply or in a refusal."""
    key = request.headers.get("x-api-key") or request.headers["authorization"].removeprefix("Bearer ")
    if "careless" in request.model:
        return status(401, f"Incorrect API key provided: {key}.")
    return Say(f"C\nYou sent {key}.", thinking=key)


def everything_served(api):
    for operation in operations(api):
        if operation.method == "GET":
            for number in (1, 2, 3, 4) if "{id}" in operation.path else (1,):
                path = operation.path.format(**{**operation.example_parameters("path"), "id": number})
                answer = api.get(path, params=operation.example_parameters("query"))
                yield f"{answer.headers.raw} {answer.text}"
    for table in ("rounds", "matches", "calls"):
        for form in ("csv", "jsonl"):
            yield (
                api.get("/experiments/1/export", params={"table": table, "format": form})
                .raise_for_status()
                .text
            )
    for model in ("gpt-6-luna", "careless"):
        said = {"messages": [{"role": "user", "content": "Hello"}], "llm": model}
        yield api.post("/agents/selfish/chat", json=said).text
    yield json.dumps(api.stream("/matches/1/stream", additional_headers=BEARER))
    yield api.get(f"{api.url}/metrics").text
    yield api.get(f"/agents/{TOKEN}/yaml").headers["content-type"]  # only the log may not repeat this one


def test_no_secret_leaves_the_settings(processes, database_url, model, request):
    model.script = echoing
    processes.env |= {
        **model.env,
        "PD_ARENA_DATABASE_URL": database_url.replace("arena@", f"arena:{PASSWORD}@"),
        "PD_ARENA_TOKEN": TOKEN,
        "PD_ARENA_LOG_LEVEL": "debug",
        "PD_ARENA_LOG_FORMAT": "json",
    }
    server = processes.start("serve", "--port", "0")
    api = processes.client(server, headers=BEARER)
    levels = {"llm": ["gpt-6-luna", "claude-haiku-5-5"]}
    api.experiment(pairs=[["selfish", "tft"]], replicates=1, game={"rounds": 2}, factors=levels)
    for name in ("careless", "claude-careless"):
        assert "[key]" in api.match("selfish", "tft", llm=name)["error"]["message"]
    served = "\n".join(everything_served(api))
    server.terminate()
    server.wait(120)

    logged = [json.loads(line) for line in server.errors().splitlines() if line.startswith("{")]
    assert "/api/v1/agents/[key]/yaml" in [entry.get("path") for entry in logged]
    files = b"".join(path.read_bytes() for path in processes.folder.rglob("*") if path.is_file())
    if database_url.startswith("postgres"):
        files += subprocess.check_output(
            [request.getfixturevalue("postgres_programs") / "pg_dump", database_url]
        )
    for seen in (served, files.decode("latin-1")):
        assert "You sent [key]." in seen
        assert not [secret for secret in SECRETS if secret in seen]


def test_a_database_that_is_down_does_not_show_its_password(processes, tmp_path):
    url = f"postgresql://arena:{PASSWORD}@/arena?host={tmp_path}"
    for process in [processes.start(name, PD_ARENA_DATABASE_URL=url) for name in ("worker", "doctor")]:
        process.wait(120)
        said = process.output() + process.errors()
        assert "The database is not available" in said and PASSWORD not in said
