import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from workbench.config import Settings, edit_settings
from workbench.errors import WorkbenchError
from workbench.models.bert import Bert
from workbench.models.encoder import int8
from workbench.models.encoder.device import Device
from workbench.models.encoder.network import Network
from workbench.models.kinds import BertKind
from workbench.models.member import SoftLabels
from workbench.models.svc import Svc
from workbench.text.texts import Texts

WORDS = ["Stadt", "Schule", "Geld", "Leute", "Woche", "immer", "nicht", "schon", "wieder", "heute"]
PROBES = Texts.of(["heute Sendung", "Danke Leute", "", "die Stadt 😡"])


def lessons(rows=240):
    """Two tasks: whether a text has an angry emoji, and which of three words it has."""
    chance = np.random.default_rng(0)
    angry, topic = chance.integers(2, size=rows), chance.integers(3, size=rows)
    texts = [
        " ".join(chance.permutation([*chance.choice(WORDS, size), ["Sendung", "Danke", "Prozent"][t], "😡" * a]))
        for a, t, size in zip(angry, topic, chance.integers(1, 4, rows), strict=True)
    ]
    return Texts.of(texts), {
        "angry": SoftLabels(np.eye(2)[angry], np.ones(rows)),
        "topic": SoftLabels(np.eye(3)[topic], np.ones(rows)),
    }


def settings_for(encoder, language="de", **bert):
    tasks = {"angry": {"labels": ["no", "yes"]}, "topic": {"labels": ["a", "b", "c"]}}
    bert = {"encoder": encoder and str(encoder), "learning_rate": 2e-3, "epochs": 8} | bert
    return Settings.parse({"language": language, "data": {"train": "-"}, "tasks": tasks, "bert": bert}, "-")


def tuned(encoder, **bert):
    member, (texts, targets) = Bert.pretrained(settings_for(encoder, **bert), encoder), lessons()
    member.fit(texts, targets, np.zeros(len(texts), bool), seed=0)
    return member


@pytest.fixture(scope="module")
def bert(tiny_encoder):
    return tuned(tiny_encoder)


@pytest.fixture(scope="module")
def svc():
    return Svc.fit(*lessons(), folds={}, seed=0)[0]


@pytest.mark.parametrize("name", ["svc", "bert"])
def test_a_member_learns_all_tasks_and_points_at_the_right_token(name, request, tmp_path):
    member = request.getfixturevalue(name)
    member.save(tmp_path / name)
    loaded = Svc.load(tmp_path / name) if name == "svc" else Bert.load(tmp_path / name, member.settings)
    readings = loaded.read(PROBES)
    np.testing.assert_array_equal(readings["topic"].log_odds, member.read(PROBES)["topic"].log_odds)
    assert readings["topic"].log_odds[:2].argmax(axis=1).tolist() == [0, 1]
    assert readings["angry"].log_odds[[0, 1, 3]].argmax(axis=1).tolist() == [0, 0, 1]
    strongest = np.diff(readings["angry"].terms).argmax()
    assert PROBES.tokens.vocabulary[int(PROBES.tokens.ids[strongest])] == "😡"


@pytest.mark.parametrize("name", ["svc", "bert"])
def test_a_text_reads_the_same_in_any_company(name, request):
    member = request.getfixturevalue(name)
    alone = member.read(Texts.of(["die Stadt 😡"]))["angry"]
    among = member.read(Texts.of(["die Stadt 😡", "Geld " * 40, "die Stadt 😡"]))["angry"]
    np.testing.assert_allclose(among.log_odds[[0, 2]], alone.log_odds[[0, 0]], atol=0.05)
    np.testing.assert_allclose(among.terms[-3:], alone.terms, atol=0.05)


def test_bert_credits_a_lone_word_but_not_one_that_the_others_repeat(bert):
    def credited_share(text):
        reading = bert.read(Texts.of([text]))["topic"]
        return np.diff(reading.terms)[:, 0].sum() / np.diff(reading.log_odds)[0, 0]

    assert credited_share("Danke") > 0.05
    assert abs(credited_share("Danke " * 20)) < 0.3


def test_svc_scores_by_token_equal_those_of_its_matrix():
    texts, targets = lessons()
    svc = Svc.fit(texts, targets, folds={}, seed=0)[0]
    weights = svc.weights["topic"]
    expected = svc.tfidf.transform(texts.tokens).matrix() @ weights[:-1] + weights[-1]
    np.testing.assert_allclose(svc.read(texts)["topic"].log_odds, expected, atol=1e-4)


def test_svc_shards_are_averaged(monkeypatch):
    monkeypatch.setattr("workbench.models.svc._SHARD_ROWS", 100)
    svc = Svc.fit(*lessons(), folds={}, seed=0)[0]
    assert svc.read(PROBES)["topic"].log_odds[:2].argmax(axis=1).tolist() == [0, 1]


def test_bert_keeps_both_ends_of_a_long_text_and_says_what_it_skipped(bert):
    text = "Danke " + "Geld " * 300 + "😡"
    reading = bert.read(Texts.of(["kurz", text]))["angry"]
    ((row, start, end),) = reading.unread.select("row", "start", "end").rows()
    assert row == 1
    assert set(text[start:end].split()) == {"Geld"}
    assert reading.terms[1].any() and reading.terms[-1].any() and not reading.terms[200].any()


def test_training_in_pieces_after_running_out_of_memory_still_learns(tiny_encoder, monkeypatch):
    forward = Network.forward

    def cramped(network, ids, real):
        if network.training and len(ids) > 8:
            raise torch.OutOfMemoryError
        return forward(network, ids, real)

    monkeypatch.setattr(Network, "forward", cramped)
    assert tuned(tiny_encoder).read(PROBES)["topic"].log_odds[:2].argmax(axis=1).tolist() == [0, 1]


