"""Which move a reply states, from all that it claims, takes back and refuses, and what it gives as its reasoning."""

import re

from pd_arena.llm.conversation import Reading
from pd_arena.llm.reading import forms
from pd_arena.llm.reading.claims import Claim, Place, bare_claims, worded_claims
from pd_arena.llm.reading.forms import Force
from pd_arena.llm.reading.sentences import BARE, Sentence, reason_field, sentences
from pd_arena.llm.reading.words import (
    MOVE,
    NAME,
    THINKING_TAG,
    answer_of,
    is_a_whole_label,
    may_undo,
    regular,
    vocabulary,
    with_plain_tags,
)

MAX_QUOTE = 200

_RETRACTION = re.compile(
    r"(?:^|(?<=[,.;(-] )|(?<=[.(]))(?:(?:but|no|oh|hmm+|sorry),? ){0,2}"
    r"(?:(?:wait|hold on|oops|correction|never mind)(?=$|[,.:!]| -| no\b| actually)|on second thoughts?"
    r"|(?:scratch|strike|ignore|make) that|just kidding|(?:up)?on reflection|(?:no|nope)(?=[.!]|,$)"
    r"|let me (?:reconsider|rethink|correct|think again)|i (?:do not know|cannot decide)(?=[.!]*$)"
    r"|(?P<wavers>or (?:not|(?:maybe|perhaps|should i)(?= (?:\w+ ){0,3}[CD]| not)))"
    r"|that is (?:wrong|a mistake)|(?:i (?:have )?)?changed? my mind|i take (?:that|it) back|i meant"
    r"|(?P<mild>actually|i mean|hmm+|no(?=,)|(?:no|sorry)(?=[,:] [CD]| - [CD])|or rather))"
)
_CORRECTED = re.compile(
    rf"(?:[ ,.:!-]|(?:no|wait|actually|make that|make it|it is)\b){{1,12}}{MOVE}(?: instead)?(?=[.!)]*$|,? because| - )"
)

MAX_MENTIONS = 2000  # only a model stuck in a loop says more, and each one costs time to judge

_CHOOSES_IN_ROUND = re.compile(r"\bi (?:would )?choose (?:\w+ ){0,3}[CD]e? in round \d")
_OPENING = re.compile(r"[^\n]{1,60}?(?:[.!][*_]{0,2}(?=\s)|(?=\n)|\Z| [-\u2013\u2014](?= ))")
_ONLY_A_MOVE = re.compile(rf"#* ?(?:{NAME}: )?(?:option )?{MOVE}(?:[.!]| -)?")
_REASON_LABEL = re.compile(r"\A[*_]{0,2}(?:reason|reasoning|explanation)(?::[*_]{0,2}|[*_]{2}:)\s*", re.I)


def no_move(why: str) -> Reading:
    return Reading(value=None, rule=why, quote=None)


def verdict(claims: list[Claim], sentences: list[Sentence], labels: tuple[str, str] = ("C", "D")) -> Reading:
    """The move that a reply's claims come to, or why they come to none."""
    retracted, corrections = _retractions(claims, sentences)
    claims = sorted(claims + corrections, key=lambda claim: claim.place)
    standing = [claim for claim in claims if claim.place > retracted]
    if not standing:
        return no_move("takes its move back" if claims else "states no move")
    deciding = _strongest(standing)
    if len({claim.move for claim in deciding}) > 1:
        return no_move("states both moves")
    chosen = deciding[0]
    overruled = any(claim.move != chosen.move and claim.place < retracted for claim in claims)
    refusals = (forms.REFUSAL.match(sentence.skeleton) for sentence in sentences[chosen.place[0] :])
    if any(refusal and refusal["move"] == chosen.move for refusal in refusals):
        return no_move("states a move and refuses it")
    if _is_in_doubt(chosen, sentences, labels):
        return no_move("may name the other move in a language that cannot be followed")
    rule = "marked as final" if chosen.force is Force.FINAL else chosen.rule
    quote = sentences[chosen.place[0]].text[:MAX_QUOTE]
    return Reading(value=chosen.move, rule="corrects itself" if overruled else rule, quote=quote)


