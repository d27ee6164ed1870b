"""How `quick` and the members' targets weigh votes, silence and gold labels."""

import numpy as np
import pandas as pd

from workbench.models.label_model import LabelModel
from workbench.models.targets import soft_labels

FILLER = [f"word{letter}{number}" for letter in "abcdefgh" for number in range(25)]
CLUES = {"ok": ["garden", "recipe", "holiday", "concert"], "toxic": ["prize", "winner", "casino", "jackpot"]}


def column_lfs(*names):
    return {f"labeling_functions/toxic/{name}.toml": f"kind = 'column'\ncolumn = '{name}'" for name in names}


def clued(rows, seed=0):
    """Texts whose words give their label away, and those labels."""
    chance = np.random.default_rng(seed)
    labels = chance.choice(list(CLUES), rows)
    return [" ".join([*chance.choice(CLUES[label], 2), *chance.choice(FILLER, 4)]) for label in labels], labels


def unclued(rows):
    chance = np.random.default_rng(0)
    return [" ".join(chance.choice(FILLER, 6)) for _ in range(rows)]


def weak_labels(make_project, texts, **columns):
    table = pd.DataFrame({"text": texts, "gold": "", **columns})
    workspace = make_project({"data.csv": table.to_csv(index=False)} | column_lfs(*columns)).workspace
    votes, split = workspace.votes()["toxic"], workspace.split()
    targets = soft_labels(votes, LabelModel.fit(votes), split.gold["toxic"], split.rows.texts, seed=0)
    return np.array(list(CLUES))[targets.probabilities.argmax(axis=1)]


def test_the_text_settles_conflicts_and_labels_silent_rows(make_project):
    texts, labels = clued(600)
    part, wrong = np.arange(600) % 3, np.where(labels == "ok", "toxic", "ok")
    # The rarer LF, which would win the conflicts, is the wrong one.
    found = weak_labels(
        make_project, texts, a=np.where(part < 2, labels, ""), b=np.where(np.arange(600) < 60, wrong, "")
    )
    assert (found == labels)[(part < 2) & (np.arange(600) < 60)].mean() > 0.8
    assert (found == labels)[(part == 2) & (np.arange(600) >= 60)].mean() > 0.9


def test_an_unopposed_vote_is_never_overturned(make_project):
    texts, labels = clued(600)
    votes = np.r_[np.where(labels[:20] == "ok", "toxic", "ok"), labels[20:500], [""] * 100]
    assert weak_labels(make_project, texts, a=votes)[:500].tolist() == votes[:500].tolist()


def test_an_svc_that_cannot_predict_the_votes_flags_no_silent_row(make_project):
    votes = np.where(np.arange(600) % 4 == 0, "toxic", "")
    assert weak_labels(make_project, unclued(600), a=votes).tolist() == np.where(votes == "", "ok", "toxic").tolist()


def test_an_svc_that_can_predict_the_votes_finds_what_the_lf_missed(make_project):
    texts, labels = clued(600)
    found = weak_labels(make_project, texts, a=np.where((labels == "toxic") & (np.arange(600) < 420), "toxic", ""))
    assert (found == labels)[420:].mean() > 0.85


def test_a_lexicon_word_that_train_never_had_still_flags(make_project):
    texts = [text + " dolt" * (row % 5 == 0) for row, text in enumerate(unclued(300))]
    files = {
        "data.csv": pd.DataFrame({"text": texts, "gold": ""}).to_csv(index=False),
        "lexicons/names.txt": "dolt\nnincompoop\n",
        "labeling_functions/toxic/names.toml": "kind = 'lexicon'\nlabel = 'toxic'\nlexicon = 'names.txt'",
    }
    predicted = make_project(files).train("quick").predict(pd.DataFrame({"text": [texts[1] + " nincompoop", texts[1]]}))
    assert predicted["toxic"].tolist() == ["toxic", "ok"]


def test_weak_labels_give_way_when_gold_shows_them_to_be_wrong(make_project):
    texts, labels = clued(3000)
    misled = np.where(["a1" in text or "b2" in text for text in texts], "toxic", "ok")
    table = pd.DataFrame({"text": texts, "gold": np.where(np.arange(3000) < 60, labels, ""), "a": misled})
    run = make_project({"data.csv": table.to_csv(index=False)} | column_lfs("a")).train("quick")
    new, truth = clued(300, seed=1)
    assert (run.predict(pd.DataFrame({"text": new, "a": ""}))["toxic"] == truth).mean() > 0.93


def test_rows_beyond_the_sample_are_relabelled_too(make_project, monkeypatch):
    monkeypatch.setattr("workbench.models.relabelling._SAMPLE_ROWS", 300)
    texts, labels = clued(1500)
    found = weak_labels(make_project, texts, a=np.where(np.arange(1500) < 900, labels, ""))
    assert (found == labels)[900:].mean() > 0.9
