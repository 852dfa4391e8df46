"""One match, played round by round. It does no input or output: the players and the caller do all of that."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from pd_arena.game.draws import Purpose, draw
from pd_arena.game.moves import SEATS, Move, Record, Seat, opposite, other_seat
from pd_arena.game.players import Player, PriorMatches, Speaker, Speech, Turn, View
from pd_arena.game.rules import Game

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class PlayedRound:
    """What `play` yields after a round."""

    record: Record  # up to and including this round
    turns: dict[Seat, Turn]
    over: bool


async def play(
    game: Game,
    seed: int,
    players: Mapping[Seat, Player],
    record: Record = Record(),  # noqa: B008
    *,
    speeches: tuple[Speech, ...] = (),
    prior_matches: PriorMatches | None = None,
    asked_first: Collection[Seat] = (),
) -> AsyncIterator[PlayedRound]:
    """Play on from `record` to the end, and yield each round.

    Both seats decide at once, except that those `asked_first` decide before the other's move exists.
    """
    others = [seat for seat in SEATS if seat not in asked_first]
    over = is_over(game, seed, len(record))
    while not over:
        views = {seat: view_from(seat, game, seed, record, speeches, prior_matches) for seat in SEATS}
        views = await talk(players, views)
        decisions = {seat: await players[seat].decide(views[seat]) for seat in asked_first}
        decided = await all_to_the_end(players[seat].decide(views[seat]) for seat in others)
        decisions.update(zip(others, decided, strict=True))
        record = with_round(record, game, seed, decisions["a"].move, decisions["b"].move)
        speeches, over = views["a"].speeches, is_over(game, seed, len(record))
        yield PlayedRound(record, {seat: each.turn for seat, each in decisions.items() if each.turn}, over)


def view_from(
    seat: Seat,
    game: Game,
    seed: int,
    record: Record,
    speeches: tuple[Speech, ...] = (),
    acquaintance: PriorMatches | None = None,
) -> View:
    """What one seat knows before the next round."""
    own, other = record.moves(seat), record.moves(other_seat(seat))
    return View(game, seed, seat, own, other, speeches, acquaintance, record.chosen(seat))


def with_round(record: Record, game: Game, seed: int, chosen_a: Move, chosen_b: Move) -> Record:
    """The record with one more round, after noise has had its chance to flip each move."""

    def played(seat: Seat, chosen: Move) -> Move:
        return opposite(chosen) if draw(seed, len(record) + 1, seat, Purpose.NOISE) < game.noise else chosen

    return record + Record(played("a", chosen_a), played("b", chosen_b), chosen_a, chosen_b)


def is_over(game: Game, seed: int, rounds_played: int) -> bool:
    if rounds_played >= game.rounds:
        return True
    return rounds_played > 0 and draw(seed, rounds_played, "a", Purpose.STOP) < game.stop_probability


def speaking_order(round_number: int) -> tuple[Seat, ...]:
    """The seats in the order in which they send their messages. They take turns to go first."""
    return SEATS if round_number % 2 else SEATS[::-1]


async def talk(players: Mapping[Seat, Player], views: Mapping[Seat, View]) -> dict[Seat, View]:
    """The views with this round's messages. The second speaker hears the first, and policies stay silent."""
    if not views["a"].game.chat:
        return dict(views)
    speeches = views["a"].speeches
    for seat in speaking_order(views["a"].round):
        if isinstance(player := players[seat], Speaker):
            speeches += (await player.speak(replace(views[seat], speeches=speeches)),)
    return {seat: replace(view, speeches=speeches) for seat, view in views.items()}


async def all_to_the_end(work: Iterable[Awaitable[T]]) -> list[T]:
    """Await all at once. If one fails the others still finish, because their replies are paid for."""
    outcomes = await asyncio.gather(*work, return_exceptions=True)
    if errors := [outcome for outcome in outcomes if isinstance(outcome, BaseException)]:
        raise min(errors, key=lambda error: not error.args)  # one that gives a reason tells most
    return [outcome for outcome in outcomes if not isinstance(outcome, BaseException)]
