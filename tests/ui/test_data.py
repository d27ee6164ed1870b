SETTINGS = '[data]\ntrain = "data.csv"\ntest = "test.csv"\n[tasks.toxic]\ncolumn = "gold"\nlabels = ["ok", "toxic"]\n'
ROWS = "text,gold,thread,spam\nja,ok,a,no\nja,toxic,b,no\nnein,,c,yes\n"


def test_the_page_counts_rows_gold_labels_duplicates_and_overlap(make_project, open_page):
    project = make_project({"workbench.toml": SETTINGS, "data.csv": ROWS, "test.csv": "text,gold\nnein,ok\n"})
    app = open_page(project.root, "data")
    figures = {metric.label: metric.value for metric in app.metric}
    assert figures == {
        "Train rows": "3",
        "Test rows": "1",
        "Gold labels in train": "2",
        "Repeated rows": "1",
        "LFs": "0",
    }
    assert "Train and test share 1 of their texts" in app.warning[0].value
    assert "1 repeated text have different gold labels" in app.warning[1].value


def test_only_a_project_without_lfs_is_guided_to_its_first(make_project, sample, open_page):
    app = open_page(make_project({"data.csv": "text,gold\nja,\n"}).root, "data")
    assert [link.proto.page for link in app.get("page_link")] == ["explore", "write", "suggestions", "label"]
    assert not open_page(sample.root, "data").get("page_link")


def test_metric_share_and_group_are_saved(make_project, open_page):
    project = make_project({"data.csv": ROWS})
    form = open_page(project.root, "data").tabs[1]
    form.selectbox[0].set_value("accuracy")
    form.number_input[0].set_value(12.5)
    form.multiselect[1].set_value(["thread"])
    form.button[0].click().run()
    task = project.settings.task("toxic")
    assert (task.metric, task.share, project.settings.data.group) == ("accuracy", {"toxic": 0.125}, "thread")


def test_a_task_is_added_from_a_column(make_project, open_page):
    project = make_project({"data.csv": ROWS})
    app = open_page(project.root, "data").tabs[2].selectbox[0].set_value("spam").run()
    app.tabs[2].button[0].click().run()
    assert app.selectbox(key="task").options == ["toxic", "spam"]
    assert project.labeler.counts("spam") == {"no": 2, "yes": 1}


def test_a_task_without_lfs_can_be_removed_again(make_project, open_page):
    project = make_project({"data.csv": ROWS})
    project.configure({("tasks", "spam"): {"labels": ["ham", "spam"]}})
    project.workspace.gold.set("spam", "id:1", "ham", "random")
    (project.root / "labeling_functions/spam").mkdir(parents=True)
    app = open_page(project.root, "data").selectbox(key="task").select("spam").run()
    next(button for button in app.button if button.label == "Remove spam").click().run()
    assert (list(project.settings.tasks), app.selectbox(key="task").value) == (["toxic"], "toxic")
    assert not app.error
