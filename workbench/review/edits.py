"""Which LFs differ between two versions of a project, and in what."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from workbench.labeling.base import LabelingFunction
from workbench.labeling.kinds.lexicon import LexiconLF
from workbench.labeling.python.functions import PythonLF
from workbench.labeling.statistics import LFStatistics

SURROUNDINGS = "a file that it may read"


@dataclass(frozen=True)
class Edit:
    name: str
    file: str
    status: str
    """One of "added", "removed", "changed", "enabled" and "disabled"."""
    what: tuple[str, ...] = ()
    """The keys that differ, and the lexicon if its entries do."""
    before: LFStatistics | None = None
    after: LFStatistics | None = None


def find_edits(before: Sequence[LabelingFunction], after: Sequence[LabelingFunction]) -> Iterator[Edit]:
    """Of one task's LFs, disabled ones included."""
    olds, news = ({lf.name: lf for lf in lfs} for lfs in (before, after))
    for name in sorted(olds | news):
        if name not in news:
            yield Edit(name, olds[name].file, "removed")
        elif name not in olds:
            yield Edit(name, news[name].file, "added")
        else:
            old, new = olds[name], news[name]
            what = tuple(_differences(old, new))
            if old.enabled != new.enabled:
                yield Edit(name, new.file, "enabled" if new.enabled else "disabled", what)
            elif what:
                yield Edit(name, new.file, "changed", what)


def _differences(old: LabelingFunction, new: LabelingFunction) -> Iterator[str]:
    before, after = (lf.model_dump(exclude={"enabled"}) for lf in (old, new))
    keys = ["kind"] if old.kind != new.kind else [key for key in after if before[key] != after[key]]
    yield from keys
    if isinstance(old, LexiconLF) and isinstance(new, LexiconLF):
        gained, lost = set(new.entries) - set(old.entries), set(old.entries) - set(new.entries)
        if gained or lost:
            yield f"{new.lexicon} (+{len(gained)} −{len(lost)})"
    if isinstance(new, PythonLF) and not keys and old.fingerprint != new.fingerprint:
        yield SURROUNDINGS
