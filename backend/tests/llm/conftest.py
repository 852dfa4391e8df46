import dataclasses

import pytest

from pd_arena.agents.definition import ModelChoice
from pd_arena.llm.clients import Clients
from pd_arena.llm.conversation import Answer, Conversation, Message
from pd_arena.llm.providers.errors import ProviderError
from tests.support.model_server import ModelServer

HELLO = Conversation("Be brief.", (Message("user", "C or D?"),))


class Caller:
    """Real clients, with the least that `pd_arena.calls` does around them."""

    def __init__(self, settings):
        self.clients = Clients(settings)

    async def prepare(self, model, conversation=HELLO, **parameters):
        choice = ModelChoice(model=model, **parameters)
        await self.clients.load(choice)
        return self.clients.prepare(choice, conversation)

    async def call(self, model, conversation=HELLO, **parameters):
        """The request that got through, and its reply."""
        for _ in range(6):
            request = await self.prepare(model, conversation, **parameters)
            try:
                return request, await self.clients.send(request)
            except ProviderError as error:
                if error.kind != "parameter":
                    raise
        pytest.fail("Refused parameters never ran out.")

    async def failure(self, model, **parameters):
        with pytest.raises(ProviderError) as caught:
            await self.call(model, **parameters)
        return caught.value


@pytest.fixture
def provider():
    with ModelServer() as running:
        yield running


@pytest.fixture
async def connect(provider):
    callers = []

    def with_settings(**overrides):
        callers.append(Caller(provider.settings(**overrides)))
        return callers[-1]

    yield with_settings
    for each in callers:
        await each.clients.aclose()


@pytest.fixture
def caller(connect):
    return connect()


@pytest.fixture(params=["gpt-6-luna", "claude-haiku-5-5"])
def llm(request):
    """A model for each wire format."""
    return request.param


class LoggedAsk:
    """Asks over HTTP, and gives the recorded answer to a question that it has met."""

    def __init__(self, caller):
        self.caller = caller
        self.log = {}

    async def __call__(self, key, choice, conversation, read):
        if key in self.log:
            return dataclasses.replace(self.log[key], replayed=True)
        request, reply = await self.caller.call(conversation=conversation, **choice.model_dump())
        self.log[key] = Answer(reply, read(reply), request.refused_parameters)
        return self.log[key]


@pytest.fixture
def ask(caller):
    return LoggedAsk(caller)
