import gzip
import subprocess
import sys

import pytest

from workbench.data.limits import MAX_BYTES, MAX_LINE_BYTES, MAX_TEXT_LENGTH

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The cap on memory is Linux's.")
CAPPED = "from resource import *; setrlimit(RLIMIT_DATA, (2**31, 2**31)); from workbench.cli.main import main; main()"


def huge_file(path):
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)  # sparse, so it takes no room


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("huge.xlsx", huge_file, "larger than the limit"),
        ("line.txt", lambda path: path.write_bytes(b"a" * (MAX_LINE_BYTES + 1)), "a line of more than the limit"),
        ("bomb.csv.gz", lambda path: path.write_bytes(gzip.compress(b"text\n" * 2_000_000) * 400), "unpacks to more"),
        (
            "long.csv",
            lambda path: path.write_text(f"id,text\n1,{'a' * (MAX_TEXT_LENGTH + 1)}"),
            "longer than the limit",
        ),
        (
            "workbench.toml",
            lambda path: path.write_text(f"data.train = ''\ntasks.t.labels = {[*range(5000)]}"),
            "2 to 1000",
        ),
    ],
    ids=["file size", "line length", "unpacked size", "text length", "labels"],
)
def test_input_past_a_limit_is_refused_within_two_gigabytes(make_project, name, write, message):
    root = make_project({}).root
    write(root / name)
    ended = subprocess.run(
        [sys.executable, "-c", CAPPED, "votes", name, "-o", "out.csv"], cwd=root, capture_output=True, text=True
    )
    assert (ended.returncode, ended.stderr.count("\n")) == (2, 1)
    assert message in ended.stderr
