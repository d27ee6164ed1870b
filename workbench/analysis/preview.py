"""What a draft would do on train, before it is saved."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
import polars as pl

from workbench.arrays import NO_LABEL, Floats, Ints, Mask
from workbench.data.rows import Rows, Split
from workbench.evaluation.scores import Estimate
from workbench.labeling.base import LabelingFunction, TextLF
from workbench.labeling.kinds.lexicon import LexiconLF
from workbench.labeling.kinds.scored import ScoredLF
from workbench.labeling.votes import Votes
from workbench.text.spans import Span, by_row


@dataclass(frozen=True)
class Nearest:
    name: str
    similarity: float
    """The rows that both LFs vote on, as a share of those that either does."""


@dataclass(frozen=True)
class Shown:
    id: str
    text: str
    spans: list[Span]
    voted: bool
    gold: str | None
    others: dict[str, str]
    """The other LFs that vote on the row, with their labels."""
    score: float | None


@dataclass(frozen=True, eq=False)
class Preview:
    lf: LabelingFunction
    split: Split
    others: Votes
    """Of the task's other LFs, on all of the split."""
    sample: Ints | None
    """The positions in the split of `rows`, unless they are all of it."""
    rows: Rows
    votes: Ints

    @property
    def version(self) -> object:
        """Equal for previews with the same figures."""
        return self.rows, self.split, [lf.fingerprint for lf in (*self.others.lfs, self.lf)]

    @cached_property
    def voted(self) -> Ints:
        return np.flatnonzero(self.votes != NO_LABEL)

    @property
    def coverage(self) -> float:
        return len(self.voted) / max(len(self.rows), 1)

    @property
    def has_gold(self) -> bool:
        return bool((self.split.random_gold(self.lf.task.name) != NO_LABEL).any())

    @cached_property
    def precision(self) -> Estimate | None:
        """With Wilson's interval. Gold labels from targeted queues are left out, since they are no random sample."""
        gold = self._random_gold[self.voted]
        if not (judged := int((gold != NO_LABEL).sum())):
            return None
        # By hand, since loading scipy.stats would delay the first preview by a second.
        right, z = int((gold == self.votes[self.voted]).sum()), NormalDist().inv_cdf(0.975)
        centre, reach = right + z**2 / 2, z * (right * (judged - right) / judged + z**2 / 4) ** 0.5
        low, high = ((centre + side) / (judged + z**2) for side in (-reach, reach))
        return Estimate(right / judged, max(low, 0.0), min(high, 1.0))

    @cached_property
    def chance(self) -> float | None:
        """The precision of voting the LF's label on every row."""
        gold = self._random_gold[self._random_gold != NO_LABEL]
        return float((gold == self._label).mean()) if len(gold) and self._label is not None else None

    @cached_property
    def groups(self) -> dict[str, Ints]:
        """Places in `rows`. "right", "wrong" and "unlabelled" divide the votes. Among these, "new" has those that no
        other LF covers, and "conflict" those that another LF disputes. "missed" has the label as gold, but no vote.
        """
        own, gold, others = self.votes[self.voted], self._gold[self.voted], self._others_on(self.voted)
        masks: dict[str, Mask] = {
            "right": gold == own,
            "wrong": (gold != own) & (gold != NO_LABEL),
            "unlabelled": gold == NO_LABEL,
            "new": (others == NO_LABEL).all(axis=1),
            "conflict": ((others != NO_LABEL) & (others != own[:, None])).any(axis=1),
        }
        groups = {name: self.voted[mask] for name, mask in masks.items()}
        wanted = self._gold != NO_LABEL if self._label is None else self._gold == self._label
        groups["missed"] = np.flatnonzero(wanted & (self.votes == NO_LABEL))
        if self._scores is not None:  # the rows at the threshold first, and the best of those below it
            scores = self._scores
            groups = {name: rows[np.argsort(scores[rows], kind="stable")] for name, rows in groups.items()}
            below = np.flatnonzero((self.votes == NO_LABEL) & ~np.isnan(scores))
            groups["below"] = below[np.argsort(-scores[below], kind="stable")]
        return groups

    @cached_property
    def nearest(self) -> Nearest | None:
        shared = (self._others_on(self.voted) != NO_LABEL).sum(axis=0)
        if not shared.any():
            return None
        theirs = (self._sampled(self.others.matrix) != NO_LABEL).sum(axis=0)
        similarity = shared / (theirs + len(self.voted) - shared)
        best = int(similarity.argmax())
        return Nearest(self.others.names[best], float(similarity[best]))

    @cached_property
    def entries(self) -> pl.DataFrame | None:
        """For a lexicon, each entry's `hits`, how many are `right` and `wrong`, and how many it has `alone`."""
        if not isinstance(self.lf, LexiconLF):
            return None
        gold = self._random_gold[self._entry_rows["row"].to_numpy()]
        counts = (
            self._entry_rows.with_columns(
                hits=1,
                right=gold == self._label,
                wrong=(gold != self._label) & (gold != NO_LABEL),
                alone=pl.col("row").is_unique(),
            )
            .group_by("entry")
            .agg(pl.col("hits", "right", "wrong", "alone").sum())
        )
        return (
            pl.DataFrame({"entry": self.lf.entries}, {"entry": pl.String})
            .join(counts, on="entry", how="left")
            .fill_null(0)
            .with_columns(precision=(pl.col("right") / (pl.col("right") + pl.col("wrong"))).fill_nan(None))
            .sort("wrong", "hits", "entry", descending=[True, True, False])
        )

    def with_entry(self, places: Ints, entry: str) -> Ints:
        """Those of these places where an entry of the lexicon occurs."""
        return places[np.isin(places, self._entry_rows.filter(entry=entry)["row"].to_numpy())]

    def shown(self, places: Ints) -> list[Shown]:
        """A few rows in full. Only they are searched for spans."""
        rows, labels = self.rows.take(places), self.lf.task.labels
        voted = self.votes[places] != NO_LABEL
        spans = by_row(self.lf.spans(rows.texts, np.flatnonzero(voted)), len(rows))
        return [
            Shown(
                id=rows.ids[number],
                text=rows.texts.original[number],
                spans=spans[number],
                voted=bool(voted[number]),
                gold=None if self._gold[place] == NO_LABEL else labels[self._gold[place]],
                others={
                    lf: labels[vote] for lf, vote in zip(self.others.names, votes, strict=True) if vote != NO_LABEL
                },
                score=None if self._scores is None else float(self._scores[place]),
            )
            for number, (place, votes) in enumerate(zip(places, self._others_on(places), strict=True))
        ]

    @cached_property
    def _entry_rows(self) -> pl.DataFrame:
        """Pairs of an `entry` and a `row` that it had a part in the vote on."""
        assert isinstance(self.lf, LexiconLF)
        texts = self.rows.texts
        hits = self.lf.entry_rows(texts)
        if self.lf.skip_quotes:
            quoting, unquoted = texts.unquoted
            outside = self.lf.entry_rows(unquoted)
            outside = outside.with_columns(row=quoting[outside["row"].to_numpy()].astype(np.int64))
            hits = pl.concat([hits.filter(~np.isin(hits["row"], quoting)), outside])
        hits = hits.filter(self.votes[hits["row"].to_numpy()] != NO_LABEL).unique()
        return hits.with_columns(entry=pl.Series(self.lf.entries, dtype=pl.String).gather(hits["entry"]))

    @cached_property
    def _scores(self) -> Floats | None:
        return self.lf.scores(self.rows.texts) if isinstance(self.lf, ScoredLF) else None

    @property
    def _label(self) -> int | None:
        return self.lf.task.index(self.lf.label) if isinstance(self.lf, TextLF) else None

    @cached_property
    def _gold(self) -> Ints:
        return self._sampled(self.split.gold[self.lf.task.name])

    @cached_property
    def _random_gold(self) -> Ints:
        return self._sampled(self.split.random_gold(self.lf.task.name))

    def _sampled(self, of_split: Ints) -> Ints:
        return of_split if self.sample is None else of_split[self.sample]

    def _others_on(self, places: Ints) -> Ints:
        return self.others.matrix[places if self.sample is None else self.sample[places]]
