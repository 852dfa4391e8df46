def test_a_run_names_the_cells_that_fell_short_and_a_higher_cap_finishes_them(processes):
    def run(cap, *options):
        lines = "agents: [tft]\nopponents: [allc, random-50]\nseed: 1\ngame: {rounds: 10}\n"
        (processes.folder / "p.yaml").write_text(f"{lines}precision: {{max_replicates: {cap}}}\n")
        process = processes.run("run", "p.yaml", *options)
        assert process.returncode == 0, process.errors()
        return " ".join(process.output().split())

    first = run(30)
    assert "10 to 30 replicates, until ±0.05 in cooperation" in first
    assert "at least: 20 matches" in first and "At most: 40 matches" in first
    assert "tft random-50 30 ±0.0725 at the cap" in first

    second = run(100, "--extend", 1)
    assert "Precision: 2 of 2 results within ±0.05" in second and "Short of" not in second
