"""The chart of which LFs agree and conflict."""

from typing import Any

import altair as alt

from workbench.analysis.worth import Overlap
from workbench.ui.model_charts import COOL

MOST_LFS = 35
_CELL = 24


def overlap_map(overlaps: list[Overlap]) -> Any:
    names = sorted({pair.lf for pair in overlaps})
    cells = [vars(pair) | {"relation": "conflict" if pair.conflict > pair.agree else "agree"} for pair in overlaps]
    scale = alt.Scale(domain=names, paddingInner=0.08)
    return (
        alt.Chart(alt.InlineData(cells))
        .mark_rect(cornerRadius=3)
        .encode(
            alt.X(
                "other:N",
                title=None,
                scale=scale,
                axis=alt.Axis(orient="top", labelAngle=-45, labelOverlap=False, labelFlush=False),
            ),
            alt.Y("lf:N", title=None, scale=scale, axis=alt.Axis(labelOverlap=False, labelFlush=False)),
            alt.Color("relation:N", legend=None).scale(domain=["agree", "conflict"], range=[COOL, "#e5484d"]),
            # Opacity, unlike a colour ramp, fades into a light and a dark page alike.
            alt.Opacity("share:Q", legend=None).scale(type="sqrt", domain=[0, 1], range=[0.05, 1]),
            tooltip=[
                alt.Tooltip("lf:N", title="LF"),
                alt.Tooltip("other:N", title="Other LF"),
                alt.Tooltip("share:Q", title="Share of the LF's rows", format=".0%"),
                alt.Tooltip("agree:Q", title="Same label"),
                alt.Tooltip("conflict:Q", title="Another label"),
            ],
        )
        .properties(width=alt.Step(_CELL), height=alt.Step(_CELL))
    )
