import pandas as pd
import pytest

from workbench.analysis.search import Query, ShownRow
from workbench.errors import WorkbenchError

FILES = {
    "data.csv": "text,gold\n"
    "You IDIOT,toxic\n"
    '"Thanks, idiot",ok\n'
    "Vollidioten #gohome,toxic\n"
    "thanks a lot,\n"
    "Ba\u0308r!!! go home,\n",
    "labeling_functions/toxic/insult.toml": "kind = 'regex'\nlabel = 'toxic'\npattern = '(?i)idiot\\b'\n",
    "labeling_functions/toxic/thanks.toml": "kind = 'regex'\nlabel = 'ok'\npattern = '(?i)thanks'\n",
}


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        (Query(), [0, 1, 2, 3, 4]),
        (Query("idiot"), [0, 1]),
        (Query("*idiot*"), [0, 1, 2]),
        (Query("a lot, go home,"), [3, 4]),
        (Query("#gohome, lot"), [2, 3]),
        (Query("idiot", regex=True), [0, 1, 2]),
        (Query("IDIOT", regex=True, match_case=True), [0]),
        (Query(gold="toxic"), [0, 2]),
        (Query(has_gold=False), [3, 4]),
        (Query(votes="none"), [2, 4]),
        (Query(votes="some"), [0, 1, 3]),
        (Query(votes="conflict"), [1]),
        (Query(combined="ok"), [3]),
        (Query(lf="thanks"), [1, 3]),
        (Query("*idiot*", gold="toxic", votes="none"), [2]),
    ],
)
def test_a_query_finds_the_rows_that_meet_all_of_it(make_project, query, rows):
    assert make_project(FILES).inspector.search("toxic", query).rows.tolist() == rows


def test_found_rows_are_counted_by_gold_label_and_vote(make_project):
    inspector = make_project(FILES).inspector
    found = inspector.search("toxic", Query("*idiot*"))

    assert (found.gold, found.voted, found.uncovered) == ({"ok": 1, "toxic": 2}, {"ok": 1, "toxic": 2}, 1)
    assert inspector.search("toxic", Query("thanks")).leaning == "ok"
    assert inspector.search("toxic", Query("lot")).leaning == "ok"  # by its vote, for want of a gold label
    assert found.page(2, 2).tolist() == [2]


def test_matches_are_marked_in_the_text_as_it_was_typed(make_project):
    inspector = make_project(FILES).inspector
    found = inspector.search("toxic", Query("bär, thanks"))

    assert inspector.show("toxic", found, found.rows[[0, 2]]) == [
        ShownRow("2", "Thanks, idiot", [(0, 6)], "ok", {"insult": "toxic", "thanks": "ok"}, None),
        ShownRow("5", "Ba\u0308r!!! go home", [(0, 4)], None, {}, None),
    ]


def test_an_excerpt_keeps_whole_words_around_the_first_match():
    row = ShownRow(
        "1", "one two three four\nfive MATCH six seven eight nine MATCH", [(24, 29), (51, 56)], None, {}, None
    )

    assert row.excerpt(21) == ("…five MATCH six seven…", [(6, 11)])


@pytest.mark.parametrize("query", [Query("*idiot*, go home"), Query("!{3}|LOT", regex=True), Query("#gohome")])
def test_a_search_becomes_an_lf_that_votes_on_its_rows(make_project, query):
    project = make_project(FILES)
    found = project.inspector.search("toxic", query)
    proposal = project.inspector.propose("toxic", query, "toxic")
    project.editor.save("toxic", proposal.name, proposal.values, proposal.lexicon_text)

    assert project.inspector.search("toxic", Query(lf=proposal.name)).rows.tolist() == found.rows.tolist()


def test_a_proposal_takes_no_name_of_an_lf_or_a_lexicon(make_project):
    project = make_project(FILES | {"lexicons/thanks_2.txt": "merci\n"})
    proposal = project.inspector.propose("toxic", Query("Thanks"), "ok")

    assert proposal.name == "thanks_3"
    assert proposal.values == {"kind": "lexicon", "label": "ok", "lexicon": "thanks_3.txt"}


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (Query("(a", regex=True), r"'\(a' is not a Python regular expression"),
        (Query(lf="nope"), 'Use "insult" or "thanks"'),
        (Query(gold="rude"), 'Use "ok" or "toxic"'),
        (Query(predicted="ok"), "Train one"),
    ],
)
def test_a_bad_query_names_the_remedy(make_project, query, message):
    with pytest.raises(WorkbenchError, match=message):
        make_project(FILES).inspector.search("toxic", query)


def test_predictions_are_out_of_fold_on_gold_rows_and_the_runs_own_on_others(make_project):
    texts = [f"{word} number {number}" for number in range(30) for word in ("you idiot", "thank you")]
    gold = ["ok", "ok", *["toxic", "ok"] * 24, *[""] * 10]  # the first row is mislabelled
    project = make_project({"data.csv": pd.DataFrame({"text": texts, "gold": gold}).to_csv(index=False)})
    project.train("quick")

    assert project.inspector.search("toxic", Query(predicted="toxic")).rows.tolist() == list(range(0, 60, 2))
    assert project.inspector.search("toxic", Query(differs_from="gold")).rows.tolist() == [0]
