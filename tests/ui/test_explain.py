import re
from pathlib import Path

import pytest

from workbench.data.reading import read_table

ROWS = "text,gold\n" + "".join(f"Idiot {n},toxic\nDanke {n},ok\n" for n in range(15))
LF = 'kind = "regex"\nlabel = "toxic"\npattern = "Idiot"\ndescription = "It insults someone."\n'


@pytest.fixture
def project(make_project):
    project = make_project({"data.csv": ROWS, "labeling_functions/toxic/insult.toml": LF})
    project.train("label-model")
    return project


def written(app, action):
    next(button for button in app.button if button.label == action).click().run()
    (path,) = Path(app.session_state["scratch"].name, action).iterdir()
    return path


def test_a_typed_comment_gets_its_label_words_and_reason(project, open_page):
    app = open_page(project.root, "explain")
    app.text_area[0].set_value("So ein Idiot")
    app.button[0].click().run()
    comment, reason = (html.proto.body for html in app.main.get("html")[-2:])
    assert app.subheader[0].value.startswith("toxic (")
    assert re.findall(r'<mark class="for".*?>(.*?)</mark>', comment) == ["Idiot"]
    assert "It insults someone." in reason


def test_occlusion_shows_the_words_that_the_vote_hangs_on(project, open_page):
    def marks(app):
        return re.findall(r"<mark.*?>(.*?)</mark>", app.main.get("html")[-2].proto.body)

    app = open_page(project.root, "explain")
    app.text_area[0].set_value("Idiot bleibt Idiot")
    assert marks(app.button[0].click().run()) == ["Idiot", "Idiot"]
    assert marks(app.toggle[0].set_value(True).run()) == []
    app.text_area[0].set_value("So ein Idiot")
    app.button[0].click().run()
    assert marks(app.main.selectbox[1].set_value("lf:insult").run()) == ["Idiot"]


def test_a_row_is_explained_by_its_id_and_changed_lfs_are_pointed_out(project, open_page):
    (project.root / "labeling_functions/toxic/insult.toml").unlink()
    app = open_page(project.root, "explain").button_group[0].set_value("A train row").run()
    app.text_input[0].set_value("2").run()
    assert app.subheader[0].value.startswith("ok (")
    assert "Danke 0" in app.main.get("html")[-2].proto.body
    assert "LFs have changed" in app.warning[0].value


def test_downloads_equal_the_command_lines_files_in_every_format(project, open_page, workbench, tmp_path):
    (tmp_path / "new.csv").write_text("text,author\n@du Idiot,a\nDanke,b\n")
    app = open_page(project.root, "export").text_input(key="predict-path").set_value(str(tmp_path / "new.csv")).run()
    app.checkbox[0].check()
    formats = app.selectbox(key="Predict-format").options
    assert formats == ["csv", "tsv", "xlsx", "jsonl", "json", "parquet", "csv for German Excel"]
    for form in formats:
        assert not app.selectbox(key="Predict-format").set_value(form).run().get("download_button")
        ours, excel = written(app, "Predict"), ["--excel"] * ("Excel" in form)
        theirs = tmp_path / ours.name
        workbench("-C", project.root, "predict", tmp_path / "new.csv", "-o", theirs, "--keep-columns", *excel)
        assert read_table(ours).equals(read_table(theirs))
        assert read_table(ours).select("toxic", "author").rows() == [("toxic", "a"), ("ok", "b")]
        assert form == "xlsx" or ours.read_bytes() == theirs.read_bytes()
        assert "2 rows" in app.get("download_button")[0].proto.label


def test_a_new_files_text_column_is_guessed(project, open_page):
    content = b"author,aussage\na,So ein Idiot aber auch\n"
    app = open_page(project.root, "export").file_uploader[0].upload("new.csv", content).run()
    assert read_table(written(app, "Predict")).select("text", "toxic").rows() == [("So ein Idiot aber auch", "toxic")]


def test_a_broken_file_is_refused_by_its_own_name(project, open_page):
    app = open_page(project.root, "export").file_uploader[0].upload("new.csv", b"id,text\n1,a\n2,b,c\n").run()
    assert app.error[0].value.startswith("new\\.csv")


def test_train_rows_and_weak_labels_are_exported(project, open_page):
    app = open_page(project.root, "export").button_group[0].set_value("The train rows").run()
    assert read_table(written(app, "Predict"))["toxic"].to_list() == ["toxic", "ok"] * 15
    assert read_table(written(app, "Compute"))["toxic"].to_list() == ["toxic", ""] * 15
