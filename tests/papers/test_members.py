import json
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from workbench import Run, WorkbenchError
from workbench.config import edit_settings
from workbench.papers.estimators import Classifier
from workbench.papers.neural.descent import Stopping, descend
from workbench.papers.stream import Stream
from workbench.runs.folds import folds_of

NEW = pd.DataFrame({"text": ["ist Stadt und das mit", "Danke", "die der auch ein Jahren und das ist nicht mit"]})
EXPECTED = ["low", "mid", "high"]
NEURAL = 'kind = "neural"\nlearning_rate = 0.02\ndropout = 0\nstages = [{ epochs = 5 }]\n'


@pytest.mark.parametrize(
    "member",
    [
        NEURAL.replace("0.02", "0.003").replace("= 5", "= 8"),
        NEURAL + 'body = "frozen"\nhead = "mlp"\nhidden = [32]',
        NEURAL + 'body = "frozen"\nhead = "cnn"\nlast_layers = 2',
        NEURAL.replace("0.02", "0.004") + 'body = "vectors"\nhead = "capsule"\ndimensions = 13',
        NEURAL + 'body = "vectors"\nhead = "recurrent"\ndimensions = 13',
        NEURAL + 'body = "vectors"\ntext = [{ replace = "." }]\nfeatures.ngrams.scale = true',  # the body sees nothing
        'kind = "text_to_text"\nlearning_rate = 0.02\nstages = [{ epochs = 12 }]',
        'kind = "concat"\nlearning_rate = 0.05\nparts.blind = { body = "vectors", text = [{ replace = "." }] }\n'
        'parts.seeing = { body = "frozen" }',
        'kind = "sklearn"\nclassifier = "svc"\nfeatures.ngrams = {}\nrepeat = 3\njoin = "vote"\nrows = 60',
    ],
    ids=["tuned", "mlp", "cnn", "capsule", "recurrent", "side", "text-to-text", "concat", "sklearn"],
)
def test_a_member_learns_three_labels_and_reads_a_text_alike_in_any_company(planted, member):
    project = planted(f"[members.own]\n{member}")
    run = project.train("own")
    gold, predicted = run.out_of_fold["tone"].gold, run.out_of_fold["tone"].predicted["own"]
    assert np.mean(gold == predicted) > 0.7
    together, alone = run.predict(NEW), run.predict(NEW[1:2])
    assert together["tone_p_mid"][1] == pytest.approx(alone["tone_p_mid"][1], abs=0.03)
    assert run.predict(pd.read_csv(project.root / "data.csv")[:30])["tone"].eq(EXPECTED * 10).mean() > 0.7
    assert len(run.predict(NEW[:0])) == 0


@pytest.mark.parametrize("name", ["logistic", "linear_svc", "svc", "mlp", "forest", "boosting", "naive_bayes"])
def test_each_classifier_is_stored_without_pickle_and_leaves_room_for_an_unseen_label(tmp_path, name):
    labels, parameters = np.arange(60) % 2 * 2, {"n_estimators": 3} if name == "forest" else {}
    parameters |= {"max_iter": 60} if name in ("mlp", "boosting") else {}
    matrix = labels[:, None] - 1 + np.random.default_rng(0).normal(0, 0.1, (60, 2))
    Classifier.fit(name, parameters, matrix, labels, np.ones(60), 0).save(tmp_path / "own.skops")
    log_odds = Classifier.load(tmp_path / "own.skops").log_odds(np.array([[-1.0, -1], [1, 1]]), 3)
    assert log_odds.argmax(axis=1).tolist() == [0, 2]
    assert log_odds.argmin(axis=1).tolist() == [1, 1]


def test_a_stored_type_that_is_not_listed_is_refused(tmp_path):
    from fractions import Fraction

    from sklearn.linear_model import LogisticRegression, Ridge

    for stranger in (Ridge(), LogisticRegression(alpha=Fraction)):
        Classifier(stranger).save(tmp_path / "own.skops")
        with pytest.raises(WorkbenchError, match="holds a type that no recipe stores"):
            Classifier.load(tmp_path / "own.skops")


SEARCH = """
[members.own]
kind = "sklearn"
classifier = "logistic"
features.ngrams = {}
search = { ngrams.max_share = [0.1, 1], C = [1, 10] }
"""


def test_a_search_finds_the_features_that_work(planted):
    run = planted(SEARCH).train("own")
    assert json.loads((run.folder / "own/chosen.json").read_text())["tone"]["ngrams.max_share"] == 1
    assert run.predict(NEW)["tone"].tolist() == EXPECTED


