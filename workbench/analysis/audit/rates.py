"""A count out of a total."""

import math
from dataclasses import dataclass
from typing import Any, Self

from workbench.arrays import Mask
from workbench.evaluation.scores import Estimate
from workbench.wording import percent

_Z = 1.96


@dataclass(frozen=True)
class Rate:
    count: int
    total: int

    @classmethod
    def of(cls, hits: Mask) -> Self:
        return cls(int(hits.sum()), len(hits))

    @property
    def share(self) -> float | None:
        return self.count / self.total if self.total else None

    def estimate(self) -> Estimate:
        """With Wilson's interval. A bootstrap would be certain of three right answers out of three."""
        middle = self.count + _Z**2 / 2
        reach = _Z * math.sqrt(self.count * (1 - self.count / self.total) + _Z**2 / 4)
        low, high = ((middle + side * reach) / (self.total + _Z**2) for side in (-1, 1))
        return Estimate(self.count / self.total, max(low, 0), min(high, 1))

    def summary(self) -> dict[str, Any]:
        return {"count": self.count, "total": self.total, "share": self.share}

    def __str__(self) -> str:
        return f"{percent(self.share)}% ({self.count:,}/{self.total:,})" if self.total else "–"
