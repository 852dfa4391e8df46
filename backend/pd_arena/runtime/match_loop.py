"""The match loop. It takes a match up wherever its record ends."""

import asyncio
import time
from functools import partial

from pd_arena.agents.entrant import Entrant
from pd_arena.game.moves import SEATS, Seat
from pd_arena.game.players import Decision, Player, PolicyPlayer, View
from pd_arena.game.referee import is_over, view_from, with_round
from pd_arena.game.talk import talk
from pd_arena.llm.asking import Unreadable
from pd_arena.llm.player import ModelPlayer
from pd_arena.runtime.caller import Caller
from pd_arena.runtime.gate import Gate
from pd_arena.runtime.human import HumanPlayer
from pd_arena.runtime.lab import Lab
from pd_arena.runtime.shift import Shift, Stopped, all_to_the_end
from pd_arena.store.database import patiently
from pd_arena.store.halting import Halt
from pd_arena.store.playing import Progress, begin_matches, save_rounds
from pd_arena.store.status import Reason

# Rounds that cost nothing and that nobody waits for can be played again, so they are saved in bulk.
FREE_ROUNDS_A_COMMIT = 200


async def play_match(lab: Lab, gate: Gate, shift: Shift) -> None:
    table = await patiently(partial(lab.db.write_together, begin_matches, shift.job))
    if table is None:
        raise Stopped
    cell, record, seed = table.cell, table.match.record, table.match.seed or 0
    ask = Caller(lab, gate, shift, cell.ledger_id, table.answers)
    players = {seat: _player(cell.entrant(seat), ask) for seat in SEATS}
    free = not (cell.a.model or cell.b.model or cell.pace_ms or cell.human_seat)
    speeches, acquaintance = table.speeches, table.match.acquaintance
    saving: asyncio.Task[bool] | None = None
    try:
        while True:
            started = time.monotonic()
            views = {seat: view_from(seat, cell.game, seed, record, speeches, acquaintance) for seat in SEATS}
            views = await talk(players, views)
            decisions, speeches = await _decide(players, views), views["a"].speeches
            record = with_round(record, cell.game, seed, decisions["a"].move, decisions["b"].move)
            over = is_over(cell.game, seed, len(record))
            if free and not over and len(record) % FREE_ROUNDS_A_COMMIT:
                continue
            await _saved(saving)
            turns = {seat: decision.turn for seat, decision in decisions.items() if decision.turn}
            save = partial(lab.db.write_together, save_rounds, Progress(shift.job, record, turns, over))
            # The next round's calls need not wait for this commit: their own checks the fence too.
            saving = asyncio.create_task(patiently(save))
            if over or cell.human_seat:
                await _saved(saving)
            if over:
                return
            await shift.sleep(started + cell.pace_ms / 1000 - time.monotonic())
    except Stopped:
        await _saved(saving)
        raise
    finally:
        if saving:
            saving.cancel()


async def _saved(saving: asyncio.Task[bool] | None) -> None:
    if saving and not await saving:
        raise Stopped


def _player(entrant: Entrant, ask: Caller) -> Player:
    if entrant.kind == "human":
        return HumanPlayer(ask.lab, ask.shift)
    if entrant.model:
        return ModelPlayer(entrant, ask)
    assert entrant.rule is not None
    return PolicyPlayer(entrant.rule)


async def _decide(players: dict[Seat, Player], views: dict[Seat, View]) -> dict[Seat, Decision]:
    """Both seats at once, but a person first: the agent's move does not exist until theirs is in."""
    people = [seat for seat in SEATS if isinstance(players[seat], HumanPlayer)]
    agents = [seat for seat in SEATS if seat not in people]
    decisions = [await players[seat].decide(views[seat]) for seat in people]
    try:
        decisions += await all_to_the_end(players[seat].decide(views[seat]) for seat in agents)
    except Unreadable as error:
        raise Stopped(Halt("failed", Reason(code="unreadable_reply", message=str(error)))) from None
    return dict(zip([*people, *agents], decisions, strict=True))
