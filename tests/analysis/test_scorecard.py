import numpy as np
import pytest

from workbench.analysis.waterfall import waterfall
from workbench.config import Task
from workbench.errors import WorkbenchError
from workbench.evaluation.comparison import Comparison
from workbench.evaluation.curves import calibration, commonest_error, confusion, precision_recall
from workbench.evaluation.results import TaskResult, notes_for
from workbench.explain.explanation import Explanation

TASK = Task(name="toxic", labels=["ok", "toxic"], metric="accuracy")
IDIOT = 'kind = "regex"\nlabel = "toxic"\npattern = "Idiot"\n'


def result(rows, gold, toxic):
    toxic = np.array(toxic)
    return TaskResult(TASK, np.array(rows), np.array(gold), np.c_[1 - toxic, toxic], {"stack": (toxic > 0.5) * 1})


def test_confusion_and_curves():
    scored = result(range(4), [0, 1, 1, 1], [0.3, 0.1, 0.4, 0.9])
    assert confusion(scored).tolist() == [[1, 0], [2, 1]]
    assert commonest_error(confusion(scored)) == (1, 0)
    expected = [(0.1, 3 / 4, 1), (0.3, 2 / 3, 2 / 3), (0.4, 1, 2 / 3), (0.9, 1, 1 / 3)]
    assert precision_recall(scored, "toxic").to_numpy() == pytest.approx(np.array(expected))
    assert calibration(scored, "toxic").to_numpy() == pytest.approx(np.array([(0.2, 0.5), (0.65, 1)]))


def test_runs_are_compared_on_the_rows_that_both_scored():
    before = result([1, 2, 3, 4, 5], [1, 1, 1, 0, 0], [0.9, 0.1, 0.1, 0.1, 0.1])
    after = result([2, 3, 4, 5, 6], [1, 1, 0, 0, 0], [0.9, 0.9, 0.9, 0.1, 0.9])
    compared = Comparison.of(before, after)
    changed = {kind: compared.rows[places].tolist() for kind, places in compared.changes().items()}
    assert changed == {"fixed": [2, 3], "broken": [4], "still wrong": []}
    assert (compared.before_score.value, compared.after_score.value, compared.gain.value) == (0.5, 0.75, 0.25)


def test_the_waterfall_sums_its_weakest_parts_and_ends_at_the_score():
    parts = [{"source": source, "weight": weight} for source, weight in {"a": 3.0, "b": -1.0, "c": 0.5}.items()]
    steps = waterfall(Explanation("toxic", "", "toxic", {}, "", 1.5, -1.0, parts, ()), most_parts=2)
    assert steps.select("source", "start", "end").rows() == [
        ("base", 0, -1),
        ("a", -1, 2),
        ("2 more", 2, 1.5),
        ("score", 0, 1.5),
    ]


@pytest.fixture
def project(make_project):
    rows = [f"Idiot {n},toxic" for n in range(20)] + [f"Danke {n},ok" for n in range(20)] + ["Idiot,ok", "hm,", "na,"]
    return make_project({"data.csv": "\n".join(["text,gold", *rows]), "labeling_functions/toxic/idiot.toml": IDIOT})


def test_a_cell_leads_to_its_rows_until_the_train_file_changes(project):
    project.train("label-model")
    card = project.scorecard("toxic", "out-of-fold")
    assert card.rows.texts.original.gather(card.result.rows[card.cell(0, 1)]).to_list() == ["Idiot"]

    project.workspace.gold.set("toxic", project.workspace.gold.key(card.rows, 40), "toxic", "targeted")
    assert project.scorecard("toxic", "out-of-fold").rows is card.rows

    header, *lines = (project.root / "data.csv").read_text().splitlines()
    (project.root / "data.csv").write_text("\n".join([header, *reversed(lines)]))
    with pytest.raises(WorkbenchError, match="train files have changed"):
        _ = project.scorecard("toxic", "out-of-fold").rows


def test_scores_say_when_their_rows_were_not_drawn_at_random(project):
    gold, rows = project.workspace.gold, project.workspace.split().rows
    for row, origin in {40: "targeted", 41: "targeted", 42: "import"}.items():
        gold.set("toxic", gold.key(rows, row), "toxic", origin)
    project.train("label-model")
    evaluation = project.evaluate()
    assert len(evaluation.tasks["toxic"].rows) == 42
    assert [note.partition(",")[0] for note in evaluation.notes if "random" in note] == [
        "toxic: 1 of the scored labels were imported",
        "toxic: 1 of the scored labels were picked for a second look",
        "toxic: 1 of the gold labels came from targeted queues",
    ]


def test_only_reports_with_the_baseline_speak_of_it(project):
    project.train("quick")
    assert "gain over no LFs is understated" in project.evaluate().summary()["notes"][-1]
    assert project.scorecard("toxic", "out-of-fold").baseline_note.startswith("The members learned from the LFs")
    others = project.audit().notes + project.compare(["label-model", "quick"]).notes
    assert "understated" not in " ".join(others)


def test_weak_labels_hold_the_votes_verdict_beside_the_gold_label(project):
    table = project.weak_labels().fillna("-").set_index("text")
    assert table.loc["Idiot", ["toxic", "toxic_votes", "toxic_gold"]].tolist() == ["toxic", 1, "ok"]
    assert table.loc["hm", ["toxic", "toxic_votes", "toxic_gold"]].tolist() == ["-", 0, "-"]
    assert table.loc["Idiot", "toxic_p_toxic"] > 0.5
    with pytest.raises(WorkbenchError, match="is an input"):
        project.weak_labels_file(project.root / "data.csv")


def test_a_task_keeps_its_notes_when_its_name_ends_in_that_of_another():
    notes = ["On all.", "toxic: one.", "severe_toxic: two.", "quick, full: severe_toxic: three."]
    assert notes_for("toxic", ["toxic", "severe_toxic"], notes) == ["On all.", "One."]
    assert notes_for("severe_toxic", ["toxic", "severe_toxic"], notes) == ["On all.", "Two.", "quick, full: Three."]
