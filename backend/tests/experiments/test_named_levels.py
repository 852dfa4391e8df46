"""Factors that name their levels, each a bundle of settings."""

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from pd_arena.errors import Invalid
from pd_arena.experiments.design import Design
from pd_arena.experiments.design_file import read_design
from pd_arena.experiments.design_writer import write_design
from pd_arena.experiments.extension import Extension, difference, extended
from pd_arena.experiments.factors import conditions, varied_settings
from pd_arena.experiments.simulation import PERSONAS, simulation_of
from pd_arena.game.rules import MAX_ROUNDS
from pd_arena.schema import parse

LANGUAGE = {"en": {}, "fr": {"labels": ["Oui", "Non"], "templates": {"round": "Oui ou Non ?"}}}


def design(**fields):
    return parse(Design, {"agents": ["tft"], **fields})


def from_file(text):
    return read_design(f"agents: [tft]\n{text}".encode())


def games(whole):
    return {tuple(each.factors.values()): each.game for each in conditions(whole.game, whole.factors)}


def test_a_level_shows_as_its_name_and_changes_only_what_it_names():
    whole = design(game={"templates": {"system": ""}}, factors={"language": LANGUAGE, "noise": [0, "0.1"]})
    found = games(whole)
    assert list(found) == [("en", 0), ("en", 0.1), ("fr", 0), ("fr", 0.1)]
    assert found["fr", 0.1].templates.given == {"system": "", "round": "Oui ou Non ?"}
    assert (found["en", 0].templates.given, found["en", 0].labels) == ({"system": ""}, None)
    assert varied_settings(whole.factors) == {"labels", "templates", "noise"}


def test_entries_may_come_from_several_factors_and_seat_b_follows_each_condition():
    stakes = {"low": {}, "high": {"payoffs": {"reward": 4}}}
    factors = {"payoffs_b": [None, {"sucker": -1}], "stakes": stakes, "templates": [{"system": "S"}]}
    whole = design(game={"payoffs": {"temptation": 9}, "templates": {"round": "R"}}, factors=factors)
    found = [each.game for each in conditions(whole.game, whole.factors)]
    expected = [(3, 0, 9, 1), (4, 0, 9, 1), (3, -1, 9, 1), (4, -1, 9, 1)]
    assert [game.payoffs_of("b").by_outcome for game in found] == expected
    assert found[0].templates.given == {"system": "S", "round": "R"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{a: {x: {noise: 0.1}}, noise: [0]}", "'a' and 'noise' both set 'noise'"),
        ("{a: {x: {templates: {round: R}}}, b: {y: {templates: {round: S}}}}", "both set 'templates.round'"),
        ("{a: {x: {prompt: P}}, b: {y: {templates: {round: S}}}}", "'a' at 'x' and 'b' at 'y'"),
        ("{nosie: [0, 0.1]}", "Did you mean 'noise'"),
        ("{nosie: {low: 0}}", "level 'low' of the factor 'nosie' should hold settings.*Did you mean 'noise'"),
        ("{language: [en, fr]}", "names its levels, as in language: {en"),
        ("{noise: {low: 0, high: 0.1}}", "as in condition: {one: {noise: "),
        ("{payoffs: {pd: {reward: 3}}}", "as in condition: {one: {payoffs: "),
        ("{payoffs: {temptaton: 6}}", "Did you mean 'temptation'"),
        ("{a: {x: {}, y: {noise: 2}}}", "level 'y' of the factor 'a' is wrong. 'noise' should"),
        ("{a: {x: {lables: [A, B]}}}", "level 'x' of the factor 'a'.*Did you mean 'labels'"),
        ("{a: {x: {model: m}}}", "level 'x' of the factor 'a'.*Did you mean 'llm'"),
        ("{a: {x: {game: {noise: 0}}}}", "straight into the level"),
        ("{a: {}}", "'a' has no levels"),
    ],
)
def test_a_file_and_a_request_are_told_what_is_wrong(text, words):
    with pytest.raises(Invalid, match=words):
        from_file(f"factors: {text}")
    if "temptaton" not in text:  # in a request one level needs its brackets too
        with pytest.raises(Invalid, match=words):
            design(factors=yaml.safe_load(text))


def test_names_stay_as_written_and_a_level_may_be_empty():
    text = "factors:\n  My Dose:\n    no:\n    on: &on {Noise: '0,1'}\n    1: {<<: *on, window: 2}\n    1.0: {}\n"
    levels = {"no": {}, "on": {"noise": 0.1}, "1": {"window": 2, "noise": 0.1}, "1.0": {}}
    assert from_file(text).factors == {"My Dose": levels}
    assert list(design(factors={"dose": {1: None, 0.5: {}, False: {}}}).factors["dose"]) == [
        "1",
        "0.5",
        "false",
    ]


