import http.client
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from workbench.ui.navigation import SECTIONS

COMMANDS = {"streamlit": ["streamlit", "run", Path(__file__).parents[2] / "app.py"], "workbench": ["workbench", "app"]}
_LISTENING = "0A"


@pytest.fixture(scope="module", params=COMMANDS)
def port(request, tmp_path_factory):
    """Of the app, started from a folder whose own Streamlit settings would open it to any host."""
    folder = tmp_path_factory.mktemp("elsewhere")
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit" / "config.toml").write_text('[server]\naddress = "0.0.0.0"\nallowedHosts = ["*"]\n')
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--server.port", str(port), "--server.headless", "true"]
    server = subprocess.Popen([sys.executable, "-m", *COMMANDS[request.param], *options], cwd=folder)
    for _ in range(600):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            break
        time.sleep(0.1)
    yield port
    server.kill()
    server.wait()


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="It reads Linux's table of sockets.")
def test_the_app_listens_on_loopback_only(port):
    rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()]
    bound = [row[1] for row in rows if row[3] == _LISTENING and row[1].endswith(f":{port:04X}")]
    assert bound == [f"0100007F:{port:04X}"]


@pytest.mark.parametrize(("host", "status"), [("localhost", 101), ("127.0.0.1", 101), ("foreign.invalid", 403)])
def test_the_websocket_refuses_a_foreign_host_header(port, host, status):
    headers = {
        "Host": f"{host}:{port}",
        "Origin": f"http://{host}:{port}",
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
    }
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("GET", "/_stcore/stream", headers=headers)
        assert connection.getresponse().status == status


def test_no_page_makes_the_browser_ask_another_host(make_project, serve, browser_page):
    rows = "".join(f"Idiot {n} 😡,toxic\nDanke {n},ok\n" for n in range(15))
    lf = 'kind = "emoji"\nlabel = "toxic"\nemojis = ["😡"]\n'
    project = make_project({"data.csv": f"text,gold\n{rows}", "labeling_functions/toxic/angry.toml": lf})
    project.train("label-model")
    page, address, foreign = browser_page, serve(project.root), []

    def refuse(route):
        foreign.append(route.request.url)
        route.abort()

    def is_foreign(url):
        return urlsplit(url).netloc != urlsplit(address).netloc

    page.context.route(is_foreign, refuse)
    page.context.route_web_socket(is_foreign, lambda websocket: foreign.append(websocket.url))
    page.goto(address)
    for name in (name.title() for pages in SECTIONS.values() for name in pages):
        page.get_by_test_id("stSidebarNavLink").filter(has=page.get_by_text(name, exact=True)).click()
        expect(page.locator("h1").first).to_contain_text(name)
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        expect(page.get_by_test_id("stException")).to_have_count(0)
    assert foreign == []


def test_a_foreign_page_is_refused_without_asking_anyone_for_the_machines_address(sample, open_page, monkeypatch):
    from streamlit import net_util
    from streamlit.web.server.server_util import is_url_from_allowed_origins

    for lookup in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, lookup, lambda: pytest.fail("An address was looked up."))
    open_page(sample.root, "data")
    assert not is_url_from_allowed_origins("https://example.org")
