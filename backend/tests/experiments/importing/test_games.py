import csv
import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.errors import Invalid, TooLarge
from pd_arena.experiments.importing.games import matrix_text, read_games
from pd_arena.experiments.importing.mapping import ColumnMapping
from pd_arena.experiments.importing.preview import preview_games
from pd_arena.experiments.importing.sheet import MAX_CSV_BYTES
from pd_arena.experiments.rounds_table import guard, round_columns
from pd_arena.game.moves import Record
from pd_arena.game.players import Turn
from pd_arena.game.policies import TFT
from pd_arena.game.rules import Payoffs
from tests.support.records import without_noise

HEADER = "match,round,agent_a,agent_b,move_a,move_b,factor.noise\n"
ROWS = [
    "2,1,Zoë,bob,C,D,0.05\n",
    "2,2,Zoë,bob,D,D,0.05\n",
    "2,3,Zoë,bob,D,C,0.05\n",
    "10,1,Zoë,bob,C,C,0.05\n",
    "11,1,bob,bob,D,C,0\n",
]
BODY = "".join(ROWS)
CLEAN = HEADER + BODY


def read(text, **mapping):
    return read_games(text.encode(), ColumnMapping(**mapping))


def moves(text, cooperate, defect):
    return HEADER + text.removeprefix(HEADER).replace("C", cooperate).replace("D", defect)


def test_rows_become_cells_of_matches():
    games = read(CLEAN)
    assert ["assumed: temptation 5, reward 3" in said for said in games.warnings] == [True]
    assert [(c.a.slug, c.b.slug, c.factors, c.game.rounds, c.game.noise) for c in games.cells] == [
        ("Zoë", "bob", {"noise": 0.05}, 3, 0.05),
        ("bob", "bob", {"noise": 0}, 1, 0),
    ]
    assert [(m.label, m.replicate, m.seed, m.status, m.record, m.turns) for m in games.cells[0].matches] == [
        ("2", 1, None, "completed", without_noise("CDD", "DDC"), {}),
        ("10", 2, None, "completed", without_noise("C", "C"), {}),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, newline):
    assert read_games(CLEAN.replace("\n", newline).encode(encoding), ColumnMapping()) == read(CLEAN)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace("0.05", "0,05"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n"),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        f'"Our games, by match, round\nExported by: Ann,,,,,,\n\n{CLEAN}',
        HEADER + "\n,,,,,,\n" + "  \n".join(ROWS) + "# the end",
        HEADER + HEADER.join(ROWS),
        HEADER.upper() + BODY,
        HEADER.replace("move_a", "Move A") + BODY,
        HEADER + "".join(reversed(ROWS)),
        CLEAN.replace("2,2,", "2,2.0,"),
        moves(CLEAN, "c", "d"),
        moves(CLEAN, "Cooperate", "DEFECT"),
    ],
)
def test_ordinary_forms_read_as_the_clean_file(text):
    assert read(text) == read(CLEAN)


@pytest.mark.parametrize(
    ("cooperate", "defect", "mapping"),
    [
        ("J", "f", {"cooperate": "j", "defect": "F"}),
        ("1", "0", {"cooperate": "1"}),
        ("0.0", "1.0", {"cooperate": "0", "defect": "1"}),
        ("d", "h", {"cooperate": "D", "defect": "H"}),
    ],
)
def test_other_symbols(cooperate, defect, mapping):
    assert read(moves(CLEAN, cooperate, defect), **mapping) == read(CLEAN)


def test_another_layout_is_mapped():
    text = "Study 1\nID;Spiel;Runde;Ich;Du;Status\n1;11;1;c;d;paid\n11;1;1;d;d;paid\n"
    mapping = {"match": "id, spiel", "round": "Runde", "move_a": "ich", "move_b": "du", "subject": "id"}
    games = read(text, **mapping, factors="status", name_a="people", payoffs="10,8,5,0")
    (cell,) = games.cells
    assert (cell.a.slug, cell.b.slug, cell.factors) == ("people", "Player B", {"status": "paid"})
    assert cell.game.payoffs == Payoffs(temptation=10, reward=8, punishment=5, sucker=0)
    assert [(match.label, match.subject) for match in cell.matches] == [("1 / 11", "1"), ("11 / 1", "11")]
    assert "seat B" in games.warnings[0]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (CLEAN.replace("2,2,Zoë", "2,2,ZOË"), "'ZOË' as 'Zoë'"),
        (CLEAN.replace(",1,", ",0,").replace(",2,", ",1,").replace(",3,", ",2,"), "from 0"),
    ],
)
def test_what_is_fixed_is_announced(text, warning):
    games = read(text, payoffs="5,3,1,0")
    assert games.cells == read(CLEAN).cells
    assert [warning in said for said in games.warnings] == [True]


