"""Reviews LFs like code. Reached as `project.review`."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from workbench.config import SETTINGS_FILE
from workbench.errors import WorkbenchError
from workbench.files import locked
from workbench.labeling.base import FOLDER
from workbench.labeling.loading import Loaded, load_lfs
from workbench.progress import Progress, silent
from workbench.review import committing, history
from workbench.review.changes import DEFINITIONS, Change, on_disk, uncommitted
from workbench.review.check import Checked, Finding, check, definition_faults
from workbench.review.diff import EXAMPLES, Diff, compare
from workbench.review.disputes import Dispute, find_disputes
from workbench.review.exposure import Exposure, find_exposures
from workbench.review.git import Repository, State
from workbench.review.message import propose_message
from workbench.review.trial import has_data
from workbench.workspace import Workspace

QUICKLY_SCORED_ROWS = 20_000


@dataclass(frozen=True)
class Proposal:
    """What a commit of some changes would do."""

    diff: Diff | None
    """None if the LFs would not load or vote."""
    faults: list[Finding]
    """Those that the commit would bring in, such as an LF without its new lexicon."""
    message: str


class Review:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def check(self) -> Checked:
        """Needs neither git nor the data."""
        return check(self.workspace)

    def diff(
        self, ref: str = "HEAD", *, examples: int = EXAMPLES, score: bool = True, progress: Progress = silent
    ) -> Diff:
        """The LFs at a git ref against those on disk. With `examples=0` it holds no user's text."""
        root, settings, repository = self.workspace.root, self.workspace.settings, self._repository
        commit = repository.resolve(ref)
        with self._exported(commit) as earlier:
            sides = load_lfs(earlier, settings), self.workspace.loaded()
            tasks, notes = compare(self.workspace, *sides, examples, score, progress)
        if repository.read(commit, SETTINGS_FILE) not in (None, on_disk(root, SETTINGS_FILE)):
            notes.append(f"{SETTINGS_FILE} has changed too. Both sides use its present version.")
        return Diff(ref, commit, tasks, notes)

    def state(self) -> State:
        """Raises NoRepositoryError if there is no repository."""
        return self._repository.state()

    def create_repository(self) -> None:
        self._repository.run("init")

    def set_identity(self, name: str, email: str) -> None:
        """For this repository only."""
        committing.set_identity(self._repository, name, email)

    def changes(self) -> list[Change]:
        """The uncommitted LFs, lexicons, gold labels, settings and team files."""
        return uncommitted(self._repository)

    def scores_quickly(self) -> bool:
        """Whether cross-validation takes only seconds."""
        return not has_data(self.workspace) or len(self.workspace.split().rows) <= QUICKLY_SCORED_ROWS

    def propose(self, changes: Sequence[Change], *, examples: int = EXAMPLES, score: bool = True) -> Proposal:
        """The last commit against the same with these changes and no others."""
        workspace, head = self.workspace, self._repository.find("HEAD")
        defining = [change for change in changes if change.folder in DEFINITIONS]
        version = head, defining, examples, score, workspace.settings, has_data(workspace) and workspace.split()
        diff, faults = workspace.remembered("proposal", version, lambda: self._try(head, defining, examples, score))
        return Proposal(diff, faults, propose_message(changes, diff))

    def exposures(self, changes: Sequence[Change], message: str = "") -> list[Exposure]:
        """The comment text that would enter git."""
        return find_exposures(self.workspace, changes, message)

    def commit(self, changes: Sequence[Change], message: str, branch: str | None = None) -> str:
        """Commits these of `changes()`, on a new branch if one is named, and returns the commit. Never pushes."""
        with locked(self.workspace.root, "git"):
            return committing.commit(self._repository, changes, message, branch)

    def disputes(self) -> list[Dispute]:
        """The rows to which merged branches give different gold labels."""
        return find_disputes(self.workspace)

    def settle(self, dispute: Dispute, label: str) -> None:
        # A row stays as random or as targeted as its earlier lines made it.
        self.workspace.gold.set(dispute.task, dispute.key, label, "targeted")

    def committed_files(self, task: str) -> list[str]:
        return history.committed_files(self._repository, task)

    def history(self, file: str) -> list[history.Version]:
        """Of an LF's file and its lexicon, newest first."""
        repository = self._repository
        version = repository.find("HEAD"), file
        return self.workspace.remembered("LF history", version, lambda: history.history(repository, file))

    def restoration(self, file: str, commit: str) -> tuple[list[Change], list[str]]:
        """What `restore` would change, and the files whose uncommitted edits it would overwrite."""
        changes = history.restoration(self._repository, file, commit)
        return changes, history.endangered(self._repository, changes)

    def restore(self, file: str, commit: str, *, overwrite: bool = False) -> list[str]:
        """Writes an LF and its lexicon as a commit has them, and returns their paths. It commits nothing."""
        return history.restore(self._repository, file, commit, overwrite)

    @property
    def _repository(self) -> Repository:
        return Repository(self.workspace.root)

    @contextmanager
    def _exported(self, commit: str | None, changes: Sequence[Change] = ()) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            root = self._repository.export(commit, DEFINITIONS, Path(scratch))
            for change in changes:
                (path := root / change.path).unlink(missing_ok=True)
                if change.after is not None:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(change.after)
            yield root

    def _try(
        self, head: str | None, changes: Sequence[Change], examples: int, score: bool
    ) -> tuple[Diff | None, list[Finding]]:
        with self._exported(head) as earlier, self._exported(head, changes) as later:
            before, after = (load_lfs(root, self.workspace.settings) for root in (earlier, later))
            known = definition_faults(earlier, before)
            faults = [fault for fault in definition_faults(later, after) if fault not in known]
            if any(fault.kind == "load" for fault in faults):
                return None, faults
            try:
                compared = compare(self.workspace, before, Loaded(after.lfs, []), examples, score, silent)
            except WorkbenchError as error:
                return None, [*faults, Finding.of(error, "vote", FOLDER)]
        return Diff("HEAD", head, *compared), faults
