"""The BERT member: one encoder that serves all tasks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import emoji
import numpy as np
import polars as pl

from workbench.arrays import Floats, Ints, Mask
from workbench.config import ByLanguage, Settings
from workbench.models.encoder.device import Device
from workbench.models.encoder.network import Network
from workbench.models.encoder.tuning import Plan, tune
from workbench.models.member import Reading, SoftLabels
from workbench.progress import Progress, silent
from workbench.text.hub import model_source
from workbench.text.spans import Rewritten, spans_of
from workbench.text.texts import Texts


@dataclass(frozen=True)
class Bert:
    network: Network
    settings: Settings

    @classmethod
    def pretrained(
        cls, settings: Settings, root: Path, layers: int | None = None, wanted: ByLanguage | None = None
    ) -> Self:
        outputs = sum(len(task.labels) for task in settings.tasks.values())
        device = Device.choose(settings.bert.device)
        source = model_source(settings.encoder(wanted), root)
        return cls(Network.load(source, outputs, settings.bert.max_tokens, device, layers), settings)

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        # A run may have come from a machine with other hardware.
        device = Device.choose("cpu" if settings.bert.device == "cpu" else "auto")
        return cls(Network.restore(folder, settings.bert.max_tokens, device), settings)

    def save(self, folder: Path) -> None:
        self.network.save(folder)

    def fit(
        self, texts: Texts, targets: dict[str, SoftLabels], held_out: Mask, seed: int, progress: Progress = silent
    ) -> None:
        rows = np.flatnonzero(~held_out & (sum(target.weights for target in targets.values()) > 0))
        weighted = [
            target.probabilities[rows] * target.weights[rows, None] / np.maximum(target.weights[rows].mean(), 1e-9)
            for target in targets.values()
        ]
        wanted = self.settings.bert
        plan = Plan(wanted.epochs_for(len(rows)), wanted.learning_rate, wanted.batch_size, seed)
        tune(self.network, self._spelled(texts.normal.gather(rows))[0], weighted, plan, progress)

    def read(self, texts: Texts, progress: Progress = silent) -> dict[str, Reading]:
        distinct = texts.normal.unique(maintain_order=True)
        copies = texts.normal.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int64)
        spelled, rewritten = self._spelled(distinct)
        sequences = self.network.tokenize(spelled)
        output = self.network.predict(sequences, progress)

        owners = np.repeat(np.arange(len(distinct)), sequences.lengths)
        starts, ends = sequences.spans.T.copy()
        for row, change in rewritten.items():
            own = slice(sequences.starts[row], sequences.starts[row] + sequences.lengths[row])
            starts[own], ends[own] = change.to_original(starts[own], ends[own])

        # Word pieces add up to the tokens that all members share. Special tokens cover no text.
        tokens = texts.tokens if len(distinct) == len(texts) else Texts(distinct).tokens
        places = tokens.at(owners, ends - 1)
        covering = (ends > starts) & (places >= tokens.bounds[owners])
        pieces = _centred(output.terms[covering], owners[covering], sequences.lengths)
        terms = _summed(pieces, places[covering], len(tokens))[_copied(tokens.bounds, copies)]

        gaps = spans_of(owners[sequences.cuts], ends[sequences.cuts - 1], starts[sequences.cuts])
        copy_of = pl.DataFrame({"row": copies, "copy": np.arange(len(copies))})
        unread = texts.to_original(gaps.join(copy_of, on="row").select("start", "end", row="copy"))
        edges = np.cumsum([len(task.labels) for task in self.settings.tasks.values()])[:-1]
        columns = zip(np.hsplit(output.logits[copies], edges), np.hsplit(terms, edges), strict=True)
        return {task: Reading(*own, unread) for task, own in zip(self.settings.tasks, columns, strict=True)}

    def _spelled(self, texts: pl.Series) -> tuple[list[str], dict[int, Rewritten]]:
        """Spells emoji out in words, since most vocabularies lack them."""
        language = self.settings.language if self.settings.language in emoji.LANGUAGES else "en"
        spelled, rewritten = texts.to_list(), {}
        for row in texts.str.contains(r"[\p{Emoji}--\p{ASCII}]").arg_true():
            edits = (
                (found["match_start"], found["match_end"], emoji.demojize(found["emoji"], (" ", " "), language))
                for found in emoji.emoji_list(spelled[row])
            )
            rewritten[row] = Rewritten.of(
                spelled[row], ((start, end, name.replace("_", " ")) for start, end, name in edits)
            )
            spelled[row] = rewritten[row].text
        return spelled, rewritten


def _centred(terms: Floats, owners: Ints, lengths: Ints) -> Floats:
    """Every token's state carries the whole text's verdict, so only what a piece says beyond the mean is its own.

    Special tokens count in the `lengths` alone, which leaves the only word of a text most of its term.
    """
    means: Floats = _summed(terms, owners, len(lengths)) / lengths.clip(min=1).astype(np.float32)[:, None]
    return terms - means[owners]


def _summed(terms: Floats, places: Ints, size: int) -> Floats:
    sums = np.zeros((size, terms.shape[1]), np.float32)
    np.add.at(sums, places, terms)
    return sums


def _copied(bounds: Ints, rows: Ints) -> Ints:
    """The places of these rows' tokens, one row after the other."""
    sizes = np.diff(bounds)[rows]
    places: Ints = np.repeat(bounds[rows] - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    return places
