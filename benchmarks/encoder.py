"""The encoder on a CPU beside its peers, on real comments and the real encoder: `python -m benchmarks.encoder`.

All of them learn which of some GermEval 2021 train comments claim facts, and then label others.
"""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from benchmarks import encoder_peers as peers
from benchmarks.onnx_runtime_peer import start_predictor
from benchmarks.timing import report, timed
from workbench import Project, Run, scaffold
from workbench.arrays import Ints
from workbench.evaluation.scores import estimate
from workbench.models.bert import Bert
from workbench.models.member import SoftLabels
from workbench.text.texts import Texts

_TASK, _EPOCHS, _SEED = "fact", 3, 0


def table(
    source: Annotated[
        Path | None, typer.Option("--from", help="A folder with the data, instead of a download.")
    ] = None,
    rows: Annotated[int, typer.Option(help="To fine-tune on.")] = 160,
    predictions: Annotated[int, typer.Option(help="Rows to predict.")] = 400,
    encoder: Annotated[str | None, typer.Option(help="Instead of the default one.")] = None,
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scaffold.create_from_public_set(Path(folder), "germeval2021", source)
        project = Project(folder)
        project.configure({("bert", "epochs"): _EPOCHS, ("bert", "encoder"): encoder, ("bert", "device"): "cpu"})
        split = project.workspace.split()
        order = np.random.default_rng(_SEED).permutation(len(split.rows))
        (texts, gold), (new_texts, new_gold) = (
            (split.rows.texts.take(own), split.gold[_TASK][own]) for own in (order[:rows], order[-predictions:])
        )
        _compare_training(project, texts, gold, new_texts.original.to_list(), new_gold)
        _compare_prediction(project, new_texts.original.to_list())


def _compare_training(project: Project, texts: Texts, gold: Ints, new_texts: list[str], new_gold: Ints) -> None:
    settings = project.settings.model_copy(update={"tasks": {_TASK: project.settings.task(_TASK)}})

    def own_training() -> Bert:
        bert = Bert.pretrained(settings, project.root)
        bert.fit(texts, {_TASK: SoftLabels(np.eye(2)[gold], np.ones(len(gold)))}, np.zeros(len(gold), bool), _SEED)
        return bert

    def f1(labels: Ints, order: Ints | slice = slice(None)) -> str:
        score = estimate("macro_f1", new_gold[order], labels, 2)
        return f"F1 {100 * score.value:.1f} ({100 * score.low:.1f} to {100 * score.high:.1f})"

    peers.classifier(settings.encoder())  # downloads it
    own, bert = timed(own_training)
    work = f"Fine-tuning, {_EPOCHS} × {len(gold):,} rows, {bert.network.device}"
    work += f", {f1(bert.read(Texts.of(new_texts))[_TASK].log_odds.argmax(axis=1))}"
    by_length = np.argsort([len(text) for text in new_texts])
    for name, arguments in {"with length grouping": peers.tuned_arguments(16), "at its defaults": {}}.items():
        theirs, tuned = timed(partial(peers.trainer, settings.encoder(), texts.original.to_list(), gold, **arguments))
        labels = peers.pipeline(*tuned, batch=16)([new_texts[row] for row in by_length])
        report(work, own, f"`Trainer` {name}, {f1(labels, by_length)}", theirs)


def _compare_prediction(project: Project, texts: list[str]) -> None:
    """Speed does not depend on the weights, so the runs are trained on a few rows only."""
    settings = project.settings
    pd.read_csv(project.root / settings.data.train[0], nrows=48).to_csv(project.root / "few.csv", index=False)
    project.configure({("data", "train"): "few.csv", ("bert", "epochs"): 1})

    def explained(run: Run, texts: list[str]) -> None:
        run.predict(pd.DataFrame({settings.data.text: texts}))

    def seconds(predict: Callable[[list[str]], object]) -> float:
        predict(texts[:8])
        return timed(lambda: predict(texts))[0]

    def compare_recipe(recipe: str, peer_name: str, peer: peers.Predictor) -> None:
        peer_seconds = seconds(peer)
        recipe_seconds = seconds(partial(explained, project.train(recipe)))
        report(f"`{recipe}` predicts {len(texts):,} rows, with explanations", recipe_seconds, peer_name, peer_seconds)

    compare_recipe("full", "The pipeline, batch 32", peers.pipeline(*peers.classifier(settings.encoder()), batch=32))
    with start_predictor(*peers.classifier(settings.encoder())) as peer:
        compare_recipe("fast", "ONNX Runtime, int8, sorted", peer)


if __name__ == "__main__":
    typer.run(table)
