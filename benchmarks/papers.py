"""The paper recipes' scores beside the published ones: `python -m benchmarks.papers [RECIPE ...] --from FOLDER`."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.accuracy import Keep, Scored, kept, percent, print_header, print_row, scored_on, trained_run
from benchmarks.datasets import GOLD_SETS, Source, gold_project
from workbench import WorkbenchError
from workbench.evaluation.results import STACK
from workbench.evaluation.scores import estimate
from workbench.papers.choices import CHOICES_FILE
from workbench.runs.evaluating import OUT_OF_FOLD
from workbench.wording import duration, quoted

type Scores = dict[str, float | None]

# By recipe, then by the whole recipe or one of its members, then by task. Each is of the run that the recipe follows.
PUBLISHED: dict[str, dict[str, Scores]] = {
    "ircologne": {STACK: {"toxic": 57.63}, "linear_svc": {"toxic": None}},
    "tuw": {STACK: {"toxic": 68.42, "engaging": 66.34, "fact": 72.07}, "bert": {"toxic": 67.71}},
    "fhac": {STACK: {"toxic": 71.61, "engaging": 69.91, "fact": 76.26}},
    "fh-swf": {STACK: {"toxic": 70.73, "engaging": 69.69, "fact": 73.37}},
    "wlv-rit": {STACK: {"toxic": 67.96, "engaging": 69.26, "fact": 74.72}},
    "ur-iw-hnt": {STACK: {"toxic": 68.98, "engaging": 68.75, "fact": 76.02}},
    "dfki": {STACK: {"toxic": 68.59}},
    "data-science-kitchen": {STACK: {"toxic": 66.85, "engaging": 69.98, "fact": 72.55}},
    "precog": {STACK: {"toxic": 66.87, "engaging": 68.93, "fact": 73.91}},
    "upappliedcl": {
        "tuned": {"engaging": 68.92, "fact": 73.60},
        "frozen": {"engaging": 66.88, "fact": 72.21},
        "boosted": {"engaging": 66.91, "fact": 71.69},
    },
    "ait-fhstp": {"monolingual": {"fact": 74.62}, "mbert": {"fact": 72.84}, "xlm_r": {"fact": 69.27}},
    "hunterspeechlab": {STACK: {"fact": 71.50}},
    "detox": {STACK: {"toxic": 58.95}},
    "maxs": {STACK: {"toxic": 61.53}},
    "ur-nlp": {STACK: {"toxic": 64.72, "engaging": 69.30, "fact": 73.43}},  # as retrained after the competition
    "xd": {STACK: {"toxic": 90.90}},
}


def main(
    recipes: Annotated[list[str] | None, typer.Argument(help="By default all sixteen, which takes a day.")] = None,
    source: Source = None,
    keep: Keep = None,
    split: Annotated[Scored, typer.Option(help="These sets have no dev split: dev scores out of fold.")] = Scored.test,
    choices: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help=f"A {CHOICES_FILE} for the projects.")
    ] = None,
) -> None:
    if unknown := [name for name in recipes or [] if name not in PUBLISHED]:
        raise typer.BadParameter(f"{quoted(unknown, 'and')}: no paper's recipe. Use {quoted(PUBLISHED, most=16)}.")
    own = "Test" if split == Scored.test else "Out of fold"
    print_header("Recipe", "Set", "Task", own, "The paper, on test", "Gap", "Training")
    with kept(keep) as folder:
        for recipe in recipes or PUBLISHED:
            try:
                for cells in _rows(recipe, folder, source, split, choices):
                    print_row(*cells)
            except WorkbenchError as error:  # such as a model that does not download; the others can go on
                print_row(f"`{recipe}`", "", "", f"Not measured: {error}", "", "", "")


def _rows(recipe: str, folder: Path, source: Path | None, split: Scored, choices: Path | None) -> Iterator[list[str]]:
    scored = "offenseval2020" if recipe == "xd" else "germeval2021"
    trained = GOLD_SETS[scored].trained_on or scored
    home = gold_project(trained, folder, source)
    if choices:
        shutil.copyfile(choices, home.root / CHOICES_FILE)
    run = trained_run(home, recipe)
    for name in dict.fromkeys([trained, scored]) if split == Scored.test else [trained]:
        if split == Scored.test:
            results = scored_on(run, gold_project(name, folder, source), "test")
        else:
            results = home.evaluate(OUT_OF_FOLD, run.id).tasks
        for system, tasks in PUBLISHED[recipe].items():
            for task, published in tasks.items():
                result = results[task]
                score = estimate(GOLD_SETS[name].metric, result.gold, result.predicted[system], len(result.task.labels))
                paper = published if name == scored else None
                yield [
                    f"`{recipe}`" if system == STACK else f"`{recipe}`, its member `{system}`",
                    name,
                    task,
                    percent(score),
                    f"{paper:.1f}" if paper else "",
                    f"{100 * score.value - paper:+.1f}" if paper and split == Scored.test else "",
                    duration(run.manifest.seconds),
                ]


if __name__ == "__main__":
    typer.run(main)