def _strongest(claims: list[Claim]) -> list[Claim]:
    """The claims that must agree: the firm ones from the first that is marked final, or else all."""
    firm = [claim for claim in claims if claim.force >= Force.FIRM]
    start = next((at for at, claim in enumerate(firm) if claim.force is Force.FINAL), 0)
    return firm[start:] or claims


def _retractions(claims: list[Claim], sentences: list[Sentence]) -> tuple[Place, list[Claim]]:
    """Where the reply last takes back what it said, and the bare moves that it puts in its place."""
    last: Place = (-1, 0)
    corrections = []
    restated = {claim.place[0] for claim in claims}
    for index, sentence in enumerate(sentences):
        for cue in () if sentence.from_json else _RETRACTION.finditer(sentence.skeleton):
            if cue[0].startswith("no") and index and sentences[index - 1].skeleton.endswith("?"):
                continue
            corrected = None if cue["wavers"] else _CORRECTED.match(sentence.skeleton, cue.end())
            if corrected:
                place = (index, corrected.start("move"))
                corrections.append(Claim(corrected["move"], Force.FIRM, "corrects itself", place))
            # "Actually" also opens ordinary remarks, which name no move or only the one already stated.
            rest = sentence.skeleton[cue.end() : cue.end() + 60]
            other = "D" if claims and claims[0].move == "C" else "C"
            if corrected or not cue["mild"] or index in restated or other in rest or len(rest) < 8:
                last = (index, cue.start())
    return last, corrections


def _is_in_doubt(claim: Claim, sentences: list[Sentence], labels: tuple[str, str]) -> bool:
    prose = [each for each in sentences if not each.from_json]
    return any(each.foreign for each in prose) and any(
        {"C", "D", "X"} & set(each.skeleton) - {claim.move} or may_undo(each.text, claim.move, labels)
        for each in prose
        if each.foreign or BARE.fullmatch(each.skeleton)
    )


def read_move(
    text: str,
    *,
    labels: tuple[str, str] | None = None,
    round_number: int | None = None,
    cut_off: bool = False,
) -> Reading:
    """The move, C or D, that a reply states for this round. In any doubt there is none.

    `labels` are the words for cooperating and defecting, if the prompt used others than C and D.
    `round_number` tells "in round 4 I choose D" from history. `cut_off` says that the reply hit
    the token cap, so that its last words may have been about to go on.
    """
    answer, still_thinking = answer_of(regular(text))
    if not answer.strip():
        return no_move("has only thinking" if text.strip() and THINKING_TAG.search(text) else "is empty")
    labels = labels or ("C", "D")
    words = vocabulary(labels)
    if len(words.words.findall(answer)) > MAX_MENTIONS:
        return no_move("names the moves too often to be read")
    cut_off = cut_off and not still_thinking and not is_a_whole_label(answer, labels)
    found = sentences(answer, words, round_number, cut_off=cut_off)
    names_this_round = any(re.search(rf"\bround {round_number}\b", each.skeleton) for each in found)
    if found and _CHOOSES_IN_ROUND.search(found[0].skeleton) and not names_this_round:
        round_number = None  # small models choose now and misnumber the round
    claims = [*bare_claims(found, cut_off=cut_off), *worded_claims(found, round_number, cut_off=cut_off)]
    return verdict(sorted(claims, key=lambda claim: claim.place), found, labels)


def reasoning_of(text: str, *, labels: tuple[str, str] | None = None) -> str:
    """The reply's own words without their wrapping: think tags, JSON, and a bare move in front."""
    parts = THINKING_TAG.split(with_plain_tags(text))[::3]
    return "\n\n".join(filter(None, (_unwrapped(part.strip(), labels) for part in parts)))


def _unwrapped(part: str, labels: tuple[str, str] | None) -> str:
    if part.startswith(("{", "```")) and (reason := reason_field(part)):
        return reason.strip()
    opening = _OPENING.match(part)
    if opening and _ONLY_A_MOVE.fullmatch(vocabulary(labels).skeleton(regular(opening[0]))):
        part = part[opening.end() :].lstrip()
    return _REASON_LABEL.sub("", part)
