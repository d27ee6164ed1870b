import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from workbench.data.public import PublicSet
from workbench.errors import WorkbenchError

CONTENT = b"text\nHallo\n"
CHECKSUMS = {"train.csv": hashlib.sha256(CONTENT).hexdigest()}


@pytest.fixture
def dataset(saved, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    saved(CONTENT, "Data Sets/train.csv")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield PublicSet("By its makers.", f"http://127.0.0.1:{server.server_port}/Data%20Sets", CHECKSUMS, "")
        server.shutdown()


def test_files_are_downloaded_from_their_home(dataset, tmp_path):
    dataset.fetch(tmp_path / "data")
    assert (tmp_path / "data" / "train.csv").read_bytes() == CONTENT


def test_a_changed_download_is_refused_and_not_kept(dataset, saved, tmp_path):
    saved("other", "Data Sets/train.csv")
    with pytest.raises(WorkbenchError, match=r"checksum.*--from"):
        dataset.fetch(tmp_path / "data")
    assert not list((tmp_path / "data").iterdir())


def test_a_failed_download_names_the_way_out(dataset, tmp_path):
    (tmp_path / "Data Sets" / "train.csv").unlink()
    with pytest.raises(WorkbenchError, match=r"cannot be downloaded.*--from"):
        dataset.fetch(tmp_path / "data")


def test_a_changed_copy_in_a_folder_is_taken_with_a_note(dataset, saved, tmp_path, caplog):
    saved("other", "Data Sets/train.csv")
    dataset.fetch(tmp_path / "data", tmp_path)
    assert (tmp_path / "data" / "train.csv").read_text() == "other"
    assert "differs from the published file" in caplog.text
