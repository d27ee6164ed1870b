"""Applies LFs to rows."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import numpy as np

from workbench.arrays import NO_LABEL, Ints
from workbench.config import Task
from workbench.data.rows import Rows
from workbench.labeling.base import DeclarativeLF, LabelingFunction, MissingColumnError
from workbench.labeling.cache import VoteCache
from workbench.labeling.python.functions import PythonLF, python_votes
from workbench.labeling.votes import Votes
from workbench.schema import located

type Outcome = tuple[LabelingFunction, Ints | MissingColumnError]


def apply_lfs(
    tasks: Iterable[Task],
    lfs: Sequence[LabelingFunction],
    rows: Rows,
    *,
    cache: VoteCache | None = None,
    allow_missing: bool = False,
) -> dict[str, Votes]:
    """Each task's votes. With `allow_missing`, an LF that lacks its column abstains."""
    columns = {lf.key: votes for lf in lfs if cache and (votes := cache.get(lf)) is not None}
    for lf, outcome in _computed([lf for lf in lfs if lf.key not in columns], rows):
        if not isinstance(outcome, MissingColumnError):
            columns[lf.key] = outcome.astype(_vote_type(lf.task))
            if cache:
                cache.put(lf, columns[lf.key])
        elif not allow_missing:
            raise MissingColumnError(f'{lf.file}: the LF "{lf.name}" cannot vote: {outcome}')

    def gathered(task: Task) -> Votes:
        own = [lf for lf in lfs if lf.task.name == task.name]
        matrix = np.empty((len(rows), len(own)), _vote_type(task), order="F")
        for place, lf in enumerate(own):
            matrix[:, place] = columns.get(lf.key, NO_LABEL)
        return Votes(task, own, matrix, tuple(lf.name for lf in own if lf.key not in columns))

    return {task.name: gathered(task) for task in tasks}


def _vote_type(task: Task) -> np.dtype[np.signedinteger]:
    return np.min_scalar_type(-len(task.labels) - 1)


def _computed(lfs: list[LabelingFunction], rows: Rows) -> Iterator[Outcome]:
    def vote(lf: DeclarativeLF) -> Outcome:
        with located(lf.file):
            try:
                return lf, lf.votes(rows)
            except MissingColumnError as missing:
                return lf, missing

    declarative = [lf for lf in lfs if isinstance(lf, DeclarativeLF)]
    # Polars frees the interpreter lock, so patterns are searched while this thread tokenises.
    pool = ThreadPoolExecutor(2)
    try:
        searched = pool.map(vote, [lf for lf in declarative if not lf.reads_tokens])
        yield from (vote(lf) for lf in declarative if lf.reads_tokens)
        yield from searched
    finally:
        pool.shutdown(cancel_futures=True)
    for _, group in groupby((lf for lf in lfs if isinstance(lf, PythonLF)), lambda lf: lf.origin):
        together = list(group)
        yield from zip(together, python_votes(together, rows), strict=True)
