import random
import re
import shutil

import pytest

from workbench import Project, scaffold
from workbench.config import edit_settings
from workbench.runs.recipe import recipe_files


@pytest.fixture(scope="session")
def tiny_writers(tmp_path_factory, tiny_encoder):
    """The text of a `papers.toml` that names a real T5 and a real GPT-2 with random weights."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("writers")
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_encoder, eos_token="[SEP]")
    ids = {"vocab_size": len(tokenizer), "pad_token_id": 0, "eos_token_id": tokenizer.eos_token_id}
    torch.manual_seed(0)
    t5 = transformers.T5Config(d_model=16, d_kv=8, d_ff=32, num_layers=1, num_heads=2, decoder_start_token_id=0, **ids)
    gpt = transformers.GPT2Config(n_embd=16, n_layer=1, n_head=2, n_positions=128, bos_token_id=None, **ids)
    for name, model in {
        "t5": transformers.T5ForConditionalGeneration(t5),
        "gpt": transformers.GPT2LMHeadModel(gpt),
    }.items():
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    names = {"text_to_text": "t5", "translator": "t5", "generator": "gpt"}
    return "".join(f"{key} = '{folder / name}'\n" for key, name in names.items())


@pytest.fixture(scope="session")
def small_sample(tmp_path_factory, tiny_encoder, tiny_writers):
    """The sample's first rows and two of its tasks, with the starter LFs and the tiny models."""
    import polars as pl

    root = tmp_path_factory.mktemp("papers") / "sample"
    scaffold.create_from_sample(root)
    rows = pl.read_csv(root / "data/sample.csv").head(64)
    rows.with_columns(pl.col("text").str.head(50)).write_csv(root / "data/sample.csv")
    shutil.rmtree(root / "labeling_functions/engaging")
    edit_settings(root, {("bert", "encoder"): str(tiny_encoder), ("bert", "epochs"): 1, ("tasks", "engaging"): None})
    edit_settings(root, {("bert", "max_tokens"): 16})
    (root / "recipes").mkdir()
    for name, path in recipe_files(root).items():  # as shipped, but for the frozen heads' long patience
        shorter = re.sub(r"epochs = \d\d", "epochs = 1", path.read_text(encoding="utf-8"))
        (root / "recipes" / f"{name}.toml").write_text(shorter, encoding="utf-8")
    (root / "papers.toml").write_text(tiny_writers, encoding="utf-8")
    return Project(root)


FILLERS = ["und", "die", "der", "das", "ist", "nicht", "ein", "mit", "auch", "für"]
MARKERS = {"low": "Stadt", "mid": "Danke", "high": "Jahren"}


@pytest.fixture
def planted(make_project, tiny_encoder, tiny_writers):
    """Makes a project of three labels, each given away by one word, with a recipe "own"."""

    def make(recipe="", rows=120, gold=None, files=None, language="de"):
        lots, lines = random.Random(0), ["text,gold"]
        for row in range(rows):
            label = list(MARKERS)[row % 3]
            words = lots.sample([*lots.sample(FILLERS, 4), MARKERS[label]], 5)
            lines.append(f"{' '.join(words)},{label if gold is None or row < gold else ''}")
        settings = f"""language = "{language}"
            data.train = "data.csv"
            tasks.tone = {{ column = "gold", labels = {list(MARKERS)} }}
            bert = {{ encoder = '{tiny_encoder}', max_tokens = 16 }}"""
        own = {"workbench.toml": settings, "data.csv": "\n".join(lines), "papers.toml": tiny_writers}
        return make_project(own | {"recipes/own.toml": recipe} | (files or {}))

    return make


@pytest.fixture
def marker_lfs():
    return {
        f"labeling_functions/tone/{label}.toml": f'kind = "regex"\nlabel = "{label}"\npattern = "{word}"'
        for label, word in MARKERS.items()
    }
