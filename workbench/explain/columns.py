"""One task's columns of the exported table."""

import json

import numpy as np
import polars as pl

from workbench.arrays import Floats, Ints
from workbench.config import Task
from workbench.explain.evidence import Evidence, Part
from workbench.explain.reasons import reasons
from workbench.labeling.votes import label_names
from workbench.text.spans import Spans

_DIGITS = 6


def task_columns(task: Task, evidence: Evidence, language: str, bands: pl.Series | None) -> dict[str, pl.Series]:
    name, probabilities = task.name, shortened(evidence.probabilities).T
    return {
        name: label_names(task, evidence.label),
        **({} if bands is None else {f"{name}_band": bands}),
        **{f"{name}_p_{label}": pl.Series(own) for label, own in zip(task.labels, probabilities, strict=True)},
        f"{name}_reason": reasons(evidence, task, language),
        f"{name}_evidence": _evidence_json(evidence),
    }


def shortened(probabilities: Floats) -> Floats:
    """Keeps significant digits, so that the log of a tiny one holds. Each row's largest takes up the difference."""
    short = pl.Series(probabilities.ravel(), dtype=pl.Float64).round_sig_figs(_DIGITS).to_numpy(writable=True)
    short = short.reshape(probabilities.shape)
    largest = np.arange(len(short)), probabilities.argmax(axis=1)
    short[largest] += 1 - short.sum(axis=1)
    short[largest] = short[largest].round(2 * _DIGITS)
    return short


def _evidence_json(evidence: Evidence) -> pl.Series:
    """Each row's evidence, with its strongest part first."""
    rows = pl.DataFrame({"score": evidence.score, "base": evidence.base})
    listed = pl.repeat("", len(rows), eager=True)
    if parts := [*evidence.lf_parts, *evidence.member_parts]:
        table = _parts_json(parts)
        ranked = table[np.argsort(-table["weight"].abs().to_numpy(), kind="stable")]
        listed = _joined(ranked["row"].to_numpy(), ranked["part"], len(rows))
    template = '{{"score": {}, "base": {}, "parts": [{}]}}'
    return rows.select(pl.format(template, _rounded("score"), _rounded("base"), listed)).to_series()


def _parts_json(parts: list[Part]) -> pl.DataFrame:
    """A line for each row of each part, with its `row`, `weight` and the JSON of the `part`."""
    sizes = [len(part.rows) for part in parts]
    firsts = np.cumsum(sizes) - sizes

    def per_line(spans: list[Spans], item: pl.Expr) -> pl.Series:
        lines = [
            first + part.rows.searchsorted(own["row"]) for first, part, own in zip(firsts, parts, spans, strict=True)
        ]
        return _joined(np.concatenate(lines), pl.concat(spans).select(item).to_series(), sum(sizes))

    sources = pl.Series([json.dumps(part.source, ensure_ascii=False) for part in parts])
    lines = pl.DataFrame(
        {
            "row": np.concatenate([part.rows for part in parts]),
            "source": sources.gather(np.repeat(np.arange(len(parts)), sizes)),
            "weight": np.concatenate([part.weights for part in parts], dtype=np.float64),
            "spans": per_line([p.spans for p in parts], pl.format("[{}, {}, {}]", "start", "end", _rounded("weight"))),
            "unread": per_line([p.unread for p in parts], pl.format(', "unread": [{}, {}]', "start", "end")),
        }
    )
    template = '{{"source": {}, "weight": {}, "spans": [{}]{}}}'
    return lines.select("row", "weight", part=pl.format(template, "source", _rounded("weight"), "spans", "unread"))


def _joined(owners: Ints, items: pl.Series, count: int) -> pl.Series:
    """For each of `count` owners, its items in their order, separated by commas."""
    order = np.argsort(owners, kind="stable")
    table = pl.DataFrame({"owner": pl.Series(owners[order]).set_sorted(), "item": items.gather(order)})
    joined = table.group_by("owner", maintain_order=True).agg("item")
    present = np.bincount(owners, minlength=count) > 0
    return pl.concat([pl.Series([""]), joined["item"].list.join(", ")]).gather(np.cumsum(present) * present)


def _rounded(column: str) -> pl.Expr:
    return pl.col(column).round(4)
