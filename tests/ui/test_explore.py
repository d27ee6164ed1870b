FILES = {
    "data.csv": "text,gold\nYou **idiot** <b>,toxic\nidiot savant,ok\nwhat a moron,toxic\nthanks,ok\n",
    "labeling_functions/toxic/moron.toml": "kind = 'regex'\nlabel = 'toxic'\npattern = 'moron'\n",
}


def listing(app):
    return "".join(element.proto.body for element in app.get("html"))


def click(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def test_a_search_shows_its_rows_as_typed_with_their_gold_labels(make_project, open_page):
    app = open_page(make_project(FILES).root, "explore")
    app.text_input(key="explore/text").set_value("idiot").run()

    assert app.markdown[0].value == "**2 of 4 rows** (50.0%)"
    assert "You **<mark>idiot</mark>** &lt;b&gt;" in listing(app)
    assert "id 2 · gold: ok · no vote" in listing(app)


def test_filters_narrow_the_rows(make_project, open_page):
    app = open_page(make_project(FILES).root, "explore")
    app.selectbox(key="explore/toxic/Gold label").select("Is toxic")
    app.selectbox(key="explore/toxic/Votes").select("No vote").run()

    assert app.markdown[0].value == "**1 of 4 rows** (25.0%)"
    assert "id 1 ·" in listing(app)
    assert app.selectbox(key="explore/toxic/Prediction").disabled


def test_one_click_saves_a_search_or_opens_it_as_a_draft(make_project, open_page):
    root = make_project(FILES).root
    app = open_page(root, "explore")
    click(app.text_input(key="explore/text").set_value("thanks, cheers").run(), "Save as LF")

    assert (root / "lexicons/thanks.txt").read_text() == "thanks\ncheers\n"
    assert "thanks → ok" in listing(app)

    app.toggle(key="explore/regex").set_value(True)
    click(app.text_input(key="explore/text").set_value("you .*idiot").run(), "Open as draft")
    (sheet,) = app.session_state["desks"][root, "toxic"].sheets.values()
    assert sheet.draft.values == {"kind": "regex", "label": "toxic", "pattern": "(?i)you .*idiot"}


def test_a_broken_pattern_is_one_message(make_project, open_page):
    app = open_page(make_project(FILES).root, "explore")
    app.toggle(key="explore/regex").set_value(True)
    app.text_input(key="explore/text").set_value("(a").run()

    assert "is not a Python regular expression" in app.error[0].value
    assert not app.exception


def test_a_second_click_saves_no_twin(make_project, open_page):
    root = make_project(FILES).root
    app = open_page(root, "explore").text_input(key="explore/text").set_value("thanks").run()
    click(click(app, "Save as LF"), "Save as LF")

    assert sorted(path.stem for path in root.glob("labeling_functions/toxic/*")) == ["moron", "thanks"]
