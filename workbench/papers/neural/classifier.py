"""A head on a body: a tuned encoder, a frozen one, word vectors, or the representations of other networks."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save

from workbench.arrays import Ints
from workbench.config import Task
from workbench.models.encoder.network import Network
from workbench.models.encoder.tuning import encoder_groups
from workbench.papers.features import Features, dense
from workbench.papers.neural.descent import Groups
from workbench.papers.neural.heads import Head
from workbench.papers.neural.kinds import ConcatKind, NeuralKind
from workbench.papers.neural.learner import Learner, Prepared
from workbench.papers.shelf import Shelf
from workbench.papers.steps import cleaned
from workbench.papers.stream import Stream
from workbench.progress import Progress, silent
from workbench.text.hub import model_source

_HEAD_RATE = 1e-3
_HEAD_FILE = "head.safetensors"


class Classifier(Learner):
    def __init__(
        self,
        kind: NeuralKind | ConcatKind,
        tasks: list[Task],
        shelf: Shelf,
        side: Features,
        network: Network | None,
        parts: Sequence[Classifier],
    ) -> None:
        """`network` is the encoder to tune. The `parts` have learned already, and stay as they are."""
        super().__init__(tasks, shelf)
        self.kind, self.side, self.network, self.parts = kind, side, network, tuple(parts)
        self.learning_rate = shelf.settings.bert.learning_rate if network else _HEAD_RATE
        example = self.prepare([""])
        width = network.encoder.config.hidden_size if network else example.stream.vectors.shape[1]
        self.head = Head(kind, width, example.side.shape[1], sum(self.sizes)).to(self.device.name)

    @classmethod
    def new(
        cls,
        kind: NeuralKind | ConcatKind,
        tasks: list[Task],
        shelf: Shelf,
        parts: Sequence[Classifier] = (),
        progress: Progress = silent,
    ) -> Classifier:
        network = None
        if isinstance(kind, NeuralKind) and kind.body == "tuned":
            source = model_source(shelf.settings.encoder(kind.encoder), shelf.root)
            network = Network.load(source, 1, shelf.settings.bert.max_tokens, shelf.device)
        return cls(kind, tasks, shelf, Features.fit(kind.features, shelf, progress)[0], network, parts)

    @classmethod
    def load(cls, kind: NeuralKind | ConcatKind, tasks: list[Task], shelf: Shelf, folder: Path) -> Classifier:
        network, parts = None, []
        if isinstance(kind, ConcatKind):
            parts = [cls.load(part, tasks, shelf, folder / f"part-{at}") for at, part in enumerate(kind.parts.values())]
        elif kind.body == "tuned":
            network = Network.restore(folder / "encoder", shelf.settings.bert.max_tokens, shelf.device)
        loaded = cls(kind, tasks, shelf, Features.load(kind.features, shelf, folder / "features"), network, parts)
        loaded.head.load_state_dict(load_file(folder / _HEAD_FILE))
        return loaded

    def save(self, folder: Path) -> None:
        folder.mkdir()
        (folder / _HEAD_FILE).write_bytes(
            save({name: own.cpu().clone() for name, own in self.head.state_dict().items()})
        )
        self.side.save(folder / "features")
        if self.network:
            self.network.save(folder / "encoder")
        for at, part in enumerate(self.parts):
            part.save(folder / f"part-{at}")

    def groups(self) -> Groups:
        head = list(self.head.parameters())
        return encoder_groups(self.network.encoder, head) if self.network else {1.0: head}

    def prepare(self, texts: list[str], progress: Progress = silent) -> Prepared:
        stream = self._stream(cleaned(texts, self.kind.text, self.shelf, progress), progress)
        return Prepared(stream, dense(self.side.transform(texts, progress)))

    def forward(self, prepared: Prepared, rows: Ints) -> torch.Tensor:
        logits: torch.Tensor = self.head.output(self.represent(prepared, rows))
        return logits

    def represent(self, prepared: Prepared, rows: Ints) -> torch.Tensor:
        sequences = prepared.stream.sequences
        places, real = sequences.padded(rows, max(int(sequences.lengths[rows].max()), 1))
        if self.network:
            ids, mask = self.network.batch(sequences, places, real)
            with self.device.autocast(self.training):
                states = self.network.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        else:
            states, mask = self.device.tensor(np.asarray(prepared.stream.vectors[places])), self.device.tensor(real)
        return self.head.represent(states.float(), mask, self.device.tensor(prepared.side[rows]))

    def _stream(self, texts: list[str], progress: Progress) -> Stream:
        kind = self.kind
        if isinstance(kind, ConcatKind):
            vectors = [part.apply_to(part.prepare(texts, progress), part.represent, progress) for part in self.parts]
            return Stream.of_vectors(np.hstack(vectors))
        if self.network:
            return Stream.of_tokens(self.network.tokenize(texts))
        if kind.body == "frozen":
            pooling = kind.pooling if kind.pools else None
            return self.shelf.encoder(kind.encoder).read(texts, kind.last_layers, pooling, progress)
        words = self.shelf.vectors(kind.text, kind.dimensions)
        rows = [words.rows(text)[: self.shelf.settings.bert.max_tokens] for text in texts]
        return Stream.of_vectors(words.table[np.concatenate(rows)], np.array([len(own) for own in rows]))
