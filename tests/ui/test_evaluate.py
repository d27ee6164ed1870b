import pytest
from playwright.sync_api import expect

SETTINGS = """[data]
train = "data.csv"
test = "test.csv"
[tasks.toxic]
column = "gold"
labels = ["ok", "toxic"]
metric = "accuracy"
"""
GROUPS = {"Idiot": ("toxic", 20), "Depp": ("toxic", 8), "Danke": ("ok", 20), "kein Idiot": ("ok", 2)}
LF = 'kind = "regex"\nlabel = "toxic"\npattern = "{}"\n'


@pytest.fixture
def project(make_project):
    """Its one LF is right on 40 of 50 rows, and on one of the two test rows."""
    rows = "".join(f"{text} {n},{gold}\n" for text, (gold, count) in GROUPS.items() for n in range(count))
    project = make_project(
        {
            "workbench.toml": SETTINGS,
            "data.csv": f"text,gold\n{rows}",
            "test.csv": "text,gold\nIdiot,toxic\nDepp,toxic\n",
            "labeling_functions/toxic/insult.toml": LF.format("Idiot"),
        }
    )
    project.train("label-model")
    return project


def view(app, name):
    app.session_state["view"] = name
    return app.run()


def test_scores_are_marked_optimistic_and_the_commonest_error_is_open(project, open_page):
    app = open_page(project.root, "evaluate")
    scores, matrix = (table.value for table in app.dataframe)
    assert scores["Model"].tolist() == ["Stack", "Label model", "Baseline: vote"]
    assert scores["Accuracy"][0].startswith("80.0 (")
    assert "optimistic" in app.caption[0].value
    assert matrix.to_numpy().tolist() == [["ok", 20, 2], ["toxic", 8, 20]]
    assert app.main.get("html")[-1].proto.body.count("Depp") == 8
    assert app.main.get("html")[-1].proto.body.count("no vote") == 8
    assert app.caption[0].value.startswith("Calibration error 0")
    assert len(view(app, "Curves").get("vega_lite_chart")) == 3


def test_clicking_a_cell_opens_its_rows(project, serve, browser_page):
    browser_page.goto(f"{serve(project.root)}/evaluate")
    expect(browser_page.locator(".comment")).to_have_count(8)
    matrix = browser_page.get_by_test_id("stDataFrame").nth(1)
    expect(matrix.locator("canvas").first).to_be_visible()
    matrix.click(position={"x": matrix.bounding_box()["width"] - 30, "y": 52}, delay=100)
    expect(browser_page.locator(".comment")).to_contain_text(["kein Idiot", "kein Idiot"])
    expect(browser_page.locator(".comments small")).to_contain_text(["insult → toxic"] * 2)


def test_bands_are_tried_out_saved_and_removed(project, open_page):
    app = view(open_page(project.root, "evaluate"), "Bands")
    assert "Nothing is hidden" in app.warning[0].value
    app.slider[0].set_value(60.0)
    bands = view(app, "Bands").dataframe[1].value.set_index("Band")
    assert bands.loc["hide", ["Rows", "Flagged"]].tolist() == ["22", "20"]
    assert project.settings.bands == {}
    app.button[0].click()
    view(app, "Bands")
    assert project.settings.bands["toxic"].precision == 0.6
    assert view(app, "Bands").button[0].disabled
    app.button[1].click()
    view(app, "Bands")
    assert project.settings.bands == {}


def test_the_stack_is_compared_with_members_of_any_name_and_with_no_lfs(project, open_page, workbench):
    (project.root / "recipes").mkdir()
    (project.root / "recipes/own.toml").write_text('[members.score]\nkind = "svc"\n')
    project.train("own")
    gains = open_page(project.root, "evaluate").dataframe[0].value.set_index("Model")["The stack gains"]
    printed = workbench("-C", project.root, "evaluate").out.splitlines()
    for shown, name in {"score": "score", "Baseline: no LFs": "no_lfs"}.items():
        assert " to " in gains[shown]
        assert next(line for line in printed if line.startswith(name)).count(" to ") == 2


def test_the_test_split_is_not_even_read_until_its_scores_are_asked_for(project, open_page):
    test = (project.root / "test.csv").read_text()
    app = open_page(project.root, "evaluate")
    (project.root / "test.csv").unlink()
    app.button_group[0].set_value("test").run()
    assert not app.error
    assert not app.dataframe
    (project.root / "test.csv").write_text(test)
    assert app.button[0].click().run().dataframe[0].value["Accuracy"][0].startswith("50.0")


def test_two_runs_are_compared_and_either_can_be_made_current(project, open_page):
    first = project.run().id
    (project.root / "labeling_functions/toxic/insult.toml").write_text(LF.format("Idiot|Depp"))
    project.train("label-model")
    app = view(open_page(project.root, "evaluate"), "Compare runs")
    assert [metric.value for metric in app.metric] == ["80.0", "96.0", "+16.0"]
    assert app.radio[0].options == ["8 fixed"]
    assert app.main.get("html")[-1].proto.body.count("ok → toxic") == 8
    app.button(key="use-The other run").click()
    view(app, "Compare runs")
    assert project.run().id == app.main.selectbox[0].value == first


def test_without_a_run_the_page_leads_to_training(sample, open_page):
    assert [link.proto.page for link in open_page(sample.root, "evaluate").get("page_link")] == ["train"]


def test_scores_say_that_the_lfs_have_changed_since(project, open_page, workbench):
    (project.root / "labeling_functions/toxic/insult.toml").write_text(LF.format("Depp"))
    assert "LFs have changed since this run" in open_page(project.root, "evaluate").warning[0].value
    assert "LFs have changed since this run" in workbench("-C", project.root, "evaluate").err


def test_each_label_has_its_scores_also_one_that_never_occurs(project, open_page, workbench):
    (project.root / "workbench.toml").write_text(SETTINGS.replace('"toxic"]', '"toxic", "spam"]'))
    for label, pattern in {"ok": "Danke|Depp", "spam": "Gewinn"}.items():
        (project.root / f"labeling_functions/toxic/{label}.toml").write_text(LF.replace("toxic", label).format(pattern))
    project.train("label-model")
    expected = [
        ["ok", "22", "28", "71.4", "90.9", "80.0"],
        ["toxic", "28", "22", "90.9", "71.4", "80.0"],
        ["spam", "0", "0", "–", "–", "–"],
    ]
    app = open_page(project.root, "evaluate")
    assert view(app, "All metrics").dataframe[-1].value.to_numpy().tolist() == expected
    assert [line.split() for line in workbench("-C", project.root, "evaluate").out.splitlines()[-3:]] == expected
    assert view(app, "Bands").multiselect[0].value == []  # no label is taken for flagged by its place
