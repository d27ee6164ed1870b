"""Files written for Snorkel vote as with its own applier."""

import runpy

import pandas as pd
import pytest

from workbench import WorkbenchError

DATA = """id,text,gold,likes,author,score
1,Du bist ein Idiot!,toxic,3,anna,0.5
2,"Danke, sehr gut",ok,40,,
3,Du bist ein Idiot!,toxic,7,bot,-2.5
4,NEIN nein nein nein nein,,0,bot,1.0
"""
LFS = """
import functools
import re

import numpy as np
import pandas as pd
from snorkel.labeling import LabelingFunction, PandasLFApplier, labeling_function
from snorkel.labeling.lf.nlp import nlp_labeling_function
from snorkel.preprocess import Preprocessor, preprocessor
from snorkel.preprocess.nlp import SpacyPreprocessor


@preprocessor(memoize=True)
def lowered(x):
    x["text"] = x.text.lower()
    return x


@preprocessor(pre=[lowered], memoize=True, memoize_key=lambda x: x.name)
def counted(x):
    x.words = len(x.text.split())
    return x


class Length(Preprocessor):
    def run(self, text):
        return {"length": len(text)}


class Always(LabelingFunction):
    def __init__(self):
        self.name = "subclass"

    def __call__(self, x):
        return int(x.id % 2)


def has(x, word):
    return 1 if word in x.text else -1


def optional(x):
    try:
        return x["absent"]
    except KeyError:
        return int(getattr(x, "absent", x.get("likes")) > 5)


@labeling_function(pre=[lowered], resources={"pattern": re.compile("idiot")})
def insult(x, pattern):
    return 1 if pattern.search(x.text) else -1


@labeling_function(name="many words", pre=[counted])
def wordy(x):
    return x.words > 3


@nlp_labeling_function(language="blank:de", pre=[lowered])
def addresses(x):
    return 1 if x.doc[0].text == "du" else -1


tokens = SpacyPreprocessor("text", "doc", language="blank:de", memoize=True)
by_name = {
    "tokens": LabelingFunction("punctuation", lambda x: int(x.doc[-1].is_punct), pre=[tokens]),
    "class": LabelingFunction("long", lambda x: int(x.length > 16), pre=[Length("length")]),
}
nested = {"words": [[LabelingFunction(f"has/{word}", has, {"word": word}) for word in ("Du", "nein")]]}
applier = PandasLFApplier([LabelingFunction("partial", functools.partial(has, word="gut"))])
accesses = {
    "blank": lambda x: int(pd.isna(x.author) and np.isnan(x.score)),
    "blanks": lambda x: int(x.isna().any()),
    "loc": lambda x: int(x.loc["likes"] > 5 and x.at["id"] > 2),
    "iloc": lambda x: int(x.iloc[1].startswith("Du")),
    "several": lambda x: int(x[["likes", "id"]].sum() > 5),
    "label": lambda x: int(x.name % 3 == 0),
    "index": lambda x: int("author" in x.index and "bot" in list(x) and len(x) == 5 and dict(x)["id"] == 3),
    "optional": optional,
    "numbers": lambda x: np.floor(x.score),
}
looped = []
for name, function in accesses.items():
    looped.append(LabelingFunction(name, function))
subclass = Always()

if __name__ == "__main__":
    lfs = [insult, wordy, addresses, *by_name.values(), *nested["words"][0], *applier._lfs, *looped, subclass]
"""


@pytest.fixture
def project(make_project):
    return make_project({"data.csv": DATA, "labeling_functions/toxic/mine.py": LFS})


def test_the_votes_on_a_file_and_on_a_frame_are_the_appliers(project):
    from snorkel.labeling import PandasLFApplier

    lfs = runpy.run_path(project.root / "labeling_functions/toxic/mine.py", run_name="__main__")["lfs"]
    frame = pd.read_csv(project.root / "data.csv").drop(columns="gold")

    def snorkels(frame):
        matrix = PandasLFApplier(lfs).apply(frame, progress_bar=False)
        return {lf.name: column.tolist() for lf, column in zip(lfs, matrix.T, strict=True)}

    expected = snorkels(frame)
    assert all(len(set(votes)) > 1 for votes in expected.values())
    votes = project.workspace.votes()["toxic"]
    assert dict(zip(votes.names, votes.matrix.T.tolist(), strict=True)) == expected

    shuffled = frame.iloc[[2, 0, 3]]
    table = project.votes(shuffled).drop(columns="id").map(lambda label: {"ok": 0, "toxic": 1}.get(label, -1))
    assert table.rename(columns=lambda key: key.removeprefix("toxic/")).to_dict("list") == snorkels(shuffled)


def test_a_missing_spacy_pipeline_names_the_ways_out(project):
    (project.root / "labeling_functions/toxic/mine.py").write_text(LFS.replace("blank:de", "de_absent"), "utf-8")
    with pytest.raises(
        WorkbenchError, match=r'mine\.py: cannot be imported, line \d+: .*de_absent.*language="blank:en"'
    ):
        project.statistics()
