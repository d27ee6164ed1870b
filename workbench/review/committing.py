"""Commits some files and no others. A commit that fails leaves the branch and the index as they were."""

from collections.abc import Sequence
from contextlib import ExitStack

from workbench.errors import ChangedElsewhereError, WorkbenchError
from workbench.review.changes import Change, uncommitted
from workbench.review.git import GitError, Repository, State, literal
from workbench.wording import quoted


def commit(repository: Repository, changes: Sequence[Change], message: str, branch: str | None) -> str:
    state = repository.state()
    _refuse_early(state, changes, message, branch)
    current = uncommitted(repository)
    if stale := [change.path for change in changes if change not in current]:
        raise ChangedElsewhereError(f"Nothing is committed: {quoted(stale, 'and')} changed meanwhile. Look again.")
    paths = [change.path for change in changes]
    known = repository.names("ls-files", "-z", *literal(paths))
    with ExitStack() as undo:
        if branch:
            _start_branch(repository, state, branch, undo)
        if new := [change.path for change in changes if change.path not in known and change.after is not None]:
            repository.run("add", "--intent-to-add", *literal(new))
            undo.callback(repository.run, "rm", "--cached", "--force", "--quiet", *literal(new))
        try:
            repository.run(
                "commit", "--only", "--cleanup=whitespace", "--file=-", *literal(paths), given=message.encode()
            )
        except GitError as error:
            if repository.find("HEAD") == state.head:
                said = f" It said:\n\n{error}" if str(error) else ""
                raise GitError(f"Git or one of its hooks refused the commit, so nothing has changed.{said}") from None
        undo.pop_all()
    return repository.resolve("HEAD")


def set_identity(repository: Repository, name: str, email: str) -> None:
    if not name.strip() or "@" not in email:
        raise WorkbenchError("Git records a name and an e-mail address with each commit. Give both.")
    for key, value in {"user.name": name, "user.email": email}.items():
        repository.run("config", "--local", "--", key, value.strip())


def _refuse_early(state: State, changes: Sequence[Change], message: str, branch: str | None) -> None:
    if state.obstacle:
        raise WorkbenchError(state.obstacle)
    if not changes:
        raise WorkbenchError("No file is picked. Pick at least one.")
    if not message.strip():
        raise WorkbenchError("The commit message is empty. Say what changes, and why.")
    if not state.has_identity:
        raise WorkbenchError("Git does not know who you are. Set user.name and user.email with `git config`.")
    if not state.branch and not branch:
        raise WorkbenchError("No branch is checked out, so the commit would be easy to lose. Name a new branch.")


def _start_branch(repository: Repository, state: State, branch: str, undo: ExitStack) -> None:
    """Only moves HEAD, so no file is touched."""
    ref = f"refs/heads/{branch}"
    if not branch.isprintable() or repository.ask("check-ref-format", "--branch", branch) != branch:
        raise WorkbenchError(f'"{branch}" cannot name a branch. Use a name without spaces, such as "lf/shouting".')
    if repository.find(ref):
        raise WorkbenchError(f'The branch "{branch}" exists already. Choose another name.')
    if state.head:
        repository.run("branch", "--no-track", branch, state.head)
        undo.callback(repository.run, "update-ref", "-d", ref)
    moving = f"checkout: moving from {state.branch or state.head} to {branch}"  # `git switch -` reads this
    repository.run("symbolic-ref", "-m", moving, "HEAD", ref)
    if state.branch:
        undo.callback(repository.run, "symbolic-ref", "HEAD", f"refs/heads/{state.branch}")
    elif state.head:
        undo.callback(repository.run, "update-ref", "--no-deref", "HEAD", state.head)
