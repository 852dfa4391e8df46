"""A Battle of the Sexes through the API, and policies as candidates."""

import pytest

from tests.api.test_data import download, rows, upload

SEXES = {
    "payoffs": {"temptation": 1, "reward": 10, "punishment": 7, "sucker": 2},
    "payoffs_b": {"temptation": 3, "reward": 7, "punishment": 10, "sucker": 0},
}


def payoffs(api, experiment):
    groups = api.read(f"/experiments/{experiment['id']}/results")["groups"]
    return {(g["agent"], g["opponent"], g["factors"]["seat"]): g["metrics"]["payoff"]["mean"] for g in groups}


def test_a_match_scores_each_seat_by_its_own_payoffs(api):
    match = api.match("tft", "alld", game={"rounds": 2, **SEXES})
    assert (match["game_kind"], match["score_a"], match["score_b"]) == ("Battle of the Sexes", 9, 13)
    profile = api.read(f"/matches/{match['id']}/profile")
    assert match["metrics"]["b"]["payoff"] == profile["b"]["metrics"]["payoff"] == 6.5
    rounds = api.read(f"/matches/{match['id']}/rounds")["items"]
    assert [(each["b"]["payoff"], each["b"]["score"]) for each in rounds] == [(3, 3), (10, 13)]

    best = api.read("/agents/alld/best-response", rounds=2, payoffs="1,10,7,2", payoffs_b="3,7,10,0")
    assert (best["moves"], best["score"], best["agent_score"]) == ("DD", 14, 20)
    assert (best["mutual_cooperation_score"], best["agent_mutual_cooperation_score"]) == (20, 14)


def test_an_experiment_is_reported_exported_and_imported(api):
    agents = ["tft", "alld"]
    experiment = api.experiment(agents=agents, opponents=agents, replicates=1, game={"rounds": 2, **SEXES})
    found = payoffs(api, experiment)
    assert [found["tft", "tft", seat] for seat in "ab"] == [10, 7]
    assert [found["tft", "alld", seat] for seat in "ab"] == [4.5, 5]
    assert "symmetric game" in api.get(f"/experiments/{experiment['id']}/evolution").json()["detail"]
    report = api.get(f"/experiments/{experiment['id']}/report").text
    assert "1, 10, 7, 2 in seat A, and 3, 7, 10, 0 in seat B" in report
    assert "punishment: 10.0, sucker: 0.0}" in report  # its design must not leave a default to seat A's

    first = rows(download(api, experiment))[0]
    assert (first["payoff_b"], first["settings"]) == ("7", '{"rounds":2}')
    assert list(first.items())[-6:] == [
        *((f"{name}_b", str(points)) for name, points in SEXES["payoffs_b"].items()),
        *(("p_cooperate_a", ""), ("p_cooperate_b", "")),
    ]
    for table in ("rounds", "matches"):
        assert payoffs(api, upload(api, download(api, experiment, table=table))) == found


def test_any_policy_is_a_candidate_as_it_now_is(api):
    own = {"kind": "policy", "name": "Late", "lookup": {"start": "C", "default": "D"}}
    design = {"agents": ["late"], "opponents": ["allc"], "definitions": {"late": own}}
    experiment = api.experiment(**design, replicates=1, game={"rounds": 20})
    path = f"/experiments/{experiment['id']}/strategies"

    def shares(candidates):
        return api.read(path, agent="late", candidates=candidates)["fits"][0]["shares"]

    assert shares("tft,2TF2T,Grim2,late") == pytest.approx({"TFT": 0, "2TF2T": 0, "Grim2": 0, "late": 1})
    slug = api.ok("POST", "/agents", json={**own, "name": "Edited candidate"})["slug"]
    before = shares(f"ALLD,{slug}")
    api.ok("PATCH", f"/agents/{slug}", json={"lookup": {"default": "C"}})
    after = shares(f"ALLD,{slug}")
    api.ok("DELETE", f"/agents/{slug}")
    assert (before[slug], after[slug]) == pytest.approx((1, 0), abs=1e-3)
    for name, cause in (("selfish", "must be a policy"), ("grimm2", "Did you mean 'grim2'")):
        assert cause in api.get(path, params={"candidates": name}).json()["detail"]
