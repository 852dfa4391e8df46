"""What keeps the code easy to follow: few files on a move's path, one table of kinds, and no doubled name."""

import ast
import gc
import json
import sys
import threading
from collections import Counter
from pathlib import Path
from typing import get_args

import pytest

import pd_arena
from pd_arena.agents.entrant import TRAITS, PlayedBy
from pd_arena.experiments.report.methods import _PLAYED_BY
from pd_arena.services.context import open_context
from pd_arena.services.streams import MatchStreams
from pd_arena.worker.players import PLAYERS
from pd_arena.worker.worker import working
from tests.support.in_process import begin_match, soon

PACKAGE = Path(pd_arena.__file__).parent
SOURCES = {
    path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")
}
KINDS = {"llm", *get_args(PlayedBy)}
# These run by the clock, whether or not anything is played.
TIMERS = {"jobs/heartbeat.py", "services/removal.py", "worker/worker.py"}


@pytest.fixture
def files_run():
    """Our files in which a function was called, by this thread or by one that starts later."""
    seen = set()

    def note(frame, event, _):
        if event == "call":
            seen.add(frame.f_code.co_filename)

    def take():
        files = seen.copy()
        seen.clear()
        return {Path(name).relative_to(PACKAGE).as_posix() for name in files if name.startswith(str(PACKAGE))}

    gc.collect()  # or what earlier tests left behind could run its last lines here
    threading.setprofile(note)
    sys.setprofile(note)
    yield take
    sys.setprofile(None)
    threading.setprofile(None)


async def test_a_models_move_runs_code_in_at_most_45_files(files_run, database_url, model):
    """From the prompt to the viewer's message, in a match that is under way."""
    counting = threading.Event()

    async def script(request):
        await soon(lambda: request.round <= 2 or counting.is_set())
        return "C\nI keep faith."

    model.script = script
    async with open_context(model.settings(database_url=database_url)) as shared:
        ctx = shared.pinned()
        async with working(ctx):
            match = await begin_match(ctx, "selfish", "tft", game={"rounds": 5})
            async for message in MatchStreams.of(ctx).follow(match, 0):
                if json.loads(message).get("number") == 2:
                    files_run()
                    counting.set()
            files = (files_run() - TIMERS) | {"api/sockets.py"}
    assert {"llm/prompts.py", "calls/limits.py", "llm/reading/moves.py", "views/rounds.py"} <= files
    assert len(files) <= 45, " ".join(sorted(files))


def test_no_two_classes_have_one_name():
    names = Counter(
        node.name for tree in SOURCES.values() for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, uses in names.items() if uses > 1 and name[0] != "_"] == []


def compares_with_a_kind(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare):
            parts = list(ast.walk(node))
            attributes = {part.attr for part in parts if isinstance(part, ast.Attribute)}
            constants = {part.value for part in parts if isinstance(part, ast.Constant)}
            if attributes & {"kind", "played_by"} and constants & KINDS:
                return True
    return False


def test_only_the_definitions_and_the_table_of_traits_name_a_kind_of_player():
    naming = {name for name, tree in SOURCES.items() if compares_with_a_kind(tree)}
    assert naming == {"agents/definition.py", "agents/entrant.py"}


def test_every_kind_of_player_has_its_row_in_each_table():
    assert TRAITS.keys() == set(get_args(PlayedBy))
    assert PLAYERS.keys() == _PLAYED_BY.keys() == {kind for kind, traits in TRAITS.items() if traits.can_play}
