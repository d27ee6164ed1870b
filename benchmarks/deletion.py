"""Whether the highlighted words are those that decide: `python -m benchmarks.deletion PROJECT`.

Each method ranks a comment's words. The top fifth is deleted, and the whole stack, LFs included, scores what is left.
All methods rank the same words and delete them in the same way. Their cost is that of explaining all tasks.
"""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, cast, get_args

import numpy as np
import polars as pl
import typer
from lime.lime_text import LimeTextExplainer

from workbench import Project, Run
from workbench.arrays import Floats, Ints
from workbench.config import SplitName
from workbench.data.rows import Rows
from workbench.evaluation.results import STACK
from workbench.explain.explanation import Explanation
from workbench.explain.occlusion import reworded
from workbench.explain.words import Words, without

_FEWEST_WORDS = 5
_RANDOM_DRAWS = 3
_RESAMPLES = 2000

type Weights = list[Floats]
"""Per comment, a row per task and a column per word."""
type Deletion = tuple[int, Ints]
"""A comment, and the words that it loses."""


class Trial:
    def __init__(self, run: Run, rows: Rows) -> None:
        self.run, self.rows, self.random = run, rows, np.random.default_rng(0)
        self.words = list(map(Words(rows.texts).of_row, range(len(rows))))
        whole: list[Deletion] = [(comment, np.arange(0)) for comment in range(len(rows))]
        self.verdicts = [(label, *_rival_and_score(log_odds, label)) for log_odds, label in self._answers(whole)]

    def drops(self, deletions: list[Deletion]) -> Floats:
        """A row per deletion and a column per task. The label and its rival stay those of the whole comment."""
        own, lines = [comment for comment, _ in deletions], np.arange(len(deletions))
        drops = [
            score[own] - (log_odds[lines, label[own]] - log_odds[lines, rival[own]])
            for (label, rival, score), (log_odds, _) in zip(self.verdicts, self._answers(deletions), strict=True)
        ]
        return np.column_stack(drops)

    def drops_of_top_fifth(self, weights: Weights) -> Floats:
        """A row per comment and a column per task."""
        drops = self.drops([(at, self._top_fifth(own)) for at, per_task in enumerate(weights) for own in per_task])
        return drops.reshape(len(weights), len(self.verdicts), -1).diagonal(axis1=1, axis2=2)

    def drops_of_random_fifth(self) -> Floats:
        comments = np.repeat(np.arange(len(self.rows)), _RANDOM_DRAWS).tolist()
        drops = self.drops([(at, self._top_fifth(np.zeros(len(self.words[at])))) for at in comments])
        return np.asarray(drops.reshape(len(self.rows), _RANDOM_DRAWS, -1).mean(axis=1))

    def exported(self) -> Weights:
        rows, tasks = pl.concat(self.run.predictions(self.rows)).to_dicts(), self.run.settings.tasks.values()
        return [self._highlights(at, [Explanation.of(row, task) for task in tasks]) for at, row in enumerate(rows)]

    def by_occlusion(self) -> Weights:
        rows = (self.rows.take(np.array([at])) for at in range(len(self.rows)))
        return [self._highlights(at, self.run.explain_row(row, occlusion=True)) for at, row in enumerate(rows)]

    def by_lime(self, samples: int) -> Weights:
        """LIME is handed the words' numbers as its text, and fits the score itself rather than a probability."""
        explainer, tasks = LimeTextExplainer(feature_selection="none", random_state=0), range(len(self.verdicts))

        def weights(comment: int, every: Ints) -> Floats:
            def scores(texts: list[str]) -> Floats:
                return -self.drops([(comment, np.delete(every, list(map(int, text.split())))) for text in texts])

            found = explainer.explain_instance(" ".join(map(str, every)), scores, tasks, num_samples=samples)
            return np.array([[weight for _, weight in sorted(found.local_exp[task])] for task in tasks])

        return [weights(comment, np.arange(len(words))) for comment, words in enumerate(self.words)]

    def _answers(self, deletions: list[Deletion]) -> list[tuple[Floats, Ints]]:
        """Per task, the log-odds and the labels."""
        rows = self.rows.take(np.array([comment for comment, _ in deletions]))
        gone = ([self.words[comment][at] for at in places] for comment, places in deletions)
        rows = reworded(rows, list(map(without, rows.texts.original, gone, strict=True)))
        answers = (self.run.models[task].answers(inputs) for task, inputs in self.run.inputs(rows).items())
        return [(np.log(probabilities), labels[STACK]) for probabilities, labels in answers]

    def _top_fifth(self, weights: Floats) -> Ints:
        """Chance breaks ties, such as those among the words without a highlight."""
        return np.lexsort((self.random.random(len(weights)), -weights))[: math.ceil(len(weights) / 5)]

    def _highlights(self, comment: int, explanations: list[Explanation]) -> Floats:
        starts, ends = np.array(self.words[comment]).T
        weights = np.zeros((len(explanations), len(starts)))
        for task, explanation in enumerate(explanations):
            for start, end, weight in explanation.spans():
                weights[task, (starts >= start) & (ends <= end)] += weight
        return weights


