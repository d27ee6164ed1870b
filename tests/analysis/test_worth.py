import pytest

from workbench.analysis.worth import Overlap, Without, harm_flags
from workbench.errors import WorkbenchError
from workbench.evaluation.scores import Estimate


def regex(pattern, label="toxic"):
    return f"kind = 'regex'\nlabel = '{label}'\npattern = '{pattern}'\n"


LABELS = ["ok", "ok", "toxic"] * 40
# The texts say nothing, and the column "crowd" says all.
CROWD = {
    "data.csv": "text,gold,crowd\n"
    + "".join(f"{row * 7919 % 1009},{label},{label}\n" for row, label in enumerate(LABELS)),
    "labeling_functions/toxic/crowd.toml": "kind = 'column'\ncolumn = 'crowd'\n",
    "labeling_functions/toxic/never.toml": regex("zebra"),
}


def test_overlaps_count_agreeing_and_conflicting_votes(make_project):
    files = {"a": regex("a"), "b": regex("b"), "c": regex("c", "ok"), "d": regex("d")}
    files = {f"labeling_functions/toxic/{name}.toml": content for name, content in files.items()}
    project = make_project({"data.csv": "text,gold\nab,\nab,\nac,\na,\nd,\n", **files})

    assert project.inspector.overlaps("toxic") == [
        Overlap("a", "b", agree=2, conflict=0, share=0.5),
        Overlap("a", "c", agree=0, conflict=1, share=0.25),
        Overlap("b", "a", agree=2, conflict=0, share=1.0),
        Overlap("c", "a", agree=0, conflict=1, share=1.0),
    ]


def test_the_score_falls_without_the_one_lf_that_knows_the_answer(make_project):
    inspector = make_project(CROWD).inspector
    scores = inspector.scores_without("toxic")

    assert scores["never"] == Without(1.0, Estimate(0, 0, 0))
    assert scores["crowd"].score < 0.65
    assert scores["crowd"].gain.value == pytest.approx(1 - scores["crowd"].score)


def test_interrupted_scoring_keeps_its_results_until_an_lf_changes(make_project):
    project = make_project(CROWD)

    def interrupt(stage, done, total):
        if done == 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        project.inspector.scores_without("toxic", interrupt)
    assert list(project.inspector.known_scores("toxic")) == ["crowd"]
    (project.root / "labeling_functions/toxic/never.toml").write_text(regex("gnu"))
    assert project.inspector.known_scores("toxic") == {}


def test_an_lf_is_harmful_only_if_its_whole_interval_is_a_loss():
    scores = {"bad": Without(0.7, Estimate(-0.02, -0.03, -0.01)), "unsure": Without(0.7, Estimate(-0.02, -0.05, 0.01))}
    (flag,) = harm_flags(scores)

    assert (flag.lf, flag.kind) == ("bad", "harmful")
    assert "2.0 points higher (1.0 to 3.0)" in flag.message


def test_a_runs_weight_is_shown_only_for_the_lf_that_it_was_trained_with(make_project):
    project = make_project(CROWD | {"labeling_functions/toxic/seven.toml": regex("7")})
    project.train("label-model")
    (project.root / "labeling_functions/toxic/seven.toml").write_text(regex("77?"))
    crowd, never, seven = project.inspector.worths("toxic")

    assert crowd.run_weight > crowd.weight > 0
    assert (never.weight, seven.run_weight) == (None, None)


def test_scores_need_gold_labels(make_project):
    project = make_project({"data.csv": "text,gold\na,\n", "labeling_functions/toxic/a.toml": regex("a")})

    with pytest.raises(WorkbenchError, match="Label random rows"):
        project.inspector.scores_without("toxic")


def test_overlaps_can_keep_to_the_lfs_that_overlap_most(make_project):
    files = {
        f"labeling_functions/toxic/{name}.toml": f'kind = "regex"\nlabel = "toxic"\npattern = "{name}"'
        for name in "abc"
    }
    project = make_project(files | {"data.csv": "text,gold\nab,ok\nbc,ok\nbc,ok\na,ok\na,ok\na,ok\n"})
    assert [(pair.lf, pair.other, pair.agree) for pair in project.inspector.overlaps("toxic", 2)] == [
        ("b", "c", 2),
        ("c", "b", 2),
    ]
