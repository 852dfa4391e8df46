from tests.support.audits import DESIGN, fill, script


def test_a_sheet_is_drawn_kept_and_scored(processes, model, tmp_path):
    model.script = script
    processes.serve(**model.env).experiment(**DESIGN)
    drawn = processes.run("audit", 1, "--sample", 6, "--out", "my sheet.csv")
    assert "pd-arena audit 1 --score 'my sheet.csv'" in drawn.output(), drawn.errors()
    sheet = tmp_path / "my sheet.csv"
    sheet.write_bytes(labelled := fill(sheet.read_bytes(), worded="N"))

    again = processes.run("audit", 1, "--out", sheet)
    assert (again.returncode, sheet.read_bytes()) == (2, labelled)
    assert "holds labels" in again.errors()

    scored = processes.run("audit", 1, "--score", sheet)
    assert "Reader's error rate: 16.7% (95% interval" in scored.output(), scored.errors()
    assert "says what it plays" in scored.output()
