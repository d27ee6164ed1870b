"""The accuracy tables, with the defaults: `python -m benchmarks.accuracy gold|no-gold --from FOLDER`."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
lazy from sklearn.feature_extraction.text import TfidfVectorizer
lazy from sklearn.pipeline import make_pipeline, make_union
lazy from sklearn.svm import LinearSVC
lazy from snorkel.labeling.model import LabelModel, MajorityLabelVoter

from benchmarks.datasets import GOLD_SETS, WEAK_SETS, Source, gold_project, require_known, weak_project
from workbench import Project
from workbench.arrays import NO_LABEL, Ints
from workbench.cli.output import progress_bars
from workbench.config import SplitName
from workbench.evaluation.results import STACK, TaskResult
from workbench.evaluation.scores import Estimate, estimate, paired_difference
from workbench.labeling.votes import tally
from workbench.runs.evaluating import OUT_OF_FOLD
from workbench.runs.run import Run
from workbench.wording import duration


class Scored(StrEnum):
    test = "test"
    dev = "dev"


Sets = Annotated[list[str] | None, typer.Option("--set", help="Repeat it for several. By default all.")]
Recipes = Annotated[list[str] | None, typer.Option("--recipe", help="By default label-model, quick and full.")]
Keep = Annotated[
    Path | None,
    typer.Option(help="Keeps the projects in this folder, and reuses their runs. Delete a run to train it again."),
]
_RECIPES = ["label-model", "quick", "full"]
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def gold(
    sets: Sets = None,
    recipes: Recipes = None,
    source: Source = None,
    keep: Keep = None,
    split: Annotated[Scored, typer.Option(help="These sets have no dev split: dev scores out of fold.")] = Scored.test,
) -> None:
    """Sets whose train rows all have gold labels, with the starter LFs."""
    require_known(sets or [], list(GOLD_SETS))
    print_header(
        "Set", "Task", "Recipe", "Score", "Gain from the LFs", "ECE out of fold", f"ECE on {split}", "Training"
    )
    with kept(keep) as folder:
        for name in sets or GOLD_SETS:
            dataset = GOLD_SETS[name]
            if dataset.trained_on and split == Scored.dev:
                continue
            home = gold_project(dataset.trained_on or name, folder, source)
            for recipe in recipes or _RECIPES:
                run = trained_run(home, recipe)
                results = folded = home.evaluate(OUT_OF_FOLD, run.id).tasks
                if split == Scored.test:
                    results = scored_on(run, gold_project(name, folder, source), "test")
                for task, result in results.items():
                    cells = _score(dataset.metric, result), _gain(dataset.metric, result), _error(folded[task])
                    print_row(name, task, f"`{recipe}`", *cells, _error(result), duration(run.manifest.seconds))


@app.command()
def no_gold(
    sets: Sets = None,
    recipes: Recipes = None,
    source: Source = None,
    keep: Keep = None,
    split: Annotated[Scored, typer.Option(help="With dev, gold is half of it, and the rest is scored.")] = Scored.test,
    with_gold: Annotated[bool, typer.Option(help="Adds the rows in which dev's gold labels are used.")] = True,
) -> None:
    """WRENCH's sets, with their published LFs: without gold labels, and with those of dev."""
    require_known(sets or [], list(WEAK_SETS))
    scored: SplitName = "test" if split == Scored.test else "dev"
    extra = "dev" if split == Scored.test else "half-dev"
    lessons = {"LFs only": (True, "none")} | ({"Gold only": (False, extra), "Both": (True, extra)} if with_gold else {})
    print_header("Set", "System", "Learns from", "Score", "ECE out of fold", f"ECE on {split}", "Training")
    with kept(keep) as folder:
        for name in sets or WEAK_SETS:
            metric, labels = WEAK_SETS[name].metric, len(WEAK_SETS[name].labels)
            project = weak_project(name, folder, source)
            for system, predicted, seconds in _peers(project, name, scored):
                score = estimate(metric, project.workspace.split(scored).gold[name], predicted, labels)
                print_row(name, system, "LFs only", percent(score), "", "", duration(seconds) if seconds else "")
            for recipe in recipes or _RECIPES:
                for lesson, (lfs, labelled) in lessons.items():
                    if recipe == "label-model" and not lfs:
                        continue
                    project = weak_project(name, folder, source, lfs=lfs, gold=labelled)
                    run = trained_run(project, recipe)
                    result = scored_on(run, project, scored)[name]
                    folded = "" if labelled == "none" else _error(project.evaluate(OUT_OF_FOLD, run.id).tasks[name])
                    cells = _score(metric, result), folded, _error(result), duration(run.manifest.seconds)
                    print_row(name, f"`{recipe}`", lesson, *cells)


def _peers(project: Project, task: str, split: SplitName) -> Iterator[tuple[str, Ints, float]]:
    """What Snorkel and scikit-learn give when used as their tutorials show, with the seconds that training took."""
    workspace, labels = project.workspace, len(project.settings.tasks[task].labels)
    known, new = (workspace.votes(name)[task].matrix.astype(np.int64) for name in ("train", split))
    yield "Majority vote, ties at random", MajorityLabelVoter(labels).predict(new, tie_break_policy="random"), 0
    yield "Majority vote, ties to the first label", tally(new, np.ones((new.shape[1], labels))).argmax(axis=1), 0

    began, covered = time.perf_counter(), (known != NO_LABEL).any(axis=1)
    label_model = LabelModel(labels, verbose=False)
    label_model.fit(known, seed=0, progress_bar=False)
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), lowercase=False, min_df=2, sublinear_tf=True)
    svc = make_pipeline(make_union(words, characters), LinearSVC(random_state=0))
    svc.fit(workspace.split().rows.texts.original.filter(covered), label_model.predict_proba(known[covered]).argmax(1))
    seconds = time.perf_counter() - began
    yield "Snorkel's defaults", label_model.predict(new, tie_break_policy="random"), 0
    yield "Snorkel's defaults plus an SVC", svc.predict(workspace.split(split).rows.texts.original), seconds


@contextmanager
def kept(folder: Path | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        yield folder or Path(scratch)


def trained_run(project: Project, recipe: str) -> Run:
    """The newest finished run of the recipe, or else a new one."""
    found = [name for name, manifest in project.runs.manifests().items() if manifest and manifest.recipe == recipe]
    if found:
        typer.echo(f"Reusing {project.runs.path(found[-1])}", err=True)
        return project.run(found[-1])
    with progress_bars() as progress:
        return project.train(recipe, progress)


def scored_on(run: Run, project: Project, split: SplitName) -> dict[str, TaskResult]:
    with progress_bars() as progress:
        return run.results(project.workspace.split(split), progress)


def _score(metric: str, result: TaskResult) -> str:
    return percent(estimate(metric, result.gold, result.predicted[STACK], len(result.task.labels)))


def _gain(metric: str, result: TaskResult) -> str:
    if "no_lfs" not in result.predicted:
        return ""
    without, own = result.predicted["no_lfs"], result.predicted[STACK]
    return percent(paired_difference(metric, result.gold, without, own, len(result.task.labels)), "+")


def _error(result: TaskResult) -> str:
    return f"{result.calibration_error():.3f}"


def percent(score: Estimate, sign: str = "") -> str:
    return f"{100 * score.value:{sign}.1f} ({100 * score.low:{sign}.1f} to {100 * score.high:{sign}.1f})"


def print_header(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    app()
