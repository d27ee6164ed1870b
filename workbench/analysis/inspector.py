"""The facade for searching rows, judging LFs and suggesting new ones. All of it works on train."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from workbench.analysis import search, shift, worth
from workbench.analysis.flags import Flag, lf_flags
from workbench.analysis.predictions import current_run
from workbench.analysis.proposal import Proposal
from workbench.analysis.search import Found, Query, ShownRow
from workbench.analysis.suggestions.candidates import Basis, Candidate, Suggestion, Suggestions, together
from workbench.analysis.suggestions.mining import Source, mine, wanted_rows
from workbench.analysis.suggestions.pool import Pool
from workbench.analysis.suggestions.relatives import more_words
from workbench.analysis.suggestions.starts import starts
from workbench.arrays import Ints
from workbench.errors import WorkbenchError
from workbench.labeling.kinds.lexicon import LexiconLF
from workbench.labeling.votes import Votes
from workbench.progress import Progress, silent
from workbench.runs.folds import judged
from workbench.wording import quoted
from workbench.workspace import Workspace


class Inspector:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def votes(self, task: str) -> Votes:
        return self.workspace.votes()[self.workspace.settings.task(task).name]

    def has_gold(self, task: str) -> bool:
        """Whether train has gold labels to score by."""
        return len(judged(self.workspace.split(), self.workspace.settings.task(task).name)) > 0

    def has_run(self, task: str) -> bool:
        return current_run(self.workspace, self.workspace.settings.task(task)) is not None

    def search(self, task: str, query: Query, progress: Progress = silent) -> Found:
        return search.search(self.workspace, self.workspace.settings.task(task), query, progress)

    def show(self, task: str, found: Found, rows: Ints) -> list[ShownRow]:
        """Some of the found rows, with their matches."""
        return search.shown_rows(self.workspace, self.votes(task), rows, found.highlight, found.predictions)

    def propose(self, task: str, source: Query | Sequence[Candidate], label: str, name: str = "") -> Proposal:
        """The LF for a search's text, or for one or several candidates. Without a name, its first word gives one."""
        proposal = source.proposal if isinstance(source, Query) else together(source)
        if proposal is None:
            raise WorkbenchError("The search has no text, and filters make no LF. Give it words or a pattern.")
        return replace(proposal, name=name.strip() or proposal.name).voting(
            self.workspace, self.workspace.settings.task(task), label
        )

    def basis(self, task: str) -> Basis:
        """What suggestions are judged by."""
        return self._pool(task).basis

    def suggest(self, task: str, label: str, source: Source = "uncovered", limit: int = 20) -> Suggestions:
        """Candidates for LFs that vote the label: to reach uncovered rows, or to mend the model's errors."""
        if source not in get_args(Source):
            raise WorkbenchError(f'Suggestions cannot come from "{source}". Use {quoted(get_args(Source))}.')
        pool, votes = self._pool(task), self.votes(task)
        index = votes.task.index(label)
        wanted = wanted_rows(self.workspace, votes, pool, index, source)
        version = pool, index, wanted.tobytes(), limit
        return pool.suggestions(
            self.workspace.remembered("mined", version, lambda: mine(pool, index, wanted, limit)), index
        )

    def starts(self, task: str, limit: int = 20) -> Suggestions:
        """Frequent, distinctive words and patterns, without a label. They need neither gold labels nor LFs."""
        pool = self._pool(task)
        return pool.suggestions(self.workspace.remembered("starts", (pool, limit), lambda: starts(pool, limit)), None)

    def lexicon_lfs(self, task: str) -> list[LexiconLF]:
        """Those that can take more words. A scored lexicon would need a score for each."""
        return [lf for lf in self.votes(task).lfs if isinstance(lf, LexiconLF) and not lf.scores]

    def more_words(self, task: str, name: str, limit: int = 20) -> Suggestions:
        """Entries that the lexicon of this LF lacks."""
        pool, votes = self._pool(task), self.votes(task)
        lf = votes.lfs[search.lf_place(votes, name)]
        if not isinstance(lf, LexiconLF) or lf.scores:
            raise WorkbenchError(f'{lf.file}: the LF has no plain word list. Name a "lexicon" LF without scores.')
        items = self.workspace.remembered("more words", (pool, name, limit), lambda: more_words(pool, lf, limit))
        return pool.suggestions(items, votes.task.index(lf.label))

    def examples(self, task: str, suggestions: Sequence[Suggestion]) -> list[list[ShownRow]]:
        """Some rows of each suggestion, with its matches."""
        votes, workspace = self.votes(task), self.workspace

        def shown(item: Suggestion) -> list[ShownRow]:
            return search.shown_rows(
                workspace, votes, item.examples, item.candidate.proposal.build(workspace, votes.task)
            )

        version = votes, workspace.split(), [(item.candidate, item.examples.tobytes()) for item in suggestions]
        return workspace.remembered("examples", version, lambda: [shown(item) for item in suggestions])

    def worths(self, task: str, weighed: bool = True) -> list[worth.Worth]:
        """Each LF's statistics and learned weights. The label model's are left out unless `weighed`."""
        return worth.worths(self.workspace, self.votes(task), weighed)

    def scores_without(self, task: str, progress: Progress = silent) -> dict[str, worth.Without]:
        """The cross-validated score without each LF. It takes a fit of the `quick` model's stack per LF."""
        return worth.scores_without(self.workspace, self.votes(task), progress)

    def known_scores(self, task: str) -> dict[str, worth.Without]:
        """Those of `scores_without` that are worked out already."""
        return dict(worth.known_scores(self.workspace, self.votes(task)))

    def overlaps(self, task: str, most: int | None = None) -> list[worth.Overlap]:
        """Of all LFs, or of those `most` that overlap most."""
        return worth.overlaps(self.votes(task), most)

    def shifts(self, task: str, file: Path | None = None, test: bool = False) -> list[shift.Shift]:
        """Coverage in each file of train and dev, and on request in one more file and in the texts of test."""
        votes, workspace = self.votes(task), self.workspace
        return [
            *shift.split_shifts(workspace, votes, "train"),
            *(shift.split_shifts(workspace, votes, "dev") if workspace.settings.data.dev else ()),
            *(shift.split_shifts(workspace, votes, "test") if test else ()),
            *(shift.file_shifts(workspace, votes, file) if file else ()),
        ]

    def flags(self, task: str, shifts: Sequence[shift.Shift] = ()) -> list[Flag]:
        """Harmful LFs are among them once `scores_without` has run, and shifted ones if `shifts` are given."""
        votes, split = self.votes(task), self.workspace.split()
        own = self.workspace.remembered(
            ("flags", task), (votes, split), lambda: lf_flags(votes, split.random_gold(task))
        )
        return [*own, *worth.harm_flags(self.known_scores(task)), *shift.shift_flags(list(shifts))]

    def _pool(self, task: str) -> Pool:
        votes = self.votes(task)
        version = votes, self.workspace.split()
        return self.workspace.remembered(("pool", task), version, lambda: Pool.of(self.workspace, votes))
