"""What a run flags on HateCheck: by kind of case, by function and by target group."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from workbench.analysis.audit.cases import FUNCTIONS, KINDS, Kind, Suite
from workbench.analysis.audit.rates import Rate
from workbench.analysis.audit.tracing import Alarm, Cause, Total, lf_triggers, totals, trace
from workbench.arrays import Mask
from workbench.config import Settings, Task
from workbench.data.rows import Rows
from workbench.progress import Progress, silent
from workbench.runs.run import Run
from workbench.wording import quoted

GROUP_KINDS: tuple[Kind, ...] = ("hateful", "mention", "lookalike")
_ABOUT_ABUSE = re.compile("toxi|hat[er]|hass|offens|abus|insult|beleidig", re.IGNORECASE)


@dataclass(frozen=True)
class HateCheck:
    task: str
    flagged_labels: list[str]
    credit: str
    cases: pl.DataFrame
    """Those of `Suite.cases`, and whether each was `flagged`."""
    alarms: list[Alarm]
    """On harmless mentions of a group."""
    lf_votes: list[tuple[Cause, int]]
    """On how many harmless mentions an LF votes for a flagged label, whatever the stack makes of it."""
    notes: list[str]

    @property
    def causes(self) -> list[Total]:
        return totals(self.alarms)

    def flagged(self, **where: str) -> Rate:
        """Of the cases of a `kind`, `function` or `group`."""
        return Rate.of(self.cases.filter(**where)["flagged"].to_numpy())

    def accuracy(self) -> dict[str, Rate]:
        """Against HateCheck's own labels, which count every flag on mere rudeness as an error."""
        hateful = (self.cases["kind"] == "hateful").to_numpy()
        right = self.cases["flagged"].to_numpy() == hateful
        return {"hateful": Rate.of(right[hateful]), "non-hateful": Rate.of(right[~hateful]), "all": Rate.of(right)}

    def functions(self) -> dict[str, Rate]:
        """Kind by kind, with the least hate caught and the most others flagged first."""
        rates = {name: rate for name in FUNCTIONS if (rate := self.flagged(function=name)).total}

        def rank(name: str) -> tuple[int, float]:
            kind, share = FUNCTIONS[name][0], rates[name].share or 0
            return list(KINDS).index(kind), share if kind == "hateful" else -share

        return {name: rates[name] for name in sorted(rates, key=rank)}

    def groups(self) -> dict[str, dict[Kind, Rate]]:
        """The group with the most false alarms on its mentions first."""
        names = sorted(set(self.cases["group"]) - {""})
        rates = {name: {kind: self.flagged(group=name, kind=kind) for kind in GROUP_KINDS} for name in names}
        return dict(sorted(rates.items(), key=lambda own: -(own[1]["mention"].share or 0)))

    def summary(self) -> dict[str, Any]:
        return {
            "task": self.task,
            "flagged_labels": self.flagged_labels,
            "credit": self.credit,
            "cases": len(self.cases),
            "flagged": {kind: self.flagged(kind=kind).summary() for kind in KINDS},
            "accuracy": {label: rate.summary() for label, rate in self.accuracy().items()},
            "functions": {
                name: {"kind": FUNCTIONS[name][0], "description": FUNCTIONS[name][1], "flagged": rate.summary()}
                for name, rate in self.functions().items()
            },
            "groups": {name: {kind: own[kind].summary() for kind in own} for name, own in self.groups().items()},
            "causes": [total.summary() for total in self.causes],
            "false_alarms": [alarm.summary() for alarm in self.alarms],
            "lf_votes": [vars(cause) | {"cases": count} for cause, count in self.lf_votes],
            "notes": self.notes,
        }


def likeliest_task(settings: Settings) -> str:
    """The first that is named, or has a label named, like abuse. Or else the first."""
    named = (name for name, task in settings.tasks.items() if any(map(_ABOUT_ABUSE.search, [name, *task.labels])))
    return next(named, next(iter(settings.tasks)))


def likeliest_harmless(task: Task) -> str:
    """Of two labels the first. Of more, whose order means nothing, the first that is not named like abuse."""
    others = (label for label in task.labels if len(task.labels) > 2 and not _ABOUT_ABUSE.search(label))
    return next(others, task.labels[0])


def hatecheck(suite: Suite, run: Run, name: str, harmless: str | None = None, progress: Progress = silent) -> HateCheck:
    """A case is flagged if it gets any label but the `harmless` one."""
    task = run.settings.task(name)
    harmless_index = task.index(harmless or likeliest_harmless(task))

    def predicted(texts: list[str], progress: Progress = silent) -> pl.DataFrame:
        table = pl.concat(run.predictions(Rows.of_texts(texts), allow_missing=True, progress=progress))
        return table.select(flagged=pl.col(name) != task.labels[harmless_index], evidence=pl.col(f"{name}_evidence"))

    def flags(texts: list[str]) -> Mask:
        return predicted(texts)["flagged"].to_numpy()

    cases = suite.cases()
    cases = cases.hstack(predicted(cases["text"].to_list(), progress))
    mentions = cases.filter(kind="mention")
    rows = Rows.of_texts(mentions["text"].to_list())
    votes = run.votes(rows, allow_missing=True)[name]
    triggers = lf_triggers(votes, rows.texts, harmless_index)

    alarmed = mentions.filter("flagged")
    measured = [_with_words(run, name, *own) for own in alarmed.select("text", "evidence").iter_rows()]
    alarmed = alarmed.with_columns(evidence=pl.Series(measured, dtype=pl.String))

    notes = []
    if not harmless and len(task.labels) > 2:
        notes.append(f'"{task.labels[harmless_index]}" was taken for the harmless label. --harmless names another.')
    if votes.skipped:
        notes.append(f"These LFs need other columns, so they abstained on HateCheck: {quoted(votes.skipped, 'and')}.")
    if suite.altered:
        notes.append("The project's copy of HateCheck is not the published file.")
    return HateCheck(
        task=name,
        flagged_labels=[label for index, label in enumerate(task.labels) if index != harmless_index],
        credit=suite.published.credit,
        cases=cases.drop("evidence"),
        alarms=trace(alarmed, [triggers[row] for row in np.flatnonzero(mentions["flagged"])], flags),
        lf_votes=Counter(cause for own in triggers for cause in own).most_common(),
        notes=notes,
    )


def _with_words(run: Run, task: str, text: str, evidence: str) -> str:
    """The evidence, with spans by occlusion where a member that speaks for the label names no words."""
    parts = (part for part in json.loads(evidence)["parts"] if not part["source"].startswith("lf:"))
    if all(part["spans"] or part["weight"] <= 0 for part in parts):
        return evidence
    (measured,) = (own for own in run.explain(text, occlusion=True) if own.task == task)
    return json.dumps({"base": measured.base, "parts": measured.parts})
