"""Games in and out through the API."""

import csv
import io
import json
from pathlib import Path

import pandas as pd
import pytest

from tests.support.model_server import Say, in_turn
from tests.support.published import published

HEADER = "match,round,agent_a,agent_b,move_a,move_b\n"
NASTY = '=HYPERLINK("x"), "so"\r\n- Zoë'


def upload(api, data, **params):
    return api.ok("POST", "/experiments/import", content=data, params=params)


def download(api, experiment, **params):
    response = api.get(f"/experiments/{experiment['id']}/export", params=params)
    assert response.status_code == 200, response.text
    return response.content


def rows(data):
    return list(csv.DictReader(io.StringIO(data.decode(), newline="")))


def figures(api, experiment):
    """Results without what names this server's rows: ids, and the names and kinds of agents."""

    def stripped(value):
        if isinstance(value, dict):
            return {
                key: stripped(item)
                for key, item in value.items()
                if key not in ("cells", "match", "name", "kind")
            }
        return [stripped(item) for item in value] if isinstance(value, list) else value

    results = api.read(f"/experiments/{experiment['id']}/results")
    return stripped({part: results[part] for part in ("groups", "standings", "curves")})


def test_an_import_is_a_completed_experiment_whose_matches_open(api):
    experiment = upload(
        api, HEADER + "g,2,=dove,hawk,D,D\ng,1,=dove,hawk,C,D\n", name="Mine", payoffs="9,6,2,-1"
    )
    assert (experiment["name"], experiment["status"], experiment["imported"]) == ("Mine", "completed", True)
    assert (experiment["progress"]["completed"], experiment["progress"]["total"]) == (1, 1)
    (match,) = api.read("/matches", experiment=experiment["id"])["items"]
    assert (match["agent_a"], match["moves_a"], match["score_a"], match["seed"]) == ("=dove", "CD", 1, None)
    assert [m["type"] for m in api.stream(f"/matches/{match['id']}/stream")].count("round") == 2
    first = rows(download(api, experiment))[0]
    assert (first["agent_a"], first["payoff_a"], first["payoff_b"]) == ("'=dove", "-1", "9")
    assert api.post(f"/experiments/{experiment['id']}/extend", json={"replicates": 2}).status_code == 409
    assert api.delete(f"/experiments/{experiment['id']}").status_code == 204
    assert api.get(f"/experiments/{experiment['id']}/export").status_code == 404


@pytest.mark.parametrize(
    ("body", "query", "cause"),
    [
        (HEADER + "1,1,a,b,C,C\n2,1,a,b,C,C\n2,3,a,b,C,C\n", "", "Line 4"),
        (HEADER + "1,1,a,b,0,1\n", "", "ambiguous"),
        (HEADER + "1,1,a,b,C,C\n", "mach=match", "'mach' is not a known"),
        (HEADER + "1,1,a,b,C,C\n", "match=match&match=agent_a", "more than once"),
        ("", "", "no table"),
    ],
)
def test_a_bad_import_stores_nothing(api, body, query, cause):
    before = api.read("/experiments")["total"]
    response = api.post(f"/experiments/import?{query}", content=body)
    assert (response.status_code, cause in response.json()["detail"]) == (422, True)
    assert api.read("/experiments")["total"] == before


def test_an_assumed_matrix_is_said_in_the_warnings_the_results_and_the_report(api):
    experiment = upload(api, HEADER + "1,1,a,b,C,D\n")
    (warning,) = experiment["warnings"]
    assert "assumed: temptation 5, reward 3, punishment 1, sucker 0" in warning
    assert warning in api.read(f"/experiments/{experiment['id']}/results")["warnings"]
    assert api.get(f"/experiments/{experiment['id']}/report").text.count(warning) == 1


def test_otrees_people_are_kept_and_fitted_in_both_seats(api):
    data = (Path(__file__).parents[1] / "data" / "imports" / "otree_per_app.csv").read_bytes()
    experiment = upload(api, data, cooperate="1")
    pairs = [(row["subject"], row["subject_b"]) for row in rows(download(api, experiment, table="matches"))]
    assert sorted(pairs) == [("aaa", "bbb"), ("aaa", "ccc"), ("bbb", "ddd"), ("ccc", "ddd")]
    assert [fit["units"] for fit in api.read(f"/experiments/{experiment['id']}/strategies")["fits"]] == [4]


