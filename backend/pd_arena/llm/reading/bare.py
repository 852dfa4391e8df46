"""Moves that are a sentence by themselves, or head one: "C", "D - they defected"."""

import re
from collections.abc import Iterator

from pd_arena.llm.reading.claims import Claim
from pd_arena.llm.reading.doubts import REACH, explains_an_option, head_is_qualified
from pd_arena.llm.reading.forms import Force
from pd_arena.llm.reading.phrases import NOT_MINE, NOW
from pd_arena.llm.reading.sentences import BARE, Sentence
from pd_arena.llm.reading.vocabulary import MOVE

_BECAUSE = (
    r"because|since|as(?! long| soon| an? )|porque|parce|car|weil|denn|perch\xe9"
    r"|omdat|\u043f\u043e\u0442\u043e\u043c\u0443"
)
# A move that heads its line or sentence: "C - trust pays", "D, because ...", "C I trust them".
_HEADED = re.compile(
    rf"[\"'(>]? ?(?:option (?![CD]:))?{MOVE}(?P<mark>[:;)]| ?-+ | ?--|\.\.\.| \(| \|"
    r"|,(?! (?:however|though|although|while|on the|which|(?:the|an?|my|their) [^,]{1,40},(?! so | and | i )"
    r"|being|in |then|but|and (?!i\b)|\w+ said))"
    rf"|(?= (?:{_BECAUSE}|again|{NOW}|for {NOW})\b(?! (?:is|would|will|could|gives|looks|seems)\b))"
    r"|(?<=[CD])(?= (?:i|my|the|this|we|they|reason\w*|explanation|to)\b| ?\u56e0\u4e3a| ?\u7406\u7531))"
)
_AGREEING = re.compile(
    rf"(?:ok(?:ay)?|sure|alright|fine|well|yes|definitely|obviously|still|hmm+)[,:]? (?={MOVE})"
)
_ITEM = re.compile(rf"(?:[,;]|\bor|\band) {MOVE}(?:[:,]| - | \(| to | and | for )")
_TOPIC = re.compile(r"[CD]i")  # "Cooperation" or "Defecting" at the head of a text is its subject


def bare_claims(sentences: list[Sentence], *, cut_off: bool) -> Iterator[Claim]:
    heads: list[Claim] = []
    items: set[str] = set()
    for index, sentence in enumerate(sentences):
        skeleton = sentence.skeleton
        start = agreeing.end() if (agreeing := _AGREEING.match(skeleton)) else 0
        bare = BARE.fullmatch(skeleton, start)
        head = bare or _HEADED.match(skeleton, start)
        if not head or (sentence.aside and bare):
            continue
        rule = "the move stands alone" if index else "opens with the move"
        topic = _TOPIC.match(skeleton, head.start("move")) and not (bare and index == len(sentences) - 1)
        if bare and not sentence.listed:
            if not topic and _is_own_answer(sentences, index, cut_off=cut_off):
                yield Claim(bare["move"], Force.FIRM, rule, (index, start))
            continue
        after = "" if bare else skeleton[head.start("mark") :][:REACH]
        items |= {head["move"], *(item["move"] for item in _ITEM.finditer(after))}
        if sentence.aside or topic or after.endswith("?") or head_is_qualified(after):
            continue
        # A finished sentence behind the very letter that was asked for is its reason.
        answers = index == 0 and not cut_off and skeleton[1:2] == ":" and after.endswith(".")
        if explains_an_option(after) and not answers:
            continue
        if index == 0:
            heads.append(Claim(head["move"], Force.FIRM, rule, (index, start)))
        elif not cut_off and (bare or not sentence.listed):
            heads.append(Claim(head["move"], Force.LEANING, rule, (index, start)))
    if len(items) == 1:  # lines headed by both moves are a list of options
        yield from heads


def _is_own_answer(sentences: list[Sentence], index: int, *, cut_off: bool) -> bool:
    if index == 0:
        return True
    previous = sentences[index - 1].skeleton
    if (previous.endswith(("?", "...")) or previous.startswith("here ")) and NOT_MINE.search(previous):
        return False
    # It may be the first heading of a list of options whose second was cut off.
    following = sentences[index + 1].skeleton[:REACH] if index + 1 < len(sentences) else ""
    entry = f": {following.removesuffix(' if')}"
    return not (cut_off and (explains_an_option(entry) or head_is_qualified(entry)))
