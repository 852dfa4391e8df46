"""`verify` passes an honest run, and names each change to one, even with its hash corrected."""

import io
import shutil
import zipfile

import pytest

from pd_arena import __version__
from pd_arena.errors import Invalid, NotFound, TooLarge
from pd_arena.llm.reading import READER_VERSION
from pd_arena.publishing import archives
from pd_arena.scripting.verifying import verify
from tests.publishing.conftest import SECRETS, TEMPLATE
from tests.support.model_server import ANTHROPIC_KEY, OPENAI_KEY
from tests.support.saved_runs import correct_hash, editing, first, flipped, read, reword

A_MOVE = {"model": "gpt-4.1-mini", "phase": "move", "round": 3, "step": 0}


def test_a_run_with_a_little_of_everything_verifies(saved):
    found, matches = verify(saved), read(saved, "matches.csv")
    assert found, found
    calls = read(saved, "calls.jsonl")
    for provider in ("openai", "anthropic"):
        own = [call for call in calls if call["provider"] == provider]
        assert {(call["phase"], call["step"], call["attempt"]) for call in own} >= {
            ("chat", 0, 1),
            ("move", 1, 1),
            ("move", 0, 2),
        }
    assert {row["error_code"] for row in matches} == {"", "rejected", "agent_failed"}
    assert any(row["moves_a"] != row["chosen_a"] for row in matches) and any(
        row["prior_matches"] for row in matches
    )
    calls += read(saved, "probe_calls.jsonl")
    assert found.checked.model_dump() == {
        "files": 13,
        "matches": 20,
        "rounds": len(read(saved, "rounds.csv")),
        "prompts": len(calls),
        "replies": sum(call["state"] == "answered" for call in calls),
    }
    for words in ('"counter" comes from own code', '"top_k"', "report.html", "battery 999", "audit.json"):
        assert words in " ".join(found.unchecked)


def test_the_manifest_says_what_played(saved):
    manifest = read(saved, "manifest.json")
    assert (manifest["version"], manifest["reader"]) == (__version__, READER_VERSION)
    assert manifest["files"].keys() == {path.name for path in saved.iterdir()} - {"manifest.json"}
    assert manifest["agents"]["selfish"]["backstory"] and manifest["agents"]["counter"]["source_hash"]
    standard, own = (each["round"] for each in manifest["templates"])
    assert "PAYOFF MATRIX" in standard and own == TEMPLATE
    assert {(each["answered_by"], each["fingerprint"]) for each in manifest["models"]} >= {
        ("gpt-4.1-mini", "fp_7"),
        ("claude-haiku-5-5", None),
    }


def test_no_file_holds_a_key_an_address_or_a_path(saved):
    for path in saved.iterdir():
        text = path.read_text("utf-8")
        assert [
            each for each in (*SECRETS, OPENAI_KEY, ANTHROPIC_KEY, "tests/publishing") if each in text
        ] == []
    assert (
        "[address], [address], will not" in first(read(saved, "matches.csv"), error_code="rejected")["error"]
    )


def another_move(call):
    reword(call, flipped(call["reply"]))


def another_prompt(call):
    call["request"]["messages"][1]["content"] += " Be kind."


CALL_CHANGES = {
    "the move in a reply": (A_MOVE, another_move, "reads as"),
    "a reply, and not its raw answer": (
        A_MOVE,
        lambda call: call.update(reply=call["reply"] + "!"),
        "reply is",
    ),
    "a prompt": (A_MOVE, another_prompt, "request.messages[1].content"),
    "a system prompt": (
        {"provider": "anthropic"},
        lambda call: call["request"].update(system="Win."),
        "system",
    ),
    "a re-ask": ({"attempt": 2}, lambda call: call["request"]["messages"][-1].update(content="C?"), '"C?"'),
    "a tool": ({"step": 1}, lambda call: call["request"]["tools"].pop(), "request.tools"),
    "the temperature": (A_MOVE, lambda call: call["request"].update(temperature=1.5), "temperature"),
    "a remote agent's view": (
        {"model": "bob", "round": 2},
        lambda call: call["request"].update(memory={}),
        "memory",
    ),
}


@pytest.mark.parametrize(("wanted", "change", "words"), CALL_CHANGES.values(), ids=CALL_CHANGES)
def test_a_changed_call_is_named(copy, wanted, change, words):
    with editing(copy, "calls.jsonl") as calls:
        change(call := first(calls, **wanted))
    found = verify(copy)
    assert not found.intact
    named = found.differences[0]
    where = ("match", "round", "seat", "call")
    assert (named.file, *(getattr(named, each) for each in where)) == ("calls.jsonl", *map(call.get, where))
    assert words in named.message


