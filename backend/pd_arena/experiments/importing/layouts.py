"""What a header tells without a mapping: the tool that wrote the file, and which columns may hold points."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from pd_arena.errors import Invalid

# What one row holds: a round, one player's side of a round, a match, or one player's side of a match.
Shape = Literal["rounds", "player_rounds", "matches", "player_matches"]
REQUIRED_IN: dict[Shape, tuple[str, ...]] = {
    "rounds": ("match", "round", "move_a", "move_b"),
    "player_rounds": ("match", "round", "move_a"),
    "matches": ("move_a", "move_b"),
    "player_matches": ("match", "move_a"),
}
WORKING_LAYOUT = (
    "One layout that works has the header match,round,agent_a,agent_b,move_a,move_b "
    "and rows such as 1,1,dove,hawk,C,D."
)

# For each field, a pattern for its column's folded name.
_OTREE = {
    "match": "session_code",
    "group": "group_id_in_subsession",
    "round": "subsession_round_number",
    "subject": "participant_code",
    "move_a": "player_(coop|cooperated?|cooperation|defect(ed)?|decision|choice|action|move)",
    "payoff_a": "player_payoff",
}
_AXELROD = {"match": "interaction_index", "agent_a": "player_name", "move_a": "actions", "payoff_a": "score"}
_FAIRGAME = {
    "match": "game_id",
    "agent_a": "agent1_llm",
    "move_a": "agent1_strategies",
    "payoff_a": "agent1_scores",
    "agent_b": "agent2_llm",
    "move_b": "agent2_strategies",
    "payoff_b": "agent2_scores",
}
_OURS = {"move_a": "moves_a", "move_b": "moves_b"}
# Each with its shape, and the fields whose columns identify it.
_LAYOUTS: list[tuple[Shape, dict[str, str], tuple[str, ...]]] = [
    ("player_rounds", _OTREE, ("group", "round", "subject")),
    ("player_matches", _AXELROD, ("match", "move_a")),
    ("matches", _FAIRGAME, ("move_a", "move_b")),
    ("matches", _OURS, ("move_a", "move_b")),
]
KNOWN_HEADINGS = {name for _, patterns, _ in _LAYOUTS for name in patterns.values()}

_KINDS = ("score", "point", "payoff", "profit", "pts", "earning")
_NOT_POINTS = {"per", "mean", "avg", "average", "diff", "difference", "max", "min", "rank", "expected"}
_SEAT_WORDS = {
    **dict.fromkeys(("1", "own", "my", "mine", "self"), "a"),
    **dict.fromkeys(("2", "o", "other", "others", "opp", "opponent", "partner", "their", "theirs"), "b"),
}
_MOST = 16


def known_layout(headings: Mapping[str, str]) -> dict[str, str]:
    """The shape and columns of a known tool's file, or nothing. `headings` are by folded name."""

    def only(pattern: str) -> str | None:
        found = [heading for name, heading in headings.items() if re.fullmatch(pattern, name)]
        return found[0] if len(found) == 1 else None

    for shape, patterns, marks in _LAYOUTS:
        columns = {field: heading for field, pattern in patterns.items() if (heading := only(pattern))}
        if all(field in columns for field in marks):
            # An oTree app names its own fields. If it has only one, that is the move.
            if patterns is _OTREE and (own := only("player_(?!(id_in_group|role|payoff)$).+")):
                columns.setdefault("move_a", own)
            return {"shape": shape, **columns}
    if only(".+_1_subsession_round_number") or only(".+_2_subsession_round_number"):
        raise Invalid(
            "The file is oTree's wide export, with all rounds in one row, which cannot be read. "
            f"Download the per-app export from oTree's Data page instead. {WORKING_LAYOUT}"
        )
    return {}


def point_columns(headings: Mapping[int, str], moves: Sequence[str]) -> dict[str, int]:
    """Find columns that may hold points, the likeliest first, under a name that a pair shares plus `_a` or `_b`.

    `moves` are the headings of the seats' moves. Points go to the seat whose moves are marked as they are:
    `points2` with `answer2`, and `bo_score` with `bo_move`.
    """
    words_a, words_b = _words(moves[0]), _words(moves[-1])
    marks = {"a": words_a - words_b, "b": words_b - words_a}
    if not {"a", "b"} & (marks["a"] | marks["b"]):
        marks = {seat: words | {seat} for seat, words in marks.items()}
    unmarked = "b" if "b" in marks["a"] else "a"
    marks["b" if unmarked == "a" else "a"].add("b")
    found: dict[str, int] = {}
    for kind in _KINDS:
        for index, heading in headings.items():
            words = _words(heading)
            if words & {kind, f"{kind}s"} and not words & _NOT_POINTS and len(found) < _MOST:
                seat = next((seat for seat in marks if seat != unmarked and words & marks[seat]), unmarked)
                stem = words - marks["a"] - marks["b"] - {"a", "b", "player", "agent"}
                found.setdefault(f"{' '.join(sorted(stem))}_{seat}", index)
    return found


def _words(heading: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?i:(?<=^o)(?=payoff|coop|choice|profit))", " ", heading)
    return {_SEAT_WORDS.get(word, word) for word in re.findall(r"[^\W\d_]+|\d+", spaced.casefold())}
