"""Playing a saved run's matches again: policies from their seeds, and models from their saved replies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from pd_arena.agents.entrant import Entrant, Matchup
from pd_arena.experiments.batches import Span, play_spans
from pd_arena.experiments.exporting.matches import StoredMatch, Turns
from pd_arena.game.draws import match_seed
from pd_arena.game.moves import SEATS, Record, Seat
from pd_arena.game.own_players import AgentFailed, Memory
from pd_arena.game.play import play
from pd_arena.game.players import Decision, Player, PolicyPlayer, Turn, View
from pd_arena.llm.conversation import CallKey, Unreadable
from pd_arena.llm.player import ModelPlayer
from pd_arena.llm.remote_player import ViewPlayer
from pd_arena.llm.rendering import BadTemplate
from pd_arena.llm.variables import as_opponent
from pd_arena.publishing.answers import SavedAnswers, Unanswered
from pd_arena.publishing.manifest import CALLS, MATCHES
from pd_arena.publishing.verdict import Notes, Place
from pd_arena.schema import counted


def is_taken_as_saved(entrant: Entrant) -> bool:
    """Whether a player's moves follow from nothing in a saved run, as those of a function or a person."""
    return not (entrant.traits.runs_in_batch or entrant.traits.makes_calls)


@dataclass(frozen=True, slots=True)
class _SavedPlayer:
    chosen: str
    turns: Turns

    async def decide(self, view: View) -> Decision:
        if view.round > len(self.chosen):
            raise Unanswered(CallKey(view.round, view.seat))
        move = self.chosen[view.round - 1]
        return Decision("C" if move == "C" else "D", self.turns.get((view.round, view.seat)))


def replay_batch(matchup: Matchup, seed: int, matches: Sequence[StoredMatch]) -> list[StoredMatch]:
    """Matches between policies as they should be, given the experiment's seed. They come by replicate."""
    runs: list[range] = []  # a paused run may lack some replicates between others
    for number in (match.replicate for match in matches):
        start = runs.pop().start if runs and runs[-1].stop == number else number
        runs.append(range(start, number + 1))
    played = play_spans([Span(0, 0, matchup.game, matchup.a, matchup.b, seed, run) for run in runs])
    again = (each for span in played for each in zip(span.seeds, span.moves, span.lengths, strict=True))
    return [
        replace(match, seed=drawn, status="completed", record=Record.unpack(moves, rounds), error=None)
        for match, (drawn, moves, rounds) in zip(matches, again, strict=True)
    ]


async def replay_match(
    matchup: Matchup,
    seed: int | None,
    match: StoredMatch,
    saved_turns: Turns,
    answers: SavedAnswers,
    notes: Notes,
) -> tuple[StoredMatch, Turns]:
    """A match and its turns as they should be, given the replies and the experiment's seed, which a room lacks."""

    def player(seat: Seat, entrant: Entrant, opponent: Entrant) -> Player:
        if entrant.traits.runs_in_batch and entrant.rule:
            return PolicyPlayer(entrant.rule)
        if is_taken_as_saved(entrant):
            return _SavedPlayer(match.record.chosen(seat), saved_turns)
        if entrant.model:
            return ModelPlayer(entrant, answers.ask, as_opponent(opponent))
        return ViewPlayer(entrant.slug, match.id, Memory(), partial(answers.post, entrant.slug))

    a, b = matchup.a, matchup.b
    drawn = (match.seed or 0) if seed is None else match_seed(seed, b.slug, match.replicate)
    players = dict(zip(SEATS, (player("a", a, b), player("b", b, a)), strict=True))
    record, stop = Record(), None
    turns: dict[tuple[int, Seat], Turn] = {}
    try:
        # It goes on past the saved rounds, since a match that stopped may hold replies for the next.
        async for played in play(matchup.game, drawn, players, prior_matches=match.prior_matches):
            record = played.record
            turns |= {(len(record), seat): turn for seat, turn in played.turns.items()}
    except (Unanswered, Unreadable, BadTemplate, AgentFailed) as error:
        stop = error
    answers.note_unasked()
    saved = len(match.record)
    if stop and (len(record) < saved or match.status == "completed"):
        _note_stop(notes, matchup, match, len(record) + 1, stop)
        return replace(match, seed=drawn), {**saved_turns, **turns}
    if match.status == "failed" and not stop:
        notes.differs(Place(MATCHES, match.id), "It is marked as failed, but its replies play it to the end.")
    if match.status != "completed":
        record, turns = record.first(saved), {key: turn for key, turn in turns.items() if key[0] <= saved}
    return replace(match, seed=drawn, record=record), turns


def _note_stop(notes: Notes, matchup: Matchup, match: StoredMatch, number: int, stop: Exception) -> None:
    if not isinstance(stop, Unanswered):
        notes.differs(Place(CALLS, match.id, number), f"This round cannot be played again. {str(stop)[:300]}")
    elif is_taken_as_saved(matchup.a if stop.key.seat == "a" else matchup.b):
        message = f"It ends after {counted(number - 1, 'round')}, and by its seed it goes on."
        notes.differs(Place(MATCHES, match.id), message)
    else:
        asked = "a message" if stop.key.phase == "chat" else "a move"
        again = f", at attempt {stop.key.attempt}" * (stop.key.attempt > 1)
        notes.differs(
            Place(CALLS, match.id, number, stop.key.seat), f"The reply with {asked} is missing{again}."
        )
