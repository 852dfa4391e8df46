import pytest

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
