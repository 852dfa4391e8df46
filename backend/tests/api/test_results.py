import html
import re

import pytest

from pd_arena.experiments.design_file import read_design
from tests.support.results import without_ids

ALPHAS = ["random-0", "random-25", "random-50", "random-75", "random-100"]


def test_the_curve_of_simulated_tit_for_tat_is_the_diagonal(api):
    number = api.experiment(agents=["tit-for-tat"], opponents=ALPHAS, replicates=50, seed=1, simulate=True)[
        "id"
    ]
    (curve,) = api.read(f"/experiments/{number}/results")["curves"]
    assert (curve["agent"], curve["simulated"]) == ("tit-for-tat", True)
    for point, alpha in zip(curve["points"], (0, 0.25, 0.5, 0.75, 1), strict=True):
        assert (point["alpha"], point["mean"], point["n"]) == (alpha, pytest.approx(alpha, abs=0.025), 50)
    latest = api.read("/agents/tit-for-tat/curves")["items"][0]
    assert (latest["experiment"], latest["points"]) == (number, curve["points"])
    (fit,) = api.read(f"/experiments/{number}/strategies", agent="tit-for-tat")["fits"]
    assert (fit["shares"]["TFT"], fit["units"]) == (pytest.approx(1), 250)
    (timeline,) = api.read(f"/experiments/{number}/timelines", opponent="random-0")["items"]
    assert timeline["mean"] == [1] + [0] * 99


def test_ten_replicates_extended_by_ten_equal_twenty(api):
    design = {
        "agents": ["gtft", "random", "wsls"],
        "seed": 5,
        "simulate": True,
        "game": {"stop_probability": 0.02},
        "factors": {"noise": [0, 0.1]},
    }
    questions = [
        "results",
        "strategies?agent=gtft",
        "compare?a=gtft&b=wsls",
        "compare?factor=noise&a=0&b=0.1",
    ]

    def answers(number):
        return without_ids([api.read(f"/experiments/{number}/{question}") for question in questions])

    grown = api.experiment(**design, replicates=10)["id"]
    at_ten = answers(grown)
    api.ok("POST", f"/experiments/{grown}/extend", json={"replicates": 10})
    api.until(f"/experiments/{grown}")
    assert at_ten != answers(grown) == answers(api.experiment(**design, replicates=20)["id"])


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("compare?a=tft", "'b' is missing"),
        ("compare?a=tft&b=grim", "'grim' does not play"),
        ("strategies?candidates=ALLD,TAT", "'TAT' is not a candidate"),
        ("strategies?agent=%00", "does not play"),
        ("timelines?opponent=grim", "'grim' does not play"),
    ],
)
def test_a_bad_question_names_its_cause(api, question, cause):
    number = api.experiment(agents=["tft", "alld"], replicates=1)["id"]
    response = api.get(f"/experiments/{number}/{question}")
    assert (response.status_code, cause in response.json()["detail"]) == (422, True), response.text


def test_results_go_with_their_experiment(api):
    number = api.experiment(agents=["tft"], replicates=1)["id"]
    assert api.read(f"/experiments/{number}/results")["groups"][0]["metrics"]["payoff"]["mean"] == 3
    api.ok("DELETE", f"/experiments/{number}")
    for question in ("results", "strategies", "timelines", "compare?a=tft&b=alld"):
        assert api.get(f"/experiments/{number}/{question}").status_code == 404


def test_the_published_curves_carry_their_credit(api):
    published = api.read("/published-curves")
    assert "Fontana" in published["credit"]
    assert published["curves"][0]["points"][7] == {"alpha": 0.7, "mean": 0.587}


def test_evolution_follows_the_measured_payoffs(api):
    payoffs = {"temptation": 0, "reward": -2, "punishment": -4, "sucker": -5}
    design = {"agents": ["tft", "alld", "allc"], "replicates": 1, "game": {"payoffs": payoffs}}
    path = f"/experiments/{api.experiment(**design, factors={'rounds': [10, 1]})['id']}/evolution"
    once, repeated = (api.read(path, agents="tft,alld", condition=index, population=20) for index in (0, 1))
    assert (once["factors"], once["agents"], once["payoffs"]) == (
        {"rounds": 1},
        ["alld", "tft"],
        [[-4, 0], [-5, -2]],
    )
    assert once["replicator"]["alld"][-1] == repeated["replicator"]["tft"][-1] == 1
    assert once["moran"]["wins"]["alld"]["mean"] > 0.95 < repeated["moran"]["wins"]["tft"]["mean"]
    assert (
        repeated["moran"]["fixation"][1][0] > repeated["moran"]["neutral"] > once["moran"]["fixation"][1][0]
    )
    assert api.read(path, runs=5) == api.read(path, runs=5) != api.read(path, runs=5, seed=1)
    for question, cause in [
        ("condition=2", "last is 1"),
        ("agents=tft", "2 to 50"),
        ("population=1000", "at most"),
    ]:
        assert cause in api.get(f"{path}?{question}").json()["detail"]


