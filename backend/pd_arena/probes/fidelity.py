"""How well a distilled copy predicts the moves that its agent chose in real matches."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Literal, NamedTuple

from pydantic import Field

from pd_arena.agents.definition import ModelChoice, plays_alike
from pd_arena.agents.entrant import Entrant, Matchup
from pd_arena.analysis.intervals import figure
from pd_arena.game.moves import Seat, outcome
from pd_arena.game.policies import Machine
from pd_arena.game.rules import Game
from pd_arena.llm.endpoints import name_parts
from pd_arena.llm.prompts import names_read, system_prompt
from pd_arena.llm.variables import agent_variables, as_opponent
from pd_arena.probes.chance import choices, fit_by_chance, probed_choices, samples_of
from pd_arena.probes.distilling import ProbeRow
from pd_arena.probes.questions import Script
from pd_arena.probes.situations import histories
from pd_arena.schema import Public, counted

# A copy that misses moves is still close at this fidelity, with at most this share of the baseline's errors.
CLOSE_FIDELITY = 0.95
MOST_OF_BASELINE_ERRORS = 0.25
# With fewer moves, a copy that is not even close misses none about one time in twenty, or more often.
ENOUGH_MOVES = 60
# Steady opponents such as ALLC try a copy in one situation. These must have played most of the 16 runs of 4 moves.
RUN_LENGTH = 4
ENOUGH_RUNS = 12
# Fewer answers in each situation say too little of a chance.
ENOUGH_SAMPLES = 5

_SEEN_BY_OWN_AGENTS = attrgetter("payoffs", "payoffs_b", "announce_horizon")

Grade = Literal["untested", "weak", "explained", "close", "unexplained"]


class Play(NamedTuple):
    """One seat of one match."""

    own: str
    other: str
    chosen: str


class Validation(Public):
    """How well a distilled copy predicts the agent's moves in real matches."""

    fidelity: float | None = Field(
        None, description="The share of real moves that were the copy's likelier move. Null without matches."
    )
    baseline: float | None = Field(None, description="The share that always guessing the commoner move gets.")
    explained: bool | None = Field(
        None, description="False once real play departs from the copy. Null until it has had a fair test."
    )
    grade: Grade = Field(
        "untested",
        description="`weak`: it fits, but the samples or matches are too few, or too uniform. `close`: few missed.",
    )
    verdict: str | None = None
    validation_matches: int = 0
    validation_moves: int = 0


def is_seated_as_probed(script: Script, matchup: Matchup, seat: Seat) -> bool:
    """`is_as_probed`, where the seat or the opponent may also show in the prompts. A probe sits in seat A."""
    player, other = (matchup.a, matchup.b) if seat == "a" else (matchup.b, matchup.a)
    read = names_read(matchup.game)
    if seat == "b" and (not matchup.game.symmetric or "seat" in read):
        return False
    if "opponent" in read and as_opponent(other) != script.opponent:
        return False
    return is_as_probed(script, player, matchup.game)


def is_as_probed(script: Script, player: Entrant, game: Game) -> bool:
    """Whether a seat had the probe's model, with the probe's prompts."""
    if script.player.own:
        same_game = _SEEN_BY_OWN_AGENTS(game) == _SEEN_BY_OWN_AGENTS(script.game)
        return (
            player.own is not None
            and plays_alike(player.own, script.player.own)
            and same_game
            and not player.own.earlier_hashes
        )
    if player.model is None or player.persona is None:
        return False
    unseen = {"noise", "protocol", "blocked_phrases", "labels"}
    if not game.announce_horizon:
        unseen |= {"rounds", "stop_probability"}
    read = names_read(game)
    unseen -= read | ({"noise"} if game.announce_noise else set())
    return (
        _as_called(player.model) == _as_called(script.model)
        and game.move_labels == script.game.move_labels
        and game.model_dump(exclude=unseen) == script.game.model_dump(exclude=unseen)
        and (
            game.templates.system is not None
            or system_prompt(player.persona, game) == system_prompt(script.agent, game)
        )
        and (
            "agent" not in read
            or agent_variables(player.persona, game) == agent_variables(script.agent, game)
        )
    )


def _as_called(choice: ModelChoice) -> tuple[object, ...]:
    """What decides a model's play, however it was spelt."""
    return name_parts(choice.model), choice.temperature, choice.reasoning_effort or "none", choice.top_p


