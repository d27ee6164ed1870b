import numpy as np
import pandas as pd
import pytest
import torch

from workbench import WorkbenchError
from workbench.config import edit_settings
from workbench.papers.neural import examples, member
from workbench.papers.translation import Translator
from workbench.runs.folds import holdout

FROZEN = 'lfs = false\n[members.own]\nkind = "neural"\nbody = "frozen"\nlearning_rate = 0.05\n'


@pytest.fixture
def lessons(monkeypatch):
    """The examples of each stage with labels, as they reach the descent."""
    seen, learn = [], member._learn
    monkeypatch.setattr(member, "_learn", lambda learner, own, *rest: seen.append(own) or learn(learner, own, *rest))
    return seen


def held_out_texts(project):
    split = project.workspace.split()
    return set(split.rows.texts.original.filter(holdout(split)))


def related(rows, labels='["high", "low", "else"]'):
    settings = f'data.train = "data.csv"\ntasks.tone = {{ column = "gold", labels = {labels} }}'
    return {"other/workbench.toml": settings, "other/data.csv": "text,gold\n" + "\n".join(rows)}


def name_related(project):
    with (project.root / "papers.toml").open("a", encoding="utf-8") as file:
        file.write('related = "other"')


def test_no_stage_sees_a_held_out_row_or_anything_made_from_one(planted, marker_lfs, lessons, monkeypatch):
    stages = """[{ learn = "texts" }, { learn = "related_texts" }, { learn = "related" }, { learn = "weak" },
        { add = { pseudo_labels = 99, translations = 99, back_translations = 99, generated = 9 }, confidence = 0 }]"""
    stages = stages.replace("\n", "").replace("{ learn", "{ epochs = 1, learn").replace("{ add", "{ epochs = 1, add")
    project = planted(f'[members.own]\nkind = "neural"\nstages = {stages}', rows=90, gold=60, files=marker_lfs)
    held = held_out_texts(project)
    for name, content in related(["fremd,low", *(f"{text},high" for text in held)]).items():
        (project.root / name).parent.mkdir(exist_ok=True)
        (project.root / name).write_text(content, encoding="utf-8")
    name_related(project)

    given, adapt, generate = {"masked": [], "translated": [], "generator": []}, member.adapt, examples.generated

    def translate(_, texts, progress):
        given["translated"] += texts
        return [min(held), *(f"{text} übersetzt" for text in texts[1:])]  # the first spells a held-out row by chance

    monkeypatch.setattr(Translator, "translate", translate)
    monkeypatch.setattr(member, "adapt", lambda *own: given["masked"].extend(own[2]) or adapt(*own))
    monkeypatch.setattr(examples, "generated", lambda *own: given["generator"].extend(own[0]) or generate(*own))
    result = project.train("own").out_of_fold["tone"]

    given["translated"].remove(min(held))  # as it came back from the first half of the back-translation
    given["learned"] = [text for stage in lessons for text in stage.texts]
    assert len(held) > 5
    for texts in given.values():
        assert len(texts) > 50
        assert not held & {text.replace(" übersetzt", "") for text in texts}
    assert lessons[0].texts == ["fremd"]
    assert any(text.endswith("übersetzt übersetzt") for text in lessons[-1].texts)
    assert set(project.workspace.split().rows.texts.original.gather(result.rows)) <= held


def test_the_rows_that_decide_when_to_stop_are_neither_learned_nor_held_out(planted, lessons, monkeypatch):
    watched, stopping = [], member._stopping
    monkeypatch.setattr(member, "_stopping", lambda *own: watched.extend(own[2].texts) or stopping(*own))
    project = planted(FROZEN + "patience = 1\nstages = [{ epochs = 2 }]", rows=300)
    project.train("own")
    assert len(watched) >= 10
    assert not set(watched) & {*lessons[0].texts, *held_out_texts(project)}


def test_a_related_set_teaches_by_the_names_of_its_labels_and_without_dev_texts(planted, lessons):
    files = related(["eins,low", "zwei,high", "drei,else", "vier,", "geprüft,low"]) | {
        "dev.csv": "text,gold\ngeprüft,low"
    }
    project = planted(FROZEN + 'stages = [{ learn = "related" }, { epochs = 1 }]', files=files)
    name_related(project)
    edit_settings(project.root, {("data", "dev"): "dev.csv"})
    assert not any("related" in note for note in project.train("own").manifest.notes)
    assert (lessons[0].texts, lessons[0].targets[0].tolist()) == (["eins", "zwei"], [[1, 0, 0], [0, 0, 1]])
    (project.root / "other/workbench.toml").unlink()
    with pytest.raises(WorkbenchError, match=r"papers.toml: related: .* has no workbench.toml"):
        project.train("own")


