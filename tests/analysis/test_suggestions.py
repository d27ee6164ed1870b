import json

import numpy as np
import pandas as pd
import pytest

from workbench.analysis.search import Query
from workbench.errors import WorkbenchError

FILLERS = ["garden", "window", "river", "pencil", "bridge", "coffee", "winter", "engine", "carpet", "forest"]


def lf(pattern, label="toxic"):
    return f"kind = 'regex'\nlabel = '{label}'\npattern = '{pattern}'\n"


@pytest.fixture
def planted(make_project):
    """Makes a project from `(cue, gold label, rows)`. Each text is a cue, fillers and a number of its own."""

    def make(groups, files=None):
        random = np.random.default_rng(0)
        rows = [(cue, gold) for cue, gold, count in groups for _ in range(count)]
        numbers = random.permutation(len(rows)) / 1000
        texts = [
            f"{cue} {number:.3f} {', '.join(random.permutation(FILLERS))}, x y z"
            for number, (cue, _) in zip(numbers, rows, strict=True)
        ]
        data = pd.DataFrame({"text": texts, "gold": [gold for _, gold in rows]}).to_csv(index=False)
        return make_project({"data.csv": data} | (files or {}))

    return make


def texts(suggestions):
    return [item.candidate.text for item in suggestions.items]


def test_planted_words_phrases_emoji_and_patterns_are_found_and_nothing_else(planted):
    toxic = [("idiot", "toxic", 30), ("Idiots", "toxic", 10), ("shut up", "toxic", 30), ("🤮", "toxic", 25)]
    harmless = [("shut", "ok", 40), ("up", "ok", 40), ("hello", "ok", 100)]
    project = planted([*toxic, ("!!!", "toxic", 20), ("0 because", "toxic", 30), *harmless])
    found = project.inspector.suggest("toxic", "toxic")

    assert texts(found)[0] == "idiot, idiots"
    assert {(item.candidate.text, item.candidate.kind, item.hits) for item in found.items} == {
        ("idiot, idiots", "word", 40),
        ("shut up", "phrase", 30),
        ("🤮", "emoji", 25),
        ("three exclamation marks", "pattern", 20),
    }
    assert (found.basis, found.base_rate) == ("gold", pytest.approx(145 / 325))


def test_a_word_that_only_works_on_the_mined_rows_is_dropped(make_project):
    # With a time column, the earlier 60 of these 100 rows are mined and the later 40 held out.
    def row(day):
        word = {0: "idiot", 1: "monday"}.get(day % 5, "hello")
        toxic = word == "idiot" or (word == "monday" and day < 60)
        return f"{word} {day},{'toxic' if toxic else 'ok'},{pd.Timestamp('2020-01-01') + pd.Timedelta(days=day)}\n"

    settings = '[data]\ntrain = "data.csv"\ntime = "day"\n[tasks.toxic]\ncolumn = "gold"\nlabels = ["ok", "toxic"]\n'
    project = make_project({"workbench.toml": settings, "data.csv": "text,gold,day\n" + "".join(map(row, range(100)))})
    (only,) = project.inspector.suggest("toxic", "toxic").items

    assert (only.candidate.text, only.hits, only.right, only.checked) == ("idiot", 20, 8, 8)


def test_copies_of_an_lf_or_of_a_better_candidate_are_left_out(planted):
    groups = [("moron", "toxic", 30), ("idiot clown", "toxic", 30), ("idiot", "toxic", 8), ("hello", "ok", 100)]
    project = planted(groups, {"labeling_functions/toxic/moron.toml": lf("moron")})

    assert texts(project.inspector.suggest("toxic", "toxic")) == ["idiot"]


def test_a_text_that_is_repeated_counts_once(make_project):
    rows = "".join(f"hello {number},ok\nidiot {number},toxic\nzebra,toxic\n" for number in range(30))
    found = make_project({"data.csv": f"text,gold\n{rows}"}).inspector.suggest("toxic", "toxic")

    assert (texts(found), found.rows) == (["idiot"], 61)


def test_errors_leave_out_what_the_model_gets_right(planted):
    # "hm" raises the odds, but not to a half, so the model misses its toxic rows.
    project = planted([("idiot", "toxic", 400), ("hm", "toxic", 110), ("hm", "ok", 190), ("hello", "ok", 3300)])

    assert texts(project.inspector.suggest("toxic", "toxic")) == ["idiot", "hm"]
    assert texts(project.inspector.suggest("toxic", "toxic", "errors")) == ["hm"]


UNLABELLED = [("idiot, moron", "", 40), ("idiot", "", 30), ("moron", "", 6), ("lovely", "", 120), ("hello", "", 100)]


def test_without_gold_one_lf_leads_to_words_for_both_labels(planted):
    inspector = planted(UNLABELLED, {"labeling_functions/toxic/idiot.toml": lf("idiot")}).inspector
    found = inspector.suggest("toxic", "toxic")

    assert (found.basis, texts(found), found.items[0].hits, found.items[0].new) == ("votes", ["moron"], 46, 6)
    assert sorted(found.items[0].examples[:6]) == list(range(70, 76))
    assert texts(inspector.suggest("toxic", "ok")) == ["lovely", "hello"]
    with pytest.raises(WorkbenchError, match="too few gold labels"):
        inspector.suggest("toxic", "toxic", "errors")


