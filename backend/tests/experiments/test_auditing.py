"""Drawing, scoring and the sheet, with no database."""

import csv
import io
from collections import Counter

import numpy as np
import pytest
from scipy.stats import beta

from pd_arena.analysis.stratified import Sampled, stratified_share
from pd_arena.errors import Conflict, Invalid
from pd_arena.experiments.audit_sampling import Candidate, allocate, draw
from pd_arena.experiments.audit_sheet import BlindReply, letter_warnings, read_labels, save_sheet, write_sheet
from pd_arena.experiments.auditing import UNREADABLE, AuditItem, AuditRecord, AuditStratum, score

RULES = ["common"] * 960 + ["rare"] * 37 + [UNREADABLE] * 3
REPLIES = [Candidate(call, rule, f"place {call}") for call, rule in enumerate(RULES, 1)]


def test_rare_rules_get_their_part_of_a_sample_that_the_seed_fixes():
    first = draw(REPLIES, 60, 1, [], {})
    rules = [first.strata[stratum].rule for _, stratum in first.added]
    assert Counter(rules) == {"common": 47, "rare": 10, UNREADABLE: 3}
    assert rules == [RULES[call - 1] for call, _ in first.added]
    assert first == draw(REPLIES, 60, 1, [], {})
    assert dict(first.added) != dict(draw(REPLIES, 60, 2, [], {}).added)


def test_neither_its_age_nor_its_rule_decides_where_a_reply_comes():
    places, calls = [], []
    for seed in range(30):
        added = draw(REPLIES, 60, seed, [], {}).added
        places += [place for place, (call, _) in enumerate(added) if call > 960]
        calls += [call for call, _ in added if call <= 960]
    assert np.mean(places) == pytest.approx(29.5, abs=3)
    assert np.mean(calls) == pytest.approx(480, abs=25)


def test_an_enlarged_sample_is_the_one_that_a_single_draw_gives():
    small = draw(REPLIES, 30, 1, [], {})
    more = draw(REPLIES, 90, 1, small.strata, dict(small.added))
    assert dict(small.added + more.added) == dict(draw(REPLIES, 90, 1, [], {}).added)


def test_replies_that_came_after_a_draw_form_strata_of_their_own():
    first = draw(REPLIES[:500], 20, 1, [], {})
    more = draw(REPLIES, 60, 1, first.strata, dict(first.added))
    sizes = [(each.rule, each.population) for each in more.strata]
    assert sizes == [("common", 500), ("common", 460), (UNREADABLE, 3), ("rare", 37)]
    assert all((call <= 500) == (stratum == 0) for call, stratum in more.added)
    with pytest.raises(Conflict, match="cannot grow"):
        draw(REPLIES[::-1], 60, 1, first.strata, dict(first.added))


def record_of(*strata):
    """Each stratum is a rule, its population, and the reading and label of each item, with - for none."""
    items = [
        AuditItem(
            code="",
            call=1,
            match=1,
            round=1,
            seat="a",
            stratum=at,
            reading=reading.strip("-") or None,
            label=label.strip("-") or None,
        )
        for at, (_, _, pairs) in enumerate(strata)
        for reading, label in pairs
    ]
    sizes = [AuditStratum(rule=rule, population=size) for rule, size, _ in strata]
    return AuditRecord(seed=0, replies=sum(each.population for each in sizes), strata=sizes, items=items)


def test_each_kind_of_error_is_weighted_by_its_stratum():
    found = score(
        record_of(
            ("common", 900, ["CC"] * 9 + ["CD"]),
            ("rare", 60, ["DN", "DD"]),
            (UNREADABLE, 40, ["-N", "-C", "-D", "-C", "--"]),
        )
    )
    rates = [each.rate for each in (found.wrong, found.invented, found.missed, found.error)]
    assert rates == [0.09, 0.03, 0.03, 0.15]
    assert found.missed.ci_high < 0.04  # only an unreadable reply can be a missed move
    assert [each.error for each in found.disagreements] == ["wrong", "invented", *["missed"] * 3]
    assert [(each.labelled, each.error.rate) for each in found.rules] == [(10, 0.1), (2, 0.5), (4, 0.75)]


def test_the_interval_allows_for_errors_that_were_not_seen():
    assert score(record_of(("common", 50, ["C-"]))) is None
    clean = score(record_of(("common", 50, ["CC"] * 50))).error
    assert (clean.rate, clean.ci_low, clean.ci_high) == (0, 0, pytest.approx(1 - 0.025 ** (1 / 50)))
    half = score(record_of(("common", 500, ["CC"] * 50), (UNREADABLE, 500, ["--"])))
    assert half.error.ci_high == pytest.approx(0.5 + clean.ci_high / 2)
    assert (half.unchecked, half.missed.rate, half.missed.ci_high) == (500, None, 0.5)


@pytest.mark.parametrize("cases", [1, 7, 20])
def test_one_stratum_has_the_interval_of_clopper_and_pearson(cases):
    _, low, high = stratified_share([Sampled(1000, 20, cases)])
    assert low == pytest.approx(beta.ppf(0.025, cases, 21 - cases))
    assert high == pytest.approx(beta.ppf(0.975, cases + 1, 20 - cases) if cases < 20 else 1)


