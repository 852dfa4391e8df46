"""Warnings that say what was sent in place of a parameter that a model refuses."""

from collections.abc import Mapping
from typing import Any

from pd_arena.llm.providers.base import as_object


def refusal_warning(model: str, parameter: str, body: Mapping[str, Any] | None = None) -> str:
    """The warning for a refused parameter. With `body`, a later request, it names the effort that stood in."""
    if parameter == "system":
        return f"{model} refused a system message, so that text was put at the start of the user's message."
    if parameter == "logprobs":
        return f"{model} gives no token probabilities with these settings, so its p_cooperate is unknown."
    if parameter == "service_tier":
        return f"{model} refused the service_tier that was set, so it played at the usual tier and price."
    if parameter == "reasoning_effort" and body is None:
        return (
            f"{model} refused the reasoning_effort that was set, and played at the nearest effort that it has, "
            "or at its own default. Its matches say which."
        )
    if parameter == "reasoning_effort" and body and (effort := _effort_in(body)):
        return (
            f"{model} refused the reasoning_effort that was set, so it played at the nearest one, '{effort}'."
        )
    return f"{model} refused the parameter '{parameter}', so it played without it, at the provider's own default."


def _effort_in(body: Mapping[str, Any]) -> str | None:
    of_anthropic = as_object(body.get("output_config")).get("effort") or ("thinking" in body and "none")
    return body.get("reasoning_effort") or of_anthropic or None