def _rival_and_score(log_odds: Floats, label: Ints) -> tuple[Ints, Floats]:
    others = np.where(np.arange(log_odds.shape[1]) == label[:, None], -np.inf, log_odds)
    return others.argmax(axis=1), log_odds[np.arange(len(label)), label] - others.max(axis=1)


def mean_with_interval(values: Floats) -> str:
    means = np.random.default_rng(0).choice(values, (_RESAMPLES, len(values))).mean(axis=1)
    low, high = np.quantile(means, [0.025, 0.975])
    return f"{values.mean():.2f} ({low:.2f} to {high:.2f})"


def table(run: Run, rows: Rows, samples: list[int], occlusion: bool) -> Iterator[str]:
    trial = Trial(run, rows)
    methods: dict[str, Callable[[], Weights]] = {"Export": trial.exported}
    methods |= {"Occlusion": trial.by_occlusion} if occlusion else {}
    methods |= {f"LIME, {count:,} samples": partial(trial.by_lime, count) for count in samples}
    chance, drops, seconds = trial.drops_of_random_fifth(), {}, {}
    run.explain("")  # so that no method pays for loading
    for name, method in methods.items():
        began = time.process_time()
        weights = method()
        seconds[name] = (time.process_time() - began) / len(rows)
        drops[name] = trial.drops_of_top_fifth(weights)

    yield "| Task | Words by | Score drops by | × random | Less 4 × random | Less the export | CPU a comment | Cost |"
    yield "| --- " * 8 + "|"
    for place, task in enumerate(run.settings.tasks):
        yield f"| {task} | Random | {mean_with_interval(chance[:, place])} | | | | | |"
        for name in methods:
            own, base = drops[name][:, place], chance[:, place]
            cells = [
                mean_with_interval(own),
                f"{own.mean() / base.mean():.1f}" if base.mean() > 0 else "–",
                mean_with_interval(own - 4 * base),
                "" if name == "Export" else mean_with_interval(own - drops["Export"][:, place]),
                f"{1000 * seconds[name]:,.1f} ms",
                f"{seconds[name] / seconds['Export']:,.0f}×",
            ]
            yield f"| {task} | {name} | {' | '.join(cells)} |"


def main(
    folder: Annotated[Path, typer.Argument(metavar="PROJECT")],
    run: Annotated[str | None, typer.Option(help="By default the current one.")] = None,
    split: Annotated[str, typer.Option(help="train, dev or test.")] = "train",
    comments: Annotated[int, typer.Option(min=1)] = 100,
    samples: Annotated[
        list[int] | None, typer.Option(min=2, help="LIME's, repeatable. By default 50 and 1000.")
    ] = None,
    max_words: Annotated[int, typer.Option(help="Leaves longer comments out. Signs count as words.")] = 2000,
    occlusion: bool = True,
    seed: Annotated[int, typer.Option(help="Picks the comments.")] = 0,
) -> None:
    if split not in get_args(SplitName):
        raise typer.BadParameter("Use train, dev or test.", param_hint="--split")
    project = Project(folder)
    chosen, rows = project.run(run), project.workspace.split(cast(SplitName, split)).rows
    counts = Words(rows.texts).counts
    picked = np.random.default_rng(seed).permutation(np.flatnonzero((counts >= _FEWEST_WORDS) & (counts <= max_words)))
    picked = picked[:comments]
    if not len(picked):
        raise typer.BadParameter(f"No comment has {_FEWEST_WORDS} to {max_words} words.")
    print(
        f"`{chosen.manifest.recipe}`, {len(picked)} {split} comments of {counts[picked].mean():.0f} words on average\n"
    )
    print(*table(chosen, rows.take(picked), samples or [50, 1000], occlusion), sep="\n")


if __name__ == "__main__":
    typer.run(main)
