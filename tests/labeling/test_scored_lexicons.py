import pandas as pd
import pytest

from workbench.errors import WorkbenchError
from workbench.labeling.lexicons import is_scored, parse_entries, parse_scores

# Made up, in the layouts of SentiWS and VADER.
TAGGED = "mies|ADJX\t-0.7\tmiese,miesen\nÄrger|NN\t-0.1\nfein|ADJX\t0.5\tfeine\n"
RATED = "grim\t-2.0\t0.5\t[-2, -2]\n:(\t-1.5\t0.4\t[-1, -2]\ngood\t2.0\t0.1\t[2, 2]\nnot good\t-1\t0\t[-1]\n"


@pytest.fixture
def voted(make_project):
    def vote(lexicon, keys, texts):
        lf = f'kind = "lexicon"\nlabel = "toxic"\nlexicon = "list.txt"\n{keys}'
        project = make_project({"lexicons/list.txt": lexicon, "labeling_functions/toxic/mood.toml": lf})
        return (project.votes(pd.DataFrame({"text": texts}))["toxic/mood"] == "toxic").fillna(False).tolist()

    return vote


def test_listed_forms_get_the_score_of_their_word():
    assert parse_scores(TAGGED) == {
        "mies": -0.7, "miese": -0.7, "miesen": -0.7, "Ärger": -0.1, "fein": 0.5, "feine": 0.5
    }  # fmt: skip


def test_a_text_votes_when_its_total_reaches_the_threshold(voted):
    texts = ["Miese Laune, nur Ärger", "miese Laune", "mies, mies und fein", "nichts"]
    assert voted(TAGGED, "max_score = -0.8", texts) == [True, False, True, False]


def test_a_text_without_entries_has_no_total(voted):
    assert voted(TAGGED, "min_score = 0", ["feine Sache", "nichts", "mies"]) == [True, False, False]


def test_the_strongest_entry_can_decide_alone(voted):
    texts = ["fein, fein, aber mies", "Ärger " * 9]
    assert voted(TAGGED, 'max_score = -0.6\ntotal = "strongest"', texts) == [True, False]


def test_a_word_inside_a_longer_entry_does_not_count(voted):
    assert voted(RATED, "max_score = -1", ["not good", "good :(", "so grim"]) == [True, False, True]


def test_a_word_that_two_entries_match_counts_once(voted):
    assert voted("mies,-1\nmies*,-1\n", "max_score = -2\ndisguised = true", ["mies", "mies m1es"]) == [False, True]


def test_a_new_score_changes_the_votes(voted):
    assert voted("mies;-0,2", "max_score = -0.5", ["mies"]) == [False]
    assert voted("Wort;Wert\nmies;-0,9", "max_score = -0.5", ["mies"]) == [True]


def test_without_a_threshold_a_scored_list_is_a_word_list():
    assert parse_entries(RATED) == ("grim", ":(", "good", "not good")
    assert parse_entries("hartz,4") == ("hartz,4",)
    assert is_scored(RATED) and not is_scored("grim\ngood")


def test_a_line_without_a_score_is_named(voted):
    with pytest.raises(WorkbenchError, match=r'mood\.toml: line 3 of the lexicon, "fein", has no score'):
        voted("mies\t-1\n\nfein\n", "max_score = -1", ["mies"])
