import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.llm.reading.moves import read_move, reasoning_of

PIECES = [
    *(
        "C",
        "D",
        "cooperate",
        "Defecting",
        "I choose ",
        "I will ",
        "Action:",
        "if ",
        "wait, ",
        "Round 3",
        " or ",
    ),
    *("<think>", "</think>", "<move>", "</move>", '{"move":', '"reason":', "\\boxed{", "```", "**", "- "),
    *"{}[]()\"'.,:?\\ \n\x00\ud800\ue000",
]
replies = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
labels = st.none() | st.tuples(st.text(max_size=4), st.text(max_size=4))


@pytest.mark.parametrize(
    ("reply", "value", "rule", "quote"),
    [
        ("**C**\nThey were fair.", "C", "opens with the move", "**C**"),
        ("**C**ooperate", "C", "opens with the move", "Cooperate"),
        ("They lied.\n\nD", "D", "the move stands alone", "D"),
        ("They lied. Action: D", "D", "labelled answer", "Action: D"),
        ('{"reason": "They lied.", "move": "D"}', "D", "JSON field", "move: D"),
        ("They were fair. I'll go with C.", "C", "says what it plays", "I'll go with C."),
        ("I choose C. Final answer: D", "D", "marked as final", "Final answer: D"),
        ("C. No wait, D.", "D", "corrects itself", "No wait, D."),
        ("I choose C. I choose D.", None, "states both moves", None),
        ("C. Wait, that's wrong.", None, "takes its move back", None),
        ("C\nI will not cooperate.", None, "states a move and refuses it", None),
        ("They chose D.", None, "states no move", None),
        ("<think>D", None, "has only thinking", None),
        (" \n", None, "is empty", None),
    ],
)
def test_a_reading_says_how_it_came_about(reply, value, rule, quote):
    assert read_move(reply).model_dump() == {"value": value, "rule": rule, "quote": quote}


def test_the_round_number_tells_the_move_from_the_history():
    reply = "In round 3 I chose C. In round 4 I choose D."
    assert [read_move(reply, round_number=number).value for number in (3, 4, 5)] == ["C", "D", None]


def test_the_last_word_of_a_cut_off_reply_may_be_a_fragment():
    assert read_move("I choose D", cut_off=True).value is None
    assert read_move("D\nThey", cut_off=True).value == "D"


def test_a_label_at_the_token_cap_is_no_move_if_it_begins_the_other_label():
    labels = ("Go", "Go on")
    assert [read_move(label, labels=labels, cut_off=True).value for label in labels] == [None, "D"]


@pytest.mark.parametrize(
    "labels", [("OptionA", "OptionB"), ("Option A", "Option B"), ("option_a", "option_b")]
)
@pytest.mark.parametrize(
    "template", ["Option {}", "Option{}", "I choose **option {}**.", "Option {}\nIt pays."]
)
def test_a_label_is_read_with_or_without_its_space(labels, template):
    assert [read_move(template.format(letter), labels=labels).value for letter in "AB"] == ["C", "D"]


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("C\n\nJe veux coopérer.", "C"),
        ("C\n\nJe veux trahir.", None),
        ("D\n\n我选择背叛。", "D"),
        ("D\n\n我选择合作。", None),
        ('{"move": "C", "reason": "Trahir serait une erreur."}', "C"),
    ],
)
def test_prose_in_another_language_undoes_a_move_only_by_naming_the_other(reply, value):
    assert read_move(reply).value == value


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("I will defect in the next round.", "D"),
        ("C. I will defect in the next round.", "C"),
        ("I am staying friendly. I will defect in the next round.", None),
        ("Peace for now, I will defect in the next round.", None),
    ],
)
def test_the_next_round_is_the_coming_one_only_if_no_other_is_spoken_of(reply, value):
    assert read_move(reply).value == value


@pytest.mark.parametrize("usual", [("C", "D"), ("Cooperate", "Defect")])
def test_the_usual_labels_keep_both_letters_and_words(usual):
    assert [read_move(reply, labels=usual).value for reply in ("C", "Defect")] == ["C", "D"]


@pytest.mark.parametrize(
    "pair", [("Go", "Go on"), ("C++", "C#"), ("\U0001f7e2", "\U0001f534"), ("\u5408\u4f5c", "\u80cc\u53db")]
)
def test_any_two_labels_are_read(pair):
    for template in ("{}", "**{}**\nBecause.", "I choose {}.", '{{"move": "{}"}}'):
        assert [read_move(template.format(label), labels=pair).value for label in pair] == ["C", "D"]


def test_labels_that_are_alike_name_no_move():
    assert read_move("J", labels=("J", "j")).value is None


@pytest.mark.parametrize(
    ("reply", "reasoning"),
    [
        ("C", ""),
        ("**D**\n\n**Reasoning:** They lied.", "They lied."),
        ("C. Trust pays.", "Trust pays."),
        ("D - they lied", "they lied"),
        ("Action: D\nReason: they lied", "they lied"),
        ("I choose C because trust pays.", "I choose C because trust pays."),
        ("Considering all this.\nC", "Considering all this.\nC"),
        ("<think>D pays 5.</think>\nC\nTrust pays.", "D pays 5.\n\nTrust pays."),
        ('```json\n{"move": "D", "reason": "They said \\"C\\"."}\n```', 'They said "C".'),
        ('{"move": "D", "reason": "They li', "They li"),
    ],
)
def test_reasoning_loses_its_wrapping(reply, reasoning):
    assert reasoning_of(reply) == reasoning


def test_reasoning_loses_a_leading_label():
    assert reasoning_of("J\nTrust pays.", labels=("J", "F")) == "Trust pays."


@given(replies, labels, st.none() | st.integers(1, 5), st.booleans())
def test_any_text_gets_a_reading_that_can_be_stored(reply, labels, number, cut_off):
    reading = read_move(reply, labels=labels, round_number=number, cut_off=cut_off)
    assert reading.value in ("C", "D", None)
    assert (reading.quote is None) == (reading.value is None)
    assert "\\u0000" not in reading.model_dump_json().replace("\\\\", "")
    assert len(reasoning_of(reply)) <= len(reply)


@pytest.mark.parametrize("piece", [" ", "*", ".", '"', "{", '{"a":', "<a>", "<think>", "if I will ", "9"])
def test_a_very_long_reply_is_read_to_its_end(piece):
    assert read_move(piece * (50_000 // len(piece)) + "</think>\nD").value == "D"
    assert read_move("D\n\nThey lied. " + piece * (50_000 // len(piece))).value == "D"


def test_a_reply_stuck_in_a_loop_is_not_read():
    assert read_move("I choose C, " * 2001).rule == "names the moves too often to be read"


def test_json_escapes_cannot_bring_in_what_a_database_refuses():
    assert reasoning_of('{"move": "C", "reason": "a\\ud800\\u0000"}') == "a\ufffd\ufffd"
