import pytest

import pd_arena as pa
from pd_arena.scripting.audits import audit, score_audit
from tests.support.audits import DESIGN, PLAIN, VAGUE, WORDED, script


def test_a_frame_is_labelled_in_two_goes(model):
    model.script = script
    run = pa.run(DESIGN)
    sheet = audit(run, 12, out="sheet.csv")
    assert set(sheet["reply"]) == {PLAIN, WORDED, VAGUE}
    sheet["move"] = sheet["reply"].map({PLAIN: "C", WORDED: "C"})
    with pytest.warns(UserWarning, match="Labels cover 10 of|Strata with no label hold 2"):
        assert score_audit(run, sheet.set_index("item")).wrong.count == 2
    sheet = audit(run.id, 12)
    assert sheet["move"].value_counts().to_dict() == {"C": 10, "": 2}
    sheet.replace({"move": {"": "n"}}).to_excel("sheet.xlsx", startrow=2)
    found = score_audit(run.id, "sheet.xlsx")
    assert (found.labelled, found.error.rate) == (12, pytest.approx(1 / 6))
