"""A diff in words and cells, the same for the terminal, Markdown, the app and a commit message."""

from collections.abc import Callable
from itertools import groupby

from workbench.labeling.statistics import LFStatistics
from workbench.review.diff import Diff, Score, TaskDiff
from workbench.review.edits import Edit
from workbench.review.flips import Example, Flips
from workbench.wording import percent

LF_NAMES = ("LF", "Change")
LF_NUMBERS = ("Votes", "Cover %", "Conflict %", "Precision %")
MOVE_NAMES = ("From", "To")
MOVE_NUMBERS = ("Rows", "Fixed", "Broken")
UNCHANGED = "No LF has changed."

_METRICS = {"macro_f1": "macro F1", "official_f1": "official F1", "f1": "F1", "accuracy": "accuracy"}
_EXCERPT = 320
_LEAD = 100


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def base(diff: Diff) -> str:
    short = diff.commit[:7] if diff.commit else "no commit yet"
    return short if diff.ref[:7] == short else f"{diff.ref} ({short})"


def lf_cells(edit: Edit) -> list[str]:
    def both(show: Callable[[LFStatistics], str]) -> str:
        return " → ".join(dict.fromkeys(show(side) for side in (edit.before, edit.after) if side)) or "–"

    return [
        edit.name,
        f"{edit.status}: {', '.join(edit.what)}" if edit.what else edit.status,
        both(lambda lf: f"{lf.votes:,}"),
        both(lambda lf: percent(lf.coverage)),
        both(lambda lf: percent(lf.conflict)),
        both(lambda lf: percent(lf.precision)),
    ]


def move_cells(flips: Flips) -> list[list[str]]:
    return [[m.before, m.after, *(f"{count:,}" for count in (m.rows, m.fixed, m.broken))] for m in flips.moves]


def outcome(task: TaskDiff) -> list[str]:
    """Sentences on the flips and the score. They hold nothing that a user wrote."""
    if not task.flips:
        return []
    if not task.votes_differ:
        return ["No vote on train changes."]
    flips = task.flips
    judged = f": {flips.fixed:,} fixed, {flips.broken:,} broken" if flips.fixed or flips.broken else ""
    flipped = f"The combined label flips on {flips.rows:,} of {counted(flips.total, 'train row')}{judged}."
    return [flipped, score_sentence(task.score)] if task.score else [flipped]


def warnings(task: TaskDiff) -> list[str]:
    return [f"{flag.lf}: {flag.message}" for flag in task.flags]


def score_sentence(score: Score) -> str:
    change = score.change
    verdict = "a clear gain" if change.low > 0 else "a clear loss" if change.high < 0 else "no clear difference"
    return (
        f"Cross-validated {_METRICS[score.metric]} of the quick model: {percent(score.before)} → "
        f"{percent(score.after)} ({points(change.value)}, 95% interval {points(change.low)} to "
        f"{points(change.high)}), {verdict}."
    )


def points(difference: float) -> str:
    return f"{100 * difference:+z.1f}"


def caption(example: Example) -> str:
    gold = f", gold {example.gold}" if example.gold else ""
    cause = ", ".join(example.lfs) or "the same votes, weighed anew"
    return f"id {example.id} · {example.before} → {example.after}{gold} · {cause}"


def by_verdict(flips: Flips) -> dict[str, list[Example]]:
    """The examples under their headings."""
    headings = {"broken": "Broken", "fixed": "Fixed", "other": "Neither fixed nor broken"}
    return {headings[verdict]: list(found) for verdict, found in groupby(flips.examples, lambda e: e.verdict)}


def excerpt(example: Example) -> list[tuple[str, bool]]:
    """The part of the text around its first span, on one line, in pieces that are highlighted or not."""
    text = example.text
    start = max(min(example.spans[0][0] - _LEAD, len(text) - _EXCERPT), 0) if example.spans else 0
    places = range(start, min(start + _EXCERPT, len(text)))
    runs = groupby(places, lambda place: any(begin <= place < end for begin, end in example.spans))
    pieces = [("".join(" " if text[i].isspace() else text[i] for i in run), marked) for marked, run in runs]
    return [("…", False)] * (start > 0) + pieces + [("…", False)] * (places.stop < len(text))
