"""Which move each of a file's symbols stands for. A symbol is never guessed."""

from pd_arena.agents.yaml_reader import quoted
from pd_arena.errors import Invalid
from pd_arena.experiments.importing.columns import Column
from pd_arena.experiments.importing.mapping import ColumnMapping
from pd_arena.experiments.importing.values import symbol
from pd_arena.game.moves import Move, Seat, opposite, other_seat

_WORDS: dict[str, Move] = {
    **dict.fromkeys(("c", "coop", "cooperate", "co-operate", "cooperates", "cooperated", "cooperation"), "C"),
    **dict.fromkeys(("d", "def", "defect", "defects", "defected", "defection", "betray"), "D"),
}
_PAIRS = {"0": "1", "true": "false", "yes": "no", "optiona": "optionb"}
_PAIRS |= {other: one for one, other in _PAIRS.items()}


class MoveSymbols:
    """What a file writes for C and for D."""

    def __init__(self, mapping: ColumnMapping) -> None:
        given: dict[str, Move] = {}
        choices: tuple[tuple[str | None, Move], ...] = ((mapping.cooperate, "C"), (mapping.defect, "D"))
        for symbols, move in choices:
            for word in filter(None, map(symbol, (symbols or "").split(","))):
                if given.setdefault(word, move) != move:
                    raise Invalid(
                        f"'cooperate' and 'defect' are both {quoted(word)}; give each its own symbol."
                    )
        if len(given) == 1 and (word := next(iter(given))) in _PAIRS:
            given[_PAIRS[word]] = opposite(given[word])
        # Where D is for Dove, a stray C is not to be trusted either.
        usual = all(_WORDS.get(word, move) == move for word, move in given.items())
        self._moves = (_WORDS if usual else {}) | given
        self._explained = bool(given)

    def find(self, text: str) -> Move | None:
        word = symbol(text)
        return self._moves.get(word) or self._moves.get(word.rstrip("."))

    def defects(self, text: str) -> bool:
        if move := self.find(text):
            return move == "D"
        word = symbol(text)
        if not word:
            raise Invalid("the move is missing. Fill it in, or remove the match's rows from this round on.")
        if word in _PAIRS and not self._explained:
            one, other = sorted((word, _PAIRS[word]), reverse=True)
            raise Invalid(
                f"moves written as {other} and {one} are ambiguous.",
                field="cooperate",
                advice=f"Say which is which, with cooperate={one}&defect={other} or cooperate={other}&defect={one}.",
            )
        raise Invalid(
            f"{quoted(text)} is not a known move.",
            field="cooperate",
            advice="Correct it, or give the two symbols as 'cooperate' and 'defect', as in cooperate=J&defect=F.",
        )

    def read(self, columns: dict[Seat, Column[str]]) -> dict[Seat, Column[bool]]:
        """Who defected in each round. A column that holds something other than moves is named as wrong."""
        unknown = {seat: self._unknown_share(column) for seat, column in columns.items()}
        for seat, column in columns.items():
            words = list(dict.fromkeys(filter(None, map(symbol, column.values[:1000]))))
            if unknown[seat] > 0.3 and (
                len(words) > 2 or (unknown[seat] == 1 and not unknown[other_seat(seat)])
            ):
                held = ", ".join(quoted(text) for text in column.values[:3]) + " and more" * (
                    len(column.values) > 3
                )
                raise Invalid(
                    f"Column {quoted(column.name)} does not look like moves: it holds {held}.",
                    field=column.field,
                    advice=f"Check the column that '{column.field}' names. If it is right, list its symbols in "
                    "'cooperate' and 'defect', or give another 'shape' if each value is a whole match.",
                )
        return {seat: column.read(self.defects) for seat, column in columns.items()}

    def _unknown_share(self, column: Column[str]) -> float:
        known = sum(
            count
            for text, count in zip(column.values[:1000], column.counts(), strict=False)
            if self.find(text) or not text.strip()
        )
        return 1 - known / len(column.ids)
