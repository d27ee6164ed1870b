"""Replays a training step as a CUDA graph. A small batch otherwise spends most of its time launching kernels."""

from collections.abc import Callable

import torch

# Architectures whose forward pass never waits for the GPU, as recording requires.
RECORDABLE = {"bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta"}


class Replayed:
    """Runs a step plainly when it first meets a shape of inputs, records it the second time, and then replays it."""

    def __init__(self, step: Callable[..., None]) -> None:
        self._step = step
        self._stream = torch.cuda.Stream()
        self._pool = torch.cuda.graph_pool_handle()
        self._seen: set[torch.Size] = set()
        self._graphs: dict[torch.Size, tuple[torch.cuda.CUDAGraph, tuple[torch.Tensor, ...]]] = {}

    def __call__(self, *inputs: torch.Tensor) -> None:
        shape = inputs[0].shape
        if shape not in self._seen:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                self._step(*inputs)
            torch.cuda.current_stream().wait_stream(self._stream)
            self._seen.add(shape)
            return
        if shape not in self._graphs:
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, self._pool, self._stream):
                self._step(*inputs)
            self._graphs[shape] = graph, inputs
        graph, slots = self._graphs[shape]
        for slot, value in zip(slots, inputs, strict=True):
            slot.copy_(value)
        graph.replay()
