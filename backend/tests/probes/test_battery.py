"""The battery's design is frozen."""

import hashlib
import json

import pytest

from pd_arena.errors import Invalid
from pd_arena.experiments.expansion import expand
from pd_arena.game.draws import match_seed
from pd_arena.game.players import View
from pd_arena.llm.prompts import reask_prompt, round_prompt, system_prompt
from pd_arena.probes import battery, comprehension
from pd_arena.probes.battery import BatteryRequest, design_for, fault_in, scripts_for
from pd_arena.probes.requests import questions_of
from pd_arena.schema import parse

CHOICE = BatteryRequest(model="gpt-6-luna").choice
# If the test below fails, models are no longer asked what they were. Undo that, or add a version.
PROMPTS = {1: "f43e3331cef72fcb1f77e0f40b2431160199a1b692fc32903378084ada14dfae"}


def everything_sent():
    design = design_for(CHOICE)
    own, other = "CDDCCCDCDDCCDCDCCDD", "DCDCCDDDCCCDCDDCCCD"
    for cell in expand(design, design.definitions, "unused"):
        rule = cell.b.rule and [[state.cooperate, *state.next] for state in cell.b.rule.states]
        yield cell.b.slug, rule, cell.a.model.temperature, cell.game.rounds, cell.game.noise, cell.game.answer
        for replicate in range(1, design.replicates + 1):
            seed = match_seed(design.seed, cell.b.slug, replicate)
            for past in (replicate - 1, replicate + 9):
                view = View(cell.game, seed, "ab"[replicate % 2], own[:past], other[:past])
                yield (
                    seed,
                    system_prompt(cell.a.persona, cell.game, view),
                    round_prompt(view),
                    reask_prompt(view),
                )
    for script in scripts_for(CHOICE):
        for question in questions_of(script):
            yield question.opening(script).system, question.prompt, getattr(question, "expected", None)
    yield comprehension.REASK


def test_its_prompts_are_those_of_its_version():
    digest = hashlib.sha256(json.dumps(list(everything_sent())).encode()).hexdigest()
    assert digest == PROMPTS[battery.VERSION]


def test_it_stays_within_its_calls():
    design = design_for(CHOICE)
    seats = sum(len(cell.models) for cell in expand(design, design.definitions, "unused"))
    questions = sum(len(questions_of(script)) for script in scripts_for(CHOICE))
    assert seats * design.replicates * design.game.rounds + questions == 5_725 < battery.MOST_CALLS


def test_a_saved_run_must_be_the_battery_that_it_claims():
    design, scripts = design_for(CHOICE, BatteryRequest(model="x", budget_usd=3)), scripts_for(CHOICE)
    assert fault_in(1, design.model_validate_json(design.model_dump_json()), scripts) is None
    assert "differs in 'replicates'" in fault_in(1, design.model_copy(update={"replicates": 3}), scripts)
    assert "its probe or its check" in fault_in(1, design, scripts[:1])
    colder = design.model_copy(update={"llm": CHOICE.model_copy(update={"temperature": 0})})
    assert "temperature 1" in fault_in(1, colder, scripts)


@pytest.mark.parametrize("setting", [{"temperature": 0}, {"top_p": 0.5}, {"logprobs": True}])
def test_sampling_cannot_be_changed(setting):
    with pytest.raises(Invalid, match="at temperature 1"):
        parse(BatteryRequest, {"model": {"model": "gpt-6-luna", **setting}})
