import sys
from functools import partial

import pytest

import pd_arena as pa
from pd_arena.scripting import functions

pytestmark = pytest.mark.usefixtures("submissions")


@pytest.fixture
def submissions(tmp_path):
    (folder := tmp_path / "submissions").mkdir()
    for name, policy in {"Ann Lee": "TFT", "bo": "TFT", "tft": "ALLD", ".hidden": "?"}.items():
        (folder / f"{name}.yaml").write_text(f"name: My agent\npolicy: {policy}")
    return folder


def test_a_pattern_gives_each_file_an_agent_named_after_it(tmp_path, submissions):
    (submissions / "cy.YML").write_text("policy: ALLC")
    design = "agents: [submissions/*.yaml]\nopponents: [tft, submissions/*.yaml]\nreplicates: 1"
    (tmp_path / "class.yaml").write_text(design)
    with pytest.warns(UserWarning, match=r"leaves out submissions.cy\.YML"):
        matches = pa.run(tmp_path / "class.yaml").matches
    assert list(matches.agent_b[:4]) == ["tft", "ann-lee", "bo", "tft-2"] and len(matches) == 12
    assert set(matches.query("agent_a == 'tft-2'").cooperation_a) == {0}


def test_folders_and_python_files_name_agents_too(tmp_path):
    for student, move in {"ann": "C", "bo": "D"}.items():
        (tmp_path / student).mkdir()
        (tmp_path / student / "agent.py").write_text(f"def play(view):\n    return '{move}'")
    matches = pa.run(agents="*/agent.py:play", opponents="allc", replicates=1, game={"rounds": 1}).matches
    assert matches[["agent_a", "moves_a"]].values.tolist() == [["ann", "C"], ["bo", "D"]]


def test_all_bad_files_are_listed_together_and_nothing_is_played(tmp_path, submissions):
    (submissions / "cy.yaml").write_text("policy: [TFT")
    (submissions / "di.yaml").write_text("policy: KIND")
    with pytest.raises(
        pa.Error, match=r"(?s)3 files cannot be used.*cy\.yaml.*broken.*di\.yaml.*known policy.*absent"
    ):
        pa.run(agents=["submissions/*.yaml", "absent.yaml"])
    with pytest.raises(pa.Error, match="No file matches"):
        pa.run(agents=["submission/*.yaml"])
    assert not (tmp_path / "pd-arena.db").exists()


@pytest.mark.parametrize(
    ("statement", "module"),
    [("from {0} import MOVE", "{0}.py"), ("from {0}.inner import MOVE", "{0}/inner.py")],
)
def test_no_team_plays_with_the_module_of_another(tmp_path, monkeypatch, statement, module):
    monkeypatch.setattr(sys, "path", [*sys.path])
    name = f"helper_{len(module)}"
    for team, move in {"x": "C", "y": "D", "z": "C"}.items():
        (helper := tmp_path / team / module.format(name)).parent.mkdir(parents=True)
        helper.write_text(f"MOVE = '{move}'")
        (tmp_path / team / "agent.py").write_text(
            f"def play(view):\n    {statement.format(name)}\n    return MOVE"
        )
    assert pa.play("x/agent.py:play", "tft", game={"rounds": 2}).moves_a == "CC"
    with pytest.raises(pa.Error, match=f"'{name}' already means .*x.{name}"):
        pa.play("y/agent.py:play", "tft")
    if "/" not in module:  # the same file, as from a class's template
        assert pa.play("z/agent.py:play", "tft", game={"rounds": 2}).moves_a == "CC"


def test_a_partial_goes_on_only_with_its_own_arguments(monkeypatch):
    def always(view, move="D"):
        return move

    design = {"opponents": ["allc"], "replicates": 1, "game": {"rounds": 2}}
    run = pa.run(design, agents=[partial(always, move="C")]).extend(1, agents=[partial(always, move="D")])
    assert run.matches.groupby("agent_a")["moves_a"].sum().to_dict() == {"always": "CCCC", "always-2": "DDDD"}

    alone = pa.run(design, agents=[partial(always, move="C")])
    monkeypatch.setattr(functions, "_played", {})  # as in a new process
    for given in (None, partial(always, move="D")):
        with pytest.raises(pa.Error, match="has changed"):
            pa.load(alone.id).resume(given).extend(1)
    assert list(alone.resume(partial(always, move="C")).extend(1).matches["moves_a"]) == ["CC", "CC"]


def test_an_object_goes_on_beside_its_class_and_a_file_by_its_path(tmp_path):
    class Dove:
        def __call__(self, view):
            return "C"

    (tmp_path / "mine.py").write_text("def hawk(view): return 'D'")
    run = pa.run(agents=[dove := Dove()], opponents=["mine.py:hawk"], replicates=1, game={"rounds": 2})
    assert list(run.resume("mine.py:hawk").extend(1).matches["score_b"]) == [10, 10]
    assert [each.get_text() for each in run.plot.standings(agents=[dove]).axes[0].get_yticklabels()] == [
        "Dove"
    ]
