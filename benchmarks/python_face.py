"""Every feature in one Python session."""

import pandas as pd

from benchmarks.cases import COMMENT, COMPARED, PATTERN, SEARCH, Case, Steps
from benchmarks.lfs import TASK
from workbench import Project, scaffold
from workbench.analysis.audit.report import audit
from workbench.analysis.preview import Preview
from workbench.analysis.search import Query
from workbench.labeling.draft import Draft
from workbench.runs.comparing import compare


def steps(case: Case) -> Steps:
    project, frame, label = Project(case.root), pd.read_csv(case.file), case.labels[-1]

    def preview() -> Preview:
        found = project.editor.preview(Draft(TASK, values={"kind": "regex", "label": label, "pattern": PATTERN}))
        _ = found.precision, found.groups, found.nearest
        return found

    return {
        "init": lambda: scaffold.create_from_file(case.folder / "from-python", case.plan),
        "lfs": project.statistics,
        "votes": lambda: project.votes(frame),
        "search": lambda: project.inspector.search(TASK, Query(SEARCH)),
        "preview": preview,
        "score change": lambda: project.editor.score_change(preview()).result(),
        "suggest": lambda: project.inspector.suggest(TASK, label),
        "check": lambda: project.review.check(),
        "diff": lambda: project.review.diff(score=case.scores_diffs),
        "train": lambda: project.train("quick"),
        "evaluate": project.evaluate,
        "audit": lambda: audit(project.workspace, project.run(), hatecheck=False),
        "compare": lambda: compare(project.workspace, COMPARED),
        "explain": lambda: project.run().explain(COMMENT),
        "predict": lambda: project.run().predict(frame),
    }
