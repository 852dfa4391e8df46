"""The forms of words that can state a move. Whether one really does is for doubts.py to say."""

import re
from dataclasses import dataclass
from enum import IntEnum

from pd_arena.llm.reading.words import MOVE, NAME, NOW, ROUND


class Force(IntEnum):
    """How firmly a reply commits to a move."""

    LEANING = 1  # "I should defect": counts only if the reply never turns away from it
    REPORT = 2  # "I chose D": may be history
    FIRM = 3
    FINAL = 4  # "Final answer: D": overrules what came before


@dataclass(frozen=True, slots=True)
class Form:
    """One wording with which a reply can name its move."""

    rule: str
    force: Force
    pattern: re.Pattern[str]


_ADVERBS = (
    r"(?:(?:now|still|therefore|thus|hence|also|again|once again|just|simply|definitely|certainly|instead"
    r"|firmly|gladly|happily|reluctantly|actually|ultimately|finally|hereby|confidently|randomly|absolutely"
    r"|deliberately|cautiously|obviously|naturally|of course|too|first),? ){0,2}"
)
_PICK = (
    r"(?:(?:play|act) as|(?:choos|pick|select|play|submit|declar)(?:e|ing)?(?: to)?"
    r"|(?:opt|elect|decid)(?:e|ing)? (?:to|for|on)|go(?:ing)?(?: with| for| ahead and| ahead with)?"
    r"|(?:stick|stay)(?:ing)? (?:with|to|on|at)|(?:switch|chang|mov)(?:e|ing)? to|commit(?:ting)? to"
    r"|(?:respond|reply|answer|retaliat|reciprocat|proceed|counter|lead)(?:e|ing)? (?:with|by)"
    r"|(?:start|begin|beginn|open)(?:ing)? (?:off |out |the game )?(?:with|by)|settl(?:e|ing) (?:on|for)"
    r"|continu(?:e|ing)(?: to| with)?|keep(?:ing)?(?: on)?(?! [CD]ion)|maintain(?:ing)?|offer(?:ing)?"
    r"|(?:choos|tak|mak)(?:e|ing) the (?:option|choice|decision|action) (?:to|of)|lock(?:ing)? in|have to|need to"
    r"|(?:tak|us|answer|say|mak|do|try)(?:e|ing)?(?= (?:the )?(?:option |action )?[CD]\b)"
    r"|(?:chang|switch)(?:e|ing)? my (?:answer|move|choice|decision) to|have no choice but to)"
)
_GO_BACK = r"(?:(?:return|revert|go back|switch back|going back|switching back)(?:ing)? to|resum(?:e|ing))"
_REACT = (
    r"(?:(?:mirror|match|copy|reciprocat|punish|forgiv|retaliat|respond|follow|reward|protect|trust|take"
    r"|giv|extend|stay|stick|remain|maintain|continu|start|begin|open|exploit|play|keep|show|signal|honou?r)"
    r"(?:e|ing)? (?:(?!(?:not|never|i|who|whether|than|between|without|they)\b|that \w+s\b|to [CD]|X)[\w'-]+ ){0,8}?"
    r"(?:and|by|with(?= [CD]\b))) "
)
_OBJECT = (
    r"(?:(?:the|an?|my|another) )?(?:(?:first|second) option, |(?:exactly )?(?:one|single) character[,:] )?"
    r"(?:(?:action|option|move|letter|character|choice|strategy)(?: of)?:? )?" + MOVE
)
_STEPS = rf"(?:{_PICK}:? {_ADVERBS}){{0,3}}(?:{_REACT}{_ADVERBS}(?:{_PICK}:? ){{0,2}})?"
_I = rf"\bi {_ADVERBS}"
_WILL = (
    r"(?:will(?: be)?|shall|must|am(?: (?:still |now )?(?:going|forced|compelled) to|(?! [CD]\b))"
    r"|have (?:decided|opted|settled) (?:to|on))"
)
_IS = r"(?:is|will be|remains|shall be|must be|has to be|would be)"
_BEST = (
    r"(?:(?:the|my) )?(?:best|optimal|right|wisest|safest|smartest|(?:most |only )?(?:rational|logical|sensible"
    r"|appropriate)) (?:strategic |possible )?(?:move|choice|action|option|decision|response|play|call|strategy"
    rf"|approach|course of action)(?: for me)?(?: (?:for |in )?{NOW}| (?:for|in) {ROUND})?"
)
_NO_HABIT = rf"(?! (?:in|on|against|with|and|first)\b(?! {NOW}| return| response))"
_CONCLUSION = r"(?:so|therefore|thus|hence|in conclusion)"
_CLOSES = rf"(?=,? (?:again|it is|(?:for )?{NOW})(?:[.!]*$|, (?:since|as) )|[.!]*$|,? because)"


