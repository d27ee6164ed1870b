"""Runs a face's steps in processes of their own, and measures each."""

import multiprocessing
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection

import psutil

from benchmarks import cli_face
from benchmarks.cases import Case, Steps
from benchmarks.memory import Peak
from benchmarks.timing import timed


@dataclass(frozen=True)
class Measured:
    seconds: list[float]
    """A page is drawn twice."""
    peak: int


@dataclass(frozen=True)
class Failed:
    reason: str


type Outcomes = Iterator[tuple[str, Measured | Failed | str]]
type Excuse = Callable[[str], str | None]
"""Why a feature is not to be timed, if there is a reason."""


def commands(case: Case, excuse: Excuse) -> Outcomes:
    """A command's time includes starting Python."""
    for feature, arguments in cli_face.commands(case).items():
        yield feature, excuse(feature) or _command(case, arguments)


def _command(case: Case, arguments: list[str]) -> Measured | Failed:
    command = [sys.executable, "-m", "workbench", "-C", str(case.root), *arguments]
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)
        with Peak(process.pid) as peak:
            seconds, code = timed(process.wait)
        output.seek(0)
        return Failed(output.read().decode(errors="replace")[-2000:]) if code else Measured([seconds], peak.take())


def session(module: str, case: Case, excuse: Excuse) -> Outcomes:
    """The steps share one process, as in a notebook or the app. Only `init` has its own: it makes another project."""
    yield from _session(module, case, excuse, lambda feature: feature == "init")
    yield from _session(module, case, excuse, lambda feature: feature != "init")


def _session(module: str, case: Case, excuse: Excuse, wanted: Callable[[str], bool]) -> Outcomes:
    context = multiprocessing.get_context("spawn")
    own, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(module, case, theirs))
    process.start()
    theirs.close()
    feature = "start"
    try:
        with Peak(process.pid or 0) as peak:
            for feature in filter(wanted, own.recv()):
                if reason := excuse(feature):
                    yield feature, reason
                    continue
                peak.take()
                own.send(feature)
                answer = own.recv()
                yield feature, answer if isinstance(answer, Failed) else Measured(answer, peak.take())
    except EOFError, OSError:
        yield feature, Failed("The process ended, perhaps for want of memory.")
    finally:
        process.kill()  # it may be busy with work in the background that nobody waits for
        process.join()


def _serve(module: str, case: Case, parent: Connection) -> None:
    steps: Steps = import_module(module).steps(case)
    parent.send(list(steps))
    while feature := parent.recv():
        try:
            seconds = [timed(steps[feature])[0] for _ in range(2 if feature.startswith("page ") else 1)]
            if feature in (
                "train",
                "compare",
            ):  # a job reports before it exits, and would burden the next step
                psutil.wait_procs(psutil.Process().children(), timeout=10)
            parent.send(seconds)
        except Exception:
            parent.send(Failed(traceback.format_exc(-3)))
