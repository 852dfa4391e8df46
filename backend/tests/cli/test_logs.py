import io
import json
import logging
import socket
import sys

import pytest

from pd_arena.cli.logs import LogFormatter
from pd_arena.cli.repeats import CountingHandler
from pd_arena.settings import Settings
from tests.support.arena import eventually

SECRETS = {
    "OPENAI_API_KEY": "sk-openai-0123456789",
    "token": "the-token-0123456789",
    "database_url": "postgresql://arena:p%40ss-of-the-db@127.0.0.1/arena",
    "endpoints": {"lab": {"base_url": "http://me:proxy-password@127.0.0.1:1", "api_key": "lab-key-01234"}},
}
LEAK = "sk-openai-0123456789 the-token-0123456789 p@ss-of-the-db proxy-password lab-key-01234 x://u:pw@h"


def formatted(log_format, message, **record):
    formatter = LogFormatter(Settings(_env_file=None, log_format=log_format, **SECRETS))
    return formatter.format(
        logging.makeLogRecord({"name": "n", "levelname": "INFO", "msg": message, **record})
    )


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_secrets_are_scrubbed_from_messages_facts_and_tracebacks(log_format):
    try:
        raise RuntimeError(LEAK)
    except RuntimeError:
        text = formatted(log_format, "%s", args=(LEAK,), fact=[LEAK], exc_info=sys.exc_info())
    assert text.count("[key] [key] [key] [key] [key] x://u:[key]@h") == 3


def test_json_is_one_line_with_the_facts_as_fields():
    entry = json.loads(formatted("JSON", "two\nlines", match=7, created=0))
    assert entry == {
        "time": "1970-01-01T00:00:00.000+00:00",
        "level": "info",
        "logger": "n",
        "message": "two\nlines",
        "match": 7,
    }


def test_text_cannot_forge_a_record_or_steer_the_terminal():
    text = formatted("text", "one\nERROR two\x1b[2J", path="/a\nb")
    assert text.endswith('INFO n: one\n    ERROR two [2J path="/a\\nb"')


def counting(seconds):
    """A logger, and a function that gives each record written so far as its message and its count."""
    log, handler = logging.Logger("n"), CountingHandler(written := io.StringIO(), seconds)
    handler.setFormatter(LogFormatter(Settings(_env_file=None, log_format="json")))
    log.addHandler(handler)
    return log, lambda: [
        (entry["message"], entry.get("repeats")) for entry in map(json.loads, written.getvalue().splitlines())
    ]


def test_only_a_warning_that_says_the_same_is_counted():
    log, written = counting(3600)
    for _ in range(200):
        log.warning("No %s", "database")
    log.warning("No %s", "disk")
    for match, error in ((1, "a"), (2, "a"), (2, "b"), (2, "b")):
        log.error("Failed", extra={"id": match}, exc_info=ValueError(error))
    log.info("Request")
    log.info("Request")
    at_once = [("No database", None), ("No disk", None), *[("Failed", None)] * 3, *[("Request", None)] * 2]
    assert written() == at_once
    log.handlers[0].close()
    assert written() == [*at_once, ("No database", 199), ("Failed", 1)]


def test_the_count_comes_by_itself_and_the_warning_is_then_new_again():
    log, written = counting(0.05)
    for turn in (1, 2):
        with log.handlers[0].lock:  # so that no count is written in between, however slow the machine
            for _ in range(3):
                log.warning("Down")
        eventually(lambda turn=turn: written() == [("Down", None), ("Down", 2)] * turn)


def test_a_server_counts_the_repeats_of_a_librarys_warning(processes):
    api = processes.serve("--no-worker")
    api.read("/health")
    for _ in range(20):
        with socket.create_connection((api.base_url.host, api.base_url.port)) as connection:
            connection.sendall(b"no request\r\n\r\n")
            assert b"400" in connection.recv(100)
    api.process.terminate()
    api.process.wait()
    lines = [line for line in api.process.errors().splitlines() if "Invalid HTTP request" in line]
    assert [line.partition("received.")[2] for line in lines] == ["", " repeats=19"]
