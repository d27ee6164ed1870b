"""Where the encoder runs, and in which precision."""

import gc
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Self

import torch
from numpy.typing import NDArray

from workbench.errors import WorkbenchError

_NO_MEMORY = re.compile("can.?t allocate memory|not enough memory|out of memory")


@dataclass(frozen=True)
class Device:
    name: str
    bf16: bool
    int8: bool = False

    @classmethod
    def choose(cls, wanted: str = "auto") -> Self:
        present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
        name = next(name for name, there in present.items() if there) if wanted == "auto" else wanted
        if not present[name]:
            raise WorkbenchError(f'This machine has no "{name}" device. Set bert.device to "auto".')
        # Emulated bf16 is slower than fp32, so only the hardware's own counts.
        if name == "cuda":
            return cls(name, torch.cuda.is_bf16_supported(including_emulation=False))
        return cls(name, name == "cpu" and torch.cpu._is_avx512_bf16_supported())

    def __str__(self) -> str:
        return f"{self.name}, {'int8' if self.int8 else 'bf16' if self.bf16 else 'fp32'}"

    @property
    def tokens_per_pass(self) -> int:
        """A CPU is fastest on what fits its caches, and a GPU when it is kept full."""
        return 32_768 if self.name == "cuda" else 2_048

    def width(self, longest: int, limit: int) -> int:
        """A batch's padded length. CUDA prepares its work once per shape, so it gets few shapes."""
        return int(min(-(-longest // 16) * 16, limit) if self.name == "cuda" else longest)

    def tensor(self, array: NDArray[Any]) -> torch.Tensor:
        tensor = torch.from_numpy(array)
        return tensor.pin_memory().cuda(non_blocking=True) if self.name == "cuda" else tensor.to(self.name)

    def autocast(self, training: bool) -> AbstractContextManager[object]:
        if self.name == "cuda" and not training:  # no gradients to underflow, and eight times as exact as bf16
            return torch.autocast("cuda", torch.float16)
        return torch.autocast(self.name, torch.bfloat16, enabled=self.bf16, cache_enabled=not training)

    def within_memory[T](self, work: Callable[[int], T], divisor: int = 1) -> T:
        """Calls `work` with a growing divisor for its batch size, until it fits."""
        while divisor <= 256:
            try:
                return work(divisor)
            except RuntimeError as error:
                # Only CUDA has an exception type for this.
                if not isinstance(error, torch.OutOfMemoryError) and not _NO_MEMORY.search(str(error)):
                    raise
                divisor *= 2
            gc.collect()
            torch.cuda.empty_cache()
        raise WorkbenchError(
            f"The encoder does not fit the memory of the {self.name} device. "
            "Choose another bert.device or a smaller bert.encoder, or use `--recipe quick`."
        )
