"""Answering a player from the saved calls, and checking each call against the question that it answers."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pd_arena.agents.definition import ModelChoice
from pd_arena.experiments.exporting.tables import reply_values
from pd_arena.llm.conversation import CALLS_A_TOOL, Answer, CallKey, Conversation, Reading, Reply
from pd_arena.llm.endpoints import name_parts
from pd_arena.llm.providers.base import Json
from pd_arena.llm.reading import READER_VERSION
from pd_arena.publishing.call_log import SavedCall
from pd_arena.publishing.comparing import compare
from pd_arena.publishing.requests import rebuilt_request, split_request
from pd_arena.publishing.verdict import Cause, Notes, Place, shown
from pd_arena.settings import limit_name

Read = Callable[[Reply], Reading]

_NO_REPLY = dict.fromkeys(reply_values(Reply(text="")))


class Unanswered(Exception):
    """Play cannot go on, because the saved run holds no answer to the question with this key."""

    def __init__(self, key: CallKey) -> None:
        super().__init__(key)
        self.key = key


class SavedAnswers:
    """The calls of one match or probe. Its `ask` stands in for the model, and its `post` for a remote agent."""

    def __init__(
        self,
        calls: Sequence[SavedCall],
        place: Place,
        notes: Notes,
        *,
        saved_reader: int,
        columns: Mapping[str, Mapping[str, Any]],
    ) -> None:
        """`columns` has, by seat, those that a call shares with its cell or probe."""
        self._place, self._notes, self._columns = place, notes, columns
        self._unasked: defaultdict[CallKey, list[SavedCall]] = defaultdict(list)
        for call in calls:
            self._unasked[call.key].append(call)
        self._other_reader = {
            call.call
            for call in calls
            if call.counts
            and call.read_by != CALLS_A_TOOL.rule
            and {call.reader, saved_reader} != {READER_VERSION}
        }

    @property
    def cause(self) -> Cause:
        """The cause of a difference in what was taken from these replies, such as the reasoning."""
        return "reader" if self._other_reader else "changed"

    async def ask(
        self, key: CallKey, model: ModelChoice, conversation: Conversation, read: Read, /
    ) -> Answer:
        calls = self._unasked.pop(key, [])
        for call in calls:
            rebuilt = rebuilt_request(call, model, conversation)
            sent, added = split_request(call.request, rebuilt)
            self._check_call(call, name_parts(model.model), sent, rebuilt)
            if added:
                self._notes.cannot_check(
                    f"Requests to {shown(call.provider)} carry {', '.join(map(shown, added[:10]))}, which an "
                    "endpoint's settings added and the design does not hold."
                )
        return self._answer(key, calls, read)

    async def post(self, slug: str, key: CallKey, body: Json, read: Read) -> Answer:
        calls = self._unasked.pop(key, [])
        for call in calls:  # an import gives a match a new id, and leaves its requests as they were sent
            self._check_call(
                call, (limit_name(slug), slug), call.request, body | {"match": call.request.get("match")}
            )
        return self._answer(key, calls, read)

    def note_unasked(self) -> None:
        for calls in self._unasked.values():
            for call in calls:
                self._notes.differs(
                    self._at(call), "Play never comes to this call, so it should not be there."
                )

    def _check_call(self, call: SavedCall, model: tuple[str, str], sent: Json, rebuilt: Json) -> None:
        self._notes.checked.prompts += 1
        expected = {"provider": model[0], "model": model[1], **self._columns[call.seat]}
        saved = {name: getattr(call, name, None) for name in expected}
        compare(self._notes, self._at(call), saved | {"request": sent}, expected | {"request": rebuilt})

    def _answer(self, key: CallKey, calls: Sequence[SavedCall], read: Read) -> Answer:
        answers = [answer for call in calls if (answer := self._check_reply(call, read))]
        if not answers:
            raise Unanswered(key)
        if len(answers) > 1:
            self._notes.differs(self._at(calls[-1]), "This question has more than one reply.")
        return answers[0]

    def _check_reply(self, call: SavedCall, read: Read) -> Answer | None:
        reply, reading = call.raw_reply() if call.state == "answered" else None, call.saved_reading
        if call.state == "answered" and not (reply and reading):
            self._notes.differs(self._at(call), "It was answered, but lacks its raw answer or its reading.")
            return None
        expected = reply_values(reply) if reply else _NO_REPLY
        compare(self._notes, self._at(call), {name: getattr(call, name, None) for name in expected}, expected)
        if not (reply and reading and call.counts):
            return None
        self._notes.checked.replies += 1
        again, cause = read(reply), self.cause if call.call in self._other_reader else "changed"
        if again.value != reading.value:
            now, then = (each.value or "nothing" for each in (again, reading))
            message = (
                f"The reply {shown(reply.text)} reads as {shown(now)}, and was recorded as {shown(then)}."
            )
            self._notes.differs(self._at(call), message, cause)
        elif cause == "changed":  # another reader may come to the same answer by another rule
            compare(self._notes, self._at(call), _how(reading), _how(again))
        # Play goes on as it did, so that one reading does not make all later rounds differ.
        return Answer(reply, reading, tuple(call.refused_parameters or ()), replayed=True)

    def _at(self, call: SavedCall) -> Place:
        return self._place._replace(round=call.round, seat=call.seat, call=call.call)


def _how(reading: Reading) -> Json:
    return {"read_by": reading.rule, "read_from": reading.quote}
