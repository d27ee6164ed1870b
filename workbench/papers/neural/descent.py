"""Gradient descent for any loss over rows, with the schedule of the everyday BERT."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch

from workbench.arrays import Ints
from workbench.errors import WorkbenchError
from workbench.models.encoder.batches import Sequences
from workbench.models.encoder.device import Device
from workbench.models.encoder.tuning import WARM_UP, Plan
from workbench.progress import Progress

type Groups = dict[float, list[torch.nn.Parameter]]
"""The parameters to train, by their share of the learning rate."""


@dataclass(frozen=True)
class Stopping:
    patience: int
    loss: Callable[[], float]
    """On rows that the descent does not learn from."""


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield


def inner_groups(model: Any) -> Groups:
    """All but the word embeddings, which are most of a multilingual model and would hardly move."""
    for embeddings in filter(None, (model.get_input_embeddings(), model.get_output_embeddings())):
        embeddings.requires_grad_(False)
    return {1.0: [parameter for parameter in model.parameters() if parameter.requires_grad]}


def descend(
    module: torch.nn.Module,
    groups: Groups,
    sequences: Sequences,
    loss: Callable[[Ints], torch.Tensor],
    plan: Plan,
    device: Device,
    progress: Callable[[int, int], None],
    stopping: Stopping | None = None,
) -> None:
    """`loss` gives the sum over some rows of `sequences`."""
    parameters = [parameter for group in groups.values() for parameter in group]
    optimizer = torch.optim.AdamW(
        [{"params": group, "lr": plan.learning_rate * share} for share, group in groups.items()], fused=True
    )
    steps = plan.epochs * math.ceil(len(sequences.lengths) / plan.batch_size)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda done: _pace((done + 0.5) / steps))
    random = np.random.default_rng(plan.seed)

    def step(rows: Ints, pieces: int) -> None:
        optimizer.zero_grad()
        for piece in np.array_split(rows, min(pieces, len(rows))):
            (loss(piece) / plan.batch_size).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()

    losses: list[float] = []
    best: list[torch.Tensor] = []
    for _ in range(plan.epochs):
        module.train()
        for rows in sequences.shuffled(plan.batch_size, random):
            progress(schedule.last_epoch, steps)
            device.within_memory(partial(step, rows))
            schedule.step()
        if stopping:
            losses.append(stopping.loss())
            if (waited := len(losses) - 1 - int(np.argmin(losses))) == 0:
                best = [parameter.detach().clone() for parameter in parameters]
            elif waited >= stopping.patience:
                break
    for parameter, kept in zip(parameters, best, strict=False):
        parameter.data.copy_(kept)  # in place, since cuDNN keeps a recurrent layer's weights in one block
    module.zero_grad()
    module.eval()
    if not all(parameter.isfinite().all() for parameter in parameters):
        raise WorkbenchError("training diverged. Lower learning_rate.")
    progress(steps, steps)


def staged(progress: Progress, stage: str, device: Device) -> Callable[[int, int], None]:
    return partial(progress, f"{stage} ({device})")


def _pace(share: float) -> float:
    return max(min(share / WARM_UP, (1 - share) / (1 - WARM_UP)), 0)
