"""All pairs of agents or levels, beside their own comparisons."""

from itertools import combinations

import pytest

AGENTS = ["tft", "gtft", "alld"]


def by_hand(p_values):
    ranked = sorted(p_values)
    return [min(1, max((len(ranked) - k) * ranked[k] for k in range(ranked.index(p) + 1))) for p in p_values]


@pytest.mark.parametrize(
    ("asked", "sides"),
    [({"metric": "payoff"}, AGENTS), ({"factor": "noise", "agent": "tft"}, ["0.01", "0.05", "0.1", "0.4"])],
)
def test_each_pair_is_its_own_comparison_with_holms_correction(api, asked, sides):
    design = {
        "agents": AGENTS,
        "opponents": ["wsls", "random-75"],
        "factors": {"noise": [0.01, 0.05, 0.1, 0.4]},
    }
    path = f"/experiments/{api.experiment(**design, replicates=30, seed=1)['id']}"
    pairs = api.read(f"{path}/pairs", **asked)["pairs"]
    assert [(each["a"], each["b"]) for each in pairs] == list(combinations(sides, 2))
    for pair in pairs:
        assert (
            pair.items() >= api.read(f"{path}/compare", **asked, a=pair["a"], b=pair["b"])["overall"].items()
        )
    assert [each["p_holm"] for each in pairs] == pytest.approx(by_hand([each["p_value"] for each in pairs]))


def test_pairs_that_share_no_opponent_are_named_and_one_side_is_refused(api):
    path = f"/experiments/{api.experiment(pairs=[['tft', 'allc'], ['alld', 'allc'], ['grim', 'wsls']])['id']}"
    found = api.read(f"{path}/pairs")
    assert [(each["a"], each["b"], each["mean"]) for each in found["pairs"]] == [("tft", "alld", 1)]
    assert "2 of 3 pairs are left out" in found["warnings"][0]
    assert api.get(f"{path}/pairs", params={"factor": "noise"}).status_code == 422
