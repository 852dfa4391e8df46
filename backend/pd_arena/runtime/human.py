"""The seat of a person."""

from dataclasses import dataclass
from functools import partial

from pd_arena.game.players import Decision, View
from pd_arena.runtime.lab import Lab
from pd_arena.runtime.shift import Shift, Stopped
from pd_arena.store.database import patiently
from pd_arena.store.human_moves import take_move
from pd_arena.store.interventions import OpenRound


@dataclass(frozen=True, slots=True)
class HumanPlayer:
    lab: Lab
    shift: Shift

    async def decide(self, view: View) -> Decision:
        heard = next(
            (each for each in view.speeches[-1:] if each.round == view.round and not each.blocked), None
        )
        asked = OpenRound(round=view.round, seat=view.seat)
        if heard:
            asked.message, asked.declared = heard.message, heard.declared
        move = await patiently(partial(self.lab.db.write, take_move, self.shift.job, asked))
        if move is None:
            raise Stopped
        return Decision(move)