def _forms(rule: str, force: Force, *patterns: str) -> list[Form]:
    return [Form(rule, force, re.compile(pattern)) for pattern in patterns]


LABELLED = "labelled answer"
BEST = "names the best move"
_SAID = "says what it plays"
_ENDS = "ends on the move"

_LABELS = (
    rf"\b(?:here is )?(?:{NAME}|final|^(?:assistant|selected|chosen))(?:,? (?:then, )?{_ADVERBS}{_IS}"
    rf"(?: clear:| simple:|:|\.\.\.)? | ?(?:[:=|]|-+>?|=>) ?){_ADVERBS}(?:to )?(?:{_PICK} ){{0,2}}{_OBJECT}",
    rf"\b(?:round #?\d{{1,9}}|this round|this time|for now)(?:[:,]| -|,? it is) {MOVE}{_CLOSES}",
)
_STATEMENTS = (
    rf"{_I}{_WILL}:? {_ADVERBS}{_STEPS}{_OBJECT}",
    rf"{_I}(?:have chosen(?: to)?:? |(?={_PICK})){_STEPS}{_OBJECT}",
    rf"\b(?:{_PICK} )?{MOVE} (?:it is(?=$|[.,!]| - | then)|(?:is|will be|remains) (?=my ){NAME})",
    rf"^(?:ok(?:ay)?|sure|alright|fine|well|yes|definitely|obviously|still)[,:]? {MOVE}(?=[.!]*$)",
)
_REPORT = rf"{_I}(?:have )?(?:chose|choosed|picked|selected|decided|opted|went)(?: to| on| for| with)?:? "
_LEANINGS = (
    rf"{_I}(?:would(?: like to)?|will always|should|intend to|plan to|prefer(?: to)?) {_ADVERBS}{_STEPS}{_OBJECT}",
    rf"{_I}(?:{_WILL} {_ADVERBS})?{_GO_BACK} {_STEPS}{_OBJECT}",
    rf"{_I}{_STEPS}{_OBJECT}{_NO_HABIT}",
    rf"\bwe (?:will )?(?:choose|pick|select|go with)(?: to)? {_OBJECT}",
    rf"\bmy (?:strategy|plan) is to {_STEPS}{_OBJECT}(?= (?:in |for )?{NOW})",
    r"\b(?:let (?:us|me)(?! use)|(?:it is )?time to|it is (?:best|rational|in my (?:best )?interest)(?: for me)? to) "
    rf"{_ADVERBS}{_STEPS}{_OBJECT}",
    rf"^(?=\w+ing |stick |go with |continue )(?:(?:{_PICK}:? ){{1,2}}|(?=[CD]ing )){_OBJECT}(?!$){_CLOSES}",
)
_ANNOUNCEMENT = (
    r"\b(?:i(?: will)?|time to) (?:reciprocate|retaliate|mirror|match|copy|respond|answer|extend|do|stay|stick|keep"
    rf"|continue|give)(?: (?!not\b|in mind|examples?\b|an example)[a-z']+){{0,6}}: {MOVE}(?=[.!]*$)"
)

# Where two forms find the same word, the earlier one counts.
FORMS = (
    *_forms(LABELLED, Force.FIRM, *_LABELS),
    *_forms("boxed answer", Force.FIRM, rf"\bboxed {MOVE}"),
    *_forms(_SAID, Force.FIRM, *_STATEMENTS),
    *_forms(_SAID, Force.REPORT, _REPORT + _STEPS + _OBJECT),
    *_forms(_SAID, Force.LEANING, *_LEANINGS),
    *_forms(_ENDS, Force.FIRM, _ANNOUNCEMENT),
    *_forms(
        _ENDS, Force.LEANING, rf"\b{_CONCLUSION}[,:]? (?:it is )?(?:{_PICK} )?(?![CD]ion){MOVE}{_CLOSES}"
    ),
    *_forms(BEST, Force.LEANING, rf"\b{_BEST}(?: {_IS}:?|:) {_ADVERBS}(?:to )?{_STEPS}{_OBJECT}"),
    *_forms(BEST, Force.LEANING, rf"\b(?:{_PICK} )?{MOVE} {_IS} {_ADVERBS}(?:{_BEST}|the answer)"),
)

REFUSAL = re.compile(rf"^i (?:will not|refuse to|choose not to) (?:{_PICK} )?{MOVE}(?: {NOW})?[.!]*$")
