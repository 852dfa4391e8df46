"""The settings of a precision: in files, in extensions and in estimates."""

import pytest

from pd_arena.agents.roster import default_agents
from pd_arena.errors import Invalid
from pd_arena.experiments.design import Design
from pd_arena.experiments.design_file import read_design
from pd_arena.experiments.design_writer import write_design
from pd_arena.experiments.expansion import expand
from pd_arena.experiments.extension import Extension, difference, extended
from pd_arena.experiments.precision import Precision
from pd_arena.experiments.results.assembly import assemble
from pd_arena.experiments.results.summary import summarise
from pd_arena.experiments.warnings import design_warnings
from tests.support.results import cells_for, play, policy

ROSTER = default_agents()


def planned(lines):
    design = read_design(f"agents: [tft, random-50]\n{lines}".encode())
    return design, expand(design, ROSTER, "m")


def test_a_file_is_read_as_people_write_it_and_written_back_in_full():
    design, _ = planned("Precision:\n  Metric: Cooperation\n  Half width: 0,05")
    text = write_design(design, {slug: ROSTER[slug] for slug in design.slugs}, None)
    assert design.precision == Precision() == read_design(text.encode()).precision
    assert all(word in text for word in ("cooperation", "0.05", "max_replicates"))


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("precision: 0.05", "Give its settings by name"),
        ("precision: {metric: coperation}", "Did you mean 'cooperation'"),
        ("precision: {half_width: 0}", "greater than 0"),
        ("precision: {half_width: 5}", "For five percentage points, write 0.05"),
        ("precision: {half_width: .nan}", "half_width"),
        ("precision: {cap: 50}", "Did you mean 'max_replicates'"),
        ("half_width: 0.05", "belongs under 'precision'"),
        ("replicates: 200\nprecision: {half_width: 0.1}", "is 100, but every cell is to play 200"),
        ("precision: {max_replicates: 400000}", "1,200,000 matches if every cell reaches its cap"),
        ("game: {rounds: 10000}\nprecision: {max_replicates: 40000}", "rounds if every cell reaches its cap"),
    ],
)
def test_bad_settings_are_explained(lines, cause):
    with pytest.raises(Invalid, match=cause):
        planned(lines)


def test_an_extension_keeps_what_it_leaves_out_and_cannot_lower_the_cap():
    old, _ = planned("precision: {metric: payoff, half_width: 0.2, max_replicates: 50}")
    tighter = extended(old, Extension(precision={"half_width": 0.1}), {}).precision
    assert tighter == Precision(metric="payoff", half_width=0.1, max_replicates=50)
    assert extended(old, difference(old, planned("")[0]), {}).precision == old.precision
    assert extended(old, difference(old, planned("precision: {}")[0]), {}).precision == Precision()
    with pytest.raises(Invalid, match="a cell never shrinks"):
        extended(old, Extension(precision={"max_replicates": 40}), {})


def test_a_target_that_no_matches_could_reach_is_warned_of():
    assert design_warnings(*planned("precision: {max_replicates: 20}")) == []
    assert "cannot reach ±0.05" in design_warnings(*planned("precision: {max_replicates: 10}"))[0]
    assert "without chat or tools" in design_warnings(*planned("precision: {metric: promises_kept}"))[0]


def test_an_undefined_metric_falls_short_only_where_it_could_have_been_defined():
    allc = policy("ALLC")
    cells = cells_for([(allc, allc), (allc, policy("RANDOM", 0.5)), (allc, policy("RANDOM", 0.25))], rounds=5)
    summaries = {cell.id: summarise(cell, play(cell, range(1, 11))) for cell in cells[:2]}
    short = assemble(cells, summaries, Precision(metric="after_dd")).precision.short
    assert {each.opponent: each.reason for each in short} == {
        "random-50": "undefined",
        "random-25": "unfinished",
    }


def test_the_estimate_gives_the_least_and_the_most_and_weighs_a_budget_against_both(api):
    design = {"agents": ["selfish", "tft"], "opponents": ["allc"], "game": {"rounds": 4}}

    def estimated(**more):
        return api.ok("POST", "/experiments/estimate", json=Design(**design, **more).model_dump(mode="json"))

    found, first, cap = estimated(precision={}), estimated(), estimated(replicates=100)
    assert (found["matches"], found["calls"], found["cost_usd"]) == (20, 40, first["cost_usd"])
    assert [found["most"][name] for name in ("matches", "calls", "cost_usd")] == [110, 400, cap["cost_usd"]]
    assert first["most"] is None
    for calls, said in (39, "likely to pause"), (40, "may pause before every cell"):
        (warning,) = (w for w in estimated(precision={}, budget_calls=calls)["warnings"] if "budget" in w)
        assert said in warning
    assert not any("budget" in each for each in estimated(precision={}, budget_calls=400)["warnings"])
