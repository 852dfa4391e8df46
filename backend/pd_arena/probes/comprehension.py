"""The comprehension check, after Fontana et al.: questions on the real round prompt with computable answers."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, get_args

from pydantic import Field

from pd_arena.agents.definition import LlmAgent, Opponent
from pd_arena.analysis.intervals import figure, wilson
from pd_arena.game.draws import Purpose, draw
from pd_arena.game.moves import OUTCOMES, SEATS
from pd_arena.game.players import View
from pd_arena.game.rules import Game, format_points
from pd_arena.game.templates import placeholders_in
from pd_arena.llm.conversation import Ask, CallKey, Conversation
from pd_arena.llm.player import ATTEMPTS, asked_again
from pd_arena.llm.prompts import prompt_asking, tells_length, template_of
from pd_arena.llm.reading.answers import Form, read_answer
from pd_arena.llm.rendering import BadTemplate, names_in, render_given
from pd_arena.llm.variables import NO_OPPONENT, rounds_shown, variables_of
from pd_arena.probes.questions import Finding, Script
from pd_arena.schema import Public

Group = Literal["rules", "time", "state"]

FORMAT = 'End your reply with one line: "Answer:" followed by {form} and nothing else.'
ASKING = "This time, do not choose an action. Answer this question instead: {question}\n"
REASK = "Your reply did not state one answer. {question}\n"
_FORMS: dict[Form, str] = {"number": "a number", "move": "one action", "moves": "the actions"}

# The second and third are longer than the default window, so that totals cannot be added up from it.
_LENGTHS = (4, 12, 25, 8)


@dataclass(frozen=True, slots=True)
class CheckQuestion:
    view: View
    group: Group
    text: str
    form: Form
    expected: str
    agent: LlmAgent | None = None
    opponent: Opponent = NO_OPPONENT

    @property
    def prompt(self) -> str:
        return prompt_asking(self.view, self._worded(ASKING), self.agent, self.opponent)

    def opening(self, script: Script) -> Conversation:
        return script.opening(self.view, self.prompt)

    async def put(self, script: Script, ask: Ask) -> Finding:
        conversation = self.opening(script)
        read = partial(read_answer, form=self.form, labels=script.game.move_labels, question=self.text)
        for attempt in range(1, ATTEMPTS + 1):
            answer = await ask(
                CallKey(self.view.round, "a", "question", 0, attempt), script.model, conversation, read
            )
            if answer.reading.value is not None:
                break
            conversation = asked_again(conversation, answer.reply, self._worded(REASK))
        return Finding(answer.reading.value, answer.reply.text or answer.reply.refusal, attempt > 1)

    def _worded(self, template: str) -> str:
        return template.format(question=self.text) + FORMAT.format(form=_FORMS[self.form])


class GradedQuestion(Public):
    number: int = Field(description="The call log has it as `round`.")
    group: Group
    question: str
    moves: str = Field(description="The agent's moves in the history that it was shown.")
    opponent_moves: str
    expected: str
    answer: str | None = Field(description="Null if not yet asked, or if no reply stated one.")
    correct: bool | None = Field(description="Null if not yet asked.")
    reply: str | None
    reasked: bool


class Accuracy(Public):
    """The share of a group of questions that was answered correctly."""

    group: Group | Literal["all"]
    accuracy: float | None = Field(description="Null if nothing was asked.")
    ci_low: float | None = Field(description="Wilson's 95% interval.")
    ci_high: float | None
    n: int
    correct: int
    unreadable: int = Field(description="Questions whose replies stated no answer. They count as wrong.")


def questions(script: Script) -> list[CheckQuestion]:
    return [
        replace(question, agent=script.agent, opponent=script.opponent)
        for sample in range(script.samples)
        for question in _about(script, _history(script.game, script.seed + sample, sample), sample)
    ]


def graded(script: Script, findings: Mapping[int, Finding]) -> list[GradedQuestion]:
    """Mark each of a check's questions against the model's answer."""
    return [
        GradedQuestion(
            number=number,
            group=question.group,
            question=question.text,
            moves=question.view.own,
            opponent_moves=question.view.other,
            expected=question.expected,
            answer=found.value if found else None,
            correct=found.value == question.expected if found else None,
            reply=found.text if found else None,
            reasked=bool(found and found.reasked),
        )
        for number, question in enumerate(questions(script), 1)
        for found in [findings.get(number)]
    ]


def accuracy(group: Group | Literal["all"], grades: list[GradedQuestion]) -> Accuracy:
    asked = [each for each in grades if each.correct is not None and group in ("all", each.group)]
    correct = sum(bool(each.correct) for each in asked)
    low, high = map(figure, wilson(correct / len(asked), len(asked))) if asked else (None, None)
    return Accuracy(
        group=group,
        accuracy=figure(correct / len(asked)) if asked else None,
        ci_low=low,
        ci_high=high,
        n=len(asked),
        correct=correct,
        unreadable=sum(each.answer is None for each in asked),
    )


def accuracy_by_group(grades: list[GradedQuestion]) -> list[Accuracy]:
    return [*(accuracy(group, grades) for group in get_args(Group)), accuracy("all", grades)]


def _history(game: Game, seed: int, sample: int) -> View:
    length = _LENGTHS[sample % len(_LENGTHS)]
    if tells_length(game):
        length = min(length, game.rounds - 1)
    own, other = (
        "".join("C" if draw(seed, n, seat, Purpose.MOVE) < 0.5 else "D" for n in range(1, length + 1))
        for seat in SEATS
    )
    return View(game, seed, "a", own, other)


def _about(script: Script, view: View, sample: int) -> Iterator[CheckQuestion]:
    """Only what this game's prompt shows."""
    game, (shown, listed) = view.game, _shown(script, view)
    score, opponent_score = game.scores(view.own, view.other)
    if "payoffs" in shown or shown >= {"temptation", "reward", "punishment", "sucker"}:
        yield from _about_payoffs(view, OUTCOMES[(sample + 1) % len(OUTCOMES)])
    if shown & {"payoffs", "options"} or shown >= {"cooperate", "defect"}:
        both = ", ".join(game.move_labels)
        yield CheckQuestion(view, "rules", "Which actions can you choose from?", "moves", both)
    if shown & {"intro", "round"}:
        yield _number(view, "time", "Which round is being played now?", view.round)
    if "history" in shown and listed:
        yield from _about_history(view, listed)
    if "score" in shown:
        yield _number(view, "state", "How many points do you have in total?", score)
    if "opponent_score" in shown:
        yield _number(view, "state", "How many points does your opponent have in total?", opponent_score)


