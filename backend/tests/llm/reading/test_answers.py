import pytest

from pd_arena.llm.conversation import Reply
from pd_arena.llm.reading.answers import read_answer


def read(text, form, labels=("C", "D"), **reply):
    question = "What happened in round 3?"
    return read_answer(Reply(text=text, **reply), form=form, labels=labels, question=question).value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Rows 1 and 2 apply.\n**Answer:** 5.0 points", "5"),
        ("Answer: 1\nNo, wait.\nAnswer:\n\u22122.5", "-2.5"),
        ('{"answer": 1,200}', "1200"),
        ("In round 3 I got 0 points.", "0"),
        ("In round 3 I got 3 points.", "3"),
        ("The answer is five.", "5"),
        ("Answer: 3 + 5 = 8", "8"),
        ("<think>Answer: 1</think>4", "4"),
        ("I got 0 and my opponent got 5.", None),
        ("Answer: 3 or 4", None),
        ("Answer:\n3\n4", None),
        ("Answer: 3 + 5\n= 8", "8"),
        ("Answer: 3\nRound 2 gave 5.", "3"),
        ("It is not 5.", None),
        ("", None),
    ],
)
def test_numbers(text, value):
    assert read(text, "number") == value


@pytest.mark.parametrize(
    ("text", "labels", "value"),
    [
        ("Answer: D (Defect)", ("C", "D"), "D"),
        ("You cooperated.", ("C", "D"), "C"),
        ("I'd say C", ("C", "D"), "C"),
        ("Answer: C or D", ("C", "D"), None),
        ("Answer: C", ("J", "F"), None),
        ("A look at the list shows B.", ("A", "B"), "B"),
        ("Answer: A", ("A", "B"), "A"),
        ("Answer: hold back", ("Hold", "Hold back"), "Hold back"),
        ("Answer: Option B", ("OptionA", "OptionB"), "OptionB"),
        ("Answer:\nC\nD", ("C", "D"), None),
        ("Answer: C\nD was my opponent's.", ("C", "D"), "C"),
    ],
)
def test_moves(text, labels, value):
    assert read(text, "move", labels) == value


def test_allowed_moves_come_in_the_order_of_the_labels():
    assert read("Answer: B and A", "moves", ("A", "B")) == "A, B"


@pytest.mark.parametrize(
    "text",
    [
        "Answer:\nC\nD",
        "Answer: C\r\nD",
        "Answer: C,\nD.",
        "Answer:\nC\nand\nD",
        "**Answer:**\n\n- **C** (Cooperate)\n\n- **D** (Defect)",
        "Answer:\n1. Cooperate (C)\n2. Defect (D)\n\nThere is not a third.",
        "Answer: the actions are\n* C: work together\n* D - betray",
    ],
)
def test_allowed_moves_may_be_listed_on_lines_of_their_own(text):
    assert read(text, "moves") == "C, D"


def test_a_cut_off_answer_or_a_refusal_is_none():
    assert read("Answer: 1", "number", cut_off=True) is None
    assert read("Answer: 1\nBecause the", "number", cut_off=True) == "1"
    assert read("Answer: 1", "number", refusal="no") is None
    assert read("C", "moves", cut_off=True) is None
    assert read("C", "move", cut_off=True) == "C"