def test_a_reply_that_still_reads_as_its_move_is_caught_by_what_was_made_of_it(copy):
    with editing(copy, "calls.jsonl") as calls:
        move, message = first(calls, **A_MOVE), first(calls, provider="openai", phase="chat", round=3)
        reword(move, f"{move['read_as']}\nFor a nobler reason.")
        reword(message, "Let us be friends.\nDeclare: C")
    found = [
        (each.file, each.match, each.round, each.message.split()[0]) for each in verify(copy).differences
    ]
    assert ("rounds.csv", move["match"], 3, "reasoning_a") in found
    assert ("calls.jsonl", message["match"], 3, "request.messages[0].content") in found


@pytest.mark.parametrize("agent", ["grim", "selfish", "counter"])
def test_a_move_changed_in_both_tables_is_named(copy, agent):
    with editing(copy, "matches.csv") as matches, editing(copy, "rounds.csv") as rounds:
        match = first(matches, agent_a=agent)
        row = first(rounds, match=match["match"])
        match["moves_a"], row["move_a"] = flipped(match["moves_a"]), flipped(row["move_a"])
    assert [(each.file, each.match, each.round, each.seat) for each in verify(copy).differences] == [
        (name, int(match["match"]), 1, "a") for name in ("matches.csv", "rounds.csv")
    ]


def test_a_changed_figure_is_named_in_whichever_file(copy):
    with editing(copy, "results.json") as results, editing(copy, "experiment.json") as experiment:
        results["groups"][0]["metrics"]["cooperation"]["mean"] += 1e-6
        results["audit"]["error"]["count"] += 1
        experiment["usage"]["input_tokens"] += 1
    with editing(copy, "manifest.json") as manifest:
        manifest["models"][0]["fingerprint"] = "fp_8"
    tables = {
        "summary.csv": "ci_high",
        "standings.csv": "payoff",
        "matches.csv": "seed",
        "rounds.csv": "payoff_b",
    }
    for name, column in tables.items():
        with editing(copy, name) as rows:
            rows[0][column] = "77"
    (copy / "design.yaml").write_text(
        (copy / "design.yaml").read_text("utf-8").replace("seed: 5", "seed: 6"), "utf-8"
    )
    correct_hash(copy, "design.yaml")
    assert sorted((each.file, each.message.split()[0]) for each in verify(copy).differences) == sorted(
        [
            *tables.items(),
            ("results.json", "groups[0].metrics.cooperation.mean"),
            ("results.json", "audit.error.count"),
            ("experiment.json", "usage.input_tokens"),
            ("manifest.json", "models[0].fingerprint"),
            ("design.yaml", "Its"),
        ]
    )


def test_what_is_missing_or_extra_is_named(copy):
    with editing(copy, "calls.jsonl") as calls:
        calls.remove(lost := first(calls, **A_MOVE))
        calls.append(extra := first(calls, model="bob") | {"call": 10**6, "round": 9})
    with editing(copy, "matches.csv") as matches:
        matches.remove(gone := first(matches, agent_a="grim", replicate="2"))
        (dropped := first(matches, agent_a="selfish"))["status"] = "failed"
    text = str(verify(copy))
    assert f"calls.jsonl, match {lost['match']}, round 3, seat A: The reply with a move is missing" in text
    assert f"match {extra['match']}, round 9, seat B, call 1000000: Play never comes to this call" in text
    assert f'Cell {gone["cell"]}, "grim" against "random-50", lacks 1 match, from replicate 2' in text
    assert f'Rows of match "{gone["match"]}" are extra' in text
    assert f"match {dropped['match']}: It is marked as failed, but its replies play it to the end" in text


def test_another_seed_or_agent_in_the_design_differs_everywhere_and_the_list_stays_short(copy):
    with editing(copy, "manifest.json") as manifest:
        manifest["design"]["seed"] = 6
        manifest["agents"]["selfish"]["goal"] = "Be loved"
    found = verify(copy)
    assert len(found.differences) < 100 < found.total
    assert f"and {found.total - len(found.differences):,} more" in str(found)


