import json
import time
from contextlib import suppress

import pytest
from playwright.sync_api import expect

SETTINGS = '[data]\ntrain = "data.csv"\nid = "id"\n[tasks.toxic]\nlabels = ["ok", "toxic"]\n'


@pytest.fixture
def project(make_project):
    rows = "".join(f"{n:03},Satz {n:03}\n" for n in range(30))
    return make_project({"workbench.toml": SETTINGS, "data.csv": f"id,text\n{rows}"})


def stored(project):
    lines = map(json.loads, (project.root / "gold" / "toxic.jsonl").read_text().splitlines())
    return [(line["key"], line.get("label"), line.get("origin")) for line in lines]


def press(app, label):
    time.sleep(0.35)  # the time to read
    return next(button for button in app.button if button.label == label).click().run()


def test_a_row_chosen_by_id_is_labelled_as_targeted_and_undone(project, open_page):
    app = open_page(project.root, "label").button_group(key="queue").set_value("single").run()
    press(app.text_input[0].set_value("007").run(), "toxic")
    assert stored(project) == [("id:007", "toxic", "targeted")]
    press(app, "Undo")
    assert project.labeler.counts("toxic") == {"ok": 0, "toxic": 0}
    assert "id 007" in [caption.value for caption in app.caption]


def test_a_targeted_queue_with_nothing_to_learn_from_says_so(project, open_page):
    app = open_page(project.root, "label").button_group(key="queue").set_value("informative").run()
    assert "no row has a gold label or a vote" in app.error[0].value


def test_moderators_decisions_are_imported_by_id(project, open_page):
    app = open_page(project.root, "label")
    press(app.file_uploader[0].upload("decisions.csv", b"id,toxic\n001,toxic\n999,ok\n").run(), "Import")
    assert stored(project) == [("id:001", "toxic", "import")]
    assert "999" in app.warning[0].value
    assert any("1 toxic" in caption.value for caption in app.caption)


def test_a_press_right_after_another_is_ignored(project, open_page):
    app = open_page(project.root, "label")
    before = time.monotonic()
    desk = press(app, "toxic").session_state["desk-toxic-random-"]
    assert desk.calm_from > before + 0.35 + 0.3
    desk.calm_from += 3600  # however slow this machine is, the next press comes too early
    press(app, "ok")
    assert [label for _, label, _ in stored(project)] == ["toxic"]


def press_key(tab, key):
    """Presses again if nothing happens, as a person would: a page that is still drawing ignores keys."""
    comment = tab.locator(".large .comment")
    shown = comment.inner_text()
    for _ in range(5):
        tab.wait_for_timeout(1000)
        tab.keyboard.press(key)
        with suppress(AssertionError):
            expect(comment).not_to_have_text(shown, timeout=15_000)
            break
    return shown


def test_keys_label_the_row_on_screen_despite_a_second_tab(project, serve, browser_page):
    address = serve(project.root)
    tabs = [browser_page, browser_page.context.browser.new_page()]
    for tab in tabs:
        tab.goto(f"{address}/label")
    shown = [press_key(tab, "2") for tab in tabs * 2]
    assert stored(project) == [(f"id:{text[-3:]}", "toxic", "random") for text in shown]
    press_key(tabs[1], "u")
    expect(tabs[1].locator(".large .comment")).to_have_text(shown[-1])