def test_payoff_columns_give_the_matrix_when_they_fit_one():
    text = "match,round,agent_a,agent_b,move_a,move_b,payoff_a,payoff_b\n1,1,a,b,C,D,-1,4\n1,2,a,b,D,C,4,"
    assert read(text + "-1").cells[0].game.payoffs == Payoffs(temptation=4, sucker=-1)
    assert "fit no single matrix, so these" in read(text + "-1\n1,3,a,b,D,C,5,-1").warnings[0]


SEXES = "match,round,agent_a,agent_b,move_a,move_b,{}\n1,1,a,b,C,C,{}\n1,2,a,b,D,D,{}\n1,3,a,b,C,D,{}\n"
BY_ROUND = SEXES.format("points_a,points_b", "10,7", "7,10", "1,2") + "1,4,a,b,D,C,3,4\n"


def matrices(games):
    return [[matrix_text(cell.game.payoffs_of(seat)) for seat in "ab"] for cell in games.cells]


@pytest.mark.parametrize(
    "text",
    [BY_ROUND, SEXES.format("total_score_a,total_score_b", "10,7", "17,17", "18,19") + "1,4,a,b,D,C,21,23\n"],
)
def test_points_that_fit_a_matrix_for_each_seat_are_read_so(text):
    games = read(text)
    assert matrices(games) == [["3,10,7,1", "2,7,10,4"]]
    assert "read as one for each seat: temptation 3" in games.warnings[0]
    assert "Battle of the Sexes" in games.warnings[1]
    previewed = preview_games(text.encode(), ColumnMapping())
    assert read_games(text.encode(), previewed.mapping) == games


def test_a_payoff_that_a_seat_never_earned_is_assumed_and_named():
    games = read(SEXES.format("payoff_a,payoff_b", "10,7", "7,10", "1,2"))
    assert matrices(games) == [["5,10,7,1", "2,7,10,0"]]
    assert "assumed: temptation 5, sucker_b 0." in games.warnings[1]


def test_the_mapping_may_give_either_seats_payoffs():
    assert matrices(read(BY_ROUND, payoffs="4,3,2,1")) == [["4,3,2,1", "4,3,2,1"]]
    assert matrices(read(BY_ROUND, payoffs_b="5,3,1,0")) == [["3,10,7,1", "5,3,1,0"]]
    assert matrices(read(BY_ROUND, payoffs="4,3,2,1", payoffs_b="5,3,1,0")) == [["4,3,2,1", "5,3,1,0"]]
    with pytest.raises(Invalid, match="Give 'payoffs_b' as"):
        read(BY_ROUND, payoffs_b="5,3")


def test_a_lone_reward_b_is_not_taken_for_an_entry_of_the_matrix():
    assert read(SEXES.format("reward_a,reward_b", "3,3", "1,1", "0,5")).cells[0].game.symmetric


def test_a_models_chance_of_cooperating_is_read_as_a_number():
    (cell,) = read(SEXES.format("p_cooperate_a,p_cooperate_b", "1e-07,", "0,", ",")).cells
    assert cell.matches[0].turns == {(1, "a"): Turn(p_cooperate=1e-7), (2, "a"): Turn(p_cooperate=0)}


def test_a_random_opponents_name_places_it_on_the_curve():
    names = ["Random(0.3)", "random-25", "random-2"]
    games = read(HEADER + "".join(f"{n},1,a,{name},C,C\n" for n, name in enumerate(names)))
    assert [cell.b.alpha for cell in games.cells] == [0.3, 0.25, None]


def exported(*rows):
    out = io.StringIO()
    writer = csv.DictWriter(out, round_columns(["llm"]))
    writer.writeheader()
    common = {
        "match": 7,
        "round": 1,
        "agent_a": "tit-for-tat",
        "agent_b": "coin",
        "move_a": "D",
        "move_b": "C",
    }
    writer.writerows(common | row for row in rows)
    return out.getvalue()


