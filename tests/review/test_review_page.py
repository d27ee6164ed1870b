import re

import pytest


@pytest.fixture
def review_page(open_page):
    def open_(team):
        page = open_page(team.root, "review")
        assert not page.exception
        return page

    return open_


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def test_the_page_leads_from_no_repository_to_a_first_commit(loose, review_page, git_config):
    git_config.write_text("")
    page = labelled(review_page(loose).button, "Create a repository").click().run()
    assert page.button(key="commit").disabled
    page.text_input(key="git name").set_value("Tester")
    page.text_input(key="git email").set_value("tester@example.org")
    labelled(page.button, "Save").click().run()
    page.button(key="commit").click().run()
    assert loose.git("log", "--format=%s") == "Start the labeling project"
    assert "remote add origin ADDRESS" in page.code[0].value


def test_an_edited_message_outlives_a_change_of_picks_and_a_failing_hook(team, review_page):
    team.hook("echo 'No *clowns*'; exit 1")
    team.regex("clowns", "clown")
    other = team.regex("thanks", "thanks", "ok")
    page = review_page(team)
    assert page.text_area[0].value.startswith("Add 2 LFs")
    page.text_area[0].set_value("My own words").run()
    page.checkbox(key=f"pick {other}").uncheck().run()
    page.button(key="commit").click().run()
    assert (page.code[0].value, page.text_area[0].value) == ("No *clowns*", "My own words")
    labelled(page.button, "Use the proposed").click().run()
    assert page.text_area[0].value.startswith("Add the LF toxic/clowns")


def test_comment_text_is_committed_only_once_it_is_accepted(team, review_page):
    team.regex("clowns", "clown")
    page = review_page(team)
    page.text_area[0].set_value("Catch what an idiot he is and always was")
    page.button(key="commit").click().run()
    assert (team.git("log", "--format=%s"), page.button(key="commit").disabled) == ("Start", True)
    labelled(page.checkbox, "Commit this text").check().run()
    page.button(key="commit").click().run()
    assert team.review.changes() == []


def test_a_commit_is_reported_until_a_file_changes(team, review_page):
    team.regex("clowns", "clown")
    page = review_page(team)
    page.button(key="commit").click().run()
    assert page.run().success[0].value.startswith("Committed 1 file")
    team.regex("clowns", "clowns?")
    assert not page.run().success


def test_a_disputed_label_is_settled_and_an_lf_restored(disputed, review_page):
    disputed.write("lexicons/insults.txt", "fool\n")
    disputed.commit("Swap the word")
    page = review_page(disputed)
    assert "disagree on 1 gold label" in page.warning[0].value
    labelled(page.button, "toxic").click().run()
    page.selectbox(key="history file").set_value("labeling_functions/toxic/insults.toml").run()
    page.radio[0].set_value(disputed.git("rev-parse", "main")).run()
    page.button(key="restore").click().run()
    assert (disputed.review.disputes(), (disputed.root / "lexicons/insults.txt").read_text()) == ([], "idiot\n")


def test_an_lf_is_committed_in_a_browser(team, serve, browser_page):
    from playwright.sync_api import expect

    comment = "a **clown** <img src=x> $5 $6"
    team.write("data.csv", (team.root / "data.csv").read_text() + f"{comment},ok\n")
    picked = team.regex("clowns", "clown")
    team.git("add", team.regex("later", "thanks", "ok"))
    page = browser_page
    page.goto(f"{serve(team.root)}/review")
    expect(page.get_by_role("button", name="Commit 2 files")).to_be_visible()
    page.get_by_text("toxic/later.toml").first.click()
    expect(page.get_by_label("Commit message")).to_have_value(re.compile("^Add the LF toxic/clowns"))
    expect(page.locator(".comment", has_text=comment).locator("mark")).to_have_text("clown")
    page.get_by_label("New branch").fill("lf/clowns")
    page.get_by_label("New branch").press("Enter")
    page.get_by_role("button", name="Commit 1 file").click()
    expect(page.get_by_text("push --set-upstream origin lf/clowns")).to_be_visible()
    assert (team.git("branch", "--show-current"), team.committed()) == ("lf/clowns", [picked])
