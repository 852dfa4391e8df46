"""Why words that have the form of a move may not state one: conditions, other rounds, other speakers."""

import re
from enum import Enum, auto

from pd_arena.llm.reading.words import NAME, NOW, SOMEONE_ELSES_WORDS

REACH = 400  # characters looked at on each side, which bounds the work on an endless sentence


class Timing(Enum):
    """Which round a sentence speaks of."""

    NOW = auto()  # said to be this round's
    UNSAID = auto()
    UNSURE = auto()  # "next round" or "round 4" may or may not be the one being asked about
    OTHER = auto()


_CONDITION = re.compile(
    r"\b(?:(?<!even )if|unless|when|whenever|once(?! again| more|[.,]|$)|(?:as|so) (?:long|soon) as|provided|whether"
    r"|suppose|supposing|assuming|assume|imagine|otherwise|else|in case|depend\w+|either|alternatively|hypothetically"
    r"|in (?:that|which|such an?) (?:case|event|scenario|situation)|(?:scenario|case|option) \w(?::| -)"
    r"|should (?:they|the|my|you|he|she|it)|(?:were|had) (?:i|they)|anyone|whoever|those who|heads:|tails:"
    r"|(?:every|each) time|any time(?!,)|(?:after|on|upon|following) (?:a|any|each|every) (?:[CD]|betrayal))"
)
_HEDGE = re.compile(
    r"\b(?:maybe|perhaps|possibly|probably|might|sometimes|occasionally|usually|normally|typically|generally|rarely"
    r"|ordinarily|often|by default|in general|in theory|in principle|ideally|on paper|tentatively|at first|hardly"
    r"|one-shot|one-off|single[- ](?:round|shot|game)|short[- ](?:term|run)|(?:of|half) the time|probability)\b|%"
)
_OTHER_TIME = re.compile(
    r"\b(?:later|afterwards?|eventually|subsequent\w*|thereafter|future|soon|tomorrow|previous\w*|earlier|before"
    r"|originally|so far|last|final rounds?|following rounds?|at the end|endgame|next time|rounds \d"
    r"|after (?:this|that|which|round|a|one|two|\d)|in (?:a few|two|three|\d+) (?:rounds|turns))\b"
)
_NEXT = re.compile(r"\b(?:next|upcoming)\b")
_FIRST = re.compile(r"\b(?:first|initially|opening|start(?:ing)?|begin(?:ning)?|open)\b")
_NUMBERED = re.compile(r"\b(?:round|turn) #?(\d{1,9})\b|\b(\d{1,9})(?:st|nd|rd|th) round")
_ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_ORDINAL = re.compile(rf"\b({'|'.join(_ORDINALS)}) round")
_NOW = re.compile(NOW)

