import subprocess
import time

import pytest
from playwright.sync_api import expect

# The hook blocks until the test deletes the file that it creates.
HOOK = "#!/bin/sh\ntouch .git/committing\nwhile [ -e .git/committing ]; do sleep 0.05; done\n"


@pytest.fixture
def project(make_project):
    project = make_project({"data.csv": "text,gold\nja,ok\n"})
    project.review.create_repository()
    project.review.set_identity("Test", "test@example.org")
    return project


def wait_until(page, condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        page.wait_for_timeout(50)  # Unlike time.sleep, this lets Playwright relay the WebSocket.


def assert_one_reported_commit(page, project):
    page.wait_for_timeout(1000)  # Gives a late rerun the time to remove the message.
    expect(page.get_by_text("Everything is committed")).to_be_visible()
    expect(page.get_by_test_id("stAlert").first).to_contain_text("Committed")
    assert subprocess.check_output(["git", "rev-list", "--count", "HEAD"], cwd=project.root) == b"1\n"


@pytest.mark.parametrize("second_button", ["Commit ", "All"])
def test_a_click_during_a_commit_commits_once_and_says_so(project, serve, browser_page, second_button):
    page, hook, marker = browser_page, project.root / ".git/hooks/pre-commit", project.root / ".git/committing"
    hook.write_text(HOOK)
    hook.chmod(0o755)
    page.goto(f"{serve(project.root)}/review")
    page.get_by_role("button", name="Commit ").last.click()
    wait_until(page, marker.exists)
    page.get_by_role("button", name=second_button).last.click()
    page.wait_for_timeout(1000)
    marker.unlink()
    assert_one_reported_commit(page, project)


def test_a_double_click_commits_once_and_says_so(project, serve, browser_page, delay_server_messages):
    """The second click reaches the server after it has committed and redrawn the page, as on a loaded machine."""
    page = browser_page
    page.goto(f"{serve(project.root)}/review")
    button = page.get_by_role("button", name="Commit ").last
    expect(button).to_be_enabled()
    with delay_server_messages() as messages:
        for run_count in (1, 2):
            button.click()
            wait_until(page, lambda count=run_count: sum(b"Everything is" in data for data in messages) == count)
            page.wait_for_timeout(500)
    assert_one_reported_commit(page, project)
