"""The emoji in the data, and how well each would vote."""

import polars as pl

from workbench.arrays import NO_LABEL, Ints
from workbench.labeling.kinds.emoji import VARIANT
from workbench.text.texts import Texts

_PICTURE = r"\p{Extended_Pictographic}"
_EMOJI = rf"\p{{Regional_Indicator}}{{2}}|[0-9#*]\ufe0f?\u20e3|{_PICTURE}{VARIANT}*(?:\u200d{_PICTURE}{VARIANT}*)*"


def emoji_rows(texts: Texts) -> pl.DataFrame:
    """Pairs of a `row` and an `emoji` in it, without skin tone or presentation."""
    found = texts.normal.str.extract_all(_EMOJI).to_frame("emoji").with_row_index("row")
    return (
        found.explode("emoji", empty_as_null=False).with_columns(pl.col("emoji").str.replace_all(VARIANT, "")).unique()
    )


def emoji_counts(pairs: pl.DataFrame, gold: Ints, label: int) -> pl.DataFrame:
    """Each `emoji`, the commonest first, with its `rows`, those `judged` by a gold label, and its `precision`."""
    own = gold[pairs["row"].to_numpy()]
    return (
        pairs.with_columns(judged=own != NO_LABEL, right=own == label)
        .group_by("emoji")
        .agg(rows=pl.len(), judged=pl.sum("judged"), precision=(pl.sum("right") / pl.sum("judged")).fill_nan(None))
        .sort("rows", "emoji", descending=[True, False])
    )
