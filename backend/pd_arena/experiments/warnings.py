"""What a researcher should know about a design before running it."""

from pd_arena.experiments.design import Design
from pd_arena.experiments.expansion import Matchup
from pd_arena.experiments.factors import ModelFactors


def design_warnings(design: Design, matchups: list[Matchup]) -> list[str]:
    warnings = [
        warning
        for payoffs in dict.fromkeys(each.game.payoffs for each in matchups)
        for warning in payoffs.warnings()
    ]
    if not any(matchup.models for matchup in matchups):
        warnings += [
            f"The factor '{name}' changes nothing here, because no model plays."
            for name in design.factors
            if name in (*ModelFactors.model_fields, "window")
        ]
    return list(dict.fromkeys(warnings))
