"""An encoder that does not learn, so that what it makes of a text is worked out once."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from workbench.arrays import Floats
from workbench.files import digest
from workbench.models.encoder.network import Network
from workbench.papers.blocks import Pooling
from workbench.papers.stream import Stream
from workbench.progress import Progress, silent
from workbench.text.score_cache import ScoreCache

_VERSION = "1"  # raise it when the vectors change
_TEXTS_PER_STEP = 256  # what a kill loses at most
_REMEMBERED = 4
_LARGEST_IN_MEMORY = 2**28  # cells


class FrozenEncoder:
    def __init__(self, network: Network, cache: Path | None = None, version: str = "") -> None:
        """`version` names the encoder's content in the folder `cache`."""
        self._network, self._cache, self._version = network.eval(), cache, version
        self._recent: dict[str, Stream] = {}  # a run's members and their repeats all ask about the same texts
        self.width: int = network.encoder.config.hidden_size

    def save(self, folder: Path) -> None:
        self._network.save(folder)

    def read(self, texts: list[str], last_layers: int, pooling: Pooling | None, progress: Progress = silent) -> Stream:
        """The mean of the last layers' states: pooled per text, or with None of each token."""
        key = digest(f"{last_layers} {pooling is None}", *texts)
        if (stream := self._recent.get(key)) is None:
            stream = self._read(texts, last_layers, pooling is not None, progress)
            self._recent = dict([*self._recent.items(), (key, stream)][-_REMEMBERED:])
        return stream if pooling is None else Stream.of_vectors(stream.vectors[pooling == "mean" :: 2])

    def _read(self, texts: list[str], last_layers: int, pooled: bool, progress: Progress) -> Stream:
        """Pooled, each text has two vectors: the first token's and the mean."""
        tokens = self._network.tokenize(texts).lengths
        lengths = np.full(len(texts), 2) if pooled else tokens.clip(min=1)
        stream = Stream.of_vectors(_room(int(lengths.sum()), self.width), lengths)
        name = digest(_VERSION, self._version, f"{self._network.max_tokens} {last_layers} {pooled}")
        cache = ScoreCache(self._cache / f"{name}.sqlite" if self._cache else None)
        order = np.argsort(tokens, kind="stable")  # texts of one length need little padding
        for start in range(0, len(texts), _TEXTS_PER_STEP):
            progress(f"Reading with a frozen encoder ({self._network.device})", start, len(texts))
            rows = order[start : start + _TEXTS_PER_STEP]
            wanted = list(dict.fromkeys(texts[row] for row in rows))
            known = cache.get(wanted)
            if new := [text for text in wanted if text not in known]:
                made = {
                    text: (np.stack([states[0], states.mean(axis=0)]) if pooled else states).astype("<f2").tobytes()
                    for text, states in self._states(new, last_layers)
                }
                cache.put(made)
                known |= made
            for row, first in zip(rows, stream.sequences.starts[rows], strict=True):
                own = np.frombuffer(known[texts[row]], "<f2").reshape(-1, self.width)
                stream.vectors[first : first + len(own)] = own
        progress(f"Reading with a frozen encoder ({self._network.device})", len(texts), len(texts))
        return stream

    def _states(self, texts: list[str], last_layers: int) -> Iterator[tuple[str, Floats]]:
        network, sequences = self._network, self._network.tokenize(texts)
        for row in np.flatnonzero(sequences.lengths == 0):
            yield texts[row], np.zeros((1, self.width))
        for rows in sequences.passes(np.flatnonzero(sequences.lengths), network.device.tokens_per_pass):
            ids, real = network.batch(sequences, *sequences.padded(rows, sequences.lengths[rows[0]]))
            with torch.inference_mode(), network.device.autocast(training=False):
                layers = network.encoder(input_ids=ids, attention_mask=real, output_hidden_states=True).hidden_states
                states = torch.stack(layers[-last_layers:]).float().mean(0).cpu().numpy()
            yield from ((texts[row], own[: sequences.lengths[row]]) for row, own in zip(rows, states, strict=True))


def _room(rows: int, width: int) -> Floats:
    if rows * width <= _LARGEST_IN_MEMORY:
        return np.empty((rows, width), np.float16)
    with tempfile.TemporaryFile() as file:  # the map outlives the handle
        return np.memmap(file, np.float16, "w+", shape=(rows, width))
