"""What the first release let programs import."""

import importlib
import inspect
import re
import subprocess
import sys
from functools import reduce
from pathlib import Path

import pytest

from pd_arena.moved import _ARGUMENTS

LINES = (Path(__file__).parent / "data" / "released_names.txt").read_text().splitlines()
RELEASED = {module: names for module, *names in map(str.split, LINES)}

# The machinery of jobs and transactions, which only a running worker could use.
WITHDRAWN = re.compile(
    r"pd_arena\.(runtime\.(caller|dispatch|gate|human|inquiry_loop|match_loop|scheduler|shards)"
    r"|store\.(admission|settlement|database\.patiently|feed\.(listen|Feed\.publish_all)|parcels\.Batch|playing\.Progress))\b"
)


def faults_of(module, names):
    for entry in names:
        if WITHDRAWN.match(f"{module}.{entry}"):
            continue
        name, _, arguments = entry.removesuffix(")").partition("(")
        try:
            found = reduce(getattr, name.split("."), importlib.import_module(module))
        except (ImportError, AttributeError):
            yield f"{module}.{name} is gone"
            continue
        if arguments:
            takes = list(inspect.signature(found).parameters)
            old = arguments.split(",")
            renames = hasattr(found, "__wrapped__")
            if [
                _ARGUMENTS.get(each, each) if renames and each not in takes else each for each in old
            ] != takes[: len(old)]:
                yield f"{module}.{entry} takes {takes}"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_every_released_function_and_class_is_found_with_its_arguments():
    assert [fault for module, names in RELEASED.items() for fault in faults_of(module, names)] == []


def test_a_sheet_is_made_from_its_released_arguments():
    with pytest.warns(DeprecationWarning, match="CsvSheet"):
        from pd_arena.experiments.importing.sheet import Sheet

    sheet = Sheet(content=b"Title\na;b\nC;D\n\nD;D\n", delimiter=";", header=["a", "b"], header_line=2)
    assert list(sheet.rows()) == [(3, ["C", "D"]), (5, ["D", "D"])]


def test_an_old_program_runs_and_is_told_the_new_names(tmp_path):
    program = f"""
import asyncio, dataclasses
from pd_arena.api.routes import matches as routes
from pd_arena.game.record import Record
from pd_arena.runtime.lab import open_lab
from pd_arena.runtime.matches import *
from pd_arena.runtime.worker import working
from pd_arena.settings import Settings
from pd_arena.store.views import matches as views

async def main():
    async with open_lab(Settings(database_url="sqlite:///{tmp_path.as_posix()}/old.db")) as shared:
        async with working(lab := dataclasses.replace(shared, home=shared.db.process_id)):
            match = await start_match(lab=lab, request=MatchRequest(agent_a="tft", agent_b="alld", game=dict(rounds=3)))
            while match.status != "completed":
                match = await lab.db.read(views.show_match, match_id=match.id)
            assert await routes.get_match(lab=lab, id=match.id) == match
            print(match.moves_a, Record(match.moves_a).moves("a"))

asyncio.run(main())
"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=tmp_path)
    assert ran.stdout == "CDD CDD\n", ran.stderr
    assert "DeprecationWarning: pd_arena.game.record has moved to pd_arena.game.moves." in ran.stderr
    assert "pd_arena.runtime.lab.open_lab is now pd_arena.services.context.open_context." in ran.stderr
