import csv

from pd_arena.experiments.importing.games import read_games
from pd_arena.experiments.importing.mapping import ColumnMapping
from pd_arena.experiments.importing.preview import preview_games
from tests.support.published import published


def test_a_preview_guesses_columns_but_asks_about_symbols():
    data = b"Results\ngame;period;action_1;action_2\n1;1;1;0\n1;2;0;0\n"
    asked = preview_games(data, ColumnMapping())
    assert asked.columns == ["game", "period", "action_1", "action_2"]
    assert asked.rows == [["1", "1", "1", "0"], ["1", "2", "0", "0"]]
    assert [(found.symbol, found.count, found.move) for found in asked.symbols] == [
        ("0", 3, None),
        ("1", 1, None),
    ]
    assert "ambiguous" in asked.problem

    answered = preview_games(data, asked.mapping.model_copy(update={"cooperate": "1", "defect": "0"}))
    assert (answered.problem, answered.matches, answered.rounds) == (None, 1, 2)
    assert read_games(data, answered.mapping).cells[0].matches[0].record.moves_a == "CD"


def test_unfamiliar_columns_are_shown_for_mapping():
    preview = preview_games(b"Titel;2024;;\nSpiel;Runde;Ich;Du\n1;1;C;D\n", ColumnMapping())
    assert preview.columns == ["Spiel", "Runde", "Ich", "Du"]
    assert "no column for 'match'" in preview.problem


def test_a_guess_that_the_user_cleared_stays_cleared():
    data = b"match,round,move_a,move_b,treatment\n1,1,C,D,x\n"
    guessed = preview_games(data, ColumnMapping()).mapping
    assert guessed.factors == "treatment"
    assert (
        preview_games(data, ColumnMapping(**guessed.model_dump() | {"factors": ""})).mapping.factors is None
    )


def test_dal_bo_and_frechette_read_unedited():
    data = published("dalbo_frechette_2011.csv")
    preview = preview_games(data, ColumnMapping())
    assert preview.mapping == ColumnMapping(
        match="id,game",
        round="period",
        move_a="choice",
        move_b="other.choice",
        subject="id",
        factors="treatment",
    )
    assert preview.rounds == 7358
    people = {
        cell.factors["treatment"]: len({match.subject for match in cell.matches})
        for cell in read_games(data, preview.mapping).cells
    }
    assert people == {"D5R32": 44, "D5R40": 50, "D5R48": 46, "D75R32": 44, "D75R40": 38, "D75R48": 44}


def test_akata_reads_unedited_and_gives_its_own_totals():
    data = published("akata_experiment_pd.csv")
    mapping = preview_games(data, ColumnMapping(cooperate="J", defect="F")).mapping
    assert (mapping.match, mapping.payoffs) == ("player1,player2", "10,8,5,0")
    scores = {}
    for cell in read_games(data, mapping).cells:
        a, b = cell.matches[0].record.moves_a, cell.matches[0].record.moves_b
        scores[cell.a.slug, cell.b.slug] = (cell.game.payoffs.score(a, b), cell.game.payoffs.score(b, a))
    last = [row for row in csv.DictReader(data.decode().splitlines()) if row["round"] == "10"]
    assert len(scores) == 64
    assert scores == {(r["player1"], r["player2"]): (int(r["total1"]), int(r["total2"])) for r in last}
