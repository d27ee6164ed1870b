def regex(pattern, label="toxic"):
    return f"kind = 'regex'\nlabel = '{label}'\npattern = '{pattern}'\n"


GROUPS = [("idiot", "toxic", 18), ("thanks idiot", "ok", 2), ("thanks", "ok", 30)]
FILES = {
    "data.csv": "text,gold\n" + "".join(f"{text} {n},{gold}\n" for text, gold, count in GROUPS for n in range(count)),
    "new.csv": "text\n" + "thanks\n" * 50,
    "labeling_functions/toxic/idiot.toml": regex("idiot"),
    "labeling_functions/toxic/never.toml": regex("zebra"),
    "labeling_functions/toxic/thanks.toml": regex("thanks", "ok"),
}


def test_the_table_holds_each_lf_and_gains_scores_on_request(make_project, open_page):
    app = open_page(make_project(FILES).root, "inspect")
    table = app.dataframe[0].value.set_index("LF")

    assert table.loc["idiot", ["Coverage", "Alone", "Conflicts", "Precision"]].tolist() == [40, 18, 2, 90]
    assert table.loc["never", "Flags"] == "dead"
    assert table.loc["thanks", "Weight"] > 0
    assert "Without" not in table

    next(button for button in app.button if button.label == "Score without each LF").click().run()
    assert app.dataframe[0].value.set_index("LF").loc["never", "Gain"] == 0


def test_a_named_file_is_compared_and_a_wrong_name_spares_the_page(make_project, open_page):
    app = open_page(make_project(FILES).root, "inspect")
    app.text_input[0].set_value("new.csv").run()

    assert app.dataframe[1].value.iloc[0].tolist() == ["idiot", "new.csv", 0, 40, "shifted"]
    assert app.dataframe[0].value["Flags"][0] == "shifted"

    app.text_input[0].set_value("absent.csv").run()
    assert "is not a file" in app.error[0].value
    assert len(app.dataframe[0].value) == 3


def test_a_task_without_lfs_is_told_where_to_get_one(make_project, open_page):
    app = open_page(make_project({"data.csv": FILES["data.csv"]}).root, "inspect")

    assert (app.info[0].value, len(app.exception)) == ("This task has no LFs yet.", 0)


def test_any_lf_opens_on_write(make_project, open_page):
    app = open_page(make_project(FILES).root, "inspect").main.selectbox[0].select("thanks").run()

    assert next(field.value for field in app.text_input if field.label == "Pattern") == "thanks"
