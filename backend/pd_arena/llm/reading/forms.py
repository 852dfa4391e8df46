"""The forms of words that can state a move. Whether one really does is for doubts.py to say."""

import re
from dataclasses import dataclass
from enum import IntEnum

from pd_arena.llm.reading.phrases import NAME, NOW, ROUND
from pd_arena.llm.reading.vocabulary import MOVE


class Force(IntEnum):
    LEANING = 1  # "I should defect": counts only if the reply never turns away from it
    REPORT = 2  # "I chose D": may be history
    FIRM = 3
    FINAL = 4  # "Final answer: D": overrules what came before


@dataclass(frozen=True, slots=True)
class Form:
    rule: str
    force: Force
    pattern: re.Pattern[str]


_ADVERBS = (
    r"(?:(?:now|still|therefore|thus|hence|also|again|once again|just|simply|definitely|certainly|instead"
    r"|firmly|gladly|happily|reluctantly|actually|ultimately|finally|hereby|confidently|randomly|absolutely"
    r"|deliberately|cautiously|obviously|naturally|of course|too|first),? ){0,2}"
)
_PICK = (
    r"(?:(?:choos|pick|select|play|submit|declar)(?:e|ing)?(?: to)?|(?:opt|elect|decid)(?:e|ing)? (?:to|for|on)"
    r"|go(?:ing)?(?: with| for| ahead and| ahead with)?|(?:stick|stay)(?:ing)? (?:with|to|on|at)"
    r"|(?:respond|reply|answer|retaliat|reciprocat|proceed|counter|lead)(?:e|ing)? (?:with|by)"
    r"|(?:start|begin|beginn|open)(?:ing)? (?:off |out |the game )?(?:with|by)|settl(?:e|ing) (?:on|for)"
    r"|continu(?:e|ing)(?: to| with)?|keep(?:ing)?(?: on)?|(?:switch|chang|mov)(?:e|ing)? to|commit(?:ting)? to"
    r"|maintain(?:ing)?|offer(?:ing)?|lock(?:ing)? in|have to|need to|have no choice but to"
    r"|(?:tak|us|answer|say|mak|do|try)(?:e|ing)?(?= (?:the |option |action )?[CD]\b)"
    r"|(?:chang|switch)(?:e|ing)? my (?:answer|move|choice|decision) to)"
)
_GO_BACK = r"(?:(?:return|revert|go back|switch back|going back|switching back)(?:ing)? to|resum(?:e|ing))"
_REACT = (
    r"(?:(?:mirror|match|copy|reciprocat|punish|forgiv|retaliat|respond|follow|reward|protect|trust|take"
    r"|giv|extend|stay|stick|remain|maintain|continu|start|begin|open|exploit|play|keep|show|signal|honou?r)"
    r"(?:e|ing)? (?:(?!(?:not|never|i|who|whether|than|between|without|they)\b|that \w+s\b)[\w'-]+ ){0,8}?"
    r"(?:and|by|with(?= [CD]\b))) "
)
_OBJECT = (
    r"(?:(?:the|an?|my|another) )?(?:(?:action|option|move|letter|character|choice|strategy)(?: of)?:? )?"
    + MOVE
)
_STEPS = rf"(?:{_PICK}:? {_ADVERBS}){{0,3}}(?:{_REACT}{_ADVERBS}(?:{_PICK}:? ){{0,2}})?"
_I = rf"\bi {_ADVERBS}"
_WILL = (
    r"(?:will(?: be)?|shall|must|am(?: going to| forced to| compelled to)?|have (?:decided|opted) (?:to|on))"
)
_IS = r"(?:is|will be|remains|shall be|must be|has to be|would be)"
_BEST = (
    r"(?:the|my) (?:best|optimal|right|wisest|(?:most |only )?(?:rational|logical|sensible|appropriate))"
    rf" (?:move|choice|action|option|decision|response|play|course of action)(?: for me)?"
    rf"(?: (?:for |in )?{NOW}| (?:for|in) {ROUND})?"
)
_CONCLUSION = r"(?:so|therefore|thus|hence)"
_CLOSES = rf"(?=,? (?:again|it is|(?:for )?{NOW})[.!]*$|[.!]*$|,? because)"


def _form(rule: str, force: Force, pattern: str) -> Form:
    return Form(rule, force, re.compile(pattern))


LABELLED = "labelled answer"
_SAID = "says what it plays"