def test_every_column_of_an_export_is_read_back():
    row = {
        "replicate": 4,
        "seed": 2**53 - 1,
        "status": "paused",
        "factor.llm": '{"model": "m"}',
        "subject": "s",
    }
    row |= {"temptation": 4, "reward": 3, "punishment": 0.5, "sucker": -1, "alpha_b": 0.25, "chosen_a": "C"}
    row |= {"model_a": "m", "persona_type_a": "tit_for_tat", "reasked_a": "true", "cut_off_a": "false"}
    games = read(exported(row | {"reasoning_a": "'=why"}))
    (cell,) = games.cells
    (match,) = cell.matches
    assert (cell.a.kind, cell.a.rule, cell.a.model.model, cell.a.simulated) == ("imported", TFT, "m", False)
    assert (cell.b.alpha, cell.b.rule, cell.factors) == (0.25, None, {"llm": {"model": "m"}})
    assert cell.game.payoffs == Payoffs(temptation=4, reward=3, punishment=0.5, sucker=-1)
    assert (match.replicate, match.seed, match.subject, match.status) == (4, 2**53 - 1, "s", "cancelled")
    assert match.record == Record("D", "C", "C", "C")
    assert match.turns == {(1, "a"): Turn(reasoning="=why", reasked=True)}
    assert "unfinished" in games.warnings[0]


def test_talk_tools_and_settings_are_read_back():
    row = {"message_a": "Trust me", "declared_a": "C", "blocked_a": "a threat", "answered_by_a": "m-1"}
    row |= {"tool_attempts_a": '[{"name": "peek", "arguments": "{}"}]', "refused_parameters_a": '["seed"]'}
    (cell,) = read(exported(row | {"settings": '{"rounds": 9, "noise": 0.1}'})).cells
    assert (cell.game.rounds, cell.game.noise) == (9, 0.1)
    assert cell.matches[0].turns[1, "a"] == Turn(
        message="Trust me",
        declared="C",
        blocked="a threat",
        model="m-1",
        tool_attempts=[{"name": "peek", "arguments": "{}"}],
        refused_parameters=["seed"],
    )


def test_exports_joined_end_to_end_get_new_replicate_numbers():
    games = read(exported({"replicate": 1}) + exported({"match": 8, "replicate": 1}), payoffs="5,3,1,0")
    assert [match.replicate for match in games.cells[0].matches] == [1, 2]
    assert "Replicate numbers" in games.warnings[0]


@given(
    st.text(st.characters(exclude_characters="\0", codec="utf-8"), min_size=1)
    | st.text("\"',= \r\n", min_size=1)
)
def test_any_reasoning_survives(text):
    (cell,) = read(exported({"reasoning_b": guard(text)})).cells
    assert cell.matches[0].turns[1, "b"].reasoning == text


