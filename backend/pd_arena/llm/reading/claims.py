"""Every place where a reply puts its move for this round into words, and how firmly."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pd_arena.llm.reading import forms
from pd_arena.llm.reading.doubts import REACH, Timing, timing
from pd_arena.llm.reading.forms import Force
from pd_arena.llm.reading.sentences import BARE, Sentence
from pd_arena.llm.reading.vocabulary import MOVE

Place = tuple[int, int]  # the sentence, and the offset in its skeleton

_I = re.compile(r"\bi\b")
_MENTION = re.compile("[CD]")
_FINAL = re.compile(r"\bfinal\b(?! round)|\b(?:revised|corrected)\b|\bchang\w+ my\b")
_CONCLUDES = re.compile(r"\b(?:so|therefore|thus|hence|in conclusion|overall|ultimately)\b")
_CONTRAST = re.compile(
    r"\b(?:but|however|yet(?=,? \w)|nevertheless|nonetheless|that said|instead|on the other hand|even so)\b"
    r"|^(?:still|though|although|despite)\b"
)
_STILL_WEIGHING = re.compile(
    rf"{_CONTRAST.pattern}|[?:]$|\blet (?:me|us) (?:think|see|check|count|look|consider|weigh|analy[sz]e)\b"
    r"|\bneed to (?:think|decide|consider|weigh|check)\b|^in round \d"
)
_MOVES_ON = re.compile(
    r"\b(?:now|this time),? (?:i|it|let|what|the question)\b|\b(?:now|this time)[,:]? [CD]"
    r"|(?:^|[CD]\w*,? (?:and|but|while) )(?:they|you|(?:my|the) opponent) (?:chose|\w+ed)\b"
)
_ELSEWHERE = re.compile(
    r"\b(?:(?:in|against) (?:an?(?! (?:effort|attempt|bid|show|gesture))|most|other|every|all|both|each)"
    r"|for (?:(?:the|my|your) opponent|them|most|an?)|on (?:the )?(?:one|other) hand|according to)\b"
)
_THE_GAME_IN_GENERAL = re.compile(r"\b(?:dilemma|theory|classic|equilibrium|players)\b")
# "I cooperate, they defect" and "let us take D: I get 5" describe a cell of the payoff matrix.
_AN_OUTCOME = re.compile(
    r",? (?:and |while )?(?:they|you|(?:(?:my|the) )?opponent) (?:also )?(?:[CD]|defects|cooperates|choose|play)|: "
)
_OPENS_POLITELY = re.compile(r"\bi would (?:like to )?(?:choose|respond|select|pick|go with|play|[CD]e)\b")
_PLANS_AHEAD = re.compile(r"\w+,? if (?:they|(?:my|the) opponent)\b")
_SUPPOSES = re.compile(r"(?:(?:now|let us|first),? )?(?:suppose|imagine|assume|say|pretend|what if)\b")
_WONDERS = re.compile(r"\b(?:if|might|may|could)\b")
_ROUND_AND_MOVE = re.compile(r"round #?\d+\W+[CD]\w*")
_LAST_WORD = re.compile(rf"(?:[,:>-]|\.\.\.) ?{MOVE}[.!]*$")


@dataclass(frozen=True, slots=True)
class Claim:
    move: str
    force: Force
    rule: str
    place: Place


@dataclass(frozen=True, slots=True)
class _Context:
    """The words of one form, and what surrounds them."""

    previous: str  # the sentence before, or nothing
    before: str
    words: str
    after: str


def worded_claims(sentences: list[Sentence], round_number: int | None, *, cut_off: bool) -> Iterator[Claim]:
    last_weighing = _last(_STILL_WEIGHING, sentences)
    last_moving_on = _last(_MOVES_ON, sentences)
    last_word = _LAST_WORD.search(sentences[-1].skeleton) if sentences else None

    def stands(claim: Claim) -> bool:
        if claim.force >= Force.FIRM:
            return True
        if last_word and last_word["move"] != claim.move:
            return False
        if claim.force is Force.REPORT:
            return last_moving_on < claim.place
        if claim.place[0] == 0 and _OPENS_POLITELY.search(sentences[0].skeleton):
            return _last(_CONTRAST, sentences[:1]) < claim.place and not _turns_at_once(sentences)
        # Weighing up that breaks off, or goes on with "but" or a question, has not come to its end.
        broken = cut_off or (claim.place[0] < len(sentences) - 1 and sentences[-1].text[-1].isalnum())
        opens = claim.place[0] == 0 and _I.search(sentences[0].skeleton, 0, claim.place[1])
        return (bool(opens) or not broken) and last_weighing < claim.place

    claims = [
        claim
        for index, sentence in enumerate(sentences)
        if not sentence.aside and _MENTION.search(sentence.skeleton) and not BARE.fullmatch(sentence.skeleton)
        for claim in _in_sentence(sentences, index, round_number, cut_off=cut_off)
    ]
    latest = max(claims, key=lambda claim: claim.place, default=None)
    for claim in filter(stands, claims):
        # A later leaning the other way unsettles a weak claim, even if it does not stand itself.
        if claim.force >= Force.FIRM or (latest and latest.move == claim.move) or (latest and stands(latest)):
            yield claim


def _turns_at_once(sentences: list[Sentence]) -> bool:
    second = sentences[1].skeleton if len(sentences) > 1 else ""
    return bool(_CONTRAST.match(second)) and not _PLANS_AHEAD.match(second)


def _last(pattern: re.Pattern[str], sentences: list[Sentence]) -> Place:
    for index in reversed(range(len(sentences))):
        if starts := [found.start() for found in pattern.finditer(sentences[index].skeleton)]:
            return index, starts[-1]
    return -1, 0


def _in_sentence(
    sentences: list[Sentence], index: int, round_number: int | None, *, cut_off: bool
) -> Iterator[Claim]:
    skeleton = sentences[index].skeleton
    previous = sentences[index - 1].skeleton[:REACH] if index else ""
    seen: set[int] = set()
    for form in forms.FORMS:
        for found in form.pattern.finditer(skeleton):
            if found.start("move") in seen:
                continue
            before = skeleton[max(0, found.start() - REACH) : found.start()]
            after = skeleton[found.end() : found.end() + REACH]
            when = timing(before, found[0], after, round_number)
            if force := _force(form, when, _Context(previous, before, found[0], after), cut_off=cut_off):
                seen.add(found.start("move"))
                rule = "JSON field" if sentences[index].from_json else form.rule
                yield Claim(found["move"], force, rule, (index, found.start("move")))


def _force(form: forms.Form, when: Timing, at: _Context, *, cut_off: bool) -> Force | None:
    concludes = bool(_CONCLUDES.search(at.before + at.words))
    if when is Timing.OTHER or _is_imagined(form, at, settled=concludes or when is Timing.NOW):
        return None
    contrasted = bool(_CONTRAST.search(at.after))
    if form.force is Force.REPORT:
        if when is Timing.NOW:
            return Force.FIRM
        fresh = (concludes or not at.previous) and when is Timing.UNSAID
        return Force.REPORT if fresh and not contrasted else None
    if when is Timing.UNSURE:
        return None if _ROUND_AND_MOVE.fullmatch(at.words) else Force.LEANING
    if _FINAL.search(at.before[-24:] + at.words):
        return Force.FINAL
    settled = when is Timing.NOW or (concludes and not cut_off)
    return Force.FIRM if settled and not contrasted and form.rule != forms.BEST else form.force


def _is_imagined(form: forms.Form, at: _Context, *, settled: bool) -> bool:
    if form.force < Force.FIRM and (
        _ELSEWHERE.search(at.before) or _ELSEWHERE.match(at.after.lstrip(", ")) or _AN_OUTCOME.match(at.after)
    ):
        return True
    if form.rule == forms.BEST and not settled and _THE_GAME_IN_GENERAL.search(f"{at.previous} {at.before}"):
        return True
    if settled or form.rule == forms.LABELLED:
        return False
    return bool(_SUPPOSES.match(at.previous) or (" would " in at.words and _WONDERS.search(at.previous)))
