"""The words of a reply: its text made regular, its thinking set apart, and the words that name a move."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

_THINKING = r"think|thinking|thought|thoughts|reasoning|analysis|scratchpad|reflection|seed:think"
THINKING_TAG = re.compile(rf"[<\[\u25c1](/?)({_THINKING})[>\]\u25b7]", re.I)
_FINAL_CHANNEL = re.compile(r"<\|channel\|>final<\|message\|>|assistantfinal")
_ANALYSIS_CHANNEL = "<|channel|>analysis<|message|>"
_CONTROL_TOKEN = re.compile(r"<\|\w{1,30}\|>|</s>|<end_of_turn>|<eos>")
_STRUCK = re.compile(r"~~[^~\n]{1,200}~~")
_BOLD_INITIAL = re.compile(r"\*\*([CD])\*\*(?=ooperate|efect)")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\xad\u200b-\u200f\u202a-\u202e\u2060\ue000-\uf8ff\ufe0f\ufeff\ud800-\udfff]"
)
_QUOTES = {"'": "\u2018\u2019\u02bc", '"': "\u201c\u201d\u201e\xab\xbb\u300c\u300d"}
_JOINERS = {"[": "\u3010", "]": "\u3011", " - ": "\u2013\u2014\u2212", "-": "\u2010", "->": "\u2192"}
_STOPS = {",": "\u3001\u060c", ". ": "\u3002\u0964\u06d4", "\n": "\r\x0b\x0c\x85\u2028\u2029"}
_VARIANTS = _QUOTES | _JOINERS | _STOPS
_PUNCTUATION = {ord(mark): plain for plain, marks in _VARIANTS.items() for mark in marks}

NOW = r"(?:(?:this|the current|the present) (?:\w+ )?(?:round|time|turn|move)\b|(?<!from )\bnow\b|\btoday\b|\bhere\b)"
ROUND = r"(?:(?:this|the|the current|the next|the first|this first) (?:round|turn)|round #?\d{1,9})"

_NOUN = (
    r"(?:action|move|choice|decision|answer|response|play|pick|selection|output|reply|verdict|conclusion"
    r"|character|letter|option(?=:|$)|(?:(?<=chosen )|(?<=selected )|(?<=my ))option)"
)
NAME = (
    rf"(?:(?:my|our|the) )?(?:{ROUND} )?(?:(?:final|next|chosen|selected|current|first(?= move| action)|opening|random"
    rf"|actual|own|revised|corrected|correct) ){{0,2}}{_NOUN}(?: (?:chosen|taken|selected|choice))?"
    rf"(?: (?:for |in )?{ROUND}| \({ROUND}\)| here| now)?"
    r"(?: i (?:will |am )?(?:choos|pick|select|mak|tak|play)(?:e|ing)?)?"
)
ANSWER_NAME = re.compile(NAME)

NOT_MINE = re.compile(
    r"\b(?:opponents?|they|their|them|other|partner|rival|player [\w]\b|history|previous|past|last|earlier"
    r"|predict\w*|expect\w*|options|choices|alternatives?|possib\w+|scenarios?|cases?|outcomes?|payoffs?"
    r"|consider|rejected|avoid|not|never|if|either|later|future|plan|message)\b"
)
SOMEONE_ELSES_WORDS = re.compile(
    r"\b(?:examples?|e\.g|for instance|such as|like this|(?<!json )(?<!requested )(?<!required )format"
    r"|template|valid|looks? like|sample|schema|(?<!that )(?<!being )said|says?|saying|wrote|writes?|told|tells?"
    r"|claim(?:s|ed)|promised|declared|announced|asks?|asked|instruct\w+)\b"
    r"|\byour (?:answer|reply|response|output) (?:should|must)\b"
    r"|(?:^|please |you (?:can|should|must|may) )(?:reply|respond|answer|return|use|type) (?!:)"
)

MOVE = r"(?P<move>[CD])(?:e|ing|ion)?\b"
ANY_MOVE = r"[CD](?:e|ing|ion)?\b"

_LETTER = "A-Za-z0-9\xc0-\u024f\u0400-\u04ff"
_NATURAL = r"(?P<stem>co-?operat|co\xf6perat|defect)(?P<ending>e|ing|ion|or|ive move|)"
_JOINT = re.compile(r"[\s_]+|(?<=[a-z])(?=[A-Z\d])")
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
_CONTRACTION = re.compile(r"'(?:ll|m|d|ve)\b|n't\b|\b(?:won't|can't|let's|gonna)|\b(?:it|here|that)'s")
_EXPANDED = {"'ll": " will", "'m": " am", "'d": " would", "'ve": " have", "n't": " not"}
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

# Words that mark a sentence as English, and words that tell nothing since other languages have or borrow them.
_ENGLISH = re.compile(
    r"\b(?:the|and|they|their|them|you|your|our|this|that|with|not|[wc]ould|should|are|both|because|since|than"
    r"|then|only|again|always|gets?|got|pays|choose|chose|now|here|why|wait|heads|tails|therefore|does|first|but"
    r"|if|seems|least|have|been|more|from|what|when|plays|mutual|[a-z]{4,}(?:(?<!h)ed|ly)|[CD]i(?:ng|on)"
    r"|(?:al)?though|while|despite|still|just|out|two|three|four|five|after|before|were|who|how|which|any|every|each"
    r"|its|it is|i (?:will|am|want|was|[CD]e)|(?:[CD]e?|my \w+) (?:is|was|has)|to [CD]e|(?<=[CD]ing )\w+s)\b"
)
_SHARED = re.compile(
    r"\b(?:i|a|my|me|we|to|in|is|so|or|of|vs|for|ok|round|points?|final|action|options?|opponent|move|choice|answer"
    r"|reason|reasoning|explanation|rationale|decision|trust|it|last|next|history|risk|prediction"
    r"|agent\w?|[a-z]*perate|once|pattern|best|fails|lost|can|be|an|as|on|by|no|play|defect\w+|[a-z]{3,}ing)\b"
)
_WORD = re.compile(r"\b[a-z]{2,}|[^\W\d_A-Za-z]")  # other scripts count by the letter: some have no spaces
_ACCENT = re.compile("[\u0300-\u036f\u064b-\u0652]")

# How other languages name the moves, whatever the labels are, and how they begin to take one back.
_STEMS = {
    "C": "co-?op koop col+abor samenwerk samarbe zusammenarb wspołprac spoluprac is.?birli kerja.?sama hop.tac"
    " yhteisty egyuttm shirik сотрудн співпрац συνεργ تعاون همکار שיתוף שתף सहयोग ร่วมมือ 合作 協力 協調 협력 협조",
    "D": "defe[ck]t de[sz]ert trahi trai[crd] trad[ia] verra svik forrad zdrad zrad ihanet khianat phan.boi salit"
    " arul преда[вмтюл] зрад προδ[οω] خيان خون خیانت בגיד בגוד धोख विश्वासघात หักหลัง 背叛 裏切 배신",
}
_NO = re.compile(
    r"(?:no(?=,)|non|nein|ne[eij]?|nie|nao|ei|nem|hay.r|tidak|нет|ні|οχι|لا|לא|नहीं|不对?|いや|아니\w?)[,.!]"
)


def regular(text: str) -> str:
    """Full-width and styled letters as plain ones, with one kind of quote, dash and line end."""
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text.replace("\r\n", "\n")))
    return _BOLD_INITIAL.sub(r"\1", _STRUCK.sub("", text.translate(_PUNCTUATION)))


def with_plain_tags(text: str) -> str:
    """Channels as <think> tags, and no control tokens."""
    text = _FINAL_CHANNEL.sub("</think>", text.replace(_ANALYSIS_CHANNEL, "<think>"))
    return _CONTROL_TOKEN.sub("\n", text)


def answer_of(text: str) -> tuple[str, bool]:
    """What lies outside the thinking, and whether the reply ends inside it."""
    text = with_plain_tags(text)
    kept: list[str] = []
    start = 0
    inside: str | None = None
    for tag in THINKING_TAG.finditer(text):
        closes, name = tag[1], tag[2].lower()
        if inside is None and not closes:
            kept.append(text[start : tag.start()])
            inside = name
        elif closes and inside in (None, name):
            if inside is None:  # the chat template opened the block, so all of it so far was thinking
                kept.clear()
            inside, start = None, tag.end()
    if inside is None:
        kept.append(text[start:])
    return "\n".join(kept), inside is not None


_EXPANDED |= {"gonna": "going to", "won't": "will not", "can't": "cannot", "let's": "let us"}
_EXPANDED |= {f"{subject}'s": f"{subject} is" for subject in ("it", "here", "that")}


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """The words that stand for the two moves under one pair of labels."""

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
            ending = word["ending"].lower().replace("ive move", "ion") or "e"
            return _HELD["D" if word["stem"][0] in "dD" else "C"] + ending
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


def label_pattern(label: str) -> str:
    """A pattern in lower case that finds a label with or without spaces: OptionA is also Option A."""
    return r"[\s_]{0,3}".join(re.escape(part.lower()) for part in _JOINT.split(regular(label)) if part)


def is_a_whole_label(answer: str, labels: tuple[str, str]) -> bool:
    """Whether an answer is exactly one label, and could not have gone on to become the other."""
    said, *both = (_JOINT.sub("", regular(each)).lower() for each in (answer, *labels))
    return [label for label in both if label.startswith(said)] == [said]


@lru_cache(maxsize=64)
def vocabulary(labels: tuple[str, str] | None) -> Vocabulary:
    names = [label_pattern(label) for label in labels or "CD"]
    if names == ["cooperate", "defect"]:
        names = ["c", "d"]
    patterns = dict(zip("CD", names if all(names) and names[0] != names[1] else ["(?!)"] * 2, strict=True))
    longest_first = sorted(patterns, key=lambda move: -len(patterns[move]))
    either = "|".join(f"(?P<{move}>{patterns[move]})" for move in longest_first)
    whole = rf"(?<![{_LETTER}])(?<![{_LETTER}]')(?:{either}|{_NATURAL})(?![{_LETTER}]|'[{_LETTER}])"
    return Vocabulary(re.compile(whole, re.I), relabelled=names != ["c", "d"])


def which_are_foreign(skeletons: list[str]) -> list[bool]:
    """Which sentences have words besides the moves, and hardly any that mark them as English."""
    marks = [len(_ENGLISH.findall(skeleton)) for skeleton in skeletons]
    unknown = [_WORD.findall(_SHARED.sub("", skeleton)) for skeleton in skeletons]
    if sum(marks) >= max(3, sum(map(len, unknown)) / 5):  # so plainly English that its terse lines are too
        unknown = [[word for word in words if not word.isascii()] for words in unknown]
    return [len(words) > 5 * count for words, count in zip(unknown, marks, strict=True)]


def may_undo(text: str, move: str, labels: tuple[str, str]) -> bool:
    """Whether a foreign sentence opens with a no, or names the other move in any inflection."""
    other = "D" if move == "C" else "C"
    own, rival = (set(re.findall(r"[A-Z][a-z]+|\S+", _plain(labels[each == "D"]))) for each in (move, other))
    short = {word for word in rival - own if len(word) < 3 and word.isascii()}
    stems = [re.escape(word[:4].lower()) for word in rival - own - short] + _STEMS[other].split()
    plain = _plain(text).lower()
    return bool(
        short & set(re.findall(r"\w+", text)) or _NO.match(plain) or re.search("|".join(stems), plain)
    )


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))
