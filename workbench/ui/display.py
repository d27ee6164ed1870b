"""Shows users' text exactly as typed, never as Markdown or HTML."""

import re
import string
from collections.abc import Iterable, Mapping, Sequence
from html import escape

import streamlit as st

from workbench.text.spans import Span

_NOTABLE_WEIGHT = 0.02
_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
# Streamlit finds these whatever is escaped. An invisible word joiner stops it.
_BEYOND_ESCAPES = re.compile(
    r"""(?<=[:@])(?=\S) | (?<=www)(?=\.)    # links and :emoji: codes
    | (?<!\S)(?=[<>~=-]{2,3}(?!\S))         # arrows and dashes
    | ^(?=[^!-~\w])                         # indented code, and an emoji that would become an alert's icon""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)

COUNT = st.column_config.NumberColumn(format="%,d")
STYLE = """<style>
.comment { white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: plaintext; }
.comment mark { color: inherit; border-radius: 3px; background: rgb(255 170 0 / var(--strength, 0.4)); }
.comment mark.against { background: rgb(60 150 255 / var(--strength, 0.4)); }
.comments > div { padding: 0.5rem 0; border-bottom: 1px solid rgb(128 128 128 / 0.2); }
.comments .comment { max-height: 16em; overflow-y: auto; }
.comments small { display: block; opacity: 0.65; }
.large { font-size: 1.15rem; line-height: 1.6; }
[data-testid="stMainBlockContainer"] { padding: 3.5rem 3rem 4rem; }
[data-testid="stSidebarHeader"] { height: 2.25rem; margin-bottom: 1rem; }
[data-testid="stToastContainer"] { top: auto; bottom: 1rem; } /* at the top it hides the next button */
[data-testid="stPageLink-NavLink"] p { text-decoration: underline rgb(128 128 128 / 0.6); text-underline-offset: 3px; }
h1 { font-size: 2rem !important; padding: 0.25rem 0 0.75rem !important; }
h3 { font-size: 1.25rem !important; }
</style>"""


def plain(text: str) -> str:
    """For labels, captions and alerts, which Streamlit reads as Markdown."""
    return _PUNCTUATION.sub(r"\\\g<0>", _BEYOND_ESCAPES.sub("\u2060", text)).replace("\n", "  \n")


def marked(text: str, spans: Sequence[Span] = ()) -> str:
    """A comment as HTML, with its spans highlighted."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            pieces += [escape(text[done:start]), f"<mark>{escape(text[max(start, done) : end])}</mark>"]
            done = end
    return f'<div class="comment">{"".join(pieces)}{escape(text[done:])}</div>'


def weighted(segments: Iterable[tuple[str, float]]) -> str:
    """A comment as HTML, from pieces that are tinted by their weight: warm for, and cool against."""
    pieces = (
        f'<mark class="{"for" if weight > 0 else "against"}" title="{weight:+.2f}" '
        f'style="--strength: {min(0.12 + abs(weight) / 2, 0.6):.2f}">{escape(text)}</mark>'
        if abs(weight) >= _NOTABLE_WEIGHT
        else escape(text)
        for text, weight in segments
    )
    return f'<div class="comment large">{"".join(pieces)}</div>'


def row_caption(row_id: str, gold: str | None, *notes: str | None) -> str:
    return " · ".join(filter(None, [f"id {row_id}", gold and f"gold: {gold}", *notes]))


def voters(votes: Mapping[str, str]) -> list[str]:
    """For each label, the LFs that vote for it."""
    return [
        f"{', '.join(lf for lf, own in votes.items() if own == label)} → {label}"
        for label in dict.fromkeys(votes.values())
    ]


def points(*shares: float, signed: bool = False) -> str:
    """A score, or the ends of an interval, out of 100."""
    return " to ".join(f"{100 * share:{'+' * signed}z.1f}" for share in shares)


def show_comments(comments: Iterable[tuple[str, Sequence[Span], str]]) -> None:
    """A list of comments, each a text, its spans and a caption."""
    items = (f"<div>{marked(text, spans)}<small>{escape(caption)}</small></div>" for text, spans, caption in comments)
    st.html(f'<div class="comments">{"".join(items)}</div>')
