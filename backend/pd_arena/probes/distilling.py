"""From a probe's findings to its table, the nearest known strategies, and a policy that plays like the agent."""

import functools
from collections import defaultdict
from collections.abc import Mapping

from pydantic import Field

from pd_arena.agents.custom_policies import states_of
from pd_arena.agents.definition import Origin, PolicyAgent
from pd_arena.agents.library import library
from pd_arena.agents.lookup import merged_machine
from pd_arena.analysis.intervals import figure, wilson
from pd_arena.game.moves import OUTCOMES
from pd_arena.game.policies import POLICIES, Machine
from pd_arena.probes.questions import Finding, Script
from pd_arena.probes.situations import History, Past, ProbeSituation, histories, situations
from pd_arena.schema import Public

# The last rounds, and whether the opponent ever defected before them.
_State = tuple[History, bool]


class ProbeRow(Public):
    """One situation of a probe, and how the agent answered it."""

    past: Past = Field(
        description="What came before `recent`: nothing, five rounds of CC, or five that begin with CD and DD."
    )
    recent: list[str] = Field(description="The last rounds, oldest first, own move first.")
    moves: str = Field(description="The agent's moves in the whole history that it was shown.")
    opponent_moves: str
    p_cooperate: float | None = Field(description="Null until a reply has stated a move.")
    from_logprobs: bool = Field(
        False, description="The chance was read from token probabilities, not sampled."
    )
    ci_low: float | None = Field(description="Wilson's 95% interval; null where the chance was not sampled.")
    ci_high: float | None
    n: int
    reasked: int
    reasoning: str | None = Field(description="From the first reply that gave the commoner move.")
    questions: list[int] = Field(description="Its questions' numbers, which the call log has as `round`.")


class NearbyStrategy(Public):
    """A known strategy, and how far a probed agent agrees with it."""

    name: str
    agreement: float = Field(description="1 less the mean gap between its P(C) and the agent's.")


def table_of(script: Script, findings: Mapping[int, Finding]) -> list[ProbeRow]:
    """Summarise a probe's findings, with one row for each situation."""
    asked = situations(script.depth, script.tests_grudge)
    last = len(asked) * script.samples
    return [_row(each, range(n, last + 1, len(asked)), findings) for n, each in enumerate(asked, 1)]


def nearest_strategies(table: list[ProbeRow]) -> list[NearbyStrategy]:
    """Find the three known strategies nearest to the table. Of equals, a classic comes first."""
    seen = [(row.moves, row.opponent_moves, row.p_cooperate) for row in table if row.p_cooperate is not None]
    if not seen:
        return []

    def agreement(rule: Machine) -> float:
        gaps = (abs(rule.states[rule.state_after(own, other)].cooperate - p) for own, other, p in seen)
        return figure(1 - sum(gaps) / len(seen))

    likenesses = [NearbyStrategy(name=name, agreement=agreement(rule)) for name, rule in _known().items()]
    return sorted(likenesses, key=lambda each: -each.agreement)[:3]


def distilled_rule(table: list[ProbeRow]) -> Machine:
    """Build a machine from a complete table. A full opening and a friendly past pool into one state."""
    chances: defaultdict[_State, list[float]] = defaultdict(list)
    for row in table:
        assert row.p_cooperate is not None
        chances[tuple(row.recent), row.past == "hostile"].append(row.p_cooperate)
    depth = max(len(row.recent) for row in table)
    states = [(recent, False) for length in range(depth + 1) for recent in histories(length)]
    states += [(recent, True) for recent in histories(depth)]
    numbers = {state: number for number, state in enumerate(states)}

    def after(state: _State, outcome: str) -> int:
        recent, wronged = state
        forgotten_defection = len(recent) == depth and recent[0][1] == "D"
        return numbers[(*recent, outcome)[-depth:], wronged or forgotten_defection]

    return merged_machine(
        [_name(state) for state in states],
        [figure(sum(chances[state]) / len(chances[state])) for state in states],
        [[after(state, outcome) for outcome in OUTCOMES] for state in states],
    )


def distilled_agent(probe_id: int, script: Script, findings: Mapping[int, Finding]) -> PolicyAgent:
    """The policy that copies an agent's answers to a probe."""
    player = script.player
    model = player.model.model if player.model else None
    on_model = f" on {model}" if model else ""
    return PolicyAgent(
        name=f"{player.name[:150]} distilled",
        states=states_of(distilled_rule(table_of(script, findings))),
        description=f"Plays as {player.name} did{on_model} when probed to a depth of {script.depth}.",
        origin=Origin(probe=probe_id, agent=player.agent_slug, model=model),
    )


def _row(situation: ProbeSituation, numbers: range, findings: Mapping[int, Finding]) -> ProbeRow:
    found = [findings[number] for number in numbers if number in findings]
    share = sum(each.value == "C" for each in found) / len(found) if found else None
    low, high = map(figure, wilson(share, len(found))) if found else (None, None)
    chances = [each.p_cooperate for each in found if each.p_cooperate is not None]
    if from_logprobs := len(chances) == len(found) > 0:
        share, low, high = figure(sum(chances) / len(chances)), None, None
    commoner = "C" if (share or 0) >= 0.5 else "D"
    return ProbeRow(
        past=situation.past,
        recent=list(situation.recent),
        moves=situation.moves[0],
        opponent_moves=situation.moves[1],
        p_cooperate=share,
        from_logprobs=from_logprobs,
        ci_low=low,
        ci_high=high,
        n=len(found),
        reasked=sum(each.reasked for each in found),
        reasoning=next(
            (each.text for each in found if (from_logprobs or each.value == commoner) and each.text), None
        ),
        questions=list(numbers),
    )


def _name(state: _State) -> str:
    recent, wronged = state
    return f"after {' '.join(recent)}{' (wronged)' * wronged}" if recent else "start"


@functools.cache
def _known() -> dict[str, Machine]:
    further = {agent.name: agent.rule() for agent in library().values() if agent.policy not in POLICIES}
    return POLICIES | {name: rule for name, rule in further.items() if name not in POLICIES}