def validate(
    rule: Machine, depth: int, plays: Sequence[Play], matches: int, table: Sequence[ProbeRow] = ()
) -> Validation:
    """Grade a copy on real play, given the `table` that it was made from.

    Unless the model is shown to play by chance, one missed move denies `explained`, so that no number of easy
    matches can win it back.
    """
    chosen = "".join(play.chosen for play in plays)
    if not (moves := len(chosen)):
        return Validation(
            verdict="The copy is untested: this agent has played no real match with these settings."
        )
    hits = at_best = 0.0
    misses: Counter[str] = Counter()
    for play in plays:
        for played, chance in enumerate(_chances(rule, play)):
            hits += 0.5 if chance == 0.5 else chance > 0.5
            at_best += max(chance, 1 - chance)
            if chance <= 0.5:
                misses[_situation(play, played, depth)] += 1
    fidelity, baseline = hits / moves, max(map(chosen.count, "CD")) / moves

    real = (each for play in plays for each in choices(*play, depth))
    by_chance = fit_by_chance([*probed_choices(table, depth), *real]) if table else None
    fits, grudge = by_chance or (not misses, _remembers_more(rule, depth))
    close = fidelity >= CLOSE_FIDELITY and 1 - fidelity <= MOST_OF_BASELINE_ERRORS * (1 - baseline)
    memory = _memory(depth, grudge and (fits or close), by_chance is not None and fits)
    if not fits:
        grade: Grade = "close" if close else "unexplained"
        conclusion = _why_not(memory, close, misses, at_best / moves, by_chance is not None)
    elif by_chance and min(map(samples_of, table)) < ENOUGH_SAMPLES:
        grade = "weak"
        conclusion = (
            f"{memory} fits so far, but so few samples make a rough copy. "
            f"Probe again with {ENOUGH_SAMPLES} samples or more."
        )
    elif moves < ENOUGH_MOVES or _runs_met(plays) < ENOUGH_RUNS:
        grade = "weak"
        cause = "so few moves" if moves < ENOUGH_MOVES else "such steady opponents"
        conclusion = f"{memory} fits so far, but {cause} are a weak test. Play validation matches."
    else:
        grade, longest = "explained", max(len(play.chosen) for play in plays)
        conclusion = f"{memory} explains this model against these opponents, over up to {longest:,} rounds."
        if by_chance:
            conclusion += (
                " No copy can predict every move, and this one's chances are only as precise as the table."
            )
    return Validation(
        fidelity=figure(fidelity),
        baseline=figure(baseline),
        explained=None if grade == "weak" else fits,
        grade=grade,
        verdict=f"The copy predicts {_percent(fidelity)} of {moves:,} real moves, and guessing the commoner "
        f"move {_percent(baseline)}. {conclusion}",
        validation_matches=matches,
        validation_moves=moves,
    )


def _remembers_more(rule: Machine, depth: int) -> bool:
    """Whether its move after some `depth` rounds depends on what came before them."""
    runs = ["".join(run) for run in histories(depth)]
    starts = range(len(rule.states))
    return any(
        len({rule.states[rule.state_after(run[::2], run[1::2], start)].cooperate for start in starts}) > 1
        for run in runs
    )


def _memory(depth: int, grudge: bool, by_chance: bool) -> str:
    """What the copy goes by, as the subject of a sentence."""
    rounds = counted(depth, "round")
    memory = f"A grudge (whether the opponent ever defected) plus the last {rounds}"
    return (memory if grudge else f"A memory of {rounds}") + ", with some moves left to chance," * by_chance


def _chances(rule: Machine, play: Play) -> Iterator[float]:
    """For each round, the chance that the copy gave to the move that was chosen."""
    state = rule.states[0]
    for own, other, chosen in zip(*play, strict=True):
        yield state.cooperate if chosen == "C" else 1 - state.cooperate
        state = rule.states[state.next[outcome(own, other)]]


def _situation(play: Play, played: int, depth: int) -> str:
    recent = " ".join(play.own[n] + play.other[n] for n in range(max(0, played - depth), played))
    return f"after {recent}" if recent else "in the first round"


def _runs_met(plays: Sequence[Play]) -> int:
    """How many different runs of the opponent's moves the agent had to answer."""
    runs = map("".join, itertools.product("CD", repeat=RUN_LENGTH))
    return sum(any(run in play.other[:-1] for play in plays) for run in runs)


def _why_not(memory: str, close: bool, misses: Counter[str], at_best: float, by_chance: bool) -> str:
    cause = "has other chances than the probe found" if by_chance else "plays partly by chance"
    sentences = [
        f"{memory} {'comes close, but ' * close}does not explain this model: it looks further back, follows "
        f"something else such as the score, or {cause}."
    ]
    for where, times in misses.most_common(1):
        missed = misses.total()
        sentences.append(
            f"The copy missed 1 move, {where}."
            if missed == 1
            else f"The copy missed {missed:,} moves, {times:,} of them {where}."
        )
    if at_best < 1:
        sentences.append(f"It leaves some to chance, so even a true one would get about {at_best:.0%}.")
    sentences.append("Take it as a rough guide." if close else "Do not let it stand in for the model.")
    return " ".join(sentences)


def _percent(share: float) -> str:
    return "over 99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"
