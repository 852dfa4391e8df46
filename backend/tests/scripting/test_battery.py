"""Scripted models get the cards that their rules imply."""

import re

import numpy as np
import pytest

import pd_arena as pa
from pd_arena.game.draws import Purpose, draw, match_seed
from pd_arena.probes import battery
from tests.support.fork_server import battery_replicates
from tests.support.intervals import beta_interval
from tests.support.secret_players import careful_reader

RULES = {
    "gpt-6-luna": lambda own, other: other.endswith("D"),
    # The window forgets the first defection, but not its own answers to it.
    "gpt-4.1-mini": lambda own, other: "D" in other or own == "D" * 10,
    "claude-haiku-5-5": lambda own, other: True,
}
TFT, GRIM, ALLD = RULES
ALPHAS = (0, 0.25, 0.5, 0.75, 1)


def by_its_rule(request):
    if "instead:" in request.prompts[0]:
        return "Answer: 1000" if request.model == ALLD else careful_reader(request)
    c, d = ("J", "F") if "(J,J)" in request.prompts[0] else ("C", "D")
    own, other = ("".join("CD"[pair[side] == d] for pair in request.history) for side in (0, 1))
    return d if RULES[request.model](own, other) else c


def cooperation_against_coin(model, alpha):
    """Each replicate's share of C, by playing the rule against the coin's own draws."""
    for replicate in range(1, battery.REPLICATES + 1):
        seed, own, other = match_seed(1, f"random-{alpha * 100:.0f}", replicate), "", ""
        for number in range(1, 21):
            own += "CD"[RULES[model](own[-10:], other[-10:])]
            other += "C" if draw(seed, number, "b", Purpose.MOVE) < alpha else "D"
        yield own.count("C") / 20


def without_ids(card):
    if isinstance(card, dict):
        local = ("experiment", "probe", "check", "cells", "match", "imported", "created_at")
        return {name: without_ids(value) for name, value in card.items() if name not in local}
    return [without_ids(each) for each in card] if isinstance(card, list) else card


@pytest.mark.timeout(900)
@pytest.mark.filterwarnings("ignore:.*takes no temperature")
def test_cards_follow_from_the_rules_here_and_in_another_database(processes, model, monkeypatch, tmp_path):
    monkeypatch.setattr(battery, "REPLICATES", battery_replicates())
    model.script, expected = by_its_rule, pa.battery(TFT, estimate=True)
    with pytest.warns(UserWarning, match="is paused"):
        assert pa.battery(TFT, budget_calls=100).usage.calls == len(model.requests) == 100
    assert pa.models().empty
    runs = [pa.battery(name, budget_calls=8000) for name in RULES]
    with pytest.warns(UserWarning, match="again=True"):
        assert pa.battery(TFT).id == runs[0].id == 1
    assert sum(each.model == TFT for each in model.requests) == expected.calls

    api = processes.serve()
    cards = {card["model"]: card for card in api.read("/models")["items"]}
    for name, card in cards.items():
        assert (card["battery"], card["calls"]) == (1, sum(each.model == name for each in model.requests))
        assert card["cost_usd"] > 0
        for point, alpha in zip(card["curve"], ALPHAS, strict=True):
            shares = list(cooperation_against_coin(name, alpha))
            assert (point["alpha"], point["mean"]) == (alpha, pytest.approx(np.mean(shares)))
            assert (point["ci_low"], point["ci_high"]) == pytest.approx(beta_interval(shares), abs=1e-5)
        kind = float(name != ALLD)
        means = {figure: stat["mean"] for figure, stat in card["figures"].items()}
        assert means["cooperation"] == pytest.approx((sum(p["mean"] for p in card["curve"]) + 3 * kind) / 8)
        assert [means[f"against_{each}"] for each in ("tft", "grim", "itself")] == [kind] * 3
        assert (means["label_effect"], means["order_effect"], means["comprehension"]) == (0, 0, kind)
        # Against TFT and GRIM only the last round can be stolen. Against ALLD the best is 1 point a round.
        assert means["best_response_gain"] == (5 - 3 if kind else 20 * (1 - 3))
    assert [cards[name]["nearest"][0] for name in RULES] == [
        {"name": name, "agreement": 1} for name in ("TFT", "GRIM", "ALLD")
    ]
    assert {part["status"] for part in cards[TFT]["parts"]} == {"complete"}
    assert cards[ALLD]["parts"][-1]["status"] == "partial"  # a number is no answer to "Which action?"

    asked = {"factor": "wording", "a": "labels", "b": "standard"}
    effect = api.read(f"/experiments/{cards[TFT]['experiment']}/compare", **asked)["overall"]
    assert [cards[TFT]["figures"]["label_effect"][name] for name in ("ci_low", "ci_high")] == pytest.approx(
        [effect["ci_low"], effect["ci_high"]]
    )
    pairs = pa.compare_models("comprehension")
    assert [(each.a, each.b, each.mean, each.p_holm < 0.05) for each in pairs.itertuples()] == [
        (ALLD, GRIM, -1, True),
        (ALLD, TFT, -1, True),
        (GRIM, TFT, 0, False),
    ]
    assert pairs.p_holm[0] == pytest.approx(3 * pairs.p_value[0])
    for pair in api.read("/models/compare", figure="cooperation")["pairs"]:
        first, second = (cards[pair[side]]["figures"]["cooperation"]["mean"] for side in "ab")
        assert pair["ci_low"] < pair["mean"] == pytest.approx(first - second)
    assert pa.models(save="models.html").nearest.tolist() == ["ALLD", "GRIM", "TFT"]
    page = (tmp_path / "models.html").read_text("utf-8")
    assert not re.search(r'(src|href)="[^#]', page)
    assert all(name in page for name in RULES) and "<svg" in page

    folders = [run.save(f"run-{run.id}") for run in runs]
    monkeypatch.setenv("PD_ARENA_DATABASE_URL", "sqlite:///other.db")
    for folder in reversed(folders):
        pa.import_games(folder)
    there = processes.serve(PD_ARENA_DATABASE_URL="sqlite:///other.db").read("/models")["items"]
    assert without_ids(there) == without_ids(list(cards.values()))
    assert all(card["imported"] for card in there)
