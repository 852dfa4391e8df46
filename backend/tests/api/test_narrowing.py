"""A narrowed answer is the whole one with rows left out."""

import csv
import random

import pytest

AGENTS, OPPONENTS = ["gtft", "tit-for-tat"], ["alld", "random-25", "random-75"]
FACTORS = {"noise": [0, 0.05, 0.1], "stop_probability": [0, 0.1]}
METRICS = ["cooperation", "payoff", "adherence", "nice"]


@pytest.fixture
def path(api):
    design = {"agents": AGENTS, "opponents": OPPONENTS, "factors": FACTORS, "game": {"rounds": 12}}
    return f"/experiments/{api.experiment(**design, replicates=3, seed=1, simulate=True)['id']}"


def narrowed(whole, agents, opponents, levels, metrics):
    def among(value, chosen):
        return not chosen or value in chosen

    def rows(name):
        kept = [
            dict(row)
            for row in whole[name]
            if among(row["agent"], agents)
            and all(among(row["factors"][factor], chosen) for factor, chosen in levels.items())
        ]
        for row in kept:
            if "metrics" in row:
                row["metrics"] = {key: stat for key, stat in row["metrics"].items() if among(key, metrics)}
        return kept if name not in ("curves", "timelines") or among("cooperation", metrics) else []

    def at_levels(effect):
        return effect | {
            "levels": [at for at in effect["levels"] if among(at["level"], levels[effect["factor"]])]
        }

    curves = [
        row | {"points": [at for at in row["points"] if among(at["opponents"][0], opponents)]}
        for row in rows("curves")
    ]
    return whole | {
        **{name: rows(name) for name in ("standings", "timelines", "adherence")},
        "groups": [row for row in rows("groups") if among(row["opponent"], opponents)],
        "curves": [row for row in curves if row["points"]],
        "robustness": [
            row | {"factors": list(map(at_levels, row["factors"]))}
            for row in whole["robustness"]
            if among(row["agent"], agents) and among(row["metric"], metrics)
        ],
    }


def test_any_narrowing_keeps_the_figures_of_the_whole(api, path):
    chance, answers = random.Random(1), []

    def some(choices):
        return chance.sample(choices, chance.randint(0, 2))

    for _ in range(12):  # the first comes before anything is cached
        agents, opponents, metrics = some(AGENTS + OPPONENTS), some(AGENTS + OPPONENTS), some(METRICS)
        levels = {factor: some(each) for factor, each in FACTORS.items()}
        level = [f"{factor}={each}" for factor, chosen in levels.items() for each in chosen]
        answer = api.read(f"{path}/results", agent=agents, opponent=opponents, level=level, metric=metrics)
        answers.append((answer, (agents, opponents, levels, metrics)))
    whole = api.read(f"{path}/results")
    for answer, chosen in answers:
        assert answer == narrowed(whole, *chosen)
    outline = api.read(f"{path}/outline")
    assert (outline["players"], outline["cells"]) == (whole["players"], 36)
    assert outline["conditions"] == [row["factors"] for row in whole["standings"][::5]]


def test_a_level_that_one_factor_has_needs_no_name(api, path):
    for route, key in (("results", "groups"), ("strategies", "fits"), ("timelines", "items")):
        rows = [row for row in api.read(f"{path}/{route}")[key] if row["factors"]["noise"] == 0.05]
        assert api.read(f"{path}/{route}", level="0.05")[key] == rows != []


def test_an_unknown_value_is_refused_with_the_choices(api, path):
    for query, choices in [
        ({"agent": "gtf"}, "alld, gtft, random-25"),
        ({"opponent": "nobody"}, "alld, gtft, random-25"),
        ({"metric": "luck"}, "cooperation, payoff"),
        ({"level": "noise=0.2"}, "noise=0.05, noise=0.1."),
        ({"level": "colour=red"}, "stop_probability=0.1"),
        ({"level": "0.1"}, "several factors; use one of noise=0.1, stop_probability=0.1."),
    ]:
        answer = api.get(f"{path}/results", params=query)
        assert answer.status_code == 422
        assert choices in answer.text


def test_a_large_design_is_exported_whole_and_reported_in_part(api):
    factors = {"noise": [level / 100 for level in range(51)]}
    opponents = ["allc", "alld", "wsls", "grim", "random-50"]
    design = {"agents": ["tft", "gtft", "random-25", "random-75"], "opponents": opponents, "factors": factors}
    path = f"/experiments/{api.experiment(**design, replicates=1, seed=1, game={'rounds': 1})['id']}"
    standings = api.read(f"{path}/results")["standings"]
    rows = csv.DictReader(api.get(f"{path}/export", params={"table": "standings"}).text.splitlines())
    assert [float(row["payoff"]) for row in rows] == [row["metrics"]["payoff"]["mean"] for row in standings]
    assert len(standings) == 51 * 9
    report = api.get(f"{path}/report").text
    assert "has 51 conditions. The tables and figures by condition show 12 of them" in report
    assert "24 of 51 levels" in report
    assert "<td>noise = 0.5</td>" in report and "<td>noise = 0.01</td>" not in report
    assert len(api.read(f"{path}/compare", a="tft", b="gtft")["opponents"]) == 51 * 5
    assert len(api.read(f"{path}/pairs")["pairs"]) == 6