def test_a_mapping_of_entries_is_still_one_level():
    assert from_file("factors: {llm: {model: m, top_p: '0,9'}}").factors == {
        "llm": [{"model": "m", "top_p": 0.9}]
    }


@pytest.mark.parametrize(("game", "lengths"), [({}, [100, MAX_ROUNDS]), ({"rounds": 100}, [100, 100])])
def test_unset_rounds_follow_a_levels_horizon_even_in_an_extension(game, lengths):
    stored = Design.model_validate_json(design(game=game, factors={"end": {"fixed": {}}}).model_dump_json())
    whole = extended(stored, Extension(factors={"end": {"open": {"stop_probability": 0.1}}}), {})
    for each in (whole, read_design(write_design(whole, {}, None).encode())):
        assert [game.rounds for game in games(each).values()] == lengths


@given(st.text(st.sampled_from(" \n\t\r\x85\u2028\xa0aé中#:-'\"`{}[],1;")))
@example("")
@example("  indented\n\n")
@example("```\nrounds: [1,2]\n```\n")
@example(" word  " * 40)
def test_a_written_file_keeps_templates_to_the_byte(text):
    source = text.replace("{", "{ ")
    levels = {"no": {"templates": {"round": source, "system": None}, "labels": None}, "1.0": {}}
    whole = design(
        game={"templates": {"system": source}, "labels": ["A", "B"]},
        factors={"Wording": levels, "templates": [{"reask": source}]},
        definitions={"tft": {"vars": {"Text": source}}},
    )
    again = read_design(write_design(whole, whole.definitions, None).encode())
    assert again.model_dump() == whole.model_dump()


def test_an_extension_adds_levels_and_changes_none():
    old = design(factors={"language": LANGUAGE})
    new = design(factors={"language": {"de": {"labels": ["Ja", "Nein"]}, **LANGUAGE}})
    assert list(extended(old, difference(old, new), {}).factors["language"]) == ["en", "fr", "de"]
    with pytest.raises(Invalid, match="lacks the language level 'de'"):
        difference(new, old)
    with pytest.raises(Invalid, match="level 'en' of the factor 'language' is already in this experiment"):
        extended(old, Extension(factors={"language": {"en": {"noise": 0.1}}}), {})
    with pytest.raises(Invalid, match="levels of 'language' have names"):
        extended(old, Extension(factors={"language": ["de"]}), {})


def test_the_simulated_form_names_no_model():
    factors = {
        "size": {"small": {"llm": "s"}, "usual": {}},
        "mood": {"wild": {"temperature": 1, "noise": 0.1}},
    }
    simulated = simulation_of(design(agents=["selfish@a", "selfish@b"], factors=factors)).design
    assert (simulated.agents, simulated.factors) == (["selfish"], {"mood": {"wild": {"noise": 0.1}}})


def test_the_default_personas_stand_in_for_one_that_is_only_a_model():
    whole = design(agents=["plain@a"], definitions={"plain": {}}, game={"templates": {"system": ""}})
    assert simulation_of(whole).design.agents == list(PERSONAS)


SYSTEM = "{templates: {system: ''}}"


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        (f"game: {SYSTEM}", True),
        (f"factors: {{a: {{x: {SYSTEM}, y: {SYSTEM}}}}}", True),
        ("factors: {templates: [{system: A}, {system: B}]}", True),
        (f"factors: {{a: {{x: {SYSTEM}, y: {{}}}}}}", False),
        (f"game: {SYSTEM}\nfactors: {{a: {{x: {{templates: {{system: null}}}}}}}}", False),
        ("", False),
    ],
)
def test_a_persona_needs_no_role_where_every_condition_has_a_system_template(text, allowed):
    definitions = {"plain": {"llm": "m"}}
    ways = (
        lambda: from_file(f"definitions: {definitions}\n{text}"),
        lambda: parse(Design, from_file(text).model_dump() | {"definitions": definitions}),
        lambda: extended(from_file(text), Extension(definitions=definitions), {}),
    )
    for way in ways:
        if allowed:
            plain = way().definitions["plain"]
            assert (plain.name, plain.role, plain.vars) == ("plain", None, {})
        else:
            with pytest.raises(Invalid, match="role' is missing"):
                way()