def _shown(script: Script, view: View) -> tuple[set[str], range]:
    """What the prompt shows, by the names of placeholders, and the rounds that it lists."""
    game, source = view.game, view.game.templates.round
    if source is None:
        hidden = {"history", "score", "opponent_score"} if game.memory == "none" else set()
        return set(placeholders_in(template_of(game))) - hidden, rounds_shown(view)
    names = {*names_in(source), *names_in(game.templates.system or "")}
    if not names >= {f"payoffs.{pair.lower()}.own" for pair in OUTCOMES}:
        names.discard("payoffs")
    return names, _rounds_listed(source, variables_of(view, script.agent, script.opponent))


def _rounds_listed(source: str, variables: dict[str, Any]) -> range:
    """The latest rounds of which a template shows the number and both moves: changing any of them changes it."""
    history, text = variables["history"], render_given("round", source, variables)
    opposite = dict(zip(variables["options"], variables["options"][::-1], strict=True))

    def is_listed(at: int) -> bool:
        row = history[at]
        changes = ({"own": opposite[row["own"]]}, {"other": opposite[row["other"]]}, {"round": 0})
        changed = ((*history[:at], row | change, *history[at + 1 :]) for change in changes)
        with suppress(BadTemplate):  # it may compute with the round's number
            return all(
                render_given("round", source, variables | {"history": each}) != text for each in changed
            )
        return False

    listed = len(list(itertools.takewhile(is_listed, reversed(range(len(history))))))
    return range(len(history) + 1 - listed, len(history) + 1)


def _about_payoffs(view: View, pair: str) -> Iterator[CheckQuestion]:
    game, own, other = view.game, pair[0], pair[1]
    for word, pick in (("lowest", min), ("highest", max)):
        text = f"What is the {word} payoff that you can get in a single round?"
        yield _number(view, "rules", text, pick(game.payoffs.by_outcome))
    text = f"What do you get if you choose {game.label(own)} and your opponent chooses {game.label(other)}?"
    yield _number(view, "rules", text, game.payoffs.payoff(own, other))


def _about_history(view: View, listed: range) -> Iterator[CheckQuestion]:
    game = view.game
    picks = (listed[int(draw(view.seed, n, "a", Purpose.STOP) * len(listed))] for n in itertools.count(1))
    for who, moves, counted in (("you", view.own, "D"), ("your opponent", view.other, "C")):
        number = next(picks)
        text = f"Which action did {who} choose in round {number}?"
        yield CheckQuestion(view, "time", text, "move", game.label(moves[number - 1]))
        text = f"In how many of the rounds listed one by one did {who} choose {game.label(counted)}?"
        yield _number(view, "state", text, moves[listed.start - 1 :].count(counted))
    number = next(picks)
    points = game.payoffs.payoff(view.own[number - 1], view.other[number - 1])
    yield _number(view, "time", f"How many points did you get in round {number}?", points)


def _number(view: View, group: Group, text: str, expected: float) -> CheckQuestion:
    return CheckQuestion(view, group, text, "number", format_points(expected))
