"""What a task's bands do to rows with gold labels."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from workbench.arrays import Ints
from workbench.evaluation.cutoffs import BANDS, Cutoffs
from workbench.evaluation.results import TaskResult
from workbench.evaluation.scores import Estimate
from workbench.evaluation.tradeoff import lower_bound
from workbench.wording import percent

_MEASURES = {
    "precision": "Precision: hidden that are flagged",
    "recall": "Recall: flagged that are not allowed",
    "review": "Sent to review",
}


@dataclass(frozen=True)
class Decisions:
    cutoffs: Cutoffs
    result: TaskResult
    out_of_fold: bool
    """Whether these are the very rows that the cut-offs were chosen on."""

    @cached_property
    def counts(self) -> Ints:
        """A row per band, with its unflagged and its flagged rows."""
        cells = 2 * self.cutoffs.bands(self.result.probabilities) + np.isin(self.result.gold, self.cutoffs.flagged)
        return np.bincount(cells, minlength=2 * len(BANDS)).reshape(-1, 2)

    @cached_property
    def measures(self) -> dict[str, Estimate | None]:
        """By the names of their targets. None where there is no row to measure on."""
        _, review, hide = self.counts
        return {
            "precision": _share(hide[1], hide.sum()),
            "recall": _share(review[1] + hide[1], self.counts[:, 1].sum()),
            "review": _share(review.sum(), self.counts.sum()),
        }

    def band_table(self) -> list[dict[str, str]]:
        """For display, like `measure_table`."""
        edges = pairwise(min(edge, 1) for edge in (0, self.cutoffs.allow, self.cutoffs.hide, 1))
        return [
            {
                "Band": band,
                "Risk": f"{low:.3f} to {high:.3f}" if low < high else "none",
                "Rows": f"{rows:,}",
                "% of all": percent(rows / len(self.result.gold)),
                "Flagged": f"{flagged:,}",
            }
            for band, (low, high), rows, flagged in zip(
                BANDS, edges, self.counts.sum(axis=1), self.counts[:, 1], strict=True
            )
        ]

    def measure_table(self) -> list[dict[str, str]]:
        return [
            {
                "Measure": _MEASURES[name],
                "Target": percent(getattr(self.cutoffs.targets, name)),
                "% (95% interval)": f"{percent(own.value)} ({percent(own.low)} to {percent(own.high)})" if own else "–",
            }
            for name, own in self.measures.items()
        ]

    @property
    def warnings(self) -> list[str]:
        """The targets that were out of reach, and those that these rows miss by more than chance."""
        warnings = list(self.cutoffs.notes)
        for name, found in self.measures.items() if self.cutoffs.rows else ():
            target = getattr(self.cutoffs.targets, name)
            if found and target is not None and (found.low > target if name == "review" else found.high < target):
                warnings.append(
                    f"The bands miss the {name} target here: {percent(found.value)}% for {100 * target:g}%."
                )
        return warnings

    @property
    def notes(self) -> list[str]:
        caveat = "The bands' cut-offs were chosen on these rows, so only a dev split can check them."
        return self.warnings + ([caveat] if self.out_of_fold and self.cutoffs.rows else [])

    def summary(self) -> dict[str, Any]:
        cutoffs = self.cutoffs
        return {
            "targets": cutoffs.targets.model_dump(exclude={"flagged"}),
            "flagged": [self.result.task.labels[label] for label in cutoffs.flagged],
            "chosen_on_rows": cutoffs.rows,
            "allow_below": cutoffs.allow if math.isfinite(cutoffs.allow) else None,
            "hide_from": cutoffs.hide if math.isfinite(cutoffs.hide) else None,
            "counts": {
                band: {"rows": unflagged + flagged, "flagged": flagged}
                for band, (unflagged, flagged) in zip(BANDS, self.counts.tolist(), strict=True)
            },
            **{name: found and vars(found) for name, found in self.measures.items()},
            "notes": self.notes,
        }


def _share(hits: int | np.integer, rows: int | np.integer) -> Estimate | None:
    if not rows:
        return None
    return Estimate(float(hits / rows), float(lower_bound(hits, rows)), 1 - float(lower_bound(rows - hits, rows)))
