import os
import signal
import time

import pytest

from workbench import Project
from workbench.errors import WorkbenchError
from workbench.runs.job_process import Job

ROWS = "text,gold\n" + "".join(f"Idiot {n},toxic\nDanke {n},ok\n" for n in range(15))


def drafting(project):
    """Starts a job, and waits until its unfinished run is on disk."""
    project.jobs.start("quick")
    while not any(project.root.glob("runs/.*.partial")):
        assert project.jobs.running()
        time.sleep(0.02)
    return project.jobs.status()


def test_a_job_trains_a_run_that_another_process_can_follow(make_project):
    project = make_project({"data.csv": ROWS})
    assert project.jobs.status() is None
    project.jobs.start("quick")
    with pytest.raises(WorkbenchError, match="being trained already"):
        project.jobs.start("quick")
    status = Project(project.root).jobs.wait()
    assert (status.state, [status.run]) == ("finished", project.runs.ids())
    assert project.run().explain("Idiot")[0].label == "toxic"


def test_cancelling_leaves_nothing_behind(sample):
    drafting(sample)
    sample.jobs.cancel()
    assert sample.jobs.wait().state == "cancelled"
    assert list((sample.root / "runs").iterdir()) == []


def test_a_killed_process_is_reported_in_words_and_cleared_away(sample):
    os.kill(drafting(sample).pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    status = sample.jobs.wait()
    assert status.state == "failed"
    assert "memory ran out" in status.error
    assert list((sample.root / "runs").iterdir()) == []


def test_time_left_follows_the_pace_of_the_stage(sample, monkeypatch):
    job = Job(sample.root, ["quick"])
    for now, done in ((100.0, 0), (110.0, 2)):
        monkeypatch.setattr(time, "time", lambda now=now: now)
        job.progress("Tuning", done, 10)
    assert job.status.seconds_left == 40


def test_a_damaged_status_is_no_job(sample):
    (sample.root / ".workbench" / "job").mkdir(parents=True)
    (sample.root / ".workbench" / "job" / "status.json").write_text("{")
    assert sample.jobs.status() is None