def test_weak_labels_are_the_lfs_own_soft_or_hard_and_gold_comes_after(planted, lessons):
    wrong = {"labeling_functions/tone/wrong.toml": 'kind = "regex"\nlabel = "high"\npattern = "Stadt"'}
    wrong["labeling_functions/tone/right.toml"] = 'kind = "regex"\nlabel = "mid"\npattern = "Danke"'
    wrong["labeling_functions/tone/never.toml"] = 'kind = "regex"\nlabel = "low"\npattern = "^Jahren"'
    stages = 'stages = [{ learn = "weak", epochs = 1 }, { learn = "weak", hard = true, epochs = 1 }, { epochs = 1 }]'
    planted(FROZEN + stages, files=wrong).train("own")
    soft, hard, gold = (own.targets[0][["Stadt" in text for text in own.texts]][0] for own in lessons)
    assert 0.4 < soft[2] < 0.95
    assert (hard.tolist(), gold.tolist()) == ([0, 0, pytest.approx(1)], [1, 0, 0])


def test_pseudo_labels_go_to_rows_without_gold_and_only_where_the_learner_is_sure(planted, lessons):
    stages = "stages = [{ epochs = 15 }, { epochs = 1, add.pseudo_labels = 99, confidence = 0.5 },\n"
    stages += "{ epochs = 1, add.pseudo_labels = 99, confidence = 0.9999999 }]"
    project = planted(FROZEN + stages, gold=75)
    project.train("own")
    gold, more, unsure = lessons
    added = more.take(np.arange(len(gold), len(more)))
    assert len(added) > 15
    assert len(unsure) == len(gold)
    assert set(added.texts) <= set(pd.read_csv(project.root / "data.csv")["text"][75:])
    truth = [0 if "Stadt" in text else 1 if "Danke" in text else 2 for text in added.texts]
    assert np.mean(added.targets[0].argmax(axis=1) == truth) > 0.7


def test_balance_gives_each_label_the_same_weight():
    table = examples.Examples(list("abcd"), [np.eye(2)[[0, 0, 0, 1]]]).table(balance=True)
    assert table.sum(axis=0) == pytest.approx([2, 2])


def test_masked_words_change_the_encoder_towards_the_texts(tiny_encoder):
    from transformers import AutoModelForMaskedLM

    from workbench.models.encoder.device import Device
    from workbench.models.encoder.network import Network
    from workbench.models.encoder.tuning import Plan
    from workbench.papers.neural import masking

    network, losses, descend = Network.load(str(tiny_encoder), 1, 16, Device("cpu", False)), [], masking.descend
    before = AutoModelForMaskedLM.from_pretrained(tiny_encoder).bert.encoder.layer[1].output.dense.weight

    def watched(model, groups, sequences, loss, *rest):
        descend(model, groups, sequences, lambda rows: losses.append(loss(rows)) or losses[-1], *rest)

    with pytest.MonkeyPatch.context() as patch, member.seeded(0):
        patch.setattr(masking, "descend", watched)
        masking.adapt(network, str(tiny_encoder), ["das ist die Stadt"] * 32, Plan(40, 0.05, 32, 0), lambda *_: None)
    assert min(losses[-5:]) < 0.9 * losses[0]
    assert not torch.equal(before, network.encoder.encoder.layer[1].output.dense.weight)


def test_a_translation_is_made_once_per_sentence(tmp_path, monkeypatch):
    from workbench.models.encoder.device import Device

    asked = []
    monkeypatch.setattr(Translator, "_translated", lambda _, new: asked.extend(new) or [own.upper() for own in new])
    for _ in range(2):
        translator = Translator("unused", ("de", "en"), Device("cpu", False), tmp_path)
        assert translator.translate(["Nein danke. Am 3. Mai!", "", "Nein danke."]) == [
            "NEIN DANKE. AM 3. MAI!",
            "",
            "NEIN DANKE.",
        ]
    assert sorted(asked) == ["Am 3. Mai!", "Nein danke."]


def test_a_run_is_not_reused_once_the_related_set_or_the_teaching_lfs_change(planted, marker_lfs):
    from workbench.runs.recipe import find_recipe
    from workbench.runs.reuse import reusable_run

    project = planted(FROZEN + 'stages = [{ learn = "weak", epochs = 1 }]', files=marker_lfs)
    run, recipe = project.train("own"), find_recipe(project.root, "own")
    (lf := project.root / "labeling_functions/tone/low.toml").rename(aside := project.root / "aside")
    assert reusable_run(project.workspace, recipe) is None
    aside.rename(lf)
    assert reusable_run(project.workspace, recipe).id == run.id
    name_related(project)
    assert reusable_run(project.workspace, recipe) is None
