"""The fields that describe a task. They give the values of its table in `workbench.toml`."""

from collections.abc import Mapping, Sequence

import streamlit as st

from workbench.data.plan import task_name
from workbench.ui.display import plain

METRIC_NAMES = {"macro_f1": "Macro F1", "official_f1": "Official F1", "f1": "F1", "accuracy": "Accuracy"}
_MOST_SHARES = 8


def new_task(key: str, column: str | None = None, found: Sequence[str] = ()) -> tuple[str, dict[str, object]]:
    """`found` are the labels in the gold column, if there is one."""
    row = st.container(horizontal=True)
    title = f"Task for {plain(column)}" if column else "Task"
    name = row.text_input(title, task_name(column) if column else "toxic", key=f"{key}-name").strip()
    spellings = list(found)
    if len(spellings) == 2:
        flagged = row.selectbox("Value to flag", spellings, index=1, key=f"{key}-flagged")
        spellings.sort(key=lambda spelling: spelling == flagged)
    named = len(spellings) > 1 and spellings != ["0", "1"]
    usual = spellings if named else ["ok" if "toxi" in name.lower() else "other", name]
    typed = row.text_input(
        "Labels",
        ", ".join(label.replace(",", " ") for label in usual),
        key=f"{key}-labels-{usual}",
        help="Separated by commas. Of two, the second is the flagged one."
        + (
            f" New names go to these values, in this order: {plain(', '.join(spellings))}" if len(spellings) > 1 else ""
        ),
    )
    labels = [label.strip() for label in typed.split(",") if label.strip()]
    renamed = len(set(labels)) == len(labels) == len(spellings) and set(labels) != set(spellings)
    table: dict[str, object] = {"column": column} if column else {}
    table["labels"] = labels
    if renamed:
        free = iter([spelling for spelling in spellings if spelling not in labels])
        table["labels"] = meant = {label: label if label in spellings else next(free) for label in labels}
        st.caption(plain("Read as: " + ", ".join(f"{spelling} → {label}" for label, spelling in meant.items())))
    with row:
        return name, table | {setting: value for setting, value in aims(key, labels).items() if value}


def aims(
    key: str, labels: Sequence[str], metric: str = "macro_f1", shares: Mapping[str, float] | None = None
) -> dict[str, object]:
    """The metric and the expected shares. The first label takes the share that the others leave."""
    shares = dict(shares or {})
    metric = st.selectbox(
        "Metric",
        list(METRIC_NAMES),
        list(METRIC_NAMES).index(metric),
        METRIC_NAMES.__getitem__,
        key=f"{key}-metric",
        help="What thresholds aim at. F1 is that of the flagged label, and the official F1 is GermEval's.",
    )
    for label in labels if len(labels) <= _MOST_SHARES else ():
        if label != labels[0] or label in shares:
            percent = st.number_input(
                f"Expected % {plain(label)}",
                0.0,
                100.0,
                100 * shares[label] if label in shares else None,
                1.0,
                "%g",
                key=f"{key}-share-{label}",
                placeholder="unknown",
                help="Used while there are too few gold labels to tell. Leave it open rather than guess wildly.",
            )
            shares[label] = round((percent or 0) / 100, 6)
    return {"metric": metric, "share": {label: share for label, share in shares.items() if share} or None}
