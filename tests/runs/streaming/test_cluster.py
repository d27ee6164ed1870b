"""Exports on a real Dask cluster."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from distributed import Client, Future

from tests.runs.streaming.scene import TEXTS, here, wait_for
from workbench import WorkbenchError
from workbench.config import edit_settings
from workbench.runs.cluster import cluster


def test_a_closed_port_and_a_missing_dask_are_messages(project, workbench, monkeypatch):
    monkeypatch.setattr("workbench.runs.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        command = "-C", project.root, "votes", "in.csv", "-o", "out.csv", "--scheduler", address
        outcome = workbench(*command)
        assert (outcome.code, outcome.err.count("\n")) == (2, 1)
        assert f'No Dask scheduler answers at "{address}"' in outcome.err
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert 'pip install "labeling-workbench[dask]"' in workbench(*command).err
    assert here() == ["in.csv"]


# Each worker notes the runs that it opens and the chunks that it begins. The first to find the file "trap" after row 40
# names itself and hangs within its part.
PRELOAD = """
import os, pathlib, threading
from workbench.runs import work
real, opened = work.Predicting.tables, work.Predicting.__init__
def tables(own, rows, *others):
    with open(f"begun-{os.getpid()}", "a") as file:
        print(rows.ids[0], file=file)
    yield from real(own, rows, *others)
    if int(rows.ids[0]) < 40:
        return
    try:
        pathlib.Path("trap").rename(f"caught-{os.getpid()}")
    except OSError:
        return
    threading.Event().wait()
def init(*arguments):
    with open(f"opened-{os.getpid()}", "a") as file:
        print("run", file=file)
    opened(*arguments)
def dask_setup(worker):
    work.Predicting.tables, work.Predicting.__init__ = tables, init
"""


@pytest.fixture
def dask_cluster(tmp_path, monkeypatch):
    """A scheduler's address, and its two workers by process id."""

    def start(*arguments):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        processes.append(subprocess.Popen([sys.executable, "-m", "dask", *arguments, *loopback], cwd=tmp_path))

    monkeypatch.setattr("workbench.runs.cluster.CONNECT_SECONDS", 300)
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "300s")
    monkeypatch.setenv("DASK_TEMPORARY_DIRECTORY", str(tmp_path))  # killed workers leave their folders
    processes, file = [], tmp_path / "scheduler.json"
    (tmp_path / "preload.py").write_text(PRELOAD)
    try:
        start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        for _ in range(2):
            start("worker", address, "--nthreads", "1", "--no-nanny", "--preload", "preload.py")
        with Client(address, timeout=300, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=300)
        yield address, {worker.pid: worker for worker in processes[1:]}
    finally:
        for process in processes:
            process.kill()
            process.wait()


def start_blocked_export(project, worker_directory, output_name, **options):
    """Return the future of an export in a thread, once one worker blocks inside its chunk."""
    (worker_directory / "trap").touch()
    pool = ThreadPoolExecutor(1)
    export = pool.submit(project.predict_file, "in.*", output_name, **options)
    pool.shutdown(wait=False)
    wait_for(lambda: export.done() or any(worker_directory.glob("caught-*")))
    assert not export.done(), export.result()
    return export


def test_a_cluster_writes_what_one_machine_does_even_if_a_worker_dies(project, workbench, dask_cluster, tmp_path):
    address, workers = dask_cluster
    folder = tmp_path / "here"
    pl.DataFrame({"text": TEXTS, "likes": -1}).write_parquet("in.parquet")
    edit_settings(project.root, {("tasks", "toxic", "bands"): {"precision": 0.6}})

    for name, options in {"local.csv": [], "spread.csv": ["--scheduler", address]}.items():
        assert workbench("-C", project.root, "votes", "in.*", "-o", name, "--parts", *options).code == 0
    local, spread = (
        {p.name: p.read_bytes() for p in (folder / name).iterdir()} for name in ("local.csv", "spread.csv")
    )
    assert (spread, len(spread)) == (local, 16)

    project.predict_file("in.*", "local.jsonl", keep_columns=True)
    export = start_blocked_export(project, tmp_path, "spread.jsonl", keep_columns=True, scheduler=address)
    assert not (folder / "spread.jsonl").exists()
    (caught,) = tmp_path.glob("caught-*")
    workers[int(caught.name.removeprefix("caught-"))].kill()
    assert export.result(timeout=300) == 60
    assert (folder / "spread.jsonl").read_bytes() == (folder / "local.jsonl").read_bytes()
    assert "toxic_band" in pl.read_ndjson("spread.jsonl").columns
    assert [(tmp_path / f"opened-{worker}").read_text() for worker in workers] == ["run\n"] * 2
    begun = [first for file in tmp_path.glob("begun-*") for first in file.read_text().split()]
    assert (len(set(begun)), len(begun)) == (16, 17)  # only the chunk in hand is begun again

    (folder / "in.csv").write_text("id,text\n1,a\n2,b,c\n")
    outcome = workbench("-C", project.root, "predict", "in.csv", "-o", "bad.csv", "--scheduler", address)
    assert (outcome.code, "line 3 has 3 cells" in outcome.err) == (2, True)
    assert not list(folder.glob(".*"))


def test_an_export_ends_and_resumes_when_no_worker_is_left(project, computed, dask_cluster, tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.runs.cluster.WORKER_SECONDS", 1)
    address, workers = dask_cluster
    pl.DataFrame({"text": TEXTS}).write_parquet("in.parquet")
    export = start_blocked_export(project, tmp_path, "out.csv", scheduler=address)
    wait_for(lambda: any(tmp_path.glob("here/.out.csv.unfinished/*/parts/*")))  # Dask may start with the blocked chunk.
    for worker in workers.values():
        worker.kill()
    with pytest.raises(WorkbenchError, match=r"has no workers\. Start one.* the same command resumes"):
        export.result(timeout=300)
    assert project.predict_file("in.*", "out.csv") == len(pl.read_csv("out.csv")) == 60
    assert 0 < len(computed) < 16


def test_a_result_that_is_lost_with_the_last_worker_is_not_awaited_forever(dask_cluster, monkeypatch):
    address, workers = dask_cluster
    fetch_result = Future.result

    def kill_workers_and_fetch_result(future, timeout=None):
        wait_for(lambda: future.done() or all(worker.returncode for worker in workers.values()))
        for worker in workers.values():
            worker.kill()
            worker.wait()
        return fetch_result(future, timeout or 60)

    monkeypatch.setattr("workbench.runs.cluster.WORKER_SECONDS", 1)
    monkeypatch.setattr(Future, "result", kill_workers_and_fetch_result)
    with cluster(address, []) as parallel_map, pytest.raises(WorkbenchError, match="has no workers"):
        list(parallel_map(abs, [-1]))


def test_a_timeout_inside_a_task_is_raised(dask_cluster):
    def raise_timeout(message):
        raise TimeoutError(message)

    with cluster(dask_cluster[0], []) as parallel_map, pytest.raises(TimeoutError, match="in the task"):
        list(parallel_map(raise_timeout, ["in the task"]))
