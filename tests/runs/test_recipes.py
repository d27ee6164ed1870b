import numpy as np
import pandas as pd
import pytest

from workbench import WorkbenchError, config
from workbench.config import Settings, edit_settings
from workbench.runs import reuse
from workbench.runs.folds import holdout
from workbench.runs.recipe import EVERYDAY_RECIPES, find_recipe, recipes
from workbench.text.hub import load_pretrained
from workbench.text.texts import Texts

NEURAL = '[members.a]\nkind = "neural"\n'
SKLEARN = '[members.a]\nkind = "sklearn"\nclassifier = "svc"\n'


def write(root, text, name="own"):
    (root / "recipes").mkdir(exist_ok=True)
    (root / "recipes" / f"{name}.toml").write_text(text, encoding="utf-8")


@pytest.fixture
def tiny(sample, tiny_encoder):
    edit_settings(
        sample.root, {("bert", "encoder"): str(tiny_encoder), ("bert", "epochs"): 1, ("bert", "max_tokens"): 16}
    )
    return sample


def test_a_projects_own_recipes_follow_the_built_in_ones_or_take_their_place(tmp_path):
    write(tmp_path, 'description = "New."')
    write(tmp_path, 'description = "Mine."', "quick")
    listed = recipes(tmp_path)
    assert tuple(recipe.name for recipe in listed[:5]) == EVERYDAY_RECIPES
    assert (listed[1].description, listed[-1].description) == ("Mine.", "New.")


def test_a_run_keeps_its_recipe_when_the_projects_file_goes(sample):
    write(sample.root, '[members.words]\nkind = "svc"')
    run = sample.train("own")
    (sample.root / "recipes/own.toml").unlink()
    assert run.recipe.name == "own"
    assert '"source": "words"' in run.predict(pd.DataFrame({"text": ["Hallo"]}))["toxic_evidence"][0]


def test_a_run_of_other_library_versions_is_not_reused(make_project, monkeypatch):
    project = make_project({"data.csv": "text,gold\na,ok\nb,toxic\n"})
    run, recipe = project.train("label-model"), find_recipe(project.root, "label-model")
    assert reuse.reusable_run(project.workspace, recipe).id == run.id
    monkeypatch.setattr(reuse, "versions", lambda: run.manifest.versions | {"labeling-workbench": "99"})
    assert reuse.reusable_run(project.workspace, recipe) is None


def test_best_averages_fits_that_each_hold_out_other_rows(tiny):
    run, split = tiny.train("best"), tiny.workspace.split()
    ensemble, texts = run.members["bert"], Texts.of(["Du Idiot!!!", "Danke."])
    fits = np.array([fit.read(texts)["toxic"].log_odds for fit in ensemble.members])
    assert len(np.unique(fits[:, 0, 0])) == len(fits) > 1
    assert ensemble.read(texts)["toxic"].log_odds == pytest.approx(fits.mean(axis=0), abs=1e-5)
    held = np.sum([holdout(split, turn, len(fits)) for turn in range(len(fits))], axis=0)
    assert held.max() == 1
    assert run.out_of_fold["toxic"].rows.tolist() == np.flatnonzero(held).tolist()


def test_every_second_repeat_tunes_the_second_encoder(sample, tiny_encoder, monkeypatch):
    monkeypatch.setitem(config._ENCODERS, "de", str(tiny_encoder))
    for part in load_pretrained(str(tiny_encoder), layers=1):
        part.save_pretrained(sample.root / "shallow")
    edit_settings(sample.root, {("bert", "epochs"): 1, ("bert", "max_tokens"): 16})
    write(sample.root, '[members.bert]\nrepeat = 3\nsecond_encoder = { de = "shallow", other = "absent" }')
    run = sample.train("own")
    assert [fit.network.encoder.config.num_hidden_layers for fit in run.members["bert"].members] == [2, 1, 2]
    assert run.manifest.encoder == f"{tiny_encoder}, shallow"


def test_repeats_over_seeds_share_one_holdout(tiny):
    write(tiny.root, '[members.bert]\nrepeat = 2\nrepeat_over = "seeds"')
    assert len(tiny.train("own").out_of_fold["toxic"].rows) == pytest.approx(0.15 * 400, abs=5)


def test_the_cost_counts_each_repeat_but_a_frozen_encoder_once(tmp_path):
    settings = Settings.parse({"data": {"train": "x"}, "tasks": {"t": {"labels": ["a", "b"]}}}, "")

    def seconds(text):
        write(tmp_path, text)
        return find_recipe(tmp_path, "own").cpu_seconds(settings, 2200)

    assert seconds("[members.bert]\nrepeat = 3") == 3 * seconds("[members.bert]")
    assert seconds(NEURAL + 'body = "frozen"\nrepeat = 3') == pytest.approx(2200 / 22, rel=0.1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("members = [", "not valid TOML"),
        ("member = 1", 'unknown key "member". Use "members"'),
        ("members = 1", "members: give each member a table"),
        ("[members.svm]", 'members.svm: "svm" is no kind of member. Set kind to "svc", "bert", "sklearn"'),
        ("[members.bert]\nrepeat = 0", "members.bert: repeat = 0 does not work"),
        ('members = { a.kind = "svc", A.kind = "svc" }', "members: two names differ only in letter case"),
        ('members.svc.kind = "bert"', "members.svc: a run needs this name"),
        *(
            (f'members."{name}".kind = "svc"', f"members.{name}: a run needs this name")
            for name in ("stack", "label_model", "vote", "no_lfs", "combined", "gold", "Lexicons", "run.json")
        ),
        ('members."a/b".kind = "svc"', '"a/b" cannot name a member'),
        ('combine = "vote"', 'combine = "vote" needs a member'),
        ("tune_threshold = true\n[members.svc]", 'tune_threshold needs combine = "mean"'),
        ("lfs = false", "with lfs = false and no member, nothing is left"),
        (NEURAL + 'text = ["stems"]', 'members.a: text: "stems" is no text step'),
        (NEURAL + 'text = [{ replace = "(" }]', "members.a: text: '(' is not a Python regular expression"),
        (NEURAL + "features.words = {}", 'members.a: features.words: "words" is no kind of features'),
        (NEURAL + "stages = [{ epoch = 1 }]", 'members.a: stages.0: unknown key "epoch". Use "epochs"'),
        (NEURAL + 'stages = [{ learn = "related" }]', "members.a: stages: the last must learn the project's labels"),
        (NEURAL + "stages = [{ add.pseudo_labels = 1 }]", "members.a: stages: pseudo-labels come from"),
        (NEURAL + 'body = "frozen"\nstages = [{ learn = "texts" }, {}]', "members.a: stages: only an encoder that is"),
        (SKLEARN, 'members.a: "features" is missing'),
        (SKLEARN.replace('"svc"', '"os.system"'), "members.a: classifier = 'os.system' does not work"),
        (SKLEARN + "features.style = {}\nsearch.ngrams.longest = [1]", 'members.a: search: "ngrams.longest" names no'),
        (SKLEARN + "features.style = {}\nsearch.style.svd = [0]", "members.a: search: features.style: svd = 0 does"),
    ],
)
def test_a_fault_names_the_file_and_the_key(tmp_path, text, message):
    write(tmp_path, text)
    with pytest.raises(WorkbenchError) as fault:
        find_recipe(tmp_path, "own")
    assert str(fault.value).startswith(f"recipes/own.toml: {message}")
