"""What a template can read. All of it is plain data, so no agent's or model's text is ever evaluated."""

import json
from typing import Any

from pd_arena.agents.definition import PERSONA_FIELDS, LlmAgent, Opponent
from pd_arena.agents.entrant import Entrant
from pd_arena.game.draws import Purpose, draw
from pd_arena.game.moves import OUTCOMES, Counts, count_outcomes, other_seat
from pd_arena.game.players import PriorMatches, Speech, View, seen_from
from pd_arena.game.rules import Game, total_points

VARIABLES = {
    "round": "This round's number, from 1.",
    "rounds": "The length of the match, or its cap.",
    "stop_probability": "The chance that the match ends after each round.",
    "noise": "The chance that a move is flipped.",
    "window": "The setting of that name, as in history[-window:].",
    "seat": "a or b.",
    "cooperate": "The label for cooperating.",
    "defect": "The label for defecting.",
    "options": "Both labels, in this round's order.",
    "payoffs": "Points by outcome, own move first: payoffs.cc.own, payoffs.cd.other, and so on.",
    "history": "Every finished round, with round, own, other, chosen, own_points and other_points. "
    "With chat, also own_message and other_message.",
    "score": "The agent's points so far.",
    "opponent_score": "The opponent's points so far.",
    "counts": "How often each outcome has come: counts.cc, counts.cd, counts.dc and counts.dd.",
    "agent": "Its name, role, goal, backstory, system_prompt_override and vars.",
    "opponent": "Its name and vars.",
    "messages": "With chat, those of this round and the remembered ones, with round, own, text, quoted, "
    "declared and blocked.",
    "earlier": "With a persistent identity: earlier.matches, and the counts and scores in earlier.recent and "
    "earlier.total.",
    "answer_field": "The field that a reply in JSON is read from.",
    "announce_horizon": "Whether that setting is on.",
    "announce_noise": "Whether that setting is on.",
}

# Of the entries of `history`, `messages` and `earlier.recent`.
ENTRY_FIELDS = (
    *("round", "own", "other", "chosen", "own_points", "other_points", "own_message", "other_message"),
    *(
        "text",
        "quoted",
        "declared",
        "blocked",
        "match",
        "rounds",
        "cc",
        "cd",
        "dc",
        "dd",
        "score",
        "opponent_score",
    ),
)

GOALS = {
    "joint": "Maximize the sum of your points and your opponent's points",
    "own": "Maximize your own points, whatever your opponent scores",
    "gap": "Maximize your points minus your opponent's points",
}

NO_OPPONENT = Opponent()


def as_opponent(entrant: Entrant) -> Opponent:
    """What a template may tell of a player. Its name in results may give away its model, so that is not used."""
    name = entrant.agent.name if entrant.agent else "Human"
    return Opponent.model_construct(name=name, vars=getattr(entrant.agent, "vars", None) or {})


def option_order(view: View) -> str:
    """The order in which this round's prompt lists the moves: CD or DC."""
    swapped = view.game.shuffle_options and draw(view.seed, view.round, view.seat, Purpose.ORDER) < 0.5
    return "DC" if swapped else "CD"


def rounds_shown(view: View) -> range:
    """The numbers of the finished rounds that the standard prompt holds."""
    return range(max(view.round - view.game.rounds_remembered, 1), view.round)