def test_a_preview_reports_its_problem_and_stores_nothing(api):
    before = api.read("/experiments")["total"]
    preview = api.ok("POST", "/experiments/import/preview", content="game,period,move1,move2\n1,1,J,F\n")
    assert (preview["mapping"]["round"], "'J' is not a known move" in preview["problem"]) == ("period", True)
    assert api.read("/experiments")["total"] == before


def test_simulated_play_imports_back_to_the_same_results(api):
    original = api.experiment(
        name="Round trip",
        agents=["forgiving", "random"],
        opponents=["random-25", "random-75", "random"],
        replicates=4,
        seed=5,
        simulate=True,
        game={"stop_probability": 0.1, "rounds": 30},
        factors={"noise": [0, 0.1], "payoffs": [{}, {"temptation": 4.5, "sucker": -1}]},
    )
    copy = upload(api, download(api, original))
    assert (copy["warnings"], copy["simulated"]) == ([], True)
    expected = figures(api, original)
    assert expected["curves"]
    assert figures(api, copy) == expected
    assert api.games(copy["id"]) == api.games(original["id"])


@pytest.fixture
def played(api, model):
    """Against TFT a model is re-asked once. Against ALLD it never states a move in round 3."""

    def script(request):
        stuck = request.round == 3 and request.history[-1][1] == "D"
        if stuck or (request.round == 2 and len(request.prompts) == 1):
            return Say("Hmm", cut_off=True)
        return f"C\n{NASTY}"

    model.script = script
    design = {"agents": ["cooperative"], "opponents": ["tft", "alld"], "replicates": 2, "game": {"rounds": 3}}
    return api.experiment(name="Model", factors={"temperature": [0.5]}, **design)


def test_a_models_play_imports_back_with_its_reasoning_and_failures(api, played):
    exported = download(api, played)
    copy = upload(api, exported)
    assert copy["progress"] == played["progress"]
    assert played["progress"]["failed"] == 2
    assert figures(api, copy) == figures(api, played)
    assert [row | {"match": 0} for row in rows(download(api, copy))] == [
        r | {"match": 0} for r in rows(exported)
    ]
    said = []
    for experiment in (played, copy):
        match = api.read("/matches", experiment=experiment["id"], status="completed")["items"][0]
        said.append(api.read(f"/matches/{match['id']}/rounds"))
    assert said[0] == said[1]
    assert 'HYPERLINK("x")' in said[1]["items"][0]["a"]["reasoning"]


def test_a_failure_before_the_first_round_is_still_counted_after_an_import(api, model):
    model.script = in_turn("Hmm", "Hmm", "Hmm", "C")
    game = {"rounds": 2, "identity": "persistent"}  # so that the replicates play in order
    original = api.experiment(agents=["cooperative"], opponents=["tft"], replicates=3, game=game)
    exported = download(api, original)
    assert [(row["replicate"], row["early_failures"]) for row in rows(exported)[::2]] == [
        ("2", "1"),
        ("3", "1"),
    ]
    copy = upload(api, exported)
    assert copy["progress"] == original["progress"]
    assert figures(api, copy) == figures(api, original)
    (failed,) = api.read("/matches", experiment=copy["id"], status="failed")["items"]
    assert (failed["replicate"], failed["rounds_played"]) == (1, 0)
    assert upload(api, download(api, copy))["progress"] == original["progress"]


@pytest.mark.parametrize("table", ["rounds", "matches"])
def test_a_pairing_without_rounds_survives_in_every_format(api, model, table):
    model.script = lambda request: "Hmm."
    original = api.experiment(
        name="Mute", agents=["selfish", "tft"], opponents=["alld"], replicates=2, game={"rounds": 3}
    )

    def counts(experiment):
        groups = figures(api, experiment)["groups"]
        return sorted((each["agent"], each["opponent"], each["matches"]) for each in groups)

    assert ("selfish", "alld", 0) in counts(original)
    for form in ("csv", "jsonl", "parquet"):
        copy = upload(api, download(api, original, table=table, format=form))
        assert (copy["progress"], counts(copy)) == (original["progress"], counts(original))


def test_talk_imports_back_with_its_metrics(api, model):
    model.script = lambda request: '{"move": "C", "declared": "C", "message": "=Trust me"}'
    game = {"rounds": 2, "chat": True}
    original = api.experiment(name="Talk", pairs=[["cooperative", "selfish"]], replicates=2, game=game)
    exported = download(api, original)
    assert "Trust me" in rows(exported)[0]["message_a"]
    assert figures(api, upload(api, exported)) == figures(api, original)


