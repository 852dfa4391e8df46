"""Rebuilding the request that a conversation should have been sent as."""

from typing import Any

from pd_arena.agents.definition import ModelChoice
from pd_arena.experiments.exporting.redaction import REQUEST_FIELDS
from pd_arena.llm.conversation import Conversation
from pd_arena.llm.endpoints import name_parts
from pd_arena.llm.parameters import THINKING_OFF, THINKING_ON, Parameters, output_cap
from pd_arena.llm.providers import anthropic_format, openai_format
from pd_arena.llm.providers.base import Json, as_object
from pd_arena.publishing.call_log import SavedCall


def rebuilt_request(call: SavedCall, choice: ModelChoice, conversation: Conversation) -> Json:
    """The request as the design has it, less the parameters that the call says were refused."""
    provider, model = name_parts(choice.model)
    parameters = _parameters(call, choice)
    if "system" in parameters.refused:
        conversation = conversation.without_system()
    if provider == "anthropic":
        return anthropic_format.body_of(model, parameters, conversation)
    return openai_format.body_of(model, parameters, conversation, provider == "openrouter")


def split_request(request: Json, rebuilt: Json) -> tuple[Json, list[str]]:
    """The fields of a request that PD Arena wrote, and the names of those that an endpoint's settings added."""
    own = {name: value for name, value in request.items() if name in REQUEST_FIELDS or name in rebuilt}
    added = [name for name in request if name not in own]
    if routing := as_object(rebuilt.get("provider")):
        given = as_object(own.get("provider"))
        own["provider"] = {name: given.get(name) for name in routing}
        added += [f"provider.{name}" for name in given if name not in routing]
    return own, added


def _parameters(call: SavedCall, choice: ModelChoice) -> Parameters:
    """A model's refusals decide among a few forms of some parameters. Any of those forms is taken as sent."""
    sent, refused = call.request, tuple(call.refused_parameters or ())
    cap_name = "max_completion_tokens" if "max_completion_tokens" in sent else "max_tokens"
    caps = output_cap(choice), output_cap(choice, thinks=True)
    options = {name: getattr(choice, name) for name in ("top_p", "service_tier") if name not in refused}
    options["logprobs"] = "logprobs" not in refused and choice.logprobs
    return Parameters(
        cap_name,
        caps[sent.get(cap_name) == caps[1]],
        None if "temperature" in refused else choice.temperature,
        _effort(sent, choice, "reasoning_effort" in refused),
        refused,
        options=tuple(
            (name, value) for name, value in options.items() if value is not None and value is not False
        ),
    )


def _effort(request: Json, choice: ModelChoice, refused: bool) -> str | None:
    sent: Any = request.get("reasoning_effort")
    if name_parts(choice.model)[0] == "anthropic":
        thinking = as_object(request.get("thinking")).get("type")
        effort = as_object(request.get("output_config")).get("effort")
        sent = effort or ("none" if thinking == "disabled" else thinking)
    possible: tuple[str | None, ...] = (choice.reasoning_effort,)
    if refused:
        possible = (None, *THINKING_OFF, *THINKING_ON)
    elif choice.reasoning_effort in (None, "none"):
        possible = (None, *THINKING_OFF)
    return sent if sent in possible else choice.reasoning_effort
