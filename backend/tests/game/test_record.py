from hypothesis import given
from hypothesis import strategies as st

from pd_arena.game.grid import Grid
from pd_arena.game.moves import OUTCOMES, Record, count_outcomes
from tests.support.machines import records


def test_the_packed_layout_is_frozen_because_databases_hold_it():
    record = Record(moves_a="DCC", moves_b="CDC", chosen_a="CCD", chosen_b="CDC")
    assert record.pack() == bytes([0b0010_0101, 0b1000_0000])


@given(records())
def test_a_record_unpacks_to_itself(record):
    assert Record.unpack(record.pack(), len(record)) == record


@given(records())
def test_outcomes_are_counted_as_round_by_round(record):
    pairs = [own + other for own, other in zip(record.moves_a, record.moves_b, strict=True)]
    assert count_outcomes(record.moves_a, record.moves_b) == tuple(map(pairs.count, OUTCOMES))


@given(records(), records())
def test_first_takes_back_what_was_added(earlier, later):
    assert (earlier + later).first(len(earlier)) == earlier


@given(st.lists(records(), max_size=5))
def test_a_grid_keeps_records_of_mixed_lengths_and_is_zero_past_them(some):
    grid = Grid.of(some)
    assert grid.records() == some
    assert grid.pack() == [record.pack() for record in some]
    assert not any(row[len(record) :].any() for row, record in zip(grid.codes, some, strict=True))


@given(st.lists(records(), max_size=5))
def test_swapping_a_grid_exchanges_the_seats(some):
    swapped = [Record(r.moves_b, r.moves_a, r.chosen_b, r.chosen_a) for r in some]
    assert Grid.of(some).swapped().records() == swapped
