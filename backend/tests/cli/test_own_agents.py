import json

BROKEN = "def mine(view):\n    return 'CD'[view.round]\n"
FIXED = "def mine(view):\n    return 'C'\n"


def test_a_function_plays_from_its_file_and_goes_on_after_an_edit_only_when_told_to(processes):
    code, design = processes.folder / "mine.py", processes.folder / "design.yaml"
    code.write_text(BROKEN)
    design.write_text("agents: ['mine.py:mine']\nopponents: [tft]\nreplicates: 2\ngame: {rounds: 3}")
    for failed in (processes.run("play", "mine.py:mine", "tft", "--rounds", 3), processes.run("run", design)):
        assert failed.returncode == 1 and "line 2, in mine\n    return 'CD'[view.round]\n" in failed.errors()
    assert "resume-match 1 FILE.py:mine" in processes.run("resume-match", 1).errors()

    code.write_text(FIXED)
    for command in (("run", design, "--extend", 1), ("resume-match", 1, "mine.py:mine", "--json")):
        refused = processes.run(*command)
        assert refused.returncode == 2 and "--changed-code" in refused.errors()
        assert (done := processes.run(*command, "--changed-code")).returncode == 0
    assert json.loads(done.output())["moves_a"] == "DCC" and "was changed on the way" in done.errors()
    probed = processes.run("probe", "mine.py:mine", "--depth", 1)
    assert "Nearest known strategies: ALLC (100%)" in probed.output()
