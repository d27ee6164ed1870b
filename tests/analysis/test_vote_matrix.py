import pandas as pd
import pytest

from workbench import WorkbenchError

LFS = {"insult": ("toxic", "Idiot"), "shout": ("toxic", "!"), "thanks": ("ok", "Danke")}


@pytest.fixture
def project(make_project):
    files = {
        f"labeling_functions/toxic/{name}.toml": f'kind = "regex"\nlabel = "{label}"\npattern = "{pattern}"'
        for name, (label, pattern) in LFS.items()
    }
    return make_project(files | {"data.csv": "text,gold\n" + "Idiot!,toxic\nDanke!,ok\nDanke,ok\nNa ja,\n" * 100})


def test_snorkels_classes_take_the_matrix(project):
    from snorkel.labeling import LFAnalysis
    from snorkel.labeling.model import LabelModel

    votes = project.vote_matrix("toxic")
    assert votes.matrix[:4].tolist() == [[1, 1, -1], [-1, 1, 0], [-1, -1, 0], [-1, -1, -1]]
    assert (votes.gold[:4].tolist(), votes.labels) == ([1, 0, 0, -1], ["ok", "toxic"])
    summary = LFAnalysis(votes.matrix, votes.lfs).lf_summary(votes.gold)
    assert summary["Coverage"].to_dict() == {"insult": 0.25, "shout": 0.5, "thanks": 0.5}
    assert summary["Correct"].tolist() == [100, 100, 200]
    model = LabelModel(cardinality=2, verbose=False)
    model.fit(votes.matrix, seed=0, progress_bar=False)
    assert model.predict(votes.matrix[[0, 2]]).tolist() == [1, 0]


def test_a_frame_has_votes_and_no_gold(project):
    votes = project.vote_matrix("toxic", pd.DataFrame({"text": ["Danke, Idiot"]}))
    assert (votes.matrix.tolist(), votes.gold) == ([[1, -1, 0]], None)


def test_an_unknown_split_is_refused(project):
    with pytest.raises(WorkbenchError, match='"valid" is not a split'):
        project.vote_matrix("toxic", "valid")
