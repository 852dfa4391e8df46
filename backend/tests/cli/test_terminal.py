import pytest
from typer.testing import CliRunner

from pd_arena.calls.budgets import Usage
from pd_arena.cli.main import app
from pd_arena.cli.play import game_settings
from pd_arena.cli.terminal import describe_usage, dollars, for_a_command, percent, say, say_stopped
from pd_arena.errors import Invalid
from pd_arena.schema import Reason


@pytest.fixture
def narrow_terminal(monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "20")


def test_a_terminal_gets_whole_words_and_keeps_the_indent(narrow_terminal, capsys):
    say("  see some-very/long-path/to/a-file.yaml and then go on reading")
    assert capsys.readouterr().out.splitlines() == [
        "  see",
        "  some-very/long-path/to/a-file.yaml",
        "  and then go on",
        "  reading",
    ]


def test_a_pipe_gets_whole_lines(monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "0")
    say("word " * 50 + "end")
    assert len(capsys.readouterr().out.splitlines()) == 1


def test_the_command_to_go_on_stays_on_one_line(narrow_terminal, capsys):
    why = Reason(code="bad_key", message="Correct KEY.")
    say_stopped("Match 3", "failed", why, "To go on: pd-arena resume-match 3")
    assert capsys.readouterr().err == "Match 3 has failed.\nCorrect KEY.\nTo go on: pd-arena resume-match 3\n"


def test_advice_about_a_field_names_the_flag():
    error = Invalid("No key.", field="simulate", advice="Or use simulate.")
    assert for_a_command(Reason.of(error)) == "No key. Or add --simulate to play the personas by their rules."
    assert for_a_command(Reason.of(Invalid("No.", field="other", advice="Try this."))) == "No. Try this."


def test_nothing_is_rounded_to_never_or_always():
    shares = [0, 0.0001, 0.005, 0.5, 212 / 213, 0.9999, 1]
    assert list(map(percent, shares)) == ["0%", "0.01%", "0.5%", "50%", "99.5%", "99.99%", "100%"]


def test_no_cost_looks_free():
    amounts = [None, 0, 0.000034, 0.0141, 0.37, 1234.5]
    assert list(map(dollars, amounts)) == ["cost unknown", "$0", "$0.000034", "$0.0141", "$0.37", "$1,234.50"]
    assert describe_usage(Usage(calls=1, input_tokens=180)).startswith("1 call, 180 tokens in")


@pytest.mark.parametrize("text", ["noise=0.1", "{noise:0.1}", "{noise: 0.1"])
def test_a_miswritten_game_is_shown_the_right_form(text):
    with pytest.raises(Invalid, match=r"Write --game as '\{noise: 0.05"):
        game_settings(text, None)


def test_help_is_whole_at_80_columns_and_only_a_probe_has_a_depth():
    def help_of(*words):
        return CliRunner().invoke(app, [*words, "-h"], terminal_width=78).output

    commands = help_of().partition("Commands:")[2]
    assert "probe" in commands and "..." not in commands
    assert "--depth" in help_of("probe") and "--depth" not in help_of("check")