def test_a_folds_gold_labels_change_neither_the_search_nor_the_fit_that_answers_it(planted):
    project = planted(SEARCH.replace("[1, 10]", "[0.3, 100]"))
    table, first = pd.read_csv(project.root / "data.csv"), folds_of(project.workspace.split()) == 0
    table["gold"] = np.random.default_rng(0).choice(EXPECTED, len(table))  # noise, so that any change tells
    answers = []
    for own in (table, table.assign(gold=table["gold"].mask(first, "mid"))):
        own.to_csv(project.root / "data.csv", index=False)
        answers.append(project.train("own").out_of_fold["tone"].predicted["own"])
    assert answers[0][first].tolist() == answers[1][first].tolist()
    assert answers[0][~first].tolist() != answers[1][~first].tolist()


def test_faults_found_in_training_name_the_recipe_and_the_remedy(planted, monkeypatch):
    project = planted(SEARCH.replace("C =", "depth ="))
    with pytest.raises(WorkbenchError, match=r"recipes/own.toml: members.own: parameters: .*'depth'"):
        project.train("own")
    monkeypatch.setitem(sys.modules, "skops.io", None)
    with pytest.raises(WorkbenchError, match=r'needs the package skops. Run: pip install "labeling-workbench\[papers'):
        project.train("own")
    assert project.runs.ids() == []


def test_a_frozen_encoder_is_stored_once_and_separate_tasks_get_a_network_each(small_sample):
    members = '[members.one]\nkind = "neural"\nbody = "frozen"\nrepeat = 2\n'
    members += '[members.two]\nkind = "neural"\nbody = "frozen"\ntasks = "separate"'
    (small_sample.root / "recipes/shared.toml").write_text(members)
    files = small_sample.train("shared").manifest.files
    assert len([name for name in files if name.endswith("model.safetensors")]) == 1
    assert [name for name in files if name.startswith("two/")] == ["two/0/head.safetensors", "two/1/head.safetensors"]


def test_a_run_finds_its_frozen_encoder_when_the_default_has_changed(planted, tiny_encoder, monkeypatch):
    frozen = '{ body = "frozen", stages = [{ epochs = 1 }] }'
    project = planted(f'[members.own]\nkind = "concat"\nparts.a = {frozen}\nfeatures.encoder = {{}}', rows=30)
    edit_settings(project.root, {("bert", "encoder"): None})
    monkeypatch.setattr("workbench.config._ENCODERS", {"other": str(tiny_encoder)})
    run = project.train("own")
    before = run.predict(NEW)
    monkeypatch.setattr("workbench.config._ENCODERS", {"other": "a/later-default"})
    pd.testing.assert_frame_equal(Run(run.folder).predict(NEW), before)


def test_a_text_to_text_model_predicts_in_full_precision_on_any_hardware(planted):
    run = planted('[members.own]\nkind = "text_to_text"\nstages = [{ epochs = 1 }]', rows=12).train("own")
    (learner,), answers = run.members["own"].learners, []
    for bf16 in (False, True):
        learner.device = replace(learner.device, bf16=bf16)
        answers.append(learner.log_odds(NEW["text"].tolist())[0])
    assert answers[1] == pytest.approx(answers[0], abs=1e-4)


@pytest.mark.parametrize(("repeat", "noted"), [(1, False), (2, True)])
def test_scores_say_when_only_held_out_rows_count(planted, repeat, noted):
    project = planted(SEARCH.replace("search", f"repeat = {repeat}\n#"))
    project.train("own")
    evaluation = project.evaluate()
    assert (len(evaluation.tasks["tone"].rows) < 120) == noted
    assert any("Only the held-out rows" in note for note in evaluation.notes) == noted


def test_early_stopping_waits_and_keeps_the_best_epoch():
    from workbench.models.encoder.device import Device
    from workbench.models.encoder.tuning import Plan

    module, seen = torch.nn.Linear(1, 1), []

    def watched():
        seen.append(module.bias.item())
        return [3, 1, 2, 2, 0][len(seen) - 1]

    sequences, groups = Stream.of_vectors(np.zeros((2, 1))).sequences, {1.0: [module.bias]}
    descent = module, groups, sequences, lambda _: module.bias.sum(), Plan(9, 0.1, 2, 0), Device("cpu", False)
    descend(*descent, lambda *_: None, Stopping(2, watched))
    assert len(set(seen)) == 4
    assert module.bias.item() == seen[1]
