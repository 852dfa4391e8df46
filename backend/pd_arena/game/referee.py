"""What chance does to one match: noise, and when it ends."""

from pd_arena.game.acquaintance import Acquaintance
from pd_arena.game.draws import Purpose, draw
from pd_arena.game.moves import Move, Seat, opposite, other_seat
from pd_arena.game.players import Speech, View
from pd_arena.game.record import Record
from pd_arena.game.rules import Game


def view_from(
    seat: Seat,
    game: Game,
    seed: int,
    record: Record,
    speeches: tuple[Speech, ...] = (),
    acquaintance: Acquaintance | None = None,
) -> View:
    return View(game, seed, seat, record.moves(seat), record.moves(other_seat(seat)), speeches, acquaintance)


def with_round(record: Record, game: Game, seed: int, chosen_a: Move, chosen_b: Move) -> Record:
    def played(seat: Seat, chosen: Move) -> Move:
        return opposite(chosen) if draw(seed, len(record) + 1, seat, Purpose.NOISE) < game.noise else chosen

    return record + Record(played("a", chosen_a), played("b", chosen_b), chosen_a, chosen_b)


def is_over(game: Game, seed: int, rounds_played: int) -> bool:
    if rounds_played >= game.rounds:
        return True
    return rounds_played > 0 and draw(seed, rounds_played, "a", Purpose.STOP) < game.stop_probability
