"""Fine-tunes the network on soft labels."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch

from workbench.arrays import Floats
from workbench.errors import WorkbenchError
from workbench.models.encoder.graphs import RECORDABLE, Replayed
from workbench.models.encoder.network import Network
from workbench.progress import Progress, silent

_LAYER_DECAY = 0.9
_HEAD_BOOST = 10
WARM_UP = 0.1


@dataclass(frozen=True)
class Plan:
    epochs: int
    learning_rate: float
    batch_size: int
    seed: int


def tune(network: Network, texts: list[str], targets: list[Floats], plan: Plan, progress: Progress = silent) -> None:
    """`targets` holds, per task, each row's label probabilities times its weight."""
    sequences = network.tokenize(texts)
    table = np.hstack(targets).astype(np.float32) / (plan.batch_size * len(targets))
    steps = plan.epochs * math.ceil(len(texts) / plan.batch_size)
    stage = f"Fine-tuning BERT ({network.device})"
    random = np.random.default_rng(plan.seed)
    batches = (rows for _ in range(plan.epochs) for rows in sequences.shuffled(plan.batch_size, random))
    stepper = _Stepper(network, [target.shape[1] for target in targets], plan.learning_rate)
    network.train()
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(plan.seed)
        for done, rows in enumerate(batches):
            progress(stage, done, steps)
            share = (done + 0.5) / steps
            width = network.device.width(int(sequences.lengths[rows].max()), network.max_tokens)
            inputs = network.batch(sequences, *sequences.padded(rows, width))
            stepper(*inputs, network.device.tensor(table[rows]), pace=min(share / WARM_UP, (1 - share) / (1 - WARM_UP)))
    network.zero_grad()
    if not all(parameter.isfinite().all() for parameter in network.head.parameters()):
        raise WorkbenchError("Fine-tuning BERT diverged. Lower bert.learning_rate, or use `--recipe quick`.")
    progress(stage, steps, steps)


class _Stepper:
    """One optimiser step per call, in smaller pieces once memory has run out."""

    def __init__(self, network: Network, labels_per_task: list[int], learning_rate: float) -> None:
        self._network, self._labels_per_task = network, labels_per_task
        groups = encoder_groups(network.encoder, list(network.head.parameters()))
        self._peak_rates = torch.tensor([learning_rate * factor for factor in groups], device=network.device.name)
        self._rates = self._peak_rates.clone()  # a tensor, so that a recorded step follows the schedule
        self._recorded = network.device.name == "cuda" and network.encoder.config.model_type in RECORDABLE
        self._optimizer = torch.optim.AdamW(
            [{"params": group, "lr": rate} for group, rate in zip(groups.values(), self._rates, strict=True)],
            fused=True,
            capturable=self._recorded,
        )
        self._pieces = 1
        self._run: Callable[..., None] = Replayed(self._step) if self._recorded else self._step

    def __call__(self, ids: torch.Tensor, real: torch.Tensor, targets: torch.Tensor, pace: float) -> None:
        torch.mul(self._peak_rates, pace, out=self._rates)
        self._network.device.within_memory(partial(self._attempt, (ids, real, targets)), self._pieces)

    def _attempt(self, batch: tuple[torch.Tensor, ...], pieces: int) -> None:
        if pieces > self._pieces:
            self._pieces, self._run = pieces, self._step  # recorded steps hold memory of their own
        self._run(*batch)

    def _step(self, *batch: torch.Tensor) -> None:
        self._optimizer.zero_grad()
        for ids, real, targets in zip(*(tensor.chunk(self._pieces) for tensor in batch), strict=True):
            with self._network.device.autocast(training=True):
                logits = self._network(ids, real).sum(1)
            log_probabilities = torch.cat([task.log_softmax(1) for task in logits.split(self._labels_per_task, 1)], 1)
            (-(targets * log_probabilities).sum()).backward()
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
        self._optimizer.step()


def encoder_groups(encoder: Any, head: list[torch.nn.Parameter]) -> dict[float, list[torch.nn.Parameter]]:
    """The parameters to train, by their share of the learning rate.

    Lower layers hold general knowledge and learn more slowly. The lowest third and the embeddings would hardly move,
    so they are frozen, which spares their backward pass.
    """
    layers = encoder.config.num_hidden_layers
    groups: dict[float, list[torch.nn.Parameter]] = {_HEAD_BOOST: head}
    for name, parameter in encoder.named_parameters():
        numbered = re.search(r"\blayers?\.(\d+)\.", name)
        layer = int(numbered[1]) if numbered else layers - 1
        parameter.requires_grad_(layer >= layers // 3 and not name.startswith(("embed", "pooler")))
        if parameter.requires_grad:
            groups.setdefault(_LAYER_DECAY ** (layers - 1 - layer), []).append(parameter)
    return groups
