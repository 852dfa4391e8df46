import io
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import pd_arena as pa
from tests.support.steady_model import steady

TABLES = ("summary", "standings", "matches", "rounds", "calls")
COINS = ["random-0", "random-50", "random-100"]


def patient(view):
    return "D" if view.other.endswith("DD") else "C"


def test_a_run_has_the_servers_numbers_and_is_the_same_from_its_id_and_its_folder(model, processes):
    model.script = steady
    design = {"agents": [patient, "tft", "selfish"], "opponents": COINS, "replicates": 3, "seed": 1}
    design |= {"name": "<b>Mine</b>", "game": {"rounds": 5}, "factors": {"window": np.array([1, 2])}}
    expected, run = pa.estimate(design), pa.run(design)
    assert (run.status, run.error, len(run.matches), len(run.rounds)) == ("completed", None, 54, 270)
    assert expected.calls == len(run.calls) == run.usage.calls == len(model.requests) == 90
    assert " ".join(run.summary.columns[:8]) == "agent opponent factor.window metric mean ci_low ci_high n"
    assert [str(each) for each in run.summary.dtypes[2:8]] == ["int64", "str", *["float64"] * 3, "int64"]
    row = run.summary.set_index(["agent", "opponent", "factor.window", "metric"]).loc[
        "patient", "random-0", 1, "cooperation"
    ]
    assert (row["mean"], row["n"]) == (0.4, 3)
    assert "&lt;b&gt;Mine" in run._repr_html_() and "patient" in repr(run)
    for figure in (run.plot.curve(), run.plot.timeline(agents="tft"), run.plot.standings("cooperation")):
        assert isinstance(figure, Figure)
    assert figure._repr_png_().startswith(b"\x89PNG")

    folder = run.save("out")
    for other in (pa.load(run.id), pa.load(folder)):
        assert (other.id, other.status, other.own_agents) == (run.id, run.status, run.own_agents)
        for table in TABLES:
            pd.testing.assert_frame_equal(getattr(other, table), getattr(run, table))
        assert (
            other.compare(patient, "tft")["mean"].tolist() == run.compare("patient", "tft")["mean"].tolist()
        )
        assert other.strategies("tft").set_index("strategy").share.idxmax() == "TFT"
    assert run.compare(1, 2, factor="window", agent="tft")["mean"].tolist() == [0] * 4
    assert run.own_agents["patient"].source_hash in (folder / "design.yaml").read_text()
    with pytest.raises(pa.Error, match=r"pd_arena\.load\(1\)"):
        pa.load(folder).extend(1)
    (folder / "experiment.json").unlink()  # as the first release saved it
    assert (pa.load(folder).progress, pa.load(folder).usage.calls) == (run.progress, 90)

    api = processes.serve()
    assert "pd_arena.load(1).resume(patient)" in api.read("/experiments/1")["resume_elsewhere"]
    assert api.post("/experiments/1/extend", json={"replicates": 1}).status_code == 409
    served = api.get("/experiments/1/export", params={"table": "summary", "format": "parquet"}).content
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(served)), run.summary)


def test_keys_override_a_file_whose_paths_stay_its_own(tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "hawk.yaml").write_text("policy: ALLD")
    text = (
        "agents: [hawk.yaml]\nopponents: [tft]\nreplicates: 50\ngame: {rounds: 9, payoffs: {temptation: 4}}"
    )
    (file := tmp_path / "study" / "design.yaml").write_text(text)
    run = pa.run("study/design.yaml", opponents=patient, replicates=2, game={"rounds": 3})
    assert run.matches[["agent_a", "agent_b", "score_a"]].values.tolist() == [["hawk", "patient", 9]] * 2
    assert pa.estimate(file, pairs=(patient, "tft")).matches == 50
    run.save("study")
    assert file.read_text() == text
    for keys, cause in [({"replicate": 1}, "Did you mean 'replicates'"), ({"agents": [None]}, "NoneType")]:
        with pytest.raises(pa.Error, match=cause):
            pa.run(file, **keys)


