import csv
import re

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from workbench.review.diff import Diff, TaskDiff
from workbench.review.edits import Edit
from workbench.review.flips import Example, Flips, Move
from workbench.review.markdown import as_markdown

PIECES = [
    "@team",
    "#1",
    "![x](x.png)",
    "<img src=x>",
    "www.example.org",
    "|",
    "\\",
    "`",
    "```",
    "\n",
    "\n\n# ",
    " ",
    "**",
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)


def tokens(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)


def outside_code(markdown):
    """The document's structure, and all its text that is not in a code span."""
    inline = [child for token in tokens(markdown) for child in token.children or ()]
    words = "".join(f"{child.type}:{child.content}" for child in inline if child.type != "code_inline")
    return [token.type for token in tokens(markdown)], re.sub(r"html_inline:</?(b|ins)>", "", words)


def report(text, spans):
    flips = Flips(
        9, 1, 0, 1, (Move(text, text, 1, 0, 1),), (Example("broken", text, text, spans, text, text, text, [text]),)
    )
    return as_markdown(Diff(text, "0" * 40, [TaskDiff("toxic", [Edit(text, "", "added")], flips, True)], [text]))


@given(TEXTS, st.integers(0, 20), st.integers(0, 20))
@example("\\|", 0, 1)
def test_whatever_users_wrote_stays_inside_code_spans(text, start, length):
    assert outside_code(report(text, [(start, start + length)])) == outside_code(report("plain", []))


def test_a_comment_comes_out_as_typed_with_its_match_highlighted(team, workbench):
    comment = "@team a clown | `x` ![i](x.png) \x1b[2J <b>"
    with (team.root / "data.csv").open("a", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow([comment, "ok"])
    team.regex("clowns", "a clown \\|")
    markdown = workbench("-C", team.root, "diff", "--markdown", "--no-score").out
    pieces = [child.content for child in tokens(markdown)[-4].children]
    assert pieces[-7:] == ["@team ", "<b>", "<ins>", "a clown |", "</ins>", "</b>", " `x` ![i](x.png)  [2J <b>"]
    assert "@team ⟦a clown |⟧ `x` ![i](x.png) \ufffd[2J <b>" in workbench("-C", team.root, "diff", "--no-score").out
