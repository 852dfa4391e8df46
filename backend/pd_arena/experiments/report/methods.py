"""The methods paragraph: what was done, in sentences that can go into a paper."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pd_arena.agents.entrant import Entrant, PlayedBy
from pd_arena.experiments.audit_text import interval_text, share_text
from pd_arena.experiments.auditing import ReaderAudit
from pd_arena.experiments.design import Design
from pd_arena.experiments.importing.points import ASSUMED
from pd_arena.experiments.precision import BATCH
from pd_arena.experiments.report import methods_of_play as play
from pd_arena.experiments.report.phrases import listed
from pd_arena.experiments.results.cells import Cell
from pd_arena.experiments.results.document import Quality, Results
from pd_arena.schema import counted

# What is said of one player, and of several.
_PLAYED_BY: dict[PlayedBy, tuple[str, str]] = {
    "model": ("was played by a language model", "were played by language models"),
    "simulated": (
        "was a persona simulated by its rule, with no model",
        "were personas simulated by their rules, with no model",
    ),
    "policy": ("was a programmed strategy", "were programmed strategies"),
    "function": ("was our own code", "were our own code"),
    "remote": ("was an external program", "were external programs"),
    "axelrod": ("came from the Axelrod library", "came from the Axelrod library"),
    "human": ("was played by people", "were played by people"),
}


@dataclass(frozen=True, slots=True)
class Study:
    """What the paragraph is written from."""

    version: str
    design: Design | None  # None for a room, and for games that were imported from a table
    cells: Sequence[Cell]
    results: Results


def methods_paragraph(study: Study) -> str:
    sentences = _of_design(study, study.design) if study.design else _of_class_or_import(study)
    return " ".join([*sentences, *_of_analysis(study), *_of_audit(study.results.audit)])


def _of_class_or_import(study: Study) -> Iterator[str]:
    players = {each.name: each for cell in study.cells for each in (cell.a, cell.b)}
    if not all(each.traits.can_play for each in players.values()):
        yield from _of_import(study)
        return
    stages = counted(len({cell.factors["stage"] for cell in study.cells}), "stage", "stages")
    yield (
        f"A class played {stages} of a two-player game on their phones, with PD Arena {study.version}. "
        "Where students met each other, they were paired at random and anonymously."
    )
    for name, each in players.items():
        if not each.traits.waits_for_person:
            yield f"Some of their matches were against {name}, which {_PLAYED_BY[each.played_by][0]}."
    if (
        games := [max((cell.game for cell in study.cells), key=lambda game: game.rounds)]
        if study.cells
        else []
    ):
        yield play.payoffs_sentence(games, assumed=False)
        yield from play.rules_sentences(games)
    if models := [each.model for each in players.values() if each.model]:
        yield from play.model_sentences(models, study.results.quality)
    yield (
        "When a partner dropped out, the rest of the stage was a new match against a substitute. Students played "
        "several matches and were in one room, which the intervals do not allow for."
    )


def _of_import(study: Study) -> Iterator[str]:
    names = [each.name for cell in study.cells for each in (cell.a, cell.b)]
    yield (
        f"We used PD Arena {study.version} to analyse the recorded moves of two-player games that were played "
        f"elsewhere. The players were recorded as {listed(names)}."
    )
    if factors := [name for cell in study.cells for name in cell.factors]:
        yield f"Matches were grouped by {listed(map(_words, factors))}."
    assumed = any(ASSUMED in warning for warning in study.results.warnings)
    yield play.payoffs_sentence([cell.game for cell in study.cells], assumed=assumed)


def _of_design(study: Study, design: Design) -> Iterator[str]:
    cells, quality = study.cells, study.results.quality
    players = {each.slug: each for cell in cells for each in (cell.a, cell.b)}
    games = list(dict.fromkeys(cell.game for cell in cells))
    kind = "repeated" if any(game.rounds > 1 for game in games) else "one-shot"
    yield f"We ran {kind} two-player games with PD Arena {study.version}."
    yield from _of_players(design, players)
    if factors := [
        f"{_words(name)} ({len(levels):,} levels)"
        for name, levels in design.factors.items()
        if len(levels) > 1
    ]:
        yield f"Every pairing was played at each {'combination' if len(factors) > 1 else 'level'} of {listed(factors)}."
    yield play.payoffs_sentence(games, assumed=False)
    yield from play.rules_sentences(games)
    if models := [each.model for cell in cells for each in (cell.a, cell.b) if each.model]:
        prompted = list(dict.fromkeys(cell.game for cell in cells if cell.a.model or cell.b.model))
        yield from play.model_sentences(models, quality)
        yield from play.prompt_sentences(prompted)
        yield from play.reading_sentences(prompted, quality)
    yield _of_replicates(study, design)
    if design.seed is not None:
        yield f"The seed {design.seed} fixed PD Arena's random draws{', but not the replies' * bool(models)}."


def _of_players(design: Design, players: dict[str, Entrant]) -> Iterator[str]:
    names = [each.name for each in players.values()]

    def name(slug: str) -> str:
        return players[slug].name if slug in players and names.count(players[slug].name) == 1 else slug

    if design.pairs is not None:
        pairs = listed(f"{name(a)} against {name(b)}" for a, b in design.pairs)
        yield f"The {'pairings were' if len(design.pairs) > 1 else 'pairing was'} {pairs}."
    elif design.opponents is not None:
        each = " each" * (len(design.agents) > 1)
        yield f"{listed(map(name, design.agents))}{each} played against {listed(map(name, design.opponents))}."
    elif len(design.agents) > 1:
        yield f"{listed(map(name, design.agents))} played a round robin that included self-play."
    else:
        yield f"{name(design.agents[0])} played against itself."
    kinds = {
        kind: [name(slug) for slug, each in players.items() if each.played_by == kind] for kind in _PLAYED_BY
    }
    kinds = {kind: own for kind, own in kinds.items() if own}
    most = max(kinds, key=lambda kind: len(kinds[kind]))
    rest = kinds.pop(most) if len(kinds[most]) > 2 else None
    clauses = [f"{listed(own)} {_PLAYED_BY[kind][len(own) > 1]}" for kind, own in kinds.items()]
    if rest:
        clauses.append(f"{'the others' if kinds else 'All'} {_PLAYED_BY[most][1]}")
    yield f"{'; '.join(clauses)}."


def _of_replicates(study: Study, design: Design) -> str:
    fewest, most = min(cell.planned for cell in study.cells), max(cell.planned for cell in study.cells)
    size = f"{fewest:,} to " * (fewest < most) + counted(most, "match", "matches")
    each = f"each pairing{' and condition' * bool(design.factors)}"
    if not (design.precision and (reached := study.results.precision)):
        return f"The design had {size} for {each}."
    short = (
        f"{len(reached.short):,} of {reached.groups:,} fell short" if reached.short else "all met the target"
    )
    return (
        f"After a first {counted(design.replicates, 'match', 'matches')}, {each} got {BATCH} more at a time until "
        f"its 95% interval was within {design.precision.target} or it had {reached.max_replicates:,}. "
        f"That gave {size} each, and {short}."
    )


def _of_analysis(study: Study) -> Iterator[str]:
    yield _of_matches(study.results.quality)
    if not study.results.quality.completed:
        return
    varying = [cell.varies for cell in study.cells]
    if not any(varying):
        yield "Nothing in these matches was left to chance, so their means are exact."
        return
    yield (
        "Means have 95% intervals whose unit is the match (over several opponents, the replicate): each bound "
        "is a quantile of a Beta distribution fitted to the units and to half a pseudo-observation at that end "
        f"of the range, or Wilson's for a binary measure{'; pairings without chance are exact' * (not all(varying))}."
    )
    if not all(cell.independent for cell in study.cells):
        yield "Replicates that were told of earlier ones are not independent, so their intervals may be too narrow."


def _of_matches(quality: Quality) -> str:
    total = counted(quality.completed + quality.failed + quality.unfinished, "match", "matches")
    left_out = [f"{quality.failed:,} failed"] * bool(quality.failed)
    left_out += [f"{quality.unfinished:,} did not finish"] * bool(quality.unfinished)
    if not left_out:
        return f"The analysis covers {total}, and none was excluded."
    rest = (
        f"means cover only the {quality.completed:,} that completed"
        if quality.completed
        else "none completed"
    )
    return f"Of {total}, {listed(left_out)}; {rest}."


def _of_audit(audit: ReaderAudit | None) -> Iterator[str]:
    if audit is None:
        return
    part = f"{audit.labelled:,} of " * (audit.labelled < audit.sampled)
    source = f"the {'first ' * bool(audit.later)}{counted(audit.population, 'reply', 'replies')}"
    yield (
        f"To audit the reading, {part}a random sample of {audit.sampled:,} from {source}"
        f"{f' (of {audit.population + audit.later:,})' * bool(audit.later)}, stratified by the rule that read them, "
        f"{'were' if part and audit.labelled > 1 else 'was'} labelled blind to the reader's answers"
        f"{f', though {audit.revised:,} of the labels changed after scoring' * bool(audit.revised)}."
    )
    yield (
        f"The reader's error rate, weighted by stratum, was {share_text(audit.error.rate)} (95% interval "
        f"{interval_text(audit.error)}; moves seen: {audit.wrong.count:,} wrong, "
        f"{audit.invented.count:,} invented, {audit.missed.count:,} missed), and no move was changed as a result."
    )
    if audit.unchecked:
        yield (
            f"Strata without a label held {counted(audit.unchecked, 'reply', 'replies')}, "
            "which the interval allows to be all misread."
        )


def _words(name: str) -> str:
    return {"llm": "model", "payoffs_b": "seat B's payoffs"}.get(name, name.replace("_", " "))
