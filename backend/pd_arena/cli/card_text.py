"""A battery's estimate and the models' cards, as text for the terminal."""

from collections.abc import Sequence

from pd_arena.cli.terminal import describe_duration, dollars, one_line
from pd_arena.probes.card_differences import ModelDifferences
from pd_arena.probes.card_figures import FIGURES
from pd_arena.probes.cards import ModelCard
from pd_arena.schema import counted
from pd_arena.services.batteries import BatteryEstimate

_WIDTH = 2 + max(len(each.label) for each in FIGURES)


def describe_forecast(model: str, expected: BatteryEstimate) -> str:
    size = f"{counted(expected.matches, 'match', 'matches')} and {counted(expected.questions, 'question')}"
    cost = dollars(expected.cost_usd)
    if expected.max_cost_usd:
        cost = f"about {cost} ({dollars(expected.max_cost_usd)} if every reply fills its cap)"
    takes = f"{counted(expected.calls, 'call')}, {cost}, {describe_duration(expected.hours)}"
    return f"Estimate for {model}, battery {expected.battery}: {size}, {takes}."


def describe_cards(cards: Sequence[ModelCard], differences: ModelDifferences) -> str:
    sections = [
        *map(_card, cards),
        _pairs(differences),
        "Brackets hold 95% intervals. Effects are in percentage points.",
    ]
    return "\n" + "\n\n".join(filter(None, sections))


def _card(card: ModelCard) -> str:
    rows = [
        (each.label, f"{each.text(stat.mean)} {f'[{each.interval(stat)}]' * (stat.ci_low is not None)}")
        for each in FIGURES
        for stat in [card.figures[each.name]]
    ]
    rows.append(
        ("Curve", ", ".join(f"{point.mean:.0%} at α = {point.alpha:g}" for point in card.curve) or "–")
    )
    rows.append(
        (
            "Nearest strategies",
            ", ".join(f"{each.name} ({each.agreement:.2f})" for each in card.nearest) or "–",
        )
    )
    title = (
        f"{card.name}: experiment {card.experiment}, {counted(card.calls, 'call')}, {dollars(card.cost_usd)}"
    )
    notes = [f"{part.label}, {part.status}: {part.note}" for part in card.parts if part.note]
    notes += [f"It refused {', '.join(card.refused_parameters)}."] * bool(card.refused_parameters)
    lines = [f"  {label:{_WIDTH}}{text}".rstrip() for label, text in rows]
    return "\n".join([one_line(title), *lines, *(f"  {one_line(note)}" for note in notes)])


def _pairs(differences: ModelDifferences) -> str:
    info = next(each for each in FIGURES if each.name == differences.figure)
    lines = [
        f"  {one_line(f'{pair.a} minus {pair.b}')}: {info.text(pair.mean, difference=True)} "
        f"[{info.interval(pair, difference=True)}], p {pair.p_text}"
        for pair in differences.pairs
    ]
    title = f"Differences in {info.label.lower()}, in percentage points, with p adjusted by Holm's method:"
    return "\n".join([title, *lines]) if lines else ""
