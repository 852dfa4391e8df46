import csv
from collections import defaultdict

import pytest

from pd_arena.agents.entrant import Entrant
from pd_arena.analysis.sfem import candidates_named
from pd_arena.errors import Invalid
from pd_arena.experiments.results.strategies import cells_of, fit, gather, join
from tests.support.published import published
from tests.support.results import cells_for, play, policy, written

HUMAN = Entrant(slug="human", name="human", kind="imported")

# Dal Bó and Fréchette (2011): people, the six shares, gamma and ln L.
SIX = ["ALLD", "ALLC", "GRIM_EITHER", "TFT", "WSLS", "T2"]
PUBLISHED = {
    "D5R32": (44, 0.920, 0, 0, 0.080, 0, 0, 0.362, -199.15),
    "D5R40": (50, 0.783, 0.078, 0.040, 0.098, 0, 0, 0.541, -524.87),
    "D5R48": (46, 0.533, 0.072, 0, 0.376, 0.019, 0, 0.428, -456.05),
    "D75R32": (44, 0.648, 0, 0, 0.352, 0, 0, 0.447, -528.00),
    "D75R40": (38, 0.109, 0.296, 0.267, 0.327, 0, 0, 0.435, -310.91),
    "D75R48": (44, 0, 0.079, 0.116, 0.561, 0, 0.244, 0.287, -198.23),
}


def fit_strategies(played, candidates, agent=None):
    return [fit(units, candidates) for units in join(gather([each], candidates, agent) for each in played)]


def test_the_published_estimates_for_people_are_reproduced():
    treatments = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader(published("dalbo_frechette_2011.csv").decode().splitlines()):
        treatments[row["treatment"]][row["id"], row["game"]].append((row["choice"], row["other.choice"]))
    played = []
    for treatment, games in treatments.items():
        texts = ["/".join(map("".join, zip(*rounds, strict=True))).upper() for rounds in games.values()]
        (cell,) = cells_for([(HUMAN, HUMAN)], {"treatment": treatment})
        played.append((cell, written(*texts, subjects=[person for person, _ in games])))
    fits = fit_strategies(played, candidates_named(SIX))
    assert [each.factors["treatment"] for each in fits] == list(PUBLISHED)
    for each, row in zip(fits, PUBLISHED.values(), strict=True):
        assert (each.units, *each.shares.values(), each.gamma, each.log_likelihood) == pytest.approx(
            row, abs=0.01
        )


def test_each_agent_is_fitted_from_either_seat_and_across_chunks():
    wsls, coin = policy("WSLS"), policy("RANDOM", 0.5)
    cells = cells_for([(wsls, coin), (coin, wsls), (coin, coin)])
    played = [(cell, play(cell, range(start, start + 5))) for cell in cells for start in (0, 5)]
    tossed, switched = fit_strategies(played, candidates_named())
    assert (tossed.agent, tossed.units, tossed.shares["RANDOM"]) == ("random-50", 30, 1)
    assert (switched.agent, switched.units, switched.shares["WSLS"]) == ("wsls", 20, 1)
    assert fit_strategies(played, candidates_named(), "wsls") == [switched]
    assert cells_of("wsls", cells) == cells[:2]
    with pytest.raises(Invalid, match="does not play"):
        cells_of("tft", cells)


def test_a_subject_is_one_unit_and_unfinished_matches_are_none():
    (cell,) = cells_for([(HUMAN, policy("ALLC"))])
    statuses = ["completed"] * 4 + ["running"]
    matches = written(
        "DD/CC", "DD/CC", "DD/CC", "CC/CC", "C/C", subjects=[*"ppp", None, "q"], statuses=statuses
    )
    opponent, human = fit_strategies([(cell, matches)], candidates_named(["ALLC", "ALLD"]))
    assert (human.units, human.shares["ALLD"], opponent.units) == (2, 0.5, 4)
