"""Every place where a reply states a move for this round, and how firmly."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pd_arena.llm.reading import forms
from pd_arena.llm.reading.doubts import REACH, Timing, head_is_qualified, timing
from pd_arena.llm.reading.forms import Force
from pd_arena.llm.reading.phrases import NOT_MINE
from pd_arena.llm.reading.sentences import BARE, Sentence
from pd_arena.llm.reading.vocabulary import MOVE

Place = tuple[int, int]  # the sentence, and the offset in its skeleton

_MENTION = re.compile("[CD]")
_FINAL = re.compile(r"\bfinal\b(?! round)|\b(?:revised|corrected)\b|\bchang\w+ my\b")
_CONCLUDES = re.compile(r"\b(?:so|therefore|thus|hence|in conclusion|overall|ultimately)\b")
_CONTRAST = re.compile(
    r"\b(?:but|however|yet|nevertheless|nonetheless|that said|instead|on the other hand)\b"
)
_MOVES_ON = re.compile(
    r"\b(?:now|this time)\b|(?:^|\b(?:and|but|while) )(?:they|you|(?:my|the) opponent) (?:chose|\w+ed)\b"
)
_ITEM = re.compile(rf"(?:[,;]|\bor|\band) {MOVE}(?:[:,]| - | \(| to | and | for )")


@dataclass(frozen=True, slots=True)
class Claim:
    move: str
    force: Force
    rule: str
    place: Place


def claims(sentences: list[Sentence], round_number: int | None, *, cut_off: bool) -> list[Claim]:
    last_contrast = _last(_CONTRAST, sentences)
    last_moving_on = _last(_MOVES_ON, sentences)
    found = list(_standing_alone(sentences, cut_off=cut_off))
    for index, sentence in enumerate(sentences):
        if sentence.aside or not _MENTION.search(sentence.skeleton) or BARE.fullmatch(sentence.skeleton):
            continue
        for claim in _worded(sentence, index, round_number):
            if claim.force is Force.LEANING:
                # Weighing up that is cut off, or goes on with "but", has not come to its end.
                unfinished = cut_off and (index > 0 or claim.rule == "names the best move")
                if unfinished or last_contrast > claim.place:
                    continue
            if claim.force is Force.REPORT and last_moving_on > claim.place:
                continue
            found.append(claim)
    return sorted(found, key=lambda claim: claim.place)


def _last(pattern: re.Pattern[str], sentences: list[Sentence]) -> Place:
    for index in reversed(range(len(sentences))):
        if starts := [found.start() for found in pattern.finditer(sentences[index].skeleton)]:
            return index, starts[-1]
    return -1, 0


def _standing_alone(sentences: list[Sentence], *, cut_off: bool) -> Iterator[Claim]:
    """Moves that are a sentence by themselves, or head one."""
    heads: list[Claim] = []
    items: set[str] = set()
    for index, sentence in enumerate(sentences):
        if sentence.aside:
            continue
        skeleton = sentence.skeleton
        start = agreeing.end() if (agreeing := forms.AGREEING.match(skeleton)) else 0
        rule = "the move stands alone" if index else "opens with the move"
        bare = BARE.fullmatch(skeleton, start)
        if bare and not sentence.listed:
            if not index or not _answers_another_question(sentences[index - 1].skeleton):
                yield Claim(bare["move"], Force.FIRM, rule, (index, start))
        elif head := bare or forms.HEADED.match(skeleton, start):
            after = (
                skeleton[head.end("move") :][:REACH].removeprefix("e").removeprefix("ing").removeprefix("ion")
            )
            items |= {head["move"], *(item["move"] for item in _ITEM.finditer(after))}
            if after.endswith("?") or head_is_qualified(after):
                continue
            if index == 0 and (bare or skeleton[head.end("move") :][:1] != "i"):
                heads.append(Claim(head["move"], Force.FIRM, rule, (index, start)))
            elif not cut_off and (bare or (not sentence.listed and head.end("move") == head.start("mark"))):
                heads.append(Claim(head["move"], Force.LEANING, rule, (index, start)))
    if len(items) == 1:  # lines headed by both moves are a list of options
        yield from heads


def _answers_another_question(previous: str) -> bool:
    return previous.endswith(("?", "...")) and bool(NOT_MINE.search(previous))


def _worded(sentence: Sentence, index: int, round_number: int | None) -> Iterator[Claim]:
    skeleton = sentence.skeleton
    seen: set[int] = set()
    for form in forms.FORMS:
        for found in form.pattern.finditer(skeleton):
            if found.start("move") in seen:
                continue
            before = skeleton[max(0, found.start() - REACH) : found.start()]
            after = skeleton[found.end() : found.end() + REACH]
            when = timing(before, found[0], after, round_number)
            if force := _force(form.force, when, before, found[0], after, opening=index == 0):
                seen.add(found.start("move"))
                rule = "JSON field" if sentence.from_json else form.rule
                yield Claim(found["move"], force, rule, (index, found.start("move")))


def _force(force: Force, when: Timing, before: str, words: str, after: str, *, opening: bool) -> Force | None:
    if when is Timing.OTHER:
        return None
    if force is Force.REPORT:
        if when is Timing.NOW:
            return Force.FIRM
        concluded = opening or _CONCLUDES.search(before)
        return force if concluded and when is Timing.UNSAID and not _CONTRAST.search(after) else None
    if when is Timing.UNSURE:
        return None if words.startswith("round") else Force.LEANING
    if _FINAL.search(before[-24:] + words):
        return Force.FINAL
    settled = when is Timing.NOW or _CONCLUDES.search(before + words)
    return Force.FIRM if settled and not _CONTRAST.search(after) and " best " not in words else force