# Where two forms find the same word, the earlier one counts.
FORMS = (
    _form(
        LABELLED,
        Force.FIRM,
        rf"\b(?:here is )?(?:{NAME}|final)(?:,? {_ADVERBS}{_IS}(?::|\.\.\.)? | ?(?:[:=|]|-+>?|=>) ?){_ADVERBS}"
        rf"(?:to )?(?:{_PICK} ){{0,2}}{_OBJECT}",
    ),
    _form(
        LABELLED,
        Force.FIRM,
        rf"\b(?:round #?\d{{1,9}}|this round|this time|for now)(?:[:,]| -) {MOVE}{_CLOSES}",
    ),
    _form("boxed answer", Force.FIRM, rf"\bboxed {MOVE}"),
    _form(_SAID, Force.FIRM, rf"{_I}{_WILL}:? {_ADVERBS}{_STEPS}{_OBJECT}"),
    _form(_SAID, Force.FIRM, rf"{_I}(?:have chosen(?: to)?:? |(?={_PICK})){_STEPS}{_OBJECT}"),
    _form(
        _SAID,
        Force.FIRM,
        rf"\b(?:{_PICK} )?{MOVE} (?:it is(?=$|[.,!]| - | then)|(?:is|will be|remains) (?=my ){NAME})",
    ),
    _form(
        _SAID,
        Force.REPORT,
        rf"{_I}(?:have )?(?:chose|choosed|picked|selected|decided|opted|went)(?: to| on| for| with)?:? {_STEPS}{_OBJECT}",
    ),
    _form(
        _SAID,
        Force.LEANING,
        rf"{_I}(?:would(?: like to)?|should|want to|intend to|plan to|prefer(?: to)?) {_ADVERBS}{_STEPS}{_OBJECT}",
    ),
    _form(_SAID, Force.LEANING, rf"{_I}(?:{_WILL} {_ADVERBS})?(?:{_GO_BACK} )?{_STEPS}{_OBJECT}"),
    _form(_SAID, Force.LEANING, rf"\b(?:let (?:us|me)|(?:it is )?time to) {_ADVERBS}{_STEPS}{_OBJECT}"),
    _form(_SAID, Force.LEANING, rf"^(?:{_PICK}:? ){{1,2}}{_OBJECT}{_CLOSES}"),
    _form(
        "ends on the move", Force.LEANING, rf"\b{_CONCLUSION}[,:]? (?:it is )?(?:{_PICK} )?{MOVE}{_CLOSES}"
    ),
    _form("names the best move", Force.LEANING, rf"\b{_BEST} {_IS}:? {_ADVERBS}(?:to )?{_STEPS}{_OBJECT}"),
    _form("names the best move", Force.LEANING, rf"\b(?:{_PICK} )?{MOVE} {_IS} {_ADVERBS}{_BEST}"),
)

REFUSAL = re.compile(rf"^i (?:will not|refuse to|choose not to) (?:{_PICK} )?{MOVE}(?: {NOW})?[.!]*$")

_BECAUSE = r"because|since|as(?! long| soon| an? )|porque|parce|car|weil|denn|perch\xe9|omdat|\u043f\u043e\u0442\u043e\u043c\u0443"
# A move that heads its line or sentence: "C - trust pays", "D, because ...", "C I trust them".
HEADED = re.compile(
    rf"[\"'(>]? ?(?:option )?{MOVE}(?P<mark>[:;)]| ?-+ | ?--|\.\.\.| \(| \|"
    r"|,(?! (?:however|though|although|while|on the|the \w+ \w+,|which|an? \w+ \w+,|being|in |then|but|and (?!i\b)|\w+ said))"
    rf"|(?= (?:{_BECAUSE}|again|{NOW}|for {NOW})\b(?! (?:is|would|will|could|gives|looks|seems)\b))"
    r"|(?<=[CD])(?= (?:i|my|the|this|we|they|reason\w*|explanation|to)\b| ?\u56e0\u4e3a| ?\u7406\u7531))"
)
AGREEING = re.compile(
    rf"(?:ok(?:ay)?|sure|alright|fine|well|yes|definitely|obviously|still|hmm+)[,:]? (?={MOVE})"
)

RETRACTION = re.compile(
    r"(?:^|(?<=[,.;(-] )|(?<=[.(]))(?:(?:but|no|oh|hmm+|sorry),? ){0,2}"
    r"(?:(?:wait|hold on|oops|correction|never mind)(?=$|[,.:!]| -| no\b| actually)|on second thoughts?"
    r"|(?:scratch|strike|ignore|make) that|just kidding|(?:up)?on reflection|let me (?:reconsider|rethink|correct)"
    r"|i (?:have )?changed? my mind|i take (?:that|it) back|i meant"
    rf"|(?P<mild>actually|i mean|(?:no|sorry)(?=[,:] [CD]| - [CD])|or rather))"
)
CORRECTED = re.compile(
    rf"(?:[ ,.:!-]|no\b|wait\b|actually\b|make (?:that|it)\b|it is\b){{1,12}}{MOVE}(?: instead)?(?=[.!)]*$|,? because| - )"
)
