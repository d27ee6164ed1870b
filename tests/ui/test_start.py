from pathlib import Path

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from workbench import Project

ROWS = "id,comment,label,thread\n" + "".join(f"{n},Das ist nicht der {n}. Satz,{n % 2},t{n // 2}\n" for n in range(40))


def field(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def create(app, way):
    return next(button for button in app.button if str(button.key).startswith(f"{way}-create"))


@pytest.fixture
def start(tmp_path, monkeypatch):
    """The app in a folder that is no project."""
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("WORKBENCH_PROJECT", str(tmp_path / "home"))
    return AppTest.from_file(Path(__file__).parents[2] / "app.py", default_timeout=120).run()


def test_a_file_becomes_a_project_in_the_apps_folder_as_the_user_confirms_it(start, tmp_path):
    app = start.file_uploader[0].upload("../../in.csv", ROWS.encode()).run()
    assert len(app.dataframe[0].value) == 5
    assert [field(app.selectbox, name).value for name in ("Text column", "Id column")] == ["comment", "id"]
    assert app.multiselect[0].value == ["label"]

    field(app.text_input, "Task for").set_value("toxic").run()
    field(app.selectbox, "Metric").set_value("f1")
    field(app.number_input, "Expected").set_value(30)
    field(app.number_input, "Test split").set_value(25)
    field(app.selectbox, "Group column").set_value("thread")
    app.checkbox[0].check()
    create(app, "file").click().run()

    project = Project(tmp_path / "home")
    task = project.settings.task("toxic")
    assert (task.spellings, task.metric, task.share) == ({"ok": "0", "toxic": "1"}, "f1", {"toxic": 0.3})
    assert (project.settings.language, project.settings.data.group) == ("de", "thread")
    assert "insults" in [lf.name for lf in project.workspace.lfs()]
    assert [metric.value for metric in app.metric[:2]] == ["30", "10"]
    assert [path.name for path in tmp_path.iterdir()] == ["home"]


def test_a_file_without_a_header_is_read_once_its_columns_are_named(start, tmp_path):
    (tmp_path / "in.tsv").write_text("Das ist der erste Satz hier.\tham\nUnd das ist der zweite Satz.\tham\n")
    app = start.text_input(key="start-path").set_value(str(tmp_path / "in.tsv")).run()
    assert "no header" in app.error[0].value
    field(app.text_input, "Columns").set_value("text, kind").run()
    field(app.text_input, "Task").set_value("spam").run()
    create(app, "file").click().run()
    assert Project(tmp_path / "home").settings.task("spam").labels == ["other", "spam"]
    assert app.metric[0].value == "2"


def test_a_task_name_cannot_reach_outside(start, tmp_path):
    app = start.file_uploader[0].upload("in.csv", ROWS.encode()).run()
    field(app.text_input, "Task for").set_value("../../x").run()
    assert "cannot name a task" in create(app, "file").click().run().error[0].value
    assert [path.name for path in tmp_path.rglob("*")] == ["home"]


def test_a_new_project_goes_beside_the_open_one_and_never_over_it(make_project, open_page, tmp_path):
    root = make_project({"data.csv": "text,gold\nja,ok\n"}).root
    app = open_page(root, "start")
    folder = app.tabs[2].text_input[0]
    assert folder.value == str(tmp_path / "sample")
    folder.set_value(str(root))
    assert "is a project already" in create(app, "sample").click().run().error[0].value

    app.session_state["draft"] = "of the project before"
    app.tabs[2].text_input[0].set_value("fresh")
    create(app, "sample").click().run()
    assert (app.selectbox(key="project").value, app.metric[0].value) == ("fresh", "400")
    assert "draft" not in app.session_state


def test_a_public_set_is_made_from_its_files(start, tmp_path):
    for split in ("training", "test"):
        (tmp_path / f"germeval2018.{split}.txt").write_text(f"ja {split}\tOTHER\tOTHER\nnein\tOFFENSE\tABUSE\n")
    start.radio[0].set_value("germeval2018")
    field(start.text_input, "Folder with its files").set_value(str(tmp_path)).run()
    app = create(start, "public").click().run()
    assert [metric.value for metric in app.metric[:3]] == ["2", "2", "2"]
    assert "differs from the published file" in app.warning[0].value


THREE = b"comment,label\nYou are a fool,abuse\nThat is all right,fine\nBuy some pills,spam\n" + b"Thank you,fine\n" * 5


def test_a_label_that_keeps_its_name_keeps_its_rows_when_another_is_renamed(start, tmp_path):
    app = start.file_uploader[0].upload("in.csv", THREE).run()
    field(app.text_input, "Labels").set_value("ok, abuse, spam").run()
    assert any("fine → ok" in caption.value for caption in app.caption)
    create(app, "file").click().run()
    assert Project(tmp_path / "home").settings.task("label").spellings == {
        "ok": "fine",
        "abuse": "abuse",
        "spam": "spam",
    }


def test_an_error_names_the_field_and_no_option_of_the_command_line(start):
    app = start.file_uploader[0].upload("in.csv", THREE).run()
    app.checkbox[0].check()
    assert "“Add starter LFs” needs a task with two labels" in create(app, "file").click().run().error[0].value


def test_a_double_click_makes_one_project_and_opens_it(make_project, tmp_path, serve, browser_page):
    page = browser_page
    page.goto(f"{serve(make_project({'data.csv': 'text,gold'}).root)}/start")
    page.get_by_role("tab", name="Sample").click()
    page.get_by_role("button", name="Create the project").last.dblclick(delay=30)
    expect(page.get_by_role("combobox", name="Project")).to_have_value("sample")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["project", "sample"]


def test_a_second_click_on_a_page_that_lags_still_opens_the_project(
    make_project, tmp_path, serve, browser_page, delay_server_messages
):
    page = browser_page
    page.goto(f"{serve(make_project({'data.csv': 'text,gold'}).root)}/start")
    page.get_by_role("tab", name="Sample").click()
    button = page.get_by_role("button", name="Create the project").last
    expect(button).to_be_enabled()
    with delay_server_messages():
        for _ in range(2):
            button.click()
            page.wait_for_timeout(2000)
    page.wait_for_timeout(1000)
    expect(page.get_by_role("combobox", name="Project")).to_have_value("sample", timeout=10_000)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["project", "sample"]
