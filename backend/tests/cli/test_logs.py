import json
import logging
import sys

import pytest

from pd_arena.cli.logs import LogFormatter
from pd_arena.settings import Settings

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
