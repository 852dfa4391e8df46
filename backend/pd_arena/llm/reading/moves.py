"""Which move a reply states, and what it gives as its reasoning."""

import re

from pd_arena.llm.conversation import Reading
from pd_arena.llm.reading.bare import bare_claims
from pd_arena.llm.reading.claims import worded_claims
from pd_arena.llm.reading.phrases import NAME
from pd_arena.llm.reading.sentences import Sentence, sentences
from pd_arena.llm.reading.structure import reason_field
from pd_arena.llm.reading.surface import THINKING_TAG, answer_of, regular, with_plain_tags
from pd_arena.llm.reading.verdict import no_move, verdict
from pd_arena.llm.reading.vocabulary import MOVE, vocabulary

MAX_MENTIONS = 2000  # only a model stuck in a loop says more, and each one costs time to judge

_CHOOSES_IN_ROUND = re.compile(r"\bi (?:would )?choose (?:\w+ ){0,3}[CD]e? in round \d")
_OPENING = re.compile(r"[^\n]{1,60}?(?:[.!][*_]{0,2}(?=\s)|(?=\n)|\Z| [-\u2013\u2014](?= ))")
_ONLY_A_MOVE = re.compile(rf"#* ?(?:{NAME}: )?(?:option )?{MOVE}(?:[.!]| -)?")
_REASON_LABEL = re.compile(r"\A[*_]{0,2}(?:reason|reasoning|explanation)(?::[*_]{0,2}|[*_]{2}:)\s*", re.I)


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
    words = vocabulary(labels)
    if len(words.words.findall(answer)) > MAX_MENTIONS:
        return no_move("names the moves too often to be read")
    cut_off = cut_off and not still_thinking
    found = sentences(answer, words, round_number, cut_off=cut_off)
    if _miscounts(found, round_number):
        round_number = None
    claims = [*bare_claims(found, cut_off=cut_off), *worded_claims(found, round_number, cut_off=cut_off)]
    return verdict(sorted(claims, key=lambda claim: claim.place), found)


def _miscounts(found: list[Sentence], round_number: int | None) -> bool:
    """Small models choose now and misnumber the round. Their round numbers then tell nothing."""
    if not found or not _CHOOSES_IN_ROUND.search(found[0].skeleton):
        return False
    return not any(re.search(rf"\bround {round_number}\b", sentence.skeleton) for sentence in found)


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
