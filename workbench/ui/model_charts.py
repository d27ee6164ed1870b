"""The charts of the pages on data, scores and evidence."""

import altair as alt
import polars as pl
import streamlit as st

from workbench.analysis.waterfall import waterfall
from workbench.explain.explanation import Explanation

WARM, COOL, NEUTRAL = "#e8930c", "#3c8ce7", "#8a8f98"  # each readable on light and dark
_UNIT = alt.Scale(domain=[0, 1])
_MOST_BARS = 20
_MOST_PARTS = 10


def show_balance(balance: dict[str, dict[str, int]]) -> None:
    rows = [
        {"split": split, "label": label, "rows": count, "share": count / sum(counts.values())}
        for split, counts in balance.items()
        if any(counts.values())
        for label, count in list(counts.items())[:_MOST_BARS]
    ]
    table = pl.DataFrame(rows)
    base = alt.Chart(table).encode(
        x=alt.X("share:Q", title=None, axis=alt.Axis(format="%", tickCount=5), scale=alt.Scale(domain=[0, 1.15])),
        y=alt.Y("label:N", title=None, sort=None),
        yOffset=alt.YOffset("split:N", sort=None),
        tooltip=["split:N", "label:N", "rows:Q", alt.Tooltip("share:Q", format=".1%")],
    )
    legend = alt.Legend(title=None, orient="bottom") if table["split"].n_unique() > 1 else None
    bars = base.mark_bar().encode(color=alt.Color("split:N", sort=None, legend=legend).scale(range=[COOL, WARM]))
    counts = base.mark_text(align="left", dx=4, color=NEUTRAL).encode(text=alt.Text("rows:Q", format=","))
    st.altair_chart(bars + counts, height=max(180, 22 * len(rows) + 60))


def show_lengths(histogram: pl.DataFrame) -> None:
    bars = alt.Chart(histogram).mark_bar(color=COOL)
    x = alt.X("start:Q", bin="binned", title="Characters", axis=alt.Axis(tickCount=6))
    st.altair_chart(bars.encode(x=x, x2="end:Q", y=alt.Y("rows:Q", title=None)), height=180)


def show_intervals(scores: pl.DataFrame, metric: str) -> None:
    """`scores` has a `system`, its `score`, `low` and `high`. The first is the stack."""
    color = alt.condition(alt.datum.system == scores["system"][0], alt.value(WARM), alt.value(COOL))
    y = alt.Y("system:N", title=None, sort=None, axis=alt.Axis(labelFlush=False))
    base = alt.Chart(scores).encode(y=y, color=color)
    ranges = base.mark_rule(strokeWidth=2).encode(x=alt.X("low:Q", title=metric).scale(zero=False), x2="high:Q")
    points = base.mark_circle(size=90, opacity=1).encode(x="score:Q", tooltip=alt.Tooltip("score:Q", format=".1f"))
    st.altair_chart(ranges + points, height=35 * len(scores) + 70)


def show_precision_recall(curve: pl.DataFrame) -> None:
    line = alt.Chart(curve).mark_line(color=COOL, point=alt.OverlayMarkDef(opacity=0, size=80))
    chart = line.encode(
        x=alt.X("recall:Q", title="Recall", scale=_UNIT),
        y=alt.Y("precision:Q", title="Precision", scale=_UNIT),
        order="threshold:Q",
        tooltip=[alt.Tooltip(f"{name}:Q", format=".2f") for name in curve.columns],
    )
    st.altair_chart(chart, height=300)


def show_calibration(curve: pl.DataFrame) -> None:
    axes = alt.X("predicted:Q", title="Predicted probability", scale=_UNIT), alt.Y("observed:Q", title="Observed share")
    ideal = alt.Chart(pl.DataFrame({"predicted": [0, 1], "observed": [0, 1]})).mark_line(
        color=NEUTRAL, strokeDash=[4, 4]
    )
    line = alt.Chart(curve).mark_line(color=COOL, point=alt.OverlayMarkDef(color=COOL))
    tips = [alt.Tooltip(f"{name}:Q", format=".2f") for name in curve.columns]
    st.altair_chart(ideal.encode(*axes) + line.encode(*axes, tooltip=tips), height=300)


def show_tradeoff(curve: pl.DataFrame, allow: float, hide: float) -> None:
    """`curve` is that of a `Tradeoff`. The review band is shaded."""
    names = {"precision": "Precision", "recall": "Recall", "share": "Share of all comments"}
    x = alt.X("cut:Q", title="Cut-off: the comments from this risk up", scale=_UNIT, axis=alt.Axis(tickCount=10))
    y = alt.Y("value:Q", title=None, scale=_UNIT, axis=alt.Axis(format="%"))
    band = pl.DataFrame({"cut": [float(min(allow, 1))], "end": [float(min(hide, 1))]})
    review = alt.Chart(band).mark_rect(color=NEUTRAL, opacity=0.18).encode(x, x2="end:Q")
    doubt = (
        alt.Chart(curve.rename({"least": "value"})).mark_area(color=WARM, opacity=0.2).encode(x, y, y2="precision:Q")
    )
    colors = alt.Scale(domain=list(names.values()), range=[WARM, COOL, NEUTRAL])
    lines = alt.Chart(curve.rename(names).unpivot(list(names.values()), index="cut")).encode(
        x,
        y,
        color=alt.Color("variable:N", scale=colors, legend=alt.Legend(title=None, orient="bottom")),
        tooltip=[alt.Tooltip("cut:Q", format=".3f"), alt.Tooltip("value:Q", format=".1%")],
    )
    st.altair_chart(review + doubt + lines.mark_line(point=alt.OverlayMarkDef(opacity=0, size=60)), height=340)


def show_waterfall(explanation: Explanation) -> None:
    steps = waterfall(explanation, _MOST_PARTS)
    colors = alt.Scale(domain=["for", "against", "total"], range=[WARM, COOL, NEUTRAL])
    base = alt.Chart(steps).encode(y=alt.Y("source:N", title=None, sort=None, axis=alt.Axis(labelLimit=220)))
    x = alt.X("start:Q", title="Log-odds against the likeliest other label", scale=alt.Scale(padding=40))
    bars = base.mark_bar().encode(x=x, x2="end:Q", color=alt.Color("kind:N", scale=colors, legend=None))
    weights = base.transform_calculate(right="max(datum.start, datum.end)").mark_text(align="left", dx=4, color=NEUTRAL)
    st.altair_chart(
        bars + weights.encode(x="right:Q", text=alt.Text("weight:Q", format="+.2f")), height=30 * len(steps) + 60
    )
