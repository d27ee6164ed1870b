import shutil

import pandas as pd
import pytest
import torch
import transformers

from workbench import Project
from workbench.errors import WorkbenchError
from workbench.labeling.draft import Draft
from workbench.text.reader import Reader
from workbench.text.texts import Texts

TEXTS = ["Du bist ein Idiot.", "Vielen Dank für den Beitrag, der mir gut gefallen hat.", "Nein!", "Das Wetter."]
SIMILAR = {"kind": "similar", "label": "toxic", "model": "models/encoder", "examples": TEXTS[:1], "threshold": 0.999}


@pytest.fixture(scope="module")
def classifier(tiny_encoder, tmp_path_factory):
    folder = shutil.copytree(tiny_encoder, tmp_path_factory.mktemp("classifier") / "model")
    labels = {0: "entailment", 1: "neutral", 2: "contradiction"}
    config = transformers.BertConfig.from_pretrained(folder, id2label=labels, initializer_range=0.5)
    torch.manual_seed(0)
    transformers.BertForSequenceClassification(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def project(make_project, tiny_encoder):
    project = make_project({"data.csv": pd.DataFrame({"text": TEXTS, "gold": ["toxic", "ok"] * 2}).to_csv(index=False)})
    shutil.copytree(tiny_encoder, project.root / "models" / "encoder")
    return project


def built(project, values):
    return project.editor.files.build(Draft("toxic", "x", {"label": "toxic"} | values))


def scores(project, values, texts=TEXTS):
    return built(project, values).scores(Texts.of(texts)).tolist()


def test_similarity_is_the_cosine_of_mean_token_vectors_to_the_nearest_example(project, tiny_encoder):
    extract = transformers.pipeline("feature-extraction", str(tiny_encoder))
    vectors = [torch.tensor(extract(text)[0]).mean(dim=0) for text in TEXTS]
    expected = [max(torch.cosine_similarity(one, other, dim=0).item() for other in vectors[:2]) for one in vectors]
    assert scores(project, SIMILAR | {"examples": TEXTS[:2]}) == pytest.approx(expected, abs=1e-3)


def test_a_classifier_scores_as_in_the_pipeline_of_transformers(project, classifier):
    answers = transformers.pipeline("text-classification", classifier, top_k=None)(TEXTS)
    expected = [one["score"] for answer in answers for one in answer if one["label"] == "neutral"]
    values = {"kind": "model", "model": classifier, "output": "Neutral"}
    assert scores(project, values) == pytest.approx(expected, abs=1e-4)


def test_a_hypothesis_scores_as_in_the_zero_shot_pipeline(project, classifier):
    logits = transformers.pipeline("text-classification", classifier, top_k=None, function_to_apply="none")
    answers = [{one["label"]: one["score"] for one in logits({"text": text, "text_pair": "Grob."})} for text in TEXTS]
    expected = [torch.tensor(answer["entailment"] - answer["contradiction"]).sigmoid().item() for answer in answers]
    values = {"kind": "model", "model": classifier, "hypothesis": "Grob."}
    assert scores(project, values) == pytest.approx(expected, abs=1e-4)


def test_it_votes_from_the_threshold_up_and_never_on_a_blank_text(project):
    project.editor.save("toxic", "near", SIMILAR)
    project.editor.save("toxic", "any", SIMILAR | {"threshold": 0})
    votes = project.votes(pd.DataFrame({"text": [TEXTS[0], "Nein! " * 500, " "]})).fillna("")
    assert votes["toxic/near"].tolist() == ["toxic", "", ""]
    assert votes["toxic/any"].tolist() == ["toxic", "toxic", ""]


def test_the_model_sees_each_text_once_unless_the_cache_is_damaged(project, monkeypatch):
    seen, embed = [], Reader.embeddings
    monkeypatch.setattr(Reader, "embeddings", lambda reader, texts: seen.extend(texts) or embed(reader, texts))
    before = scores(project, SIMILAR)
    scores(Project(project.root), SIMILAR | {"threshold": 0.2, "examples": TEXTS[2:]}, [*TEXTS, "Neu.", "Neu."])
    assert seen == [*TEXTS, "Neu."]

    [cache] = (project.root / ".workbench" / "scores").iterdir()
    cache.write_bytes(b"damaged" * 1000)
    assert scores(project, SIMILAR) == scores(project, SIMILAR) == pytest.approx(before, abs=1e-3)
    assert seen == [*TEXTS, "Neu.", *TEXTS]


def test_the_fingerprint_follows_the_model_and_not_the_place(project, classifier, tmp_path):
    moved = Project(shutil.copytree(project.root, tmp_path / "moved"))
    assert built(moved, SIMILAR).fingerprint == built(project, SIMILAR).fingerprint
    shutil.copytree(classifier, moved.root / "models" / "encoder", dirs_exist_ok=True)
    assert built(moved, SIMILAR).fingerprint != built(project, SIMILAR).fingerprint


def test_a_run_is_never_written_to(project, tiny_encoder, tmp_path):
    project.editor.save("toxic", "near", SIMILAR)
    project.editor.save("toxic", "far", SIMILAR | {"model": str(tiny_encoder)})
    run = project.train("label-model")
    run.predict(pd.DataFrame({"text": ["Neu."]}))
    assert project.changed_since(run) == []

    project.editor.delete("toxic", "near")
    copy = shutil.copytree(project.runs.path(project.train("label-model").manifest.id), tmp_path / "copy")
    project.run(str(copy)).predict(pd.DataFrame({"text": ["Noch neuer."]}))
    assert [*project.runs.folder.rglob(".workbench"), *copy.rglob(".workbench")] == []


def test_a_model_that_cannot_answer_says_why(project, classifier, tmp_path):
    faults = {
        'no output "rude". Use "entailment", "neutral" or "contradiction"': {"model": classifier, "output": "rude"},
        "is no text classifier": {"model": "models/encoder", "output": "LABEL_0"},
        "cannot be loaded.*local folder.*enabled = false": {"model": str(tmp_path), "output": "x"},
        "set either output": {"model": classifier},
        '"model" is missing': {"output": "x"},
    }
    for message, values in faults.items():
        with pytest.raises(WorkbenchError, match=message):
            scores(project, {"kind": "model"} | values)


@pytest.mark.hub
@pytest.mark.parametrize(
    "values",
    [
        {"kind": "similar", "examples": ["Du bist dumm und widerlich."]},
        {"kind": "model", "model": "distilbert/distilbert-base-uncased-finetuned-sst-2-english", "output": "NEGATIVE"},
        {"kind": "model", "model": "facebook/bart-large-mnli", "hypothesis": "This is an insult."},
    ],
)
def test_real_models_tell_an_insult_from_thanks(project, values):
    insult, thanks = scores(project, values, ["You are a disgusting idiot.</s>", "Thanks for the helpful article."])
    assert insult > 0.5 > thanks
