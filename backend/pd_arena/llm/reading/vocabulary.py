"""The words that name a move, and the skeleton of a sentence that the rules are written against.

A skeleton is in lower case, without markup or contractions. Its only capitals are the moves:
C or D for a letter or label, Ce for "cooperate", Cing for "cooperating", Cion for "cooperation",
and X for a pair ("C or D", "(C,C)") or a letter glossed as the other move. So no rule knows the labels.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from pd_arena.llm.reading.surface import regular

MOVE = r"(?P<move>[CD])(?:e|ing|ion)?\b"
ANY_MOVE = r"[CD](?:e|ing|ion)?\b"

_LETTER = "A-Za-z0-9\xc0-\u024f\u0400-\u04ff"
_NATURAL = r"(?P<stem>co-?operat|co\xf6perat|defect)(?P<ending>e|ing|ion|or|)"
_HELD = {"C": "\ue000", "D": "\ue001"}  # keeps the moves apart while the rest goes to lower case
_RELEASED = str.maketrans({held: move for move, held in _HELD.items()})

# A label such as "A", "I" or "keep" is also an ordinary word, unless one of these comes next.
_AFTER_A_LABEL = re.compile(
    r"(?!\s+\w|'\w)|\s+(?:because|since|as|is|or|and|vs|again|now|here|seems|looks|gives|yields"
    r"|(?:in |for )?this (?:round|time|turn))\b",
    re.I,
)
_STARTS_A_CLAUSE = re.compile(r"(?:^|[:.(-])[\s*_\"']*$")

_MARKUP = re.compile(
    r"\\(?:text\w{0,4}|math\w{2,4})\b|\\[()]|[*_`$\\{}\[\]\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]"
)
_WRAPPED = re.compile(rf"[\"'<] ?({ANY_MOVE}[.,!]?) ?[\"'>]")
_QUOTED_KEY = re.compile(r'"([a-z ]{1,30})":')
_SPACE_BEFORE_MARK = re.compile(r" (?=[.,;:!?)])|(?<=\() ")
_CONTRACTION = re.compile(r"'(?:ll|m|d|ve)\b|\b(?:won't|can't|let's|it's|here's|that's|gonna)|n't\b")
_EXPANDED = {
    "'ll": " will",
    "'m": " am",
    "'d": " would",
    "'ve": " have",
    "n't": " not",
    "gonna": "going to",
    "won't": "will not",
    "can't": "cannot",
    "let's": "let us",
    "it's": "it is",
    "here's": "here is",
    "that's": "that is",
}
_PERSON = re.compile(r"\b(?:act as|play as|be) an? ([CD])or\b|[CD]or\b")
_GLOSS = re.compile(
    rf"(?:\((?=[CD]\) [CD]))?\b({ANY_MOVE})(?: ?\((?:for |to |i\.e\.,? )?({ANY_MOVE})\)"
    rf"|(?: ?[-:,/=)] ?| for | )({ANY_MOVE})(?=$|[.,;:!)]| - | because))"
)
_PAIR = re.compile(
    r"\b[CD](e|ing|ion|)(?:(?:,? (?:or|vs\.?|versus) (?:to )?| and | ?[/,|&-] ?| )[CD]\1\b){1,20}"
)
_NATURAL_FORM = re.compile(r"[CD](?:e|ing|ion)\b")
_BRACKETED = re.compile(rf"(?:^|(?<= ))\(({ANY_MOVE})\)")


@dataclass(frozen=True, slots=True)
class Vocabulary:
    words: re.Pattern[str]
    relabelled: bool

    def skeleton(self, sentence: str) -> str:
        text = self.words.sub(self._held, sentence).lower().translate(_RELEASED)
        text = _QUOTED_KEY.sub(r"\1:", " ".join(_MARKUP.sub(" ", text).split()))
        text = _CONTRACTION.sub(lambda found: _EXPANDED[found[0]], _WRAPPED.sub(r"\1", text))
        text = _PERSON.sub(lambda found: f"{found[1]}e" if found[1] else "one", text)
        text = _GLOSS.sub(_glossed, _SPACE_BEFORE_MARK.sub("", text))
        if self.relabelled:  # "cooperate" may gloss a label, but is no move by itself
            text = _NATURAL_FORM.sub("it", text)
        return _BRACKETED.sub(r"\1", _PAIR.sub("X", text))

    def _held(self, word: re.Match[str]) -> str:
        if word["stem"]:
            return _HELD["D" if word["stem"][0] in "dD" else "C"] + (word["ending"] or "e")
        if self.relabelled and _is_ordinary_word(word):
            return word[0]
        return _HELD["C" if word["C"] else "D"]


def _is_ordinary_word(word: re.Match[str]) -> bool:
    if _AFTER_A_LABEL.match(word.string, word.end()):
        return False
    if len(word[0]) == 1 and word[0] not in "AaIi":
        return False
    before = word.string[max(0, word.start() - 8) : word.start()]
    return word[0].islower() or word[0] == "I" or bool(_STARTS_A_CLAUSE.search(before))


def _glossed(found: re.Match[str]) -> str:
    first, second = found[1], found[2] or found[3]
    if found[3] and (len(first) == 1) == (len(second) == 1):
        return found[0]
    return first[0] if first[0] == second[0] else "X"


@lru_cache(maxsize=64)
def vocabulary(labels: tuple[str, str] | None) -> Vocabulary:
    words = [regular(label).lower().split() for label in labels or "CD"]
    if words == [["cooperate"], ["defect"]]:
        words = [["c"], ["d"]]
    patterns = {
        move: r"\s+".join(map(re.escape, label)) if label and words[0] != words[1] else "(?!)"
        for move, label in zip("CD", words, strict=True)
    }
    longest_first = sorted(patterns, key=lambda move: -len(patterns[move]))
    either = "|".join(f"(?P<{move}>{patterns[move]})" for move in longest_first)
    whole = rf"(?<![{_LETTER}])(?<![{_LETTER}]')(?:{either}|{_NATURAL})(?![{_LETTER}]|'[{_LETTER}])"
    return Vocabulary(re.compile(whole, re.I), relabelled=words != [["c"], ["d"]])