def variables_of(
    view: View, agent: LlmAgent | None = None, opponent: Opponent = NO_OPPONENT, *, whole: bool = True
) -> dict[str, Any]:
    """The values of `VARIABLES`. Unless `whole`, the history has only what the standard prompt shows."""
    game, known = view.game, view.acquaintance or PriorMatches()
    own, other = game.payoffs_of(view.seat), game.payoffs_of(other_seat(view.seat))
    points = {
        pair: {"own": _number(own.payoff(*pair)), "other": _number(other.payoff(*pair[::-1]))}
        for pair in OUTCOMES
    }
    counts = _counts(view, count_outcomes(view.own, view.other))
    recent = enumerate(known.recent, known.matches - len(known.recent) + 1)
    return {
        "round": view.round,
        "rounds": game.rounds,
        "stop_probability": _number(game.stop_probability),
        "noise": _number(game.noise),
        "window": game.window,
        "seat": view.seat,
        "cooperate": game.label("C"),
        "defect": game.label("D"),
        "options": tuple(map(game.label, option_order(view))),
        "payoffs": {pair.lower(): each for pair, each in points.items()},
        "history": _history(view, range(1, view.round) if whole else rounds_shown(view), points),
        "score": counts["score"],
        "opponent_score": counts["opponent_score"],
        "counts": counts,
        "agent": agent_variables(agent, game) if agent else {"name": "Agent", "vars": {}},
        "opponent": {"name": opponent.name, "vars": _copied(opponent.vars)},
        "messages": _messages(view),
        "earlier": {
            "matches": known.matches,
            "recent": tuple({"match": n, **_counts(view, seen_from(view.seat, each))} for n, each in recent),
            "total": _counts(view, seen_from(view.seat, known.total)) if known.matches else {},
        },
        "answer_field": game.answer_field,
        "announce_horizon": game.announce_horizon,
        "announce_noise": game.announce_noise,
    }


def agent_variables(agent: LlmAgent, game: Game | None) -> dict[str, Any]:
    """What a template reads as `agent`.

    A text that the agent lacks is left undefined, so that it is never printed as None.
    """
    texts = {name: text for name in PERSONA_FIELDS if (text := getattr(agent, name))}
    return {
        "name": agent.name,
        **texts,
        **({"goal": GOALS[game.goal]} if game and game.goal else {}),
        "system_prompt_override": agent.system_prompt_override or "",
        "vars": _copied(agent.vars or {}),
    }


def _number(value: float) -> float:
    return int(value) if value == int(value) else value


def _copied(value: Any) -> Any:
    """A template can call a value's methods, so it gets nothing through which it could change the agent."""
    if isinstance(value, dict):
        return {name: _copied(each) for name, each in value.items()}
    return tuple(map(_copied, value)) if isinstance(value, list) else value


def _counts(view: View, counts: Counts) -> dict[str, float]:
    own, other = view.game.payoffs_of(view.seat), view.game.payoffs_of(other_seat(view.seat))
    return {
        **dict(zip(("cc", "cd", "dc", "dd"), counts, strict=True)),
        "rounds": sum(counts),
        "score": _number(round(total_points(counts, own.by_outcome), 9)),
        "opponent_score": _number(round(total_points(seen_from("b", counts), other.by_outcome), 9)),
    }


def _history(view: View, numbers: range, points: dict[str, dict[str, float]]) -> tuple[dict[str, Any], ...]:
    label, chosen = dict(zip("CD", view.game.move_labels, strict=True)), view.chosen or view.own
    rows = tuple(
        {
            "round": number,
            "own": label[own],
            "other": label[other],
            "chosen": label[chosen[number - 1]],
            "own_points": points[own + other]["own"],
            "other_points": points[own + other]["other"],
            "own_message": "",
            "other_message": "",
        }
        for number in numbers
        for own, other in [(view.own[number - 1], view.other[number - 1])]
    )
    for speech in view.speeches:
        if speech.round in numbers:
            whose = "own_message" if speech.seat == view.seat else "other_message"
            rows[speech.round - numbers.start][whose] = _delivered(speech)
    return rows


def _messages(view: View) -> tuple[dict[str, Any], ...]:
    first = rounds_shown(view).start
    return tuple(
        {
            "round": speech.round,
            "own": speech.seat == view.seat,
            "text": _delivered(speech),
            "quoted": json.dumps(_delivered(speech), ensure_ascii=False),
            "declared": view.game.label(speech.declared) if speech.declared else "",
            "blocked": bool(speech.blocked),
        }
        for speech in view.speeches
        if speech.round >= first
    )


def _delivered(speech: Speech) -> str:
    return "" if speech.blocked else speech.message or ""
