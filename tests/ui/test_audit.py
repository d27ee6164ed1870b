ROWS = "text,source,gold\n" + "".join(
    f"idiot {n},web,toxic\nthanks {n},web,ok\nfine {n},web,ok\n" + f"<b>dreadful {n},app,toxic\n" * (n < 5)
    for n in range(30)
)
FILES = {
    "data.csv": ROWS,
    "labeling_functions/toxic/insults.toml": 'kind = "lexicon"\nlabel = "toxic"\nlexicon = "insults.txt"\n',
    "lexicons/insults.txt": "idiot\nmartian*\n",
    "cases/test_suite_cases.csv": "functionality,test_case,target_ident\nident_pos_nh,We like Martians.,Martians\n",
}


def test_the_worst_slice_opens_with_its_errors(make_project, open_page):
    project = make_project(FILES)
    project.train("label-model")
    app = open_page(project.root, "audit").multiselect[0].set_value(["column:source"]).run()
    table = app.dataframe[0].value
    assert table[["Slice", "Rows"]].to_numpy().tolist() == [["all rows", 95], ["app", 5], ["web", 90]]
    assert "".join(own.proto.body for own in app.get("html")).count("&lt;b&gt;dreadful") == 5


def test_hatecheck_is_added_from_a_folder_and_names_the_entry_to_fix(make_project, open_page):
    project = make_project(FILES)
    project.train("label-model")
    app = open_page(project.root, "audit")

    def run():
        app.session_state["audit-view"] = "HateCheck"
        return app.run()

    run().text_input[0].set_value("cases")
    run().button[0].click()
    assert run().metric[1].value == "100.0%"
    assert app.dataframe[0].value.iloc[0].tolist() == ['lf:insults, entry "martian*"', 1, 1]
