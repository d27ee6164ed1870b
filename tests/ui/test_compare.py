ROWS = "text,gold\n" + "".join(f"Idiot {n},toxic\nDepp {n},toxic\nDanke {n},ok\n" for n in range(15))
FILES = {
    "data.csv": ROWS,
    "labeling_functions/toxic/idiot.toml": 'kind = "regex"\nlabel = "toxic"\npattern = "Idiot"\n',
}


def button(app, label):
    return next(own for own in app.button if own.label == label)


def test_a_comparison_runs_in_the_background_and_its_run_can_be_used(make_project, open_page):
    project = make_project(FILES)
    assert button(open_page(project.root, "compare"), "Compare").click().run().get("progress")
    assert project.jobs.wait().state == "finished"
    app = open_page(project.root, "compare")
    assert app.dataframe[0].value["Recipe"].tolist() == ["label-model", "quick"]
    assert app.dataframe[0].value["Macro F1"][1] == "100.0 (100.0 to 100.0)"
    assert (project.runs.current(), list(app.warning)) == (None, [])

    app.main.selectbox[0].select_index(1).run()
    button(app, "Make current").click().run()
    assert project.run().manifest.recipe == "quick"

    (project.root / "labeling_functions/toxic/idiot.toml").unlink()
    assert "have changed since" in app.run().warning[0].value


def test_cancel_stops_a_comparison(sample, open_page):
    app = button(open_page(sample.root, "compare"), "Compare").click().run()
    button(app, "Cancel").click().run()
    sample.jobs.wait()
    assert "comparison was cancelled" in app.run().info[0].value


def test_one_recipe_or_a_broken_one_is_no_comparison(make_project, open_page):
    app = open_page(make_project(FILES | {"recipes/broken.toml": "["}).root, "compare")
    assert button(app.multiselect[0].set_value(["quick"]).run(), "Compare").disabled
    assert button(app.multiselect[0].set_value(["quick", "broken"]).run(), "Compare").disabled
    assert "not valid TOML" in app.error[0].value
