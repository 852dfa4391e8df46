import json

from tests.support.secret_players import SECRETS, careful_reader


def test_a_probe_pauses_at_its_budget_and_is_resumed(processes, model):
    model.script = SECRETS["WSLS"]
    paused = processes.run("probe", "selfish", "--depth", 1, "--budget-calls", 4, **model.env)
    assert paused.returncode == 1 and "pd-arena probe --resume 1 --budget-calls N" in paused.errors()
    done = processes.run("probe", "--resume", 1, "--budget-calls", 13, **model.env)
    assert (done.returncode, len(model.requests)) == (0, 13), done.errors()
    assert "WSLS (100%)" in done.output() and "selfish-distilled" in done.output()


def test_an_agent_in_a_file_is_checked(processes, model):
    model.script = careful_reader
    (processes.folder / "ada.yaml").write_text("role: a player\ngoal: Win\nbackstory: New.\n", "utf-8")
    done = processes.run("check", "ada.yaml", "--game", "{memory: none}", "--json", **model.env)
    shown = json.loads(done.output())
    assert (shown["accuracy"], shown["progress"]["total"], shown["agent"]) == (1, 15, "ada")