@pytest.mark.parametrize(
    ("text", "mapping", "cause"),
    [
        ("", {}, "holds no table"),
        (HEADER, {}, "no rows"),
        (CLEAN.replace(ROWS[1], ""), {}, "Line 3 is round 3 of match '2', but round 2 is missing"),
        (CLEAN.replace(ROWS[0], ""), {}, "Line 2 .* round 1 is missing"),
        (
            f"Title\n\n{CLEAN}\n{ROWS[1]}",
            {},
            "Line 10 repeats round 2 of match '2', which is already on line 5",
        ),
        (exported({"reasoning_a": "a\nb\nc"}, {}), {}, "Line 5 repeats round 1 .* line 2"),
        (CLEAN.replace("10,1", "10,0"), {}, "Line 5 is round 0"),
        (CLEAN.replace("10,1", "10,10 001"), {}, "Line 5.*limit of 10,000 rounds"),
        (CLEAN.replace("10,1", "10,1.5"), {}, "Line 5, column 'round': '1.5' is not a whole number"),
        (CLEAN.replace("10,1", ",1"), {}, "Line 5, column 'match': the value is missing"),
        (CLEAN.replace("D,D", "D,"), {}, "Line 3, column 'move_b': the move is missing"),
        (CLEAN.replace("D,D", "D,X"), {}, "Line 3, column 'move_b': 'X' is not a known move"),
        (
            CLEAN.replace("2,3,Zoë", "2,3,Ann"),
            {},
            "Line 4, column 'agent_a': 'Ann' differs from 'Zoë' on line 2",
        ),
        (CLEAN.replace("2,2,Zoë", '2,2,"Zoë'), {}, "Line 3 has a quotation mark"),
        (CLEAN.replace("0.05", "0,05"), {}, "Line 2 has 8 values but the header has 7"),
        (CLEAN.replace("agent_b", "move_a"), {}, "'move_a' twice"),
        (CLEAN.replace("round", "period"), {}, "no column for 'round'.*round=period"),
        (moves(CLEAN, "1", "0"), {}, "ambiguous.*cooperate=1&defect=0 or cooperate=0&defect=1"),
        (moves(CLEAN, "J", "F"), {"cooperate": "J"}, "'F' is not a known move"),
        (CLEAN, {"cooperate": "D", "defect": "H"}, "'C' is not a known move"),
        (CLEAN, {"cooperate": "x", "defect": "X"}, "both 'x'"),
        (CLEAN, {"match": "mach"}, "no column 'mach'.*Did you mean 'match'"),
        (CLEAN, {"move_b": "move_a"}, "same column"),
        (CLEAN, {"round": "round,match"}, "one column"),
        (CLEAN, {"agent_a": "agent_a", "name_a": "x"}, "not both"),
        (CLEAN, {"payoffs": "5,3,1"}, "four numbers"),
        (CLEAN, {"payoffs": "5,3,1,nan"}, "'sucker'"),
        (exported({"alpha_b": 25}), {}, "'alpha_b': '25' is not a probability"),
        (exported({"reward": "1,000"}), {}, "thousands or decimals"),
        (exported({"tool_attempts_b": "2"}), {}, "'tool_attempts_b': this is not the JSON list"),
        (exported({"status": "lost"}), {}, "'status': 'lost' should be"),
    ],
)
def test_a_bad_file_names_its_line_and_cause(text, mapping, cause):
    with pytest.raises(Invalid, match=cause):
        read(text, **mapping)


def test_the_size_limit():
    with pytest.raises(TooLarge, match="100 MB"):
        read_games(bytes(MAX_CSV_BYTES + 1), ColumnMapping())


SAMPLE = exported({"seed": 1, "reward": 3, "alpha_b": 1}, {"round": 2, "seed": 1, "reward": 3, "alpha_b": 1})


@given(
    st.lists(st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 3), st.text(',;"\n\r9e-. {é', max_size=3)))
)
def test_a_damaged_file_is_previewed_as_games_or_a_problem(edits):
    text = SAMPLE
    for place, removed, added in edits:
        text = text[:place] + added + text[place + removed :]
    preview = preview_games(text.encode(), ColumnMapping())
    assert (preview.matches is None) != (preview.problem is None)


def with_cell(column, text):
    row = {"match": 1, "round": 1, "agent_a": "a", "agent_b": "b", "move_a": "C", "move_b": "D", column: text}
    csv.writer(file := io.StringIO()).writerows([row, row.values()])
    return file.getvalue()


@pytest.mark.parametrize(
    ("column", "form", "most"),
    [
        ("factor.story", "%s", 20_000),
        ("factor.story", '{"templates": {"round": ["%s"]}}', 20_000),
        *((name, "%s", 20_000) for name in ("message_a", "blocked_b", "answered_by_a")),
        ("refused_parameters_a", '["%s"]', 19_996),
        ("reasoning_b", "%s", 2_500_000),
        ("tool_attempts_a", '[{"name": "", "arguments": "%s"}]', 2_499_969),
    ],
)
def test_a_cell_is_kept_whole_up_to_its_limit_and_refused_beyond(column, form, most):
    assert "x" * most in repr(read(with_cell(column, form % ("x" * most))))
    with pytest.raises(
        Invalid, match=f"Line 2, column .{column}.: .* limit of {round(most, -2):,} characters"
    ):
        read(with_cell(column, form % ("x" * (most + 1))))


def test_no_other_column_lets_a_long_text_in():
    long = "x" * 20_001
    files = [with_cell(column, long) for column in round_columns(["story"]) if "reasoning" not in column]
    for file in [*files, with_cell(f"factor.{long}", "1")]:
        with suppress(Invalid):
            assert long not in repr(read(file)), file[:80]