@pytest.mark.skipif(not int8.AVAILABLE, reason="This CPU has no 8-bit kernels.")
def test_a_quantised_encoder_reads_nearly_the_same_in_any_company_and_saves_its_floats(bert, tmp_path):
    bert.save(tmp_path / "floats")
    quantised = BertKind(kind="bert", quantised=True).load(tmp_path / "floats", bert.settings)
    exact, rough = (member.read(PROBES)["angry"].log_odds for member in (bert, quantised))
    assert 0 < abs(exact - rough).max() < 0.05 * abs(exact).max()
    np.testing.assert_allclose(quantised.read(PROBES.take(np.array([3])))["angry"].log_odds[0], rough[3], atol=0.01)
    quantised.save(tmp_path / "again")
    assert len({(tmp_path / name / "model.safetensors").read_bytes() for name in ("floats", "again")}) == 1


@pytest.mark.skipif(not int8.AVAILABLE, reason="This CPU has no 8-bit kernels.")
def test_only_bf16_on_a_cpu_does_without_fused_attention(tiny_encoder):
    network = Network.load(str(tiny_encoder), 2, 16, Device("cpu", bf16=True))
    assert network.encoder.config._attn_implementation == "eager"
    network.quantise()
    assert network.encoder.config._attn_implementation == "sdpa"


def test_fast_keeps_the_lowest_layers_of_its_encoder(tiny_encoder):
    whole, cut = (Bert.pretrained(settings_for(tiny_encoder), tiny_encoder, layers) for layers in (5, 1))
    kept, layers = (member.network.encoder.encoder.layer for member in (cut, whole))
    assert (len(kept), len(layers)) == (1, 2)
    assert kept[0].output.dense.weight.equal(layers[0].output.dense.weight)


def test_the_default_encoder_follows_the_language():
    names = [settings_for(None, language).encoder() for language in ("de", "en-GB", "fr")]
    assert names == ["deepset/gbert-base", "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"]


def test_an_encoder_that_does_not_load_names_the_way_out(tmp_path):
    with pytest.raises(WorkbenchError, match=r"local folder.*--recipe quick"):
        Bert.pretrained(settings_for(tmp_path), tmp_path)


def test_the_encoder_needs_only_torch_transformers_numpy_and_python_3_12():
    code = """
import sys
sys.modules.update(polars=None, duckdb=None, emoji=None)
import benchmarks.gpu, workbench.models.encoder.tuning
for name, module in list(sys.modules.items()):
    if name.partition(".")[0] in ("benchmarks", "workbench"):
        print(module.__file__)
"""
    repository = Path(__file__).parents[2]
    paths = subprocess.check_output([sys.executable, "-c", code], cwd=repository, text=True).splitlines()
    assert "network.py" in {Path(path).name for path in paths}
    for path in paths:
        tree = ast.parse(Path(path).read_bytes(), path, feature_version=(3, 12))
        assert not any(getattr(node, "is_lazy", False) for node in tree.body), path


@pytest.mark.hub
def test_a_real_hub_encoder_is_fine_tuned(tmp_path):
    member = Bert.pretrained(settings_for("deepset/gbert-base", learning_rate=1e-4, epochs=3), tmp_path)
    texts, targets = lessons(160)
    member.fit(texts, targets, held_out=np.arange(160) >= 128, seed=0)
    log_odds = member.read(texts)["topic"].log_odds[128:]
    assert (log_odds.argmax(axis=1) == targets["topic"].probabilities[128:].argmax(axis=1)).mean() > 0.9


def test_an_encoder_without_its_tokenizer_is_refused(tiny_encoder, tmp_path):
    for name in ("config.json", "model.safetensors"):
        shutil.copy(tiny_encoder / name, tmp_path)
    with pytest.raises(WorkbenchError, match="tokenizer's files are missing"):
        Bert.pretrained(settings_for(tmp_path), tmp_path)


def test_a_fit_that_diverges_is_an_error(tiny_encoder):
    with pytest.raises(WorkbenchError, match=r"Lower bert\.learning_rate"):
        tuned(tiny_encoder, learning_rate=1e9, epochs=2)


def test_without_a_network_an_unknown_encoder_names_the_way_out(sample):
    edit_settings(sample.root, {("bert", "encoder"): "nobody/nothing"})
    command = [sys.executable, "-m", "workbench", "-C", sample.root, "train"]
    ended = subprocess.run(command, env=os.environ | {"HF_HUB_OFFLINE": "1"}, capture_output=True, text=True)
    assert ended.returncode == 2
    assert re.fullmatch(
        r'The model "nobody/nothing" .* local folder\. `--recipe quick` .*', ended.stderr.splitlines()[-1]
    )


def test_too_little_memory_names_the_way_out(tiny_encoder, monkeypatch):
    monkeypatch.setattr(Network, "forward", lambda *_: torch.empty(2**50))
    with pytest.raises(WorkbenchError, match=r"does not fit the memory.*--recipe quick"):
        tuned(tiny_encoder)


def test_a_cpu_with_bf16_reads_padded_texts_as_one_without_does(bert, tmp_path):
    bert.network.save(tmp_path)
    exact, rounded = (Network.restore(tmp_path, 32, Device("cpu", bf16)) for bf16 in (False, True))
    sequences = exact.tokenize(["Danke", "heute schon wieder eine Sendung nicht immer Leute"])
    expected, found = exact.predict(sequences).logits, rounded.predict(sequences).logits
    np.testing.assert_allclose(found, expected, atol=0.05 * np.abs(expected).max())
    assert not np.array_equal(found, expected)
