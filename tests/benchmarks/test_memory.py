import subprocess
import sys

from benchmarks.memory import Peak

CHILD = "held = b'x' * 200_000_000; print(flush=True); input()"


def test_memory_includes_that_of_child_processes():
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {CHILD!r}])"
    with subprocess.Popen([sys.executable, "-c", parent], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        with Peak(process.pid) as peak:
            process.stdout.readline()
            assert 200e6 < peak.take() < 400e6
        process.communicate(b"\n")