def test_a_run_at_its_budget_is_returned_and_resumes_without_paying_twice(model):
    model.script = steady
    with pytest.warns(UserWarning, match="is paused. The budget of 5 calls"):
        run = pa.run(pairs=[(patient, "selfish")], replicates=2, game={"rounds": 6}, budget_calls=5)
    assert (run.status, run.error.code, len(run.calls)) == ("paused", "budget", 5)
    assert run.resume(budget_calls=100) is run
    assert (run.status, run.error, len(run.calls), len(model.requests)) == ("completed", None, 12, 12)


def test_an_extension_keeps_its_functions_apart_and_refuses_edited_ones():
    def always(move):
        return lambda _: move

    def mine(view):
        return "C"

    run = pa.run(agents=[mine, always("C")], opponents=["tft"], replicates=2, game={"rounds": 2})
    run.extend(1, agents=[mine, always("D")])
    played = run.matches.groupby("agent_a").moves_a.agg("".join).to_dict()
    assert played == {"mine": "CC" * 3, "lambda": "CC" * 3, "lambda-2": "DD" * 3}

    def mine(view):
        return "D"

    with pytest.raises(pa.Error, match="'mine' has changed"):
        pa.load(run.id).extend(replicates=1)
    run.extend(replicates=1, changed_code=True)
    assert list(run.matches.query("agent_a == 'mine'").moves_a) == ["CC"] * 3 + ["DD"]
    assert "was changed on the way" in run.warnings[0]


def test_failed_matches_are_told_of_with_their_traceback_and_enter_no_mean():
    def timid(view):
        return {"": "C", "C": "C"}[view.other[-1:]]

    with pytest.warns(UserWarning, match="2 of 4 matches failed"):
        run = pa.run(agents=[timid], opponents=["allc", "alld"], replicates=2)
    assert "KeyError: 'D'" in run.error and run.progress.failed == 2
    assert run.standings.set_index("agent").loc["timid", "matches"] == 2


def test_an_interrupt_pauses_a_run_and_no_move_is_asked_for_twice():
    asked = []

    def slow(view):
        asked.append((view.match, view.round))
        if asked[-1] == (1, 3):
            os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.02 if pause else 0)
        view.memory["rounds"] = view.memory.get("rounds", 0) + 1
        return "CD"[view.memory["rounds"] != view.round]

    pause = True
    with pytest.warns(UserWarning, match="is paused"):
        run = pa.run(agents=[slow], opponents=["tft"], replicates=20, game={"rounds": 5000})
    assert len(run.rounds) == len(asked)
    pause = False
    assert set(run.resume().matches.cooperation_a) == {1} and len(asked) == len(set(asked)) == 100_000


def test_games_import_from_a_frame_or_a_file(tmp_path):
    frame = pd.DataFrame({"game": [1, 1, 2], "period": [1, 2, 1], "me": [1, 0, 1], "you": [0, 0, 1]})
    frame.to_excel(tmp_path / "lab.xlsx", index=False)
    mapping = {"move_a": "me", "move_b": "you", "cooperate": 1, "defect": 0, "payoffs": (4, 3, 1, 0)}
    mapping |= {"match": ["game"], "round": "period", "name_a": "left", "name_b": "right"}
    for source in (frame, frame.set_index(["game", "period"]), "lab.xlsx"):
        run = pa.import_games(source, **mapping)
        assert run.matches[["moves_a", "score_b"]].values.tolist() == [["CD", 5], ["C", 3]]
    assert pa.load(run.save("saved")).name == "lab"
    with pytest.raises(pa.Error, match="imported"):
        run.resume()


def test_a_script_without_a_main_guard_runs_once_and_the_next_resumes_it(tmp_path):
    agent = "import os, pd_arena as pa\ndef mine(view):\n    assert os.path.exists('ready')\n    return 'C'\n"
    large = "print(len(pa.run(agents=['tft', 'gtft'], replicates=1000, game={'rounds': 400}).standings))\n"
    scripts = [
        large + "print(pa.run(agents=[mine]).progress.failed)",
        "print(pa.load(2).resume().progress.completed)",
    ]
    printed = []
    for script in scripts:
        (tmp_path / "script.py").write_text(agent + script)
        printed += subprocess.check_output([sys.executable, "script.py"], text=True).split()
        (tmp_path / "ready").touch()
    assert printed == ["2", "10", "10"]
