"""The git repository around a project. Paths are relative to the project, which may be a subfolder."""

import os
import shlex
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from workbench.config import SETTINGS_FILE
from workbench.errors import WorkbenchError
from workbench.wording import quoted

_PATIENCE_SECONDS = 600  # a hook may run a whole test suite
_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class GitError(WorkbenchError):
    """Git refused. The message is its own, or that of a hook."""


class NoRepositoryError(WorkbenchError):
    """No repository keeps the project."""


@dataclass(frozen=True)
class State:
    branch: str | None
    """None on a detached HEAD."""
    head: str | None
    """None before the first commit."""
    has_identity: bool
    obstacle: str | None
    """The merge or the like that has to be finished before anything else is committed."""
    push_command: str | None
    """What would publish the commits that the remote lacks."""


def literal(paths: Iterable[str]) -> list[str]:
    """Arguments that name these paths and no others, whatever characters they hold."""
    # The option --literal-pathspecs would reach the hooks, and blind their own patterns.
    return ["--", *(f":(literal){path}" for path in paths)]


class Repository:
    def __init__(self, root: Path) -> None:
        self.root = root

    def run(self, *arguments: str, given: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        # Without optional locks, looking at the status does not rewrite the index.
        variables = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", **(env or {})}
        pipe = subprocess.PIPE
        try:
            git = subprocess.Popen(
                ["git", *arguments], cwd=self.root, env=variables, stdin=pipe, stdout=pipe, stderr=pipe
            )
        except FileNotFoundError:
            raise WorkbenchError("Git is not installed, or not on the PATH. Install it to review changes.") from None
        try:
            out, err = git.communicate(given, _PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            git.terminate()  # unlike a kill, this lets git remove its locks
            git.wait()
            raise GitError("Git was stopped, since it gave no answer. A hook or a signing key may wait.") from None
        if git.returncode:
            raise GitError((err + out).decode(errors="replace").strip())
        return out

    def ask(self, *arguments: str) -> str | None:
        """The answer to a question that git may decline."""
        try:
            return os.fsdecode(self.run(*arguments)).removesuffix("\n")
        except GitError:
            return None

    def names(self, *arguments: str) -> list[str]:
        """The entries that a command prints with -z."""
        return [os.fsdecode(name) for name in self.run(*arguments).split(b"\0") if name]

    @cached_property
    def prefix(self) -> str:
        """The project's place in the repository."""
        missing = NoRepositoryError(f"{self.root} is not kept in a git repository. Make one there with `git init`.")
        try:
            prefix = os.fsdecode(self.run("rev-parse", "--show-prefix", env={"LC_ALL": "C"})).removesuffix("\n")
        except GitError as error:
            raise (missing if "not a git repository" in str(error) else error) from None
        if prefix and self.ask("check-ignore", SETTINGS_FILE):  # it merely lies in an ignored folder of another
            raise missing
        return prefix

    def find(self, ref: str) -> str | None:
        """The commit that a ref names."""
        _ = self.prefix  # so that a missing repository is not taken for a missing ref
        found = None if "\0" in ref else self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", ref)
        return found and self.ask("rev-parse", "--verify", "--quiet", f"{found}^{{commit}}")

    def resolve(self, ref: str) -> str:
        if commit := self.find(ref):
            return commit
        if not self.find("HEAD"):
            raise WorkbenchError(f'The repository has no commit yet, so "{ref}" names none. Make a first commit.')
        branches = self.run("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes")
        raise WorkbenchError(
            f'"{ref}" names no commit. Fetch it, or use {quoted(["HEAD", *os.fsdecode(branches).split()])}.'
        )

    def read(self, commit: str, path: str) -> bytes | None:
        """A file as a checkout would write it, or None if the commit lacks it."""
        try:
            return self.run("cat-file", "--filters", f"{commit}:{self.prefix}{path}")
        except GitError:
            return None

    def export(self, commit: str | None, paths: Iterable[str], scratch: Path) -> Path:
        """Writes a commit's files into an empty folder, by way of an index of its own. Returns the project there."""
        root, env = scratch / "tree" / self.prefix, {"GIT_INDEX_FILE": str(scratch / "index")}
        root.mkdir(parents=True)
        if commit:
            self.run("-c", "core.splitIndex=false", "read-tree", commit, env=env)
            files = self.run("ls-files", "-z", *literal(paths), env=env)
            self.run("checkout-index", "-z", "--stdin", f"--prefix={scratch.as_posix()}/tree/", given=files, env=env)
        return root

    def state(self) -> State:
        head, branch = self.find("HEAD"), self.ask("branch", "--show-current") or None
        # Left to itself, git would make up an address from the machine's name.
        people = (
            self.ask("-c", "user.useConfigOnly=true", "var", f"GIT_{who}_IDENT") for who in ("AUTHOR", "COMMITTER")
        )
        return State(
            branch, head, all(people), self._obstacle(), self._push_command(branch) if head and branch else None
        )

    def _obstacle(self) -> str | None:
        folder = Path(self.ask("rev-parse", "--absolute-git-dir") or "")
        operation = next((name for mark, name in _OPERATIONS.items() if (folder / mark).exists()), None)
        unmerged = dict.fromkeys(line.partition("\t")[2] for line in self.names("ls-files", "-z", "--unmerged", ":/"))
        steps = [f"A {operation} is under way."] if operation else []
        if unmerged:
            steps.append(f"Resolve the conflict in {quoted(unmerged, 'and')} in an editor, and `git add` each file.")
        if operation:
            steps.append(f"Finish with `git {operation} --continue`, or go back with `git {operation} --abort`.")
        return " ".join(steps) or None

    def _push_command(self, branch: str) -> str | None:
        if self.ask("rev-list", "--count", "@{upstream}..HEAD") == "0":
            return None
        remotes = (self.ask("remote") or "").split()
        remote = self.ask("config", f"branch.{branch}.remote")
        remote = remote if remote in remotes else "origin" if "origin" in remotes or not remotes else remotes[0]
        git = ["git", "-C", str(self.root)]
        first = [] if remotes else [[*git, "remote", "add", "origin", "ADDRESS"]]
        return "\n".join(map(shlex.join, [*first, [*git, "push", "--set-upstream", remote, branch]]))
