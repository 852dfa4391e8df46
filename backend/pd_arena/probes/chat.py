"""The test chat: one reply in character to a person's messages."""

from dataclasses import dataclass

from pd_arena.llm.conversation import Ask, CallKey, Conversation, Message, Reading
from pd_arena.llm.prompts import system_prompt
from pd_arena.probes.questions import Finding, Script

_NOT_READ = Reading(value=None, rule="belongs to a test chat, which asks for no move")


@dataclass(frozen=True, slots=True)
class ChatQuestion:
    prompt: str

    def opening(self, script: Script) -> Conversation:
        messages = tuple(Message(each.role, each.content) for each in script.messages)
        return Conversation(system_prompt(script.agent), messages)

    async def put(self, script: Script, ask: Ask) -> Finding:
        key = CallKey(1, "a", "test_chat")
        answer = await ask(key, script.model, self.opening(script), lambda _: _NOT_READ)
        return Finding(None, answer.reply.text, reasked=False)


def questions(script: Script) -> list[ChatQuestion]:
    return [ChatQuestion(script.messages[-1].content)]
