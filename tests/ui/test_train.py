ROWS = "text,gold\n" + "".join(f"Idiot {n},toxic\nDanke {n},ok\n" for n in range(1500))


def test_quick_comes_first_and_full_states_its_cost(make_project, open_page):
    recipes = open_page(make_project({"data.csv": ROWS}).root, "train").radio[0]
    assert recipes.value == "quick"
    assert "roughly 21 min" in recipes.proto.captions[recipes.options.index("full")]  # 3 epochs at 7 rows a second


def test_training_outlives_the_tab_that_started_it(make_project, open_page):
    project = make_project({"data.csv": ROWS})
    open_page(project.root, "train").button[0].click().run()
    project.jobs.wait()
    app = open_page(project.root, "train")
    assert app.success[0].value.startswith("Trained the run")
    assert app.dataframe[0].value.iloc[0].tolist()[:5] == [project.run().id, True, "quick", 3000, 3000]


def test_cancel_stops_it(sample, open_page):
    app = open_page(sample.root, "train").button[0].click().run()
    assert app.get("progress")
    app.button[0].click().run()
    sample.jobs.wait()
    assert "cancelled" in app.run().info[0].value
    assert sample.runs.ids() == []


def test_a_failure_is_shown_in_words(make_project, open_page):
    project = make_project({"data.csv": "text,gold\nja,\nnein,\n"})
    app = open_page(project.root, "train").button[0].click().run()
    project.jobs.wait()
    assert "no row has a gold label or a vote" in app.run().error[0].value


def test_other_recipes_are_a_second_choice_and_a_broken_one_hides_none(make_project, open_page):
    mine = 'paper = "A paper"\nsubstitutes = ["No encoder"]\n'
    project = make_project({"data.csv": ROWS, "recipes/broken.toml": "[", "recipes/mine.toml": mine})
    app = open_page(project.root, "train")
    assert (len(app.radio[0].options), list(app.main.selectbox), list(app.error)) == (6, [], [])

    app.radio[0].set_value("another recipe").run()
    assert "not valid TOML" in app.error[0].value
    assert app.button[0].disabled
    app.main.selectbox[0].set_value("mine").run()
    assert "No encoder" in app.caption[1].value
    app.button[0].click().run()
    assert project.jobs.status().recipes == ["mine"]
    project.jobs.cancel()
    project.jobs.wait()
