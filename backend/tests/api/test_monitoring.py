import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.arena import eventually


def scrape(api):
    families = text_string_to_metric_families(api.get(f"{api.url}/metrics").raise_for_status().text)
    return {
        (sample.name.removeprefix("pd_arena_"), *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }


def test_figures_come_from_the_database_so_any_process_gives_them(processes, database_url, model):
    processes.env |= {**model.env, "PD_ARENA_DATABASE_URL": database_url}
    started = [processes.start("serve", "--port", "0", *more) for more in ([], ["--no-worker"])]
    player, onlooker = map(processes.client, started)
    usage = player.match("selfish", "tft", game={"rounds": 3})["usage"]
    player.experiment(name="Classics", agents=["tft"], opponents=["alld"], replicates=7)
    model.latency = 60
    player.start_match("selfish", "tft")
    eventually(lambda: model.in_flight)

    figures = scrape(onlooker)
    player.process.kill()
    assert figures["matches", "completed"] == 8
    assert figures["matches", "running"] == figures["calls_in_flight", "openai"] == 1
    assert figures["matches", "failed"] == 0
    assert figures["experiments", "completed"] == figures["jobs", "playing"] == figures["workers",] == 1
    assert figures["calls", "answered"] == 3
    assert figures["tokens", "input"] == usage["input_tokens"] > 0
    assert figures["cost_usd", "known"] == pytest.approx(usage["cost_usd"])


def test_requests_are_counted_by_route_and_not_by_address(api):
    key = ("http_requests_total", "GET", "/api/v1/matches/{id}", "404")
    before = scrape(api).get(key, 0)
    for path in ("/matches/987654321", "/matches/987654322", "/nowhere-987654323"):
        api.get(path)
    eventually(lambda: scrape(api).get(key) == before + 2)
    assert "98765432" not in str(scrape(api))