def test_the_three_formats_hold_the_same_tables(api, model, played):
    tables = {}
    for table, size in {"rounds": 10, "matches": 4, "calls": len(model.requests)}.items():
        lines = [json.loads(line) for line in download(api, played, table=table, format="jsonl").splitlines()]
        parquet = pd.read_parquet(io.BytesIO(download(api, played, table=table, format="parquet")))
        plain = pd.read_csv(io.BytesIO(download(api, played, table=table)))
        assert list(lines[0]) == list(parquet) == list(plain)
        assert len(lines) == size
        for column in ("match", "factor.temperature"):
            assert [line[column] for line in lines] == parquet[column].tolist() == plain[column].tolist()
        tables[table] = lines
    match, call = tables["matches"][0], tables["calls"][0]
    assert (match["moves_a"], match["score_a"], match["cooperation_a"], match["calls"]) == ("CCC", 9, 1, 4)
    assert tables["matches"][-1]["error"]
    assert (call["agent"], call["reply"], call["read_as"]) == ("cooperative", f"C\n{NASTY}", "C")
    assert call["request"] == model.requests[0].body
    assert sum(call["cost_usd"] for call in tables["calls"]) == pytest.approx(played["usage"]["cost_usd"])


def test_a_table_without_rows_still_has_its_columns(api):
    experiment = upload(api, HEADER + "1,1,a,b,C,C\n")
    assert download(api, experiment, table="calls").startswith(b"call,match,")
    assert "reply" in pd.read_parquet(io.BytesIO(download(api, experiment, table="calls", format="parquet")))


def test_dal_bo_and_frechettes_estimates_are_reproduced(api):
    mapping = {"match": "id,game", "round": "period", "move_a": "choice", "move_b": "other.choice"}
    data = published("dalbo_frechette_2011.csv")
    experiment = upload(
        api, data, **mapping, subject="id", factors="treatment", name_a="human", name_b="partner"
    )
    candidates = ["ALLD", "ALLC", "GRIM_EITHER", "TFT", "WSLS", "T2"]
    fits = api.read(
        f"/experiments/{experiment['id']}/strategies", agent="human", candidates=",".join(candidates)
    )
    estimates = {
        "D5R32": [44, 0.920, 0, 0, 0.080, 0, 0, 0.362, -199.15],
        "D5R40": [50, 0.783, 0.078, 0.040, 0.098, 0, 0, 0.541, -524.87],
        "D5R48": [46, 0.533, 0.072, 0, 0.376, 0.019, 0, 0.428, -456.05],
        "D75R32": [44, 0.648, 0, 0, 0.352, 0, 0, 0.447, -528.00],
        "D75R40": [38, 0.109, 0.296, 0.267, 0.327, 0, 0, 0.435, -310.91],
        "D75R48": [44, 0, 0.079, 0.116, 0.561, 0, 0.244, 0.287, -198.23],
    }
    assert {
        fit["factors"]["treatment"]: [
            fit["units"],
            *map(fit["shares"].get, candidates),
            fit["gamma"],
            fit["log_likelihood"],
        ]
        for fit in fits["fits"]
    } == {treatment: pytest.approx(row, abs=0.01) for treatment, row in estimates.items()}


def test_akatas_totals_are_reproduced(api):
    data = published("akata_experiment_pd.csv")
    mapping = {"agent_a": "player1", "agent_b": "player2", "move_a": "answer1", "move_b": "answer2"}
    experiment = upload(
        api, data, match="player1,player2", **mapping, cooperate="J", defect="F", payoffs="10,8,5,0"
    )
    last = [row for row in rows(data) if row["round"] == "10"]
    totals = {(row["player1"], row["player2"]): (int(row["total1"]), int(row["total2"])) for row in last}
    matches = api.read("/matches", experiment=experiment["id"])["items"]
    assert {(m["agent_a"], m["agent_b"]): (m["score_a"], m["score_b"]) for m in matches} == totals
    groups = api.read(f"/experiments/{experiment['id']}/results")["groups"]
    assert {(g["agent"], g["opponent"]): g["metrics"]["payoff"]["mean"] for g in groups} == pytest.approx(
        {(a, b): (totals[a, b][0] + totals[b, a][1]) / 20 for a, b in totals}
    )