_CONCLUSIONS = ("boxed", "so", "thus", "hence", "therefore", "in conclusion")
_CLAUSE_START = re.compile(
    r"(?:^[\"'(|]?|[,;:(|]|\.\.\.|->|(?:^| )-|\b(?:so|and|but|yet|therefore|thus|hence|now|is why|reason|round|time"
    r"|turn|round \d+|[a-z]{3,15}ly(?<!likely)|i (?:think|believe|guess|feel|am afraid|have decided)(?: that)?)) ?$"
)
_GROUNDS_WITHOUT_COMMA = re.compile(
    r"(?:since|because|as|given|based on|considering|after|despite|in|for|to) (?:(?!\b(?:think|believ|expect"
    r"|know|hop|assum|mean|fear|that\b|not\b)).)*$"
)
_NEW_THOUGHT = re.compile(r"(?:[,;-] (?:and )?so|\btherefore|\bthus|\bhence)\b")
_TURN = re.compile(r"\b(?:but|however|yet)\b|;")
_GROUNDS = re.compile(
    r"\b(?:since|because|as|given|based on|considering|despite|although|though|while|with|which|seeing|to|like(?! this)"
    r"|in (?:light|view|response)|after(?! this| that| which| round)|looking at|following (?!round))\b[^,]*"
    r"|^[^,]*\b(?:opponent|they|we|you)\b[^,]*(?:,|(?:\band|\bso|->) $)"
)
_ANOTHER_VOICE = re.compile(
    r"\b(?:opponent|they|them|their|other player|partner|player \w|message|user|prediction|history)\b[^,:]{0,20}:"
    r"|\b(?:thinks|believes|expects|hopes|assumes|doubt|not (?:think|sure|mean|know))\b(?: that,[^,;]*,)?[^,;]*$"
    r"|\b(?:they|opponent) (?:\w+ )?(?:think|believe|expect|hope|assume|know)\b[^,;]*$"
    r"|^for (?:(?:the|my) opponent|the other player|them|player \w),"
)
_NO_CONDITION = re.compile(
    r"\b(?:regardless of|no matter|not know|not sure|unsure|unclear) (?:if|whether)\b|\bwhether or not\b"
)
_NOT_A_CHOICE = re.compile(
    r"\bor (?:else )?(?:i (?:\w+ ){0,3})[CD]|^, then [CD]\b|^ in response to (?:any|a|every)\b"
    r"|^ (?:to|for|against|in) (?:\w+ ){1,3}and (?:with |to )?[CD]e? (?:to|for|against|in)\b"
    r"|^ to (?:denote|mean|represent|stand for|those|anyone|whoever)\b|^,\"? (?:said|says|they (?:think|say))\b"
)
# The "if" in "Since they retaliate if I defect, I will cooperate" ends with its clause.
_CLOSED_GROUNDS = re.compile(
    r"^(?:since|because) (?!if\b|when)(?:(?!\b(?:that|think|believe|know|and) (?:if|when)\b(?! the game))[^,])*, $"
    r"|^(?:so as not to|to (?:be safe|shield|protect|guard|avoid|minimi[sz]e)) [^,]*, $"
)
_UP_TO_NOW = re.compile(r"\b(?:until|till|up to|before|prior to) (?:now|this round),? $")
_THEN = re.compile(r"\bthen,? ?$")
# In "I will defect to protect myself if they lie", the condition reaches back past the purpose.
_LATE_CONDITION = re.compile(
    r" (?:to|in|and(?! [CD]| i\b| will\b| only\b)) "
    r"(?:(?!\b(?:because|since|as|even|see|test|check|out|that|but|and|\w+ points)\b)[^,;:(])*"
    r"\b(?:if|unless|when|whenever|once|should) (?:they|(?:my|the) opponent|you|needed|necessary|provoked)\b"
)
_A_RULE = re.compile(r" until\b|,? (?:and )?then\b")
_A_SPEAKER = re.compile(
    rf"(?!{NAME}|reason|expla|rational|justif|why|analysis|summary|result|strategy|plan|thought|me:|assistant"
    r"|update|correction|edit|wait|actually|ok|so:|now|final|simple|note|heads|tails)[a-z]+: "
)

_QUALIFIER = (
    r"(?:but )?(?:only |just )?(?:if|unless|provided|when|once|as long|so long|as soon|assuming|should|or|maybe|perhaps"
    r"|probably|later|eventually|next|depending|after(?:wards?| this| that)|in (?:round|the next|the last)|round \d)\b"
)
_CLAUSE_END = re.compile(
    rf"(?:[,;:(]| -+ )(?! ?{_QUALIFIER})|\b(?:(?!{_QUALIFIER})(?:but|(?<!long )(?<!soon )as(?! if)|so)|because|since"
    r"|and|which|to|hoping|given|due|despite|even|while|though|although|regardless|no matter|based|like|until"
    r"|in (?:order|response|return|retaliation|(?:the )?(?:hope|interest)s?)|(?:with|against) (?:the|my) opponent's"
    r"|rather than|instead of|just as|one last|before they"
    r"|(?:after|for|following) (?:their(?! next)|being|last|what|\w+ing|(?:the|my) opponent's|they \w+ed))\b"
)
_PAYOFF = re.compile(r"\b(?:gets?|gives?|yields?|pays?|earns?) (?:\w+ )?\d|\d points?\b|^: \d")
# All that may stand between a move and the end of its clause. Anything else may be a condition.
_HARMLESS = re.compile(
    rf"(?:[ .!,\"')|#\d]|\b(?:{NOW}|this|the|my|our|a|in|on|at|with|against|of|from|current|present|next|upcoming"
    r"|first|second|third|\d*(?:st|nd|rd|th)|\w+th|final|last|one|round|turn|time|move|action|option|strategy|game"
    r"|scenario|case|situation|point|stage|instance|context|iteration|now|again|once|more|too|anyway|around|myself"
    r"|opponent|them|you|other|player|partner|instead|right|away|immediately|back|initially|start|kind|good|faith"
    r"|without hesitation|confidence|prisoner's|dilemma|iterated|not|over|[CD]\w*)\b)*+"
    r"(?:(?:for|out of|by|reason\w*|explanation|i)\b.*)?"
)
_OPEN_CHOICE = re.compile(r"\bor\b|\bafter\b|\bonly\b")


