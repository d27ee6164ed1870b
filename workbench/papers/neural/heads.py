"""What turns a text's token vectors, and its side features, into logits."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from workbench.papers.neural.kinds import HeadKind

_DENSE = {"mlp": (512,), "cnn": (128,)}


class Pool(nn.Module):
    def __init__(self, width: int, first: bool) -> None:
        super().__init__()
        self.width, self._first = width, first

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        return states[:, 0] if self._first else _mean(states, real)


class Convolutions(nn.Module):
    """Filters over two to five tokens, each at its strongest place."""

    def __init__(self, width: int, filters: int = 64) -> None:
        super().__init__()
        self.filters = nn.ModuleList(nn.Conv1d(width, filters, size, padding=size // 2) for size in range(2, 6))
        self.width = filters * len(self.filters)

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        channels = (states * real[..., None]).transpose(1, 2)
        found = torch.cat([own(channels)[..., : real.shape[1]] for own in self.filters], 1)
        return _max(found.relu().transpose(1, 2), real)


class Recurrent(nn.Module):
    """An LSTM and a GRU in both directions, of which the mean, the maximum and the last output count."""

    def __init__(self, width: int, size: int = 40) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, size, batch_first=True, bidirectional=True)
        self.gru = nn.GRU(2 * size, size, batch_first=True, bidirectional=True)
        self.width = 6 * size

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        outputs, last = _recur(self.gru, _recur(self.lstm, states, real)[0], real)
        return torch.cat([_mean(outputs, real), _max(outputs, real), *last], 1)


class Capsules(nn.Module):
    """A GRU in both directions, whose outputs are routed to a few capsules by how well they agree."""

    def __init__(self, width: int, size: int = 128, capsules: int = 5, length: int = 16, rounds: int = 4) -> None:
        super().__init__()
        self.gru = nn.GRU(width, size, batch_first=True, bidirectional=True)
        self.guesses = nn.Linear(2 * size, capsules * length, bias=False)
        self.width, self._capsules, self._rounds = capsules * length, capsules, rounds

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        guesses = self.guesses(_recur(self.gru, states, real)[0]).unflatten(2, (self._capsules, -1))  # zero on padding
        agreement = torch.zeros_like(guesses[..., 0])
        for _ in range(self._rounds):
            total = (agreement.softmax(2)[..., None] * guesses).sum(1)
            squared = total.square().sum(2, keepdim=True)
            capsules: Tensor = total * squared / (1 + squared) / (squared + 1e-7).sqrt()
            agreement = agreement + (guesses * capsules[:, None]).sum(3)
        return capsules.flatten(1)


class Head(nn.Module):
    def __init__(self, kind: HeadKind, width: int, side: int, outputs: int) -> None:
        super().__init__()
        self.summary: Pool | Convolutions | Recurrent | Capsules
        if kind.pools:
            self.summary = Pool(width, kind.pooling == "first")
        elif kind.head == "cnn":
            self.summary = Convolutions(width)
        else:
            self.summary = Recurrent(width) if kind.head == "recurrent" else Capsules(width)
        sizes = [self.summary.width + side, *(_DENSE.get(kind.head, ()) if kind.hidden is None else kind.hidden)]
        self.dropout = nn.Dropout(kind.dropout)
        self.dense = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.output = nn.Linear(sizes[-1], outputs)
        if kind.head == "linear":  # under any other head, zeros would hold back the layers below
            nn.init.zeros_(self.output.weight)

    def represent(self, states: Tensor, real: Tensor, side: Tensor) -> Tensor:
        """What the output layer sees."""
        vector = torch.cat([self.dropout(self.summary(states, real)), side], 1)
        for layer in self.dense:
            vector = self.dropout(layer(vector).relu())
        return vector


def _mean(states: Tensor, real: Tensor) -> Tensor:
    return (states * real[..., None]).sum(1) / real.sum(1, keepdim=True).clamp(min=1)


def _max(states: Tensor, real: Tensor) -> Tensor:
    return states.masked_fill(~real[..., None], -1).amax(1)


def _recur(layer: nn.Module, states: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
    lengths = real.sum(1).clamp(min=1).cpu()
    outputs, last = layer(pack_padded_sequence(states, lengths, batch_first=True, enforce_sorted=False))
    return pad_packed_sequence(outputs, batch_first=True, total_length=real.shape[1])[0], last