POPULATIONS = {
    "rare errors in the common rule": ([9000, 600, 200, 100, 100], [0.005, 0, 0, 0, 0]),
    "errors in the rare rules": ([9000, 600, 200, 100, 100], [0, 0.05, 0.1, 0.3, 0.6]),
    "errors in every rule": ([9000, 600, 200, 100, 100], [0.02, 0.05, 0.1, 0.3, 0.6]),
    "ten rules alike": ([1000] * 10, [0.03] * 10),
    "many missed moves": ([6000, 4000], [0.01, 0.5]),
}


@pytest.mark.parametrize("size", [30, 200])
@pytest.mark.parametrize("name", POPULATIONS)
def test_the_interval_holds_the_true_rate_95_times_in_100(name, size):
    populations, rates = map(np.array, POPULATIONS[name])
    errors, seen = np.rint(populations * rates).astype(int), allocate(populations, [0] * len(rates), size)
    samples = np.random.default_rng(1).hypergeometric(errors, populations - errors, seen, (1000, len(seen)))
    found = np.array([stratified_share(list(map(Sampled, populations, seen, each))) for each in samples])
    (rate, low, high), truth = found.T, errors.sum() / populations.sum()
    covered, width = np.mean((low <= truth) & (truth <= high)), np.mean(high - low)
    print(f"\n{name}, {size} labels: true rate {truth:.4f}, coverage {covered:.3f}, width {width:.3f}")
    assert covered >= 0.95
    assert rate.mean() == pytest.approx(truth, abs=0.005)
    assert width < {30: 0.35, 200: 0.13}[size]


NAME = "experiment 1 (seed 5)"
SHOWN = [
    BlindReply(code=f"item-{number}", round=1, cooperate="Partagé", defect="Keep", reply=text, label=None)
    for number, text in enumerate(['=HYPERLINK("x")', 'one; two,\n"three"', "", "x" * 40_000])
]


def filled(*moves, change=lambda rows: rows, **dialect):
    header, *rows = csv.reader(io.StringIO(write_sheet(NAME, SHOWN).decode("utf-8-sig"), newline=""))
    rows = [[*row[:-1], move] for row, move in zip(rows, moves, strict=False)]
    csv.writer(text := io.StringIO(), **dialect).writerows(change([header, *rows]))
    return text.getvalue()


def test_replies_stay_text_and_fit_in_a_spreadsheet_cell():
    replies = [row["reply"] for row in csv.DictReader(io.StringIO(filled(*"CCCC"), newline=""))]
    assert replies[0] == '\'=HYPERLINK("x")'
    assert len(replies[3]) < 32_767


@pytest.mark.parametrize(
    "data",
    [
        filled("C", "D", "N", "").encode(),
        filled(" c ", "d.", "No move", delimiter=";").encode("cp1252"),
        filled("partagé", "KEEP", "n", delimiter="\t").encode("utf-16"),
        filled(*"CDN", change=lambda rows: [["My labels"], [], rows[0], *rows[:0:-1], [""] * 7]).encode(
            "utf-8-sig"
        ),
        b"Move,Item\ndefect,ITEM-1\nCooperate,item-0\nN,item-2\nn,item-2\n",
    ],
    ids=["as drawn", "semicolons", "own words", "title and sorted", "two columns"],
)
def test_a_sheet_is_read_as_people_save_it(data):
    assert read_labels(data, NAME, SHOWN) == {"item-0": "C", "item-1": "D", "item-2": "N"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (filled("C", "C", "maybe"), r"Line 5 \(item-2\) has 'maybe'"),
        ("item,move\nitem-0,C\nitem-0,D", "Line 3 .* another move than line 2"),
        ("item,move\nitem-9,C", r"'item-9', which is not in the sample of experiment 1 \(seed 5\)"),
        ("item,audit,move\nitem-9,experiment 2 (seed 5),", "from the audit of 'experiment 2"),
        ("item,reply,move\n,yes,C", "Line 2 has a move but no item"),
        ("item,reply,move\nitem-0,One two three,C", "only some columns were sorted"),
        ("item,reply,label\nitem-0,,C", "one column named 'move'"),
        ("item,move\n", "no rows with the columns"),
        ("hello", "no rows with the columns"),
    ],
    ids=lambda value: value[:30],
)
def test_a_sheet_that_cannot_be_trusted_is_refused(text, message):
    with pytest.raises(Invalid, match=message):
        read_labels(text.encode(), NAME, SHOWN)


def test_the_letters_keep_their_meaning_in_a_game_that_swaps_them():
    swapped = [SHOWN[0].model_copy(update={"cooperate": "D", "defect": "C"})]
    assert read_labels(b"item,move\nitem-0,C", NAME, swapped) == {"item-0": "C"}
    assert (len(letter_warnings(swapped)), letter_warnings(SHOWN)) == (1, [])


@pytest.mark.parametrize(
    "work",
    [filled("", "?"), filled("", change=lambda rows: [[*row, "notes"] for row in rows]), "my thesis"],
    ids=["a label", "a column of notes", "no sheet"],
)
def test_only_an_empty_sheet_is_written_over(tmp_path, work):
    path = tmp_path / "sheet.csv"
    save_sheet(path, write_sheet(NAME, SHOWN[:1]))
    save_sheet(path, write_sheet(NAME, SHOWN))
    path.write_bytes(work.encode())
    with pytest.raises(Conflict, match="not replaced"):
        save_sheet(path, write_sheet(NAME, SHOWN))
    assert path.read_bytes() == work.encode()
