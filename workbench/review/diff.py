"""What a change of LFs does: two versions of them, compared on the same train rows."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from workbench.analysis.flags import Flag, lf_flags
from workbench.errors import WorkbenchError
from workbench.evaluation.results import STACK
from workbench.evaluation.scores import Estimate, paired_difference
from workbench.labeling.loading import Loaded
from workbench.labeling.statistics import lf_statistics
from workbench.labeling.votes import Votes
from workbench.progress import Progress
from workbench.review.edits import SURROUNDINGS, Edit, find_edits
from workbench.review.flips import Flips, differing_votes, find_flips
from workbench.review.trial import has_data, try_votes
from workbench.wording import quoted
from workbench.workspace import Workspace
lazy from workbench.runs.cross_validation import cross_validate

EXAMPLES = 3


@dataclass(frozen=True)
class Score:
    """The `quick` recipe's, cross-validated on the train rows with gold labels."""

    metric: str
    rows: int
    before: float
    after: float
    change: Estimate


@dataclass(frozen=True)
class TaskDiff:
    task: str
    lfs: list[Edit]
    flips: Flips | None = None
    """None without data."""
    votes_differ: bool | None = None
    """None without data."""
    flags: tuple[Flag, ...] = ()
    """The warnings that the change brings in."""
    score: Score | None = None


@dataclass(frozen=True)
class Diff:
    ref: str
    commit: str | None
    tasks: list[TaskDiff]
    notes: list[str]

    @property
    def edited(self) -> list[TaskDiff]:
        return [task for task in self.tasks if task.lfs]

    @property
    def flipped(self) -> dict[str, int | None]:
        """Per task, the train rows whose combined LF label changes. None without data."""
        return {task.task: task.flips.rows if task.flips else None for task in self.tasks}

    def drops(self, points: float) -> list[str]:
        """The tasks whose score falls by more than that, on a scale of 0 to 100."""
        affected = [task for task in self.edited if task.votes_differ is not False]
        if affected and not any(task.score for task in affected):
            raise WorkbenchError(
                f"There is no score for {quoted((task.task for task in affected), 'and')}, so a drop cannot be ruled "
                "out. Provide train data with gold labels, or leave out --max-drop."
            )
        return [task.task for task in affected if task.score and -100 * task.score.change.value > points]

    def summary(self) -> dict[str, Any]:
        tasks = {task.task: asdict(task) for task in self.tasks}
        return {"ref": self.ref, "commit": self.commit, "flipped": self.flipped, "tasks": tasks, "notes": self.notes}


def compare(
    workspace: Workspace, before: Loaded, after: Loaded, examples: int, score: bool, progress: Progress
) -> tuple[list[TaskDiff], list[str]]:
    """Each task's diff, and notes. An earlier LF that fails is left out, or its repair could not be reviewed."""
    tasks = [
        TaskDiff(name, list(find_edits(*([lf for lf in side.lfs if lf.task.name == name] for side in (before, after)))))
        for name in workspace.settings.tasks
    ]
    enabled = after.enabled()
    if not has_data(workspace):
        return tasks, [*_left_out(before.faults), "Skipped statistics, flips and scores: the train data is absent."]

    edited = [task.task for task in tasks if task.lfs]
    old, faults = try_votes(workspace, [lf for lf in before.lfs if lf.enabled and lf.task.name in edited])
    new = workspace.votes(lfs=[lf for lf in enabled if lf.task.name in edited])
    notes = list(_left_out([*before.faults, *faults]))
    for place, task in enumerate(tasks):
        progress("Comparing", place, len(tasks))
        tasks[place] = task = _measured(workspace, task, old[task.task], new[task.task], examples)
        if score and task.votes_differ:
            tasks[place] = task = replace(task, score=_score(workspace, old[task.task], new[task.task]))
            if not task.score:
                notes.append(f'Skipped the score of "{task.task}": too few train rows have gold labels.')
    progress("Comparing", len(tasks), len(tasks))
    return tasks, notes


def _left_out(faults: list[WorkbenchError]) -> Iterator[str]:
    return (f"Left out of the earlier version: {fault}" for fault in faults)


def _measured(workspace: Workspace, task: TaskDiff, before: Votes, after: Votes, examples: int) -> TaskDiff:
    split, differing = workspace.split(), differing_votes(before, after)
    gold = split.random_gold(task.task)
    old, new = ({lf.name: lf for lf in lf_statistics(votes, gold)} for votes in (before, after))
    edits = [
        replace(edit, before=old.get(edit.name), after=new.get(edit.name))
        for edit in task.lfs
        if edit.what != (SURROUNDINGS,) or edit.name in differing
    ]
    flips = find_flips(before, after, split, examples) if differing else Flips(len(split.rows))
    known = {(flag.lf, flag.kind) for flag in lf_flags(before, gold)}
    flags = tuple(flag for flag in lf_flags(after, gold) if (flag.lf, flag.kind) not in known)
    return TaskDiff(task.task, edits, flips, bool(differing), flags)


def _score(workspace: Workspace, before: Votes, after: Votes) -> Score | None:
    old, new = cross_validate(workspace, before, "committed"), cross_validate(workspace, after)
    if old is None or new is None:
        return None
    task = after.task
    change = paired_difference(task.metric, new.gold, old.predicted[STACK], new.predicted[STACK], len(task.labels))
    return Score(task.metric, len(new.gold), old.score(), new.score(), change)
