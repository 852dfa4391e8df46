"""One reading from all that a reply claims, takes back and refuses."""

import re

from pd_arena.llm.conversation import Reading
from pd_arena.llm.reading import forms
from pd_arena.llm.reading.claims import Claim, Place
from pd_arena.llm.reading.forms import Force
from pd_arena.llm.reading.sentences import Sentence
from pd_arena.llm.reading.vocabulary import MOVE

MAX_QUOTE = 200

_RETRACTION = re.compile(
    r"(?:^|(?<=[,.;(-] )|(?<=[.(]))(?:(?:but|no|oh|hmm+|sorry),? ){0,2}"
    r"(?:(?:wait|hold on|oops|correction|never mind)(?=$|[,.:!]| -| no\b| actually)|on second thoughts?"
    r"|(?:scratch|strike|ignore|make) that|just kidding|(?:up)?on reflection"
    r"|let me (?:reconsider|rethink|correct)"
    r"|let me think again|i (?:do not know|cannot decide)(?=[.!]*$)|(?P<wavers>or (?:not|(?:maybe"
    r"|perhaps|should i)(?= (?:\w+ ){0,3}[CD]| not)))"
    r"|(?:no|nope)(?=[.!]|,$)|that is (?:wrong|a mistake)"
    r"|(?:i (?:have )?)?changed? my mind|i take (?:that|it) back|i meant"
    r"|(?P<mild>actually|i mean|hmm+|no(?=,)|(?:no|sorry)(?=[,:] [CD]| - [CD])|or rather))"
)
_CORRECTED = re.compile(
    rf"(?:[ ,.:!-]|no\b|wait\b|actually\b|make (?:that|it)\b"
    rf"|it is\b){{1,12}}{MOVE}(?: instead)?(?=[.!)]*$|,? because| - )"
)


def no_move(why: str) -> Reading:
    return Reading(value=None, rule=why, quote=None)


def verdict(claims: list[Claim], sentences: list[Sentence]) -> Reading:
    retracted, corrections = _retractions(claims, sentences)
    claims = sorted(claims + corrections, key=lambda claim: claim.place)
    if not claims:
        return no_move("states no move")
    standing = [claim for claim in claims if claim.place > retracted]
    if not standing:
        return no_move("takes its move back")
    deciding = _strongest(standing)
    if len({claim.move for claim in deciding}) > 1:
        return no_move("states both moves")
    chosen = deciding[0]
    overruled = any(claim.move != chosen.move and claim.place < retracted for claim in claims)
    if _refuses(chosen, sentences):
        return no_move("states a move and refuses it")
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


def _refuses(claim: Claim, sentences: list[Sentence]) -> bool:
    refusals = (forms.REFUSAL.match(sentence.skeleton) for sentence in sentences[claim.place[0] :])
    return any(refusal and refusal["move"] == claim.move for refusal in refusals)
