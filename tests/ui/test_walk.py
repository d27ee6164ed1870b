"""From a file of comments to a file of explained predictions, in the browser alone."""

import csv
import json
import re
import tomllib

import pytest
from playwright.sync_api import expect

TOPICS = ["the bus", "the school", "the park", "the budget", "the bridge", "the library", "the market", "the river"]
RUDE = ["shut up about {}", "only an idiot likes {}", "look at {} 🤮", "STOP TALKING about {}"]
CIVIL = ["thanks for the report on {}", "I like {} a lot", "when does {} open?", "there is news on {}"]
NEW = {
    "007": ("oh shut up", "lf:silencing", "shut up"),
    "008": ("@mod only an idiot says so", "lf:insults", "idiot"),
    "009": ("look at the zoo 🤮", "lf:disgust", "🤮"),
    "010": ("STOP TALKING now", "lf:shouting", "STOP"),
}


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def test_upload_write_four_lfs_train_explain_and_download(tmp_path, serve, browser_page):
    page, root = browser_page, tmp_path / "project"
    root.mkdir()
    texts = [form.format(topic) for form in RUDE + CIVIL for topic in TOPICS]
    comments = write_csv(tmp_path / "comments.csv", [("id", "comment"), *enumerate(texts, 1)])
    new_rows = [(row_id, text) for row_id, (text, _, _) in NEW.items()] + [("011", "thanks for the news")]
    new = write_csv(tmp_path / "new.csv", [("id", "comment"), *new_rows])

    def settle():
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")

    def go(name):
        page.get_by_test_id("stSidebarNavLink").filter(has=page.get_by_text(name, exact=True)).click()
        expect(page.locator("h1")).to_have_text(name)

    def click(name):
        page.get_by_role("button", name=name).first.click()

    def enter(label, text):
        field = page.get_by_role("textbox", name=label, exact=True)
        expect(field).to_have_count(1)
        settle()
        field.fill(text)
        page.keyboard.press("Tab")

    def pick(label, option):
        field = page.get_by_role("combobox", name=label)
        expect(field).to_have_count(1)
        settle()
        field.click()
        page.get_by_role("option", name=option).first.click()

    def save(name):
        expect(page.get_by_text("8 of 64 rows")).to_be_visible()
        enter("Name", name)
        expect(page.get_by_role("combobox", name="Labeling function")).to_have_value(re.compile(name))
        settle()
        click("Save")
        expect(page.get_by_text(f"Saved {name}.")).to_be_visible()
        settle()
        click("New LF")
        expect(page.get_by_text("Fill in the form")).to_be_visible()
        expect(page.get_by_text("8 of 64 rows")).to_be_hidden()

    page.goto(serve(root))
    page.locator("input[type=file]").set_input_files(comments)
    expect(page.get_by_text("64 rows")).to_be_visible()
    click("Create the project")
    page.get_by_role("link", name="write an LF directly").click()

    enter("Entries", "idiot\nmoron")
    save("insults")
    pick("Kind", "regex")
    enter("Pattern", r"\bshut up\b")
    save("silencing")
    pick("Kind", "emoji")
    pick("Emoji", "🤮")
    page.keyboard.press("Escape")
    save("disgust")
    pick("Kind", "caps")
    save("shouting")
    saved = {path.stem: tomllib.loads(path.read_text("utf-8")) for path in root.glob("labeling_functions/toxic/*")}
    kinds = {name: lf["kind"] for name, lf in saved.items()}
    assert kinds == {"insults": "lexicon", "silencing": "regex", "disgust": "emoji", "shouting": "caps"}

    go("Train")
    click("Train")
    expect(page.get_by_text("It goes on if you leave").or_(page.get_by_text("Trained the run"))).to_be_visible()
    page.reload()
    expect(page.get_by_text("Trained the run")).to_be_visible()

    go("Explain")
    enter("Comment", "only an idiot says so")
    page.get_by_test_id("stFormSubmitButton").get_by_role("button").click()
    expect(page.locator("h3").first).to_contain_text("toxic")
    expect(page.locator("mark.for", has_text="idiot")).to_be_visible()
    expect(page.get_by_test_id("stVegaLiteChart")).to_contain_text("lf:insults")

    go("Export")
    page.locator("input[type=file]").set_input_files(new)
    click("Predict")
    with page.expect_download() as download:
        click("Download predictions.csv")
    with download.value.path().open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))

    assert [(row["id"], row["toxic"]) for row in rows] == [*((row_id, "toxic") for row_id in NEW), ("011", "ok")]
    assert rows[1]["text"] == "'@mod only an idiot says so"
    for row, (text, source, words) in zip(rows, NEW.values(), strict=False):
        evidence = json.loads(row["toxic_evidence"])
        parts = {part["source"]: part for part in evidence["parts"]}
        start, end, _ = parts[source]["spans"][0]
        assert text[start:end] == words
        assert words in row["toxic_reason"]
        total = evidence["base"] + sum(part["weight"] for part in parts.values())
        assert total == pytest.approx(evidence["score"], abs=0.01)
