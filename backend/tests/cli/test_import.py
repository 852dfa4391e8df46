from pathlib import Path

OTREE = Path(__file__).parents[1] / "data" / "imports" / "otree_per_app.csv"


def test_otrees_file_needs_only_its_symbols(processes):
    refused = processes.run("import", OTREE)
    assert refused.returncode == 2
    assert "ambiguous. Say which symbol is which move with --cooperate and --defect." in refused.errors()

    done = processes.run("import", OTREE, "--cooperate", "1")
    assert done.returncode == 0, done.errors()
    assert "Participant  Participant  4" in done.output()
    assert "temptation 300, reward 200, punishment 100, sucker 0" in done.errors()
