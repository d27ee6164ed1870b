"""Opens, saves and deletes the files of LFs and their lexicons, without ever losing what is in them."""

import difflib
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from workbench.config import Settings
from workbench.errors import ChangedElsewhereError, WorkbenchError
from workbench.files import checked_name, locked, read_text, write_text
from workbench.labeling.base import FOLDER, DeclarativeLF
from workbench.labeling.documents import parse_patterns, updated
from workbench.labeling.draft import Draft
from workbench.labeling.lexicons import lexicon_names, lexicon_path
from workbench.labeling.loading import build_lf, load_lfs, toml_files
from workbench.schema import read_toml
from workbench.wording import quoted


class LFFiles:
    def __init__(self, root: Path, settings: Settings) -> None:
        self._root, self._settings = root, settings

    def names(self, task: str) -> list[str]:
        """Of the task's TOML files, those that do not load included."""
        return [path.stem for path in toml_files(self._folder(task))]

    def build(self, draft: Draft) -> DeclarativeLF:
        values = draft.values | ({"lexicon": "draft.txt"} if draft.has_new_lexicon else {})
        if isinstance(values.get("patterns"), str):  # as typed into a form
            values["patterns"] = parse_patterns(values["patterns"])
        task = self._settings.task(draft.task)
        return build_lf(self._root, self._settings, task, draft.name or "draft", values, draft.lexicon_text)

    def open(self, task: str, name: str) -> Draft:
        path = self._path(task, name)
        file = self._relative(path)
        draft = Draft(task, name, replaces=name, seen={file: read_text(path)})
        try:
            draft = replace(draft, values=read_toml(path, file))
            lf = build_lf(self._root, self._settings, self._settings.task(task), name, draft.values)
        except WorkbenchError as fault:
            return replace(draft, fault=str(fault))
        # Pydantic also takes "2" for 2, which a form would not.
        draft = replace(draft, values=lf.model_dump(mode="json", include=set(draft.values)))
        return self.with_lexicon(draft, draft.lexicon) if draft.lexicon else draft

    def with_lexicon(self, draft: Draft, lexicon: str) -> Draft:
        """The draft on a saved lexicon, which it may then change."""
        path = lexicon_path(self._root, lexicon)
        text = read_text(path)
        seen = draft.seen | {self._relative(path): text}
        return replace(draft, values=draft.values | {"lexicon": lexicon}, lexicon_text=text, seen=seen)

    def sharing(self, draft: Draft) -> list[str]:
        """The other LFs that saving the draft would change, since they read its lexicon."""
        if (path := self._edited_lexicon(draft)) is None:
            return []
        users = []
        for task in self._settings.tasks:
            for file in toml_files(self._folder(task)):
                with suppress(WorkbenchError, KeyError):
                    same = lexicon_path(self._root, str(read_toml(file, file.name)["lexicon"])) == path
                    if same and (task, file.stem) != (draft.task, draft.replaces):
                        users.append(f"{task}/{file.stem}")
        return users

    def changed_elsewhere(self, draft: Draft) -> dict[str, str]:
        """Of the files that saving would overwrite, those that changed after they were opened, each with a diff."""
        lexicon = self._edited_lexicon(draft)
        changes = {}
        for file, before in draft.seen.items():
            now = self._text(self._root / file)
            if now != before and (file.startswith(f"{FOLDER}/") or self._root / file == lexicon):
                lines = difflib.unified_diff(before.splitlines(), (now or "").splitlines(), lineterm="", n=1)
                changes[file] = "\n".join(list(lines)[2:])
        return changes

    def overruling(self, draft: Draft) -> Draft:
        """The draft with leave to overwrite what changed elsewhere up to now."""
        now = {file: self._text(self._root / file) for file in self.changed_elsewhere(draft)}
        seen = {file: text for file, text in (draft.seen | now).items() if text is not None}
        return replace(draft, seen=seen, replaces=draft.replaces if draft.replaces in self.names(draft.task) else None)

    def save(self, draft: Draft, shared: bool = False) -> Draft:
        """Writes the draft, under a new name if it has one, and returns it as saved.

        `shared` allows a change to a lexicon that other LFs read.
        """
        if not draft.name:
            raise WorkbenchError("The LF has no name. Give it one, such as insults.")
        if draft.fault and not draft.values:  # no TOML, so only `repair` can keep its text
            raise WorkbenchError(draft.fault)
        if draft.name != draft.replaces:
            checked_name(draft.name, "an LF")
        if draft.has_new_lexicon and draft.is_blank:
            raise WorkbenchError("The lexicon has no entries. Add one word or phrase a line.")
        with self._changing(draft):
            if draft.has_new_lexicon:
                draft = replace(draft, values=draft.values | {"lexicon": self._free_lexicon(draft.name)})
            lf = self.build(draft)
            self._check_name_is_free(draft)
            old = self._path(draft.task, draft.replaces) if draft.replaces else None
            path = old if old and draft.name == draft.replaces else self._folder(draft.task) / f"{draft.name}.toml"
            text = updated(read_text(old) if old else "", lf)
            # In this order, a kill between any two steps leaves LFs that load, and none of them twice.
            self._save_lexicon(draft, shared)
            if old and old != path:
                old.rename(path)
            write_text(path, text)
            return self.open(draft.task, draft.name)

    def repair(self, draft: Draft, text: str) -> Draft:
        """Replaces the whole text of an opened file."""
        with self._changing(draft):
            write_text(self._path(draft.task, draft.replaces or ""), text)
            return self.open(draft.task, draft.replaces or "")

    def delete(self, draft: Draft) -> None:
        """Removes an opened LF's file. Its lexicon stays."""
        with self._changing(replace(draft, lexicon_text=None)):
            self._path(draft.task, draft.replaces or "").unlink()

    @contextmanager
    def _changing(self, draft: Draft) -> Iterator[None]:
        with locked(self._root, "lfs"):
            if changes := self.changed_elsewhere(draft):
                raise ChangedElsewhereError(
                    f"{' and '.join(changes)}: changed elsewhere after it was opened, so nothing was written. "
                    "Open it again, or choose to overwrite it."
                )
            try:
                yield
            except OSError as error:
                raise WorkbenchError(f"{error.filename}: cannot be changed ({error.strerror}).") from error

    def _check_name_is_free(self, draft: Draft) -> None:
        if draft.name == draft.replaces:
            return
        loaded = [lf.name for lf in load_lfs(self._root, self._settings).lfs if lf.task.name == draft.task]
        if twin := _twin(draft.name, {*self.names(draft.task), *loaded} - {draft.replaces or ""}):
            raise WorkbenchError(f'The task "{draft.task}" has an LF named "{twin}" already. Choose another name.')

    def _free_lexicon(self, name: str) -> str:
        stem, taken = re.sub(r"[^\w-]", "_", name)[:90].strip("_-") or "words", lexicon_names(self._root)
        names = (f"{stem}_{number}.txt" if number > 1 else f"{stem}.txt" for number in count(1))
        return next(name for name in names if not _twin(name, taken))

    def _save_lexicon(self, draft: Draft, shared: bool) -> None:
        if (path := self._edited_lexicon(draft)) is None:
            return
        file = self._relative(path)
        if file not in draft.seen and (twin := _twin(path.name, lexicon_names(self._root))):
            raise WorkbenchError(
                f'{file}: a lexicon named "{twin}" exists already, with other entries. '
                "Choose another name, or open that lexicon to add to it."
            )
        if not shared and (users := self.sharing(draft)):
            raise WorkbenchError(
                f"{file}: is also read by {quoted(users, 'and')}. Confirm the change for all, or save a new lexicon."
            )
        write_text(path, (draft.lexicon_text or "").rstrip("\n") + "\n")

    def _edited_lexicon(self, draft: Draft) -> Path | None:
        """The lexicon's file, if saving has to write it."""
        if draft.lexicon is None or draft.lexicon_text is None:
            return None
        path = lexicon_path(self._root, draft.lexicon)
        known = (text.rstrip("\n") for text in (self._text(path), draft.seen.get(self._relative(path))) if text)
        return None if path.is_file() and draft.lexicon_text.rstrip("\n") in known else path

    def _folder(self, task: str) -> Path:
        return self._root / FOLDER / self._settings.task(task).name

    def _path(self, task: str, name: str) -> Path:
        """Looked up and never put together, so that no name leads out of the folder."""
        for path in toml_files(self._folder(task)):
            if path.stem == name:
                return path
        others = f" Use {quoted(names)}." if (names := self.names(task)) else ""
        raise WorkbenchError(f'{FOLDER}/{task}: has no file for an LF named "{name}".{others}')

    def _relative(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()

    @staticmethod
    def _text(path: Path) -> str | None:
        return read_text(path) if path.is_file() else None


def _twin(name: str, names: Iterable[str]) -> str | None:
    """The name that is the same file on a disk that ignores letter case."""
    return next((other for other in names if other.casefold() == name.casefold()), None)