def test_a_mostly_harmless_word_does_not_pass_for_flagged_because_no_lf_votes_on_it(planted):
    groups = [("idiot, phone", "", 20), ("idiot", "", 50), ("phone", "", 120), ("lovely", "", 30), ("hello", "", 100)]
    files = {
        "labeling_functions/toxic/idiot.toml": lf("idiot"),
        "labeling_functions/toxic/kind.toml": lf("lovely", "ok"),
    }

    assert texts(planted(groups, files).inspector.suggest("toxic", "toxic")) == []


def test_with_neither_gold_nor_lfs_distinctive_terms_are_a_start(planted):
    groups = [("prize, claim", "", 30), ("pay £50, bank", "", 20), ("lunch", "", 10), ("the &amp; don't", "", 40)]
    inspector = planted([*groups, ("and", "", 100)]).inspector
    found = inspector.starts("toxic")

    assert inspector.basis("toxic") == "nothing"
    assert texts(found)[0] in ("claim", "prize")
    assert set(texts(found)) == {"claim", "prize", "pay", "bank", "lunch", "an amount of money"}
    assert {item.label for item in found.items} == {None}


def test_a_lexicon_is_offered_forms_compounds_and_companions(planted):
    toxic = [("idiot, clown", "toxic", 30), ("clown", "toxic", 8), ("idiots", "toxic", 2), ("megaidiot", "toxic", 1)]
    files = {
        "labeling_functions/toxic/insults.toml": "kind = 'lexicon'\nlabel = 'toxic'\nlexicon = 'insults.txt'\n",
        "lexicons/insults.txt": "idiot\n",
    }
    project = planted([*toxic, ("liar", "toxic", 30), ("idiotproof", "ok", 4), ("hello", "ok", 100)], files)

    assert texts(project.inspector.more_words("toxic", "insults")) == ["idiots", "megaidiot", "clown"]


def test_candidates_taken_together_vote_on_the_rows_of_each(planted):
    project = planted([("Straße", "toxic", 30), ("🖕🏽", "toxic", 20), ("!!!", "toxic", 15), ("hello", "ok", 100)])
    word, emoji, pattern = (item.candidate for item in project.inspector.suggest("toxic", "toxic").items)
    proposal = project.inspector.propose("toxic", [word, emoji], "toxic")
    project.editor.save("toxic", proposal.name, proposal.values, proposal.lexicon_text)

    assert proposal.lexicon_text == "straße\n🖕\n"
    assert project.inspector.search("toxic", Query(lf="strasse")).rows.tolist() == list(range(50))
    assert project.inspector.propose("toxic", [emoji], "toxic").values["emojis"] == ["🖕"]
    with pytest.raises(WorkbenchError, match="pattern"):
        project.inspector.propose("toxic", [word, pattern], "toxic")


@pytest.mark.parametrize("data", ["text,gold\n", 'text,gold\n"",ok\n', "text,gold\nhi,ok\n!,toxic\n"])
def test_tiny_data_gives_an_answer(make_project, workbench, data):
    project = make_project({"data.csv": data})

    assert project.inspector.suggest("toxic", "toxic").items == []
    assert workbench("-C", project.root, "suggest").code == 0


def test_the_command_prints_candidates_and_never_reads_test(planted, workbench):
    settings = (
        '[data]\ntrain = "data.csv"\ntest = "absent.csv"\n[tasks.toxic]\ncolumn = "gold"\nlabels = ["ok", "toxic"]\n'
    )
    root = planted([("idiot", "toxic", 30), ("hello", "ok", 70)], {"workbench.toml": settings}).root
    listed = json.loads(workbench("-C", root, "suggest", "--json").out)

    assert [(item["label"], item["entries"], item["hits"], item["precision"]) for item in listed] == [
        ("toxic", ["idiot"], 30, 1.0),
        ("ok", ["hello"], 70, 1.0),
    ]
    assert "idiot" in workbench("-C", root, "suggest", "--label", "toxic").out
    refused = workbench("-C", root, "suggest", "--label", "rude")
    assert (refused.code, 'Use "ok" or "toxic"' in refused.err) == (2, True)


def test_a_stop_word_is_offered_where_it_opens_a_text(planted):
    toxic = [("Who", "toxic", 25), (" who", "toxic", 15), ("how  many", "toxic", 30)]
    project = planted([*toxic, ("0 who", "ok", 40), ("whoever", "ok", 20), ("how so", "ok", 100)])
    found = project.inspector.suggest("toxic", "toxic").items
    assert [(item.candidate.text, item.hits) for item in found] == [
        ("starts with “who”", 40),
        ("starts with “how many”", 30),
    ]

    for item, rows in zip(found, (range(40), range(40, 70)), strict=True):
        proposal = project.inspector.propose("toxic", [item.candidate], "toxic")
        project.editor.save("toxic", proposal.name, proposal.values, proposal.lexicon_text)
        assert project.inspector.search("toxic", Query(lf=proposal.name)).rows.tolist() == list(rows)


def test_rows_without_a_vote_take_no_label_that_their_gold_labels_refute(planted):
    settings = '[data]\ntrain = "data.csv"\n[tasks.toxic]\ncolumn = "gold"\nlabels = ["ad", "ok", "toxic"]\n'
    gold = [("idiot", "toxic", 20), ("hello", "ok", 40), ("sale", "ad", 20)]
    files = {"workbench.toml": settings, "labeling_functions/toxic/idiot.toml": lf("idiot")}
    inspector = planted([*gold, ("hello", "", 200)], files).inspector

    assert [texts(inspector.suggest("toxic", label)) for label in ("ad", "ok")] == [["sale"], ["hello"]]
