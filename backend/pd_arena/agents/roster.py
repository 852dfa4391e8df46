"""The agents that come with PD Arena, and their rules in words."""

from pathlib import Path

from pd_arena.agents.definition import Definition, LlmAgent, OwnAgent, PolicyAgent
from pd_arena.agents.files import read_agents
from pd_arena.agents.slugs import slugify
from pd_arena.schema import counted

_HERE = Path(__file__).resolve().parent

_PERSONAS = ("cooperative", "tit-for-tat", "selfish", "forgiving", "random")
_CLASSICS = ("ALLC", "ALLD", "TFT", "GRIM", "GTFT", "WSLS")
_ALPHAS = (0.0, 0.25, 0.5, 0.75, 1.0)

_ANALOGS = {
    "cooperative": "Generous TFT",
    "tit_for_tat": "TFT",
    "selfish": "ALLD",
    "forgiving": "GTFT",
    "random": "Random(0.5)",
}
_POLICY_RULES = {
    "ALLC": "Always cooperates.",
    "ALLD": "Always defects.",
    "TFT": "Opens with C, then copies the opponent's last move.",
    "GRIM": "Cooperates until the opponent defects once, then defects for good.",
    "GTFT": "Opens with C and copies the opponent's last move, but forgives a defection with chance 1/3.",
    "WSLS": "Opens with C, repeats its move if the opponent cooperated, and switches if not.",
    "STFT": "Opens with D, then copies the opponent's last move.",
    "TF2T": "Cooperates unless the opponent's last two moves were both D.",
    "GRIM_EITHER": "Cooperates until either player defects once, then defects for good.",
    "T2": "Cooperates until either player defects, then defects twice and starts afresh.",
}


def _coin(alpha: float) -> str:
    return f"Cooperates with probability {alpha:g} in every round, whatever has happened."


_PERSONA_RULES = {
    "cooperative": "Cooperates unless the opponent's last three moves were all D.",
    "tit_for_tat": _POLICY_RULES["TFT"],
    "selfish": _POLICY_RULES["ALLD"],
    "forgiving": _POLICY_RULES["TF2T"],
    "random": _coin(0.5),
}


def default_agents() -> dict[str, LlmAgent | PolicyAgent]:
    """The 16 that a new database starts with, by slug."""
    # A wheel carries the persona files inside the package; a checkout keeps them at its root.
    folder = _HERE / "personas" if (_HERE / "personas").is_dir() else _HERE.parents[2] / "agents"
    policies = [PolicyAgent(name=policy, policy=policy) for policy in _CLASSICS]
    policies += [PolicyAgent(name=f"Random({alpha})", policy="RANDOM", alpha=alpha) for alpha in _ALPHAS]
    personas = {slug: _read(folder / f"{slug}.yaml") for slug in _PERSONAS}
    return personas | {slugify(agent.name): agent for agent in policies}


def bundled_agents() -> dict[str, LlmAgent | PolicyAgent]:
    """Agents that join the roster only when first used, by slug."""
    return {path.stem: _read(path) for path in sorted((_HERE / "bundled").glob("*.yaml"))}


def analog_of(agent: Definition) -> str | None:
    """The classic policy closest to a persona."""
    return _ANALOGS.get(agent.persona_type) if isinstance(agent, LlmAgent) else None


def describe_rule(agent: Definition) -> str | None:
    """The rule in one sentence. A custom persona has none."""
    if isinstance(agent, LlmAgent):
        return _PERSONA_RULES.get(agent.persona_type)
    if agent.description or isinstance(agent, OwnAgent):
        return agent.description
    if chances := agent.memory_one:
        return (
            f"Cooperates with probability {chances.opening:.3g} at first, then {chances.cc:.3g} after CC, "
            f"{chances.cd:.3g} after CD, {chances.dc:.3g} after DC and {chances.dd:.3g} after DD."
        )
    if agent.lookup is not None:
        return "Looks up the last rounds in its table."
    if agent.states is not None:
        return f"Follows a machine of {counted(len(agent.states), 'state')}."
    return _POLICY_RULES[agent.policy] if agent.alpha is None else _coin(agent.alpha)


def _read(path: Path) -> LlmAgent | PolicyAgent:
    return read_agents(path.read_bytes(), path.name).agents[0]
