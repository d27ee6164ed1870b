def data(gold=True):
    groups = [("idiot", "toxic", 30), ("moron", "toxic", 20), ("idiots", "toxic", 2), ("hello", "ok", 70)]
    rows = (f"{word} {number},{label * gold}\n" for word, label, count in groups for number in range(count))
    return {"data.csv": "text,gold\n" + "".join(rows)}


def click(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def only_draft(app, root):
    (sheet,) = app.session_state["desks"][root, "toxic"].sheets.values()
    return sheet.draft


def test_candidates_come_with_counts_and_one_click_opens_a_draft(make_project, open_page):
    root = make_project(data()).root
    app = open_page(root, "suggestions")

    assert [box.label for box in app.checkbox] == [r"idiot\, idiots", "moron"]
    assert [text.value for text in app.text] == ["32 / 32", "20 / 20"]
    draft = only_draft(click(app, "Draft"), root)
    assert (draft.name, draft.values["label"], draft.lexicon_text) == ("idiot", "toxic", "idiot\nidiots\n")


def test_ticked_candidates_are_saved_as_one_lf_and_leave_the_list(make_project, open_page):
    root = make_project(data()).root
    app = open_page(root, "suggestions")
    for box in app.checkbox:
        box.check()
    app.text_input[0].set_value("insults")
    click(app.run(), "Save ticked as one LF")

    assert (root / "lexicons/insults.txt").read_text() == "idiot\nidiots\nmoron\n"
    assert "No candidate holds up" in app.info[0].value


def test_a_word_is_added_to_a_lexicons_draft(make_project, open_page):
    lf = "kind = 'lexicon'\nlabel = 'toxic'\nlexicon = 'insults.txt'\n"
    root = make_project(data() | {"labeling_functions/toxic/insults.toml": lf, "lexicons/insults.txt": "idiot\n"}).root
    app = open_page(root, "suggestions")
    app.segmented_control[0].set_value("lexicon").run()

    assert only_draft(click(app, "Add"), root).lexicon_text.split() == ["idiot", "idiots"]


def test_an_empty_project_is_offered_frequent_words_to_label(make_project, open_page):
    root = make_project(data(gold=False)).root
    app = open_page(root, "suggestions")
    app.selectbox(key="suggestions/toxic/label").select("ok").run()

    assert [text.value for text in app.text] == ["32", "20"]
    assert only_draft(click(app, "Draft"), root).values["label"] == "ok"
