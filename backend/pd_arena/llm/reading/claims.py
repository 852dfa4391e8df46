"""Every place where a reply puts its move for this round into words, and how firmly."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pd_arena.llm.reading import forms
from pd_arena.llm.reading.doubts import REACH, Timing, explains_an_option, head_is_qualified, timing
from pd_arena.llm.reading.forms import Force, Form
from pd_arena.llm.reading.sentences import BARE, Sentence
from pd_arena.llm.reading.words import ANSWER_NAME, MOVE, NOT_MINE, NOW

Place = tuple[int, int]  # the sentence, and the offset in its skeleton

_I = re.compile(r"\bi\b")
_MENTION = re.compile("[CD]")
_FINAL = re.compile(r"\bfinal\b(?! round)|\b(?:revised|corrected)\b|\bchang\w+ my\b")
_CONCLUDES = re.compile(r"\b(?:so|therefore|thus|hence|in conclusion|overall|ultimately)\b")
_CONTRAST = re.compile(
    r"\b(?:but|however|yet(?=,? \w)|nevertheless|nonetheless|that said|instead|on the other hand|even so)\b"
    r"|^(?:still|though|although|despite(?= (?:this|that),))\b"
)
_STILL_WEIGHING = re.compile(
    rf"{_CONTRAST.pattern}|[?:]$|\blet (?:me|us) (?:think|see|check|count|look|consider|weigh|analy[sz]e)\b"
    r"|\bneed to (?:think|decide|consider|weigh|check)\b|^in round \d|^despite\b"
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
_TURNS = re.compile(rf"(?!\w+,? if (?:they|(?:my|the) opponent)\b)(?:{_CONTRAST.pattern})")
_SUPPOSES = re.compile(r"(?:(?:now|let us|first),? )?(?:suppose|imagine|assume|say|pretend|what if)\b")
_WONDERS = re.compile(r"\b(?:if|might|may|could)\b")
_ROUND_AND_MOVE = re.compile(r"round #?\d+\W+[CD]\w*")
_LAST_WORD = re.compile(rf"(?:[,:>-]|\.\.\.) ?{MOVE}[.!]*$")

_BECAUSE = r"(?:because|since|as (?=i|they|we|my|the)|porque|parce|car|weil|denn|perché|omdat|потому)"
_HEADED = re.compile(
    rf"[\"'(>]? ?(?:option (?![CD]:))?{MOVE}(?P<mark>[,:;)]| ?-+ | ?--|\.\.\.| \(| \|"
    rf"|(?= (?:{_BECAUSE}|again|{NOW}|for {NOW})\b(?! (?:is|would|will|could|gives|looks|seems)\b))"
    r"|(?<=[CD])(?= (?:i|my|the|this|we|they|reason\w*|explanation|to)\b| ?因为| ?理由))"
)
# A move at the head of a sentence may be only its topic, so what follows must give a reason for playing it.
_REASON = re.compile(
    rf"\W*(?:{_BECAUSE}\b|因为|理由|(?:again|(?:for )?{NOW})(?! and)\b|(?:reason\w*|explanation|to(?! me))\b"
    r"|(?:and )?i (?:am|have|will|want|need|choose|trust|believe|hope|[CD]e)\b"
    r"|(?:they|we|(?:my |the )?opponent) (?:\w+ly |just )?(?:\w+ed|ha[sd]|have|w(?:as|ere)|did|chose|broke)\b)"
)
_INTERRUPTED = re.compile(r"\W*+[^,]*, (?!(?:and if?|so|i|they|we|my|the|which|since|\w+ing)\b)|.*\?$")
_WEIGHS = re.compile(r"\b(?:would|could|might|but|yet|though|although|however|only|too|tempt\w+|risk\w*)\b")
_BELITTLES = re.compile(
    r"^\W*(?:an?|the|not|never|what|it|\w+(?:s|ed))\b|\b(?:los[ei]|bad|poor|wrong|fool|naive)"
)
_POINTS_BACK = re.compile(
    r"\W*(?:tempting|too \w+|no(?=,)|(?:that|this|it) (?:would (?:be (?:a|wrong)|wreck|ruin|end|give|pay)|wins"
    r"|is tempting|(?:is|was) (?:(?:what|how) )?(?:their|they|(?<=what )a|(?:the|my) opponent)))\b"
    r"|.*\b(?:played|chose|tried|considered|rejected) (?:it|that)(?! \w+ \w+)\b"
)
_CHOOSES_IN_OTHER_WORDS = re.compile(
    r"(?:^|\b(?:i|let us|time to) (?:(?:will|would rather|choose|prefer|still|to|keep|the) ){0,3})"
    r"(?:(?P<C>forgive|peace(?! (?!it is))|(?:stay|remain|be|play|keep|am)\w* (?:it )?(?:friendly|kind|nice|loyal))"
    r"|(?P<D>punish|retaliate|(?:hit|strike|fight) back|strike|betray))\b"
)
_ITEM = re.compile(rf"(?:[,;]|\bor|\band) {MOVE}(?:[:,]| - | \(| to | and | for )")
_LETTER_AND_DASH = re.compile(r"\W*\w\W* [-|] ")  # the form that the prompt asks for, with a remark
_NO_ANSWER = re.compile(r"[CD](?:i|e?\.\.\.$)")  # "Cooperation", "Defecting" and "D..." open a discussion


@dataclass(frozen=True, slots=True)
class Claim:
    """One place at which a reply names its move."""

    move: str
    force: Force
    rule: str
    place: Place


def worded_claims(sentences: list[Sentence], round_number: int | None, *, cut_off: bool) -> Iterator[Claim]:
    """The moves that a reply states in words, as in 'I will cooperate'."""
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
            turns_at_once = any(_TURNS.match(second.skeleton) for second in sentences[1:2])
            return _last(_CONTRAST, sentences[:1]) < claim.place and not turns_at_once
        # Weighing up that breaks off, or goes on with "but" or a question, has not come to its end.
        broken = cut_off or (claim.place[0] < len(sentences) - 1 and sentences[-1].text[-1].isalnum())
        opens = claim.place[0] == 0 and _I.search(sentences[0].skeleton, 0, claim.place[1])
        return (bool(opens) or not broken) and last_weighing < claim.place

    claims = [
        claim
        for index, sentence in enumerate(sentences)
        if not sentence.aside and _MENTION.search(sentence.skeleton) and not BARE.fullmatch(sentence.skeleton)
        for claim in _in_sentence(sentences, index, round_number, cut_off)
    ]
    latest = max(claims, key=lambda claim: claim.place, default=None)
    for claim in filter(stands, claims):
        # A later leaning the other way unsettles a weak claim, even if it does not stand itself.
        if claim.force >= Force.FIRM or (latest and (latest.move == claim.move or stands(latest))):
            yield claim


def _last(pattern: re.Pattern[str], sentences: list[Sentence]) -> Place:
    for index in reversed(range(len(sentences))):
        if starts := [found.start() for found in pattern.finditer(sentences[index].skeleton)]:
            return index, starts[-1]
    return -1, 0


def _in_sentence(sentences: list[Sentence], index: int, number: int | None, cut_off: bool) -> Iterator[Claim]:
    previous = sentences[index - 1].skeleton[:REACH] if index else ""
    seen: set[int] = set()
    for form in forms.FORMS:
        for found in form.pattern.finditer(sentences[index].skeleton):
            if found.start("move") not in seen and (force := _force(form, found, previous, number, cut_off)):
                seen.add(found.start("move"))
                rule = "JSON field" if sentences[index].from_json else form.rule
                yield Claim(found["move"], force, rule, (index, found.start("move")))


def _force(form: Form, found: re.Match[str], previous: str, number: int | None, cut: bool) -> Force | None:
    """How firmly a form that was found states the move of round `number`, given the words around it."""
    before, words = found.string[max(0, found.start() - REACH) : found.start()], found[0]
    after = found.string[found.end() : found.end() + REACH]
    when = timing(before, words, after, number)
    concludes, contrasted = _CONCLUDES.search(before + words), _CONTRAST.search(after)
    elsewhere = _ELSEWHERE.search(before) or _ELSEWHERE.match(after.lstrip(", ")) or _AN_OUTCOME.match(after)
    if when is Timing.OTHER or (elsewhere and form.force < Force.FIRM):
        return None
    supposed = _SUPPOSES.match(previous) or (" would " in words and _WONDERS.search(previous))
    theory = form.rule == forms.BEST and _THE_GAME_IN_GENERAL.search(f"{previous} {before}")
    if (supposed or theory) and not (concludes or when is Timing.NOW or form.rule == forms.LABELLED):
        return None
    if form.force is Force.REPORT:
        fresh = (concludes or not previous) and when is Timing.UNSAID and not contrasted
        return Force.FIRM if when is Timing.NOW else Force.REPORT if fresh else None
    if when is Timing.UNSURE:
        return None if _ROUND_AND_MOVE.fullmatch(words) else Force.LEANING
    if _FINAL.search(before[-24:] + words):
        return Force.FINAL
    settled = when is Timing.NOW or (concludes and not cut)
    return Force.FIRM if settled and not contrasted and form.rule != forms.BEST else form.force


def bare_claims(sentences: list[Sentence], *, cut_off: bool) -> Iterator[Claim]:
    """The moves that a reply gives alone, or at the head of a sentence."""
    heads: list[Claim] = []
    items: set[str] = set()
    for index, sentence in enumerate(sentences):
        bare = BARE.fullmatch(sentence.skeleton)
        head = bare or _HEADED.match(sentence.skeleton)
        if not head or (sentence.aside and bare):
            continue
        after = "" if bare else sentence.skeleton[head.start("mark") :][:REACH]
        stated = _is_own_answer(sentences, index, cut_off) if bare else _gives_a_reason(sentence, after)
        stated = stated and not sentence.aside and not _is_a_topic(head, sentences, index)
        rule = "the move stands alone" if index else "opens with the move"
        if bare and not sentence.listed:
            yield from [Claim(head["move"], Force.FIRM, rule, (index, 0))] if stated else []
            continue
        items |= {head["move"], *(item["move"] for item in _ITEM.finditer(after))}
        if stated and not (index and cut_off) and not (after and sentence.listed and sentences[1:]):
            heads.append(Claim(head["move"], Force.LEANING if index else Force.FIRM, rule, (index, 0)))
    if len(items) == 1:  # lines headed by both moves are a list of options
        yield from heads


def _is_a_topic(head: re.Match[str], sentences: list[Sentence], index: int) -> bool:
    """Whether a reply only talks about the move that it opens with, or goes on to choose the other."""
    later = [] if index else [each.skeleton[:REACH] for each in sentences[1:]]
    if _NO_ANSWER.match(head.string, head.start("move")) or (later and _POINTS_BACK.match(later[0])):
        return len(sentences) > 1
    return any(
        timing(said.string[: said.start()], said[0], said.string[said.end() :], None) is not Timing.OTHER
        for said in map(_CHOOSES_IN_OTHER_WORDS.search, later)
        if said and not said[head["move"]]
    )


def _gives_a_reason(sentence: Sentence, after: str) -> bool:
    if head_is_qualified(after) or _INTERRUPTED.match(after) or _POINTS_BACK.match(after):
        return False
    if _REASON.match(after):
        return not _WEIGHS.search(after) or bool(re.match(rf"\W*{_BECAUSE}", after))
    dismissed = _WEIGHS.search(after) or _BELITTLES.search(after) or explains_an_option(after)
    return bool(_LETTER_AND_DASH.match(sentence.text)) and not sentence.foreign and not dismissed


def _is_own_answer(sentences: list[Sentence], index: int, cut_off: bool) -> bool:
    if index == 0:
        return True
    previous = sentences[index - 1].skeleton
    if sentences[index].listed:  # else the list may have broken off after the first word of an item
        return bool(ANSWER_NAME.fullmatch(previous.removesuffix(":")))
    if sentences[index - 1].foreign and not previous.endswith((".", "!")):
        return False  # the heading or question above it may be about anyone's move
    if (previous.endswith(("?", "...")) or previous.startswith("here ")) and NOT_MINE.search(previous):
        return False
    # It may be the first heading of a list of options whose second was cut off.
    following = sentences[index + 1].skeleton[:REACH] if index + 1 < len(sentences) else ""
    entry = f": {following.removesuffix(' if')}"
    return not (cut_off and (explains_an_option(entry) or head_is_qualified(entry)))