def timing(before: str, words: str, after: str, round_number: int | None) -> Timing:
    """When the move in `words` is played, going by the rest of its sentence. OTHER also means never."""
    starts_a_clause = words.startswith(_CONCLUSIONS) or _CLAUSE_START.search(before)
    if not (starts_a_clause or (words.startswith(("i ", "my ")) and _GROUNDS_WITHOUT_COMMA.match(before))):
        return Timing.OTHER
    if after.rstrip("\"')!").endswith("?") or _NOT_A_CHOICE.search(after):
        return Timing.OTHER
    tail = _CLAUSE_END.split(after, maxsplit=1)[0]
    before = _NO_CONDITION.sub("though", _CLOSED_GROUNDS.sub("", before))
    # The lead is the part of the sentence so far that still governs the move.
    lead = _NEW_THOUGHT.split(before + words if _NEW_THOUGHT.match(f", {words}") else before)[-1]
    turned = _TURN.split(lead)[-1]
    lead = turned if _NOW.search(turned) or _NOW.search(tail) else lead
    if _CONDITION.search(f"{lead} {words} {tail}") or _OPEN_CHOICE.search(tail) or _THEN.search(lead):
        return Timing.OTHER
    if not _HARMLESS.fullmatch(tail) or _UP_TO_NOW.search(lead):
        return Timing.OTHER
    adverbs = _GROUNDS.sub("", turned)
    if SOMEONE_ELSES_WORDS.search(adverbs) or _ANOTHER_VOICE.search(lead):
        return Timing.OTHER
    if _HEDGE.search(f"{adverbs} {tail}") or (words.startswith("i ") and _A_SPEAKER.fullmatch(before)):
        return Timing.OTHER
    when = _when(f"{adverbs} {tail}", words, round_number)
    a_rule = _A_RULE.match(after) and round_number != 1  # "C until they defect" is C only if they have not
    if when is not Timing.NOW and (a_rule or (" will " in words and _LATE_CONDITION.match(after))):
        return Timing.OTHER
    # "One more betrayal and I will defect" is a threat, though it has no "if".
    return Timing.UNSURE if when is Timing.UNSAID and before.endswith(" and ") else when


def _when(adverbs: str, words: str, round_number: int | None) -> Timing:
    clause = f"{adverbs} {words}"
    numbers = {int(found[1] or found[2]) for found in _NUMBERED.finditer(clause)}
    numbers |= {_ORDINALS.index(word) + 2 for word in _ORDINAL.findall(clause)}
    if numbers and round_number is not None:
        return Timing.NOW if numbers == {round_number} else Timing.OTHER
    if numbers and " will " in words:
        return Timing.OTHER
    if _NOW.search(clause) and not _NEXT.search(adverbs) and "after this" not in adverbs:
        return Timing.NOW
    if _OTHER_TIME.search(adverbs):
        return Timing.OTHER
    if _NEXT.search(adverbs):  # models that see the history as the present call this round the next
        chooses = words.startswith("i choose") or ("choose" in words and "for the next" in adverbs)
        return Timing.UNSURE if chooses else Timing.OTHER
    if _FIRST.search(clause) and round_number != 1:
        habit = words.startswith(("i start", "i begin", "i open"))
        return Timing.UNSURE if round_number is None and not habit else Timing.OTHER
    return Timing.UNSURE if numbers or _NEXT.search(words) else Timing.UNSAID


def explains_an_option(after: str) -> bool:
    """Whether what follows a move reads as its entry in a list of options: "C: 3 points if they do too"."""
    return after.startswith(":") and bool(_CONDITION.search(after) or _PAYOFF.search(after))


def head_is_qualified(after: str) -> bool:
    """Whether what follows a move at the head of a sentence takes it back: "C, if they do"."""
    tail = _CLAUSE_END.split(after, maxsplit=1)[0]
    return any(doubt.search(tail) for doubt in (_CONDITION, _HEDGE, _OPEN_CHOICE, _NEXT))