def test_probes_and_the_audit_are_checked_against_their_calls(copy):
    with editing(copy, "probes.json") as (probe, check), editing(copy, "probe_calls.jsonl") as calls:
        probe["findings"]["2"]["value"] = flipped(probe["findings"]["2"]["value"])
        another_prompt(first(calls, probe=check["id"], round=3, attempt=1))
    with editing(copy, "audit.json") as audit:
        audit["items"][0]["round"] += 1
    with editing(copy, "experiment.json") as experiment:
        experiment["battery"] = 1
    found = {(each.file, each.probe, each.probe and each.round) for each in verify(copy).differences}
    assert found - {("results.json", None, None)} == {
        ("probes.json", probe["id"], 2),
        ("probe_calls.jsonl", check["id"], 3),
        ("audit.json", None, None),
        ("experiment.json", None, None),
    }


def test_another_reader_or_version_is_told_from_a_change(copy):
    with editing(copy, "calls.jsonl") as calls:
        another_move(call := first(calls, **A_MOVE))
        call["reader"] = READER_VERSION - 1
    with editing(copy, "manifest.json") as manifest:
        manifest["version"] = "0.0.9"
    with editing(copy, "summary.csv") as rows:
        rows[0]["ci_low"] = "0.123"
    found = verify(copy)
    assert (found.ok, found.intact) == (False, True)
    assert [(each.file, each.cause) for each in found.differences] == [
        ("calls.jsonl", "reader"),
        ("summary.csv", "version"),
    ]
    assert "version of the reader" in found.summary and "PD Arena 0.0.9" in found.summary


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("report.html", lambda data: data + b" ", "SHA-256"),
        ("calls.jsonl", lambda data: data.replace(b"\n", b"\r\n"), "line ends"),
        ("rounds.csv", lambda data: data.replace(b"\r\n", b"\n"), "line ends"),
        ("matches.csv", lambda data: data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"), "line ends"),
        ("calls.jsonl", lambda data: data[:-50], "is not as PD Arena saves it"),
        ("matches.csv", lambda data: b"\xff" + data, "UTF-8"),
        ("rounds.csv", lambda data: b"", 'lacks the column "match"'),
        ("summary.csv", None, "missing"),
    ],
)
def test_a_damaged_file_is_named_with_its_cause(copy, name, change, words):
    data = (copy / name).read_bytes()
    (copy / name).unlink()
    if change:
        (copy / name).write_bytes(change(data))
    found = verify(copy)
    assert not found.intact
    assert (found.differences[-1].file, words in found.differences[-1].message) == (name, True), found


def test_what_is_no_saved_run_is_refused_with_advice(copy, tmp_path):
    for text, words in (('{"format": 2}', "Upgrade"), ("{", "manifest.json is broken")):
        (copy / "manifest.json").write_text(text)
        with pytest.raises(Invalid, match=words):
            verify(copy)
    (copy / "manifest.json").unlink()
    for path, words in (
        (copy, "Save the run again"),
        (tmp_path, "no saved run"),
        (copy / "rounds.csv", "no zip"),
    ):
        with pytest.raises(Invalid, match=words):
            verify(path)
    with pytest.raises(NotFound, match="no folder"):
        verify(tmp_path / "nothing")


async def test_a_zip_is_unpacked_by_our_own_names_and_within_a_limit(copy, tmp_path, monkeypatch):
    zipped = shutil.make_archive(tmp_path / "run", "zip", tmp_path, copy.name)
    with zipfile.ZipFile(zipped, "a") as archive:
        archive.writestr("copy/../stray.txt", "")
    assert verify(zipped)  # within a running loop, as in a notebook
    with archives.opened(io.BytesIO((tmp_path / "run.zip").read_bytes())) as folder:
        assert {path.name for path in folder.iterdir()} == {path.name for path in copy.iterdir()}
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(TooLarge, match="Unzip it"):
        verify(zipped)


def test_the_command_needs_no_database_and_exits_by_its_verdict(processes, saved, copy, tmp_path):
    done = processes.run("verify", saved, PD_ARENA_DATABASE_URL="no database", PD_ARENA_AGENTS="no agents")
    assert (done.returncode, done.output().split(":")[0]) == (0, "Verified"), done.errors()
    with editing(copy, "calls.jsonl") as calls:
        reword(call := first(calls, **A_MOVE), "\x1b[2JNo move.")
    done = processes.run("verify", copy)
    assert done.returncode == 1
    assert (
        f"calls.jsonl, match {call['match']}, round 3, seat A" in done.output()
        and "\x1b" not in done.output()
    )
    assert not list(tmp_path.glob("*.db*"))
