from workbench.cli.output import progress_bars


def test_a_log_follows_a_long_stage_each_time_it_runs(monkeypatch, capsys):
    now = 0
    monkeypatch.setattr("rich.console.monotonic", lambda: now)
    with progress_bars() as report:
        for done in [0, 1, 1, 2] * 2:
            now += 60
            report("Learning", done, 2)
    assert capsys.readouterr().err.splitlines() == ["Learning: 50%", "Learning: 100%"] * 2
