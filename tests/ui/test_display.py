import csv
import json

from playwright.sync_api import expect

from workbench.ui.display import marked, weighted

ODD = "f**k $5 $6 ![x](x.png) <b> :smile: a@b.de www.x.de"
ODDER = "😡 a -> b -- c ~= d :material/home: :red[x] &amp; `e` http://x.de"


def test_overlapping_spans_are_marked_once_and_escaped():
    assert marked("a<b>c", [(2, 4), (1, 3)]) == '<div class="comment">a<mark>&lt;b</mark><mark>&gt;</mark>c</div>'


def test_weights_tint_their_words():
    html = weighted([("<du>", 0.4), (" ", 0.0), ("danke", -2.0)])
    assert '<mark class="for" title="+0.40" style="--strength: 0.32">&lt;du&gt;</mark> <mark class="against"' in html


def test_comments_labels_and_errors_come_out_as_typed(make_project, serve, browser_page):
    labels = json.dumps([ODDER, ODD], ensure_ascii=False)
    settings = f'[data]\ntrain = "data.csv"\n[tasks.toxic]\ncolumn = "gold"\nlabels = {labels}\n'
    project = make_project({"workbench.toml": settings})
    with (project.root / "data.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["text", "gold"], [ODD, ""], ["ja", ODDER], ["f**k", ODD]])
    project.train("quick")
    page, address = browser_page, serve(project.root)
    main = page.get_by_test_id("stMain")

    def shows(selector, text):
        found = main.locator(selector).first
        expect(found).to_contain_text(text[:4] if text == ODD else "home")
        assert text in found.inner_text().replace("\u2060", "")
        assert found.locator("a[href]:not([href^='#']), img, b, strong, code, .katex").count() == 0

    page.goto(f"{address}/label")
    shows(".comment", ODD)
    shows("button:has-text('f**k')", ODD)
    shows("button:has-text('home')", ODDER)
    shows("[data-testid=stCaptionContainer]:has-text('Gold labels')", ODD)
    page.get_by_text("By id").click()
    page.get_by_label("Row id").fill(ODD)
    page.keyboard.press("Enter")
    shows("[data-testid=stAlert]", ODD)

    page.get_by_role("link", name="Explain").click()
    page.get_by_role("textbox", name="Comment").fill(ODD)
    page.get_by_test_id("stFormSubmitButton").get_by_role("button").click()
    shows(".comment", ODD)
    shows("h3", ODD)
