import numpy as np

from pd_arena.analysis.talk import turn_metrics
from pd_arena.game.grid import Grid
from pd_arena.game.moves import Record
from pd_arena.game.players import ToolAttempt, Turn
from tests.support.records import without_noise


def test_a_talkative_match_worked_out_beside_a_silent_one():
    # Round 1 keeps its word, 2 deceives, 3 lies but meets D, 4 is flipped by noise, 5 is blocked, 6 warns.
    talk = Record(moves_a="CDDDDD", moves_b="CCDCCC", chosen_a="CDDCDD", chosen_b="CCDCCC")
    said = [Turn(declared="C")] * 4 + [Turn(declared="C", blocked="a threat"), Turn(declared="D")]
    turns = [(0, number, turn) for number, turn in enumerate(said, 1)] + [(1, 1, Turn())]
    np.testing.assert_equal(
        turn_metrics(Grid.of([talk, without_noise("C", "C")]), turns, tools=False),
        {
            "promises_kept": [3 / 5, np.nan],
            "successful_deceptions": [1, np.nan],
            "blocked_messages": [1, np.nan],
        },
    )


def test_tool_attempts_count_only_where_tools_were_offered():
    grid, tried = (
        Grid.of([without_noise("C", "C")] * 2),
        [ToolAttempt(name="peek", arguments="{}")] * 2,
    )
    counted = turn_metrics(grid, [(0, 1, Turn(tool_attempts=tried)), (1, 1, Turn())], tools=True)
    np.testing.assert_equal(counted, {"tool_attempts": [2, 0]})
    assert turn_metrics(grid, [(0, 1, Turn())], tools=False) == {}
