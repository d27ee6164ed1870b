from playwright.sync_api import expect

from workbench import scaffold


def test_broken_settings_show_the_fault_and_start_still_works(make_project, open_page):
    root = make_project({"data.csv": "text,gold\nja,ok\n"}).root
    sound = (root / "workbench.toml").read_text()
    (root / "workbench.toml").write_text("[data")
    assert not open_page(root, "start").error
    app = open_page(root, "data")
    assert "not valid TOML" in app.error[0].value

    (root / "workbench.toml").write_text(sound)
    assert app.button[0].click().run().metric[0].value == "1"


def test_missing_data_is_named(make_project, open_page):
    app = open_page(make_project({}).root, "train")
    assert "matches no file" in app.error[0].value
    assert [link.proto.label for link in app.get("page_link")] == ["Make or open another project"]


def test_warnings_from_reading_stay_until_they_are_dismissed(make_project, open_page):
    root = make_project({"data.csv": "Export vom Montag\ntext,gold\nja,ok\nnein,ok\n"}).root
    open_page(root, "data")
    app = open_page(root, "train")
    assert app.warning[0].value.startswith("data\\.csv")
    assert not next(button for button in app.button if button.label == "Dismiss").click().run().warning


def test_a_reload_stays_in_the_project_and_task_that_were_opened(make_project, tmp_path, serve, browser_page):
    page, address = browser_page, serve(make_project({"data.csv": "text,gold\nja,ok\n"}).root)
    scaffold.create_from_sample(tmp_path / "other")
    rows = page.get_by_test_id("stMetricValue").first

    page.goto(f"{address}/?project={tmp_path / 'other'}")  # a link cannot open a folder
    expect(rows).to_have_text("1")
    page.get_by_role("link", name="Start").click()
    page.get_by_role("tab", name="Open a project").click()
    page.get_by_label("Folder that holds").fill("other")
    page.get_by_role("button", name="Open the project").click()
    expect(rows).to_have_text("400")

    page.get_by_test_id("stSidebar").get_by_role("combobox", name="Task").click()
    page.get_by_role("option", name="fact").click()
    page.get_by_role("link", name="Label", exact=False).first.click()
    expect(page.get_by_text("gold/fact.jsonl")).to_be_visible()
    page.reload()
    expect(page.get_by_text("gold/fact.jsonl")).to_be_visible()
