"""The exchange of messages before a round."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Protocol, runtime_checkable

from pd_arena.game.moves import SEATS, Seat
from pd_arena.game.players import Player, Speech, View


@runtime_checkable
class Speaker(Protocol):
    async def speak(self, view: View) -> Speech: ...


def speaking_order(round_number: int) -> tuple[Seat, ...]:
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