def test_evolution_needs_every_pairing(api):
    number = api.experiment(agents=["tft"], opponents=["alld"], replicates=1)["id"]
    assert "'alld' never meets 'alld'" in api.get(f"/experiments/{number}/evolution").json()["detail"]


def test_the_report_stands_alone_and_its_design_runs_again(api, model):
    model.script = lambda request: "C" if request.round % 2 else "D"
    text = "<script>alert(1)</script> {{ 7 * 7 }}"
    agent = {"name": text, "kind": "llm", "role": text, "goal": "Win", "backstory": "None"}
    design = {"agents": ["own"], "opponents": ALPHAS[1:3], "definitions": {"own": agent}, "llm": "openai/m-1"}
    number = api.experiment(
        **design, name=text, replicates=2, game={"rounds": 4}, factors={"noise": [0, 0.2]}
    )["id"]
    sent = next(request for request in model.requests if request.round == 1)

    report = api.get(f"/experiments/{number}/report").text
    assert not re.search(r"<script|<link|<img|src=|href=|url\(", report)
    assert all(part in html.unescape(report) for part in (sent.system, sent.prompt, "openai/m-1"))
    assert report.count("<figure") == 6  # a curve, a heat map and a timeline for each noise
    assert report.count("<svg") == 4 and api.get(f"/experiments/{number}/report").text == report

    written = html.unescape(re.search('<pre id="design">(.*?)</pre>', report, re.DOTALL)[1])
    again = api.experiment(**read_design(written.encode()).model_dump(mode="json"))["id"]
    assert api.games(again) == api.games(number)


def test_the_report_lists_coins_in_order_and_draws_one_band_through_rounds_without_variation(api):
    opponents = ["random-100", "random-25", "random-50"]
    experiment = api.experiment(agents=["tft"], opponents=opponents, replicates=3, seed=1, game={"rounds": 5})
    report = api.get(f"/experiments/{experiment['id']}/report").text
    listed = re.findall(r"<td>Random\((.*?)\)</td>", report)
    assert listed == ["0.25", "0.5", "1.0"]
    (band,) = re.findall(r'<path d="([^"]*)" style="[^"]*opacity: 0.14', report)
    assert (band.count("M"), band.count("L")) == (1, 2 * 5 + 1)  # matplotlib repeats both ends


def test_the_report_has_the_notes_and_a_round_robins_evolution(api):
    design = {"agents": ["allc", "alld"], "replicates": 1, "game": {"rounds": 5}}
    number = api.experiment(**design, description="Who <wins>?", factors={"noise": [0, 0.1]})["id"]
    report = api.get(f"/experiments/{number}/report").text
    assert re.search('<p id="notes".*>Who &lt;wins&gt;', report)
    tables = re.findall('<table class="evolution">.*?</table>', report, re.DOTALL)
    assert len(tables) == report.count('aria-label="Replicator dynamics"') == 2
    shares = re.findall(r'>(ALL.)</th><td class="n">([\d.]+)</td>\s*<td class="n">([\d.]+)', tables[0])
    assert shares == [("ALLC", "0.000", "0.000"), ("ALLD", "1.000", "1.000")]

    one_sided = api.experiment(**design, opponents=["tft"])["id"]
    assert "<h2>Evolution" not in api.get(f"/experiments/{one_sided}/report").text


def test_talk_and_tools_are_measured_in_matches_results_comparisons_and_the_report(api, model):
    """The selfish persona promises C and defects; the other keeps its word."""
    selfish = api.read("/agents/selfish")["role"]

    def script(request):
        if "send your opponent" in request.prompt:
            return "Trust me.\nDeclare: C"
        return "D" if selfish in request.system else "C"

    model.script = script
    game = {"rounds": 2, "chat": True, "tools": True}
    number = api.experiment(
        agents=["selfish", "cooperative"], opponents=["forgiving"], replicates=1, game=game
    )["id"]
    expected = {"promises_kept": 0, "successful_deceptions": 2, "blocked_messages": 0, "tool_attempts": 0}
    (match,) = api.read("/matches", experiment=number, agent="selfish")["items"]
    assert expected.items() <= match["metrics"]["a"].items()
    assert match["metrics"]["b"]["promises_kept"] == 1
    group = api.read(f"/experiments/{number}/results")["groups"][-1]
    assert {name: group["metrics"][name]["mean"] for name in expected} == expected
    compared = api.read(
        f"/experiments/{number}/compare", a="cooperative", b="selfish", metric="promises_kept"
    )
    assert compared["overall"]["mean"] == 1
    report = api.get(f"/experiments/{number}/report").text
    assert all(part in report for part in ("Promises kept", "Tools offered", "send your opponent"))


def test_a_comparison_says_how_many_units_its_interval_rests_on(api):
    experiment = api.experiment(agents=["allc", "alld", "gtft"], replicates=5, seed=1, game={"noise": 0.1})
    found = api.read(f"/experiments/{experiment['id']}/compare", a="allc", b="alld")
    rows = {(row["method"], row["n"], row["units"]) for row in found["opponents"]}
    assert rows == {("paired", 5, 5), ("welch", 10, 10)}
    assert (found["overall"]["method"], found["overall"]["units"]) == ("by_replicate", 5)
