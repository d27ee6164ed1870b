"""Statistics after an edit, in Python and in the app, beside Snorkel's way to the same figures."""

from pathlib import Path

import numpy as np
import pandas as pd
from streamlit.testing.v1 import AppTest

from benchmarks.app_face import labelled, open_app, visit
from benchmarks.by_hand import ByHand
from benchmarks.lfs import TASK
from benchmarks.timing import report, timed
from workbench import Project

_PEER = "`PandasLFApplier` and `LFAnalysis`"
_ABSENT = "qxqxqx"
# Each is typed once, so no cache has seen it. All are whole words, which makes them easy to count by other means.
_EDITS = {
    "regex": ["immer|always", "leute|people", "nicht|not", "politik|regierung|staat|state", "sendung|show"],
    "lexicon": ["wieder|again", "jahr|jahre|year", "und|and", "geld|euro|steuern|money", "schule|school"],
}


def table(root: Path, peer: ByHand) -> None:
    snorkel, summary = peer.statistics()

    app = visit(open_app(root), "write")
    first = _typed(app, "lexicon", "heute|today", peer.frame)
    typed = [_typed(app, kind, words, peer.frame) for kind, edits in _EDITS.items() for words in edits]
    saved = _saved(Project(root), summary)

    report("`statistics()` after one LF is edited, median of 20", float(np.median(saved)), _PEER, snorkel)
    report("The same, slowest", max(saved), _PEER, snorkel)
    report("The Write page after an edit, median of ten", float(np.median(typed)), _PEER, snorkel)
    report("The same, slowest", max(typed), _PEER, snorkel)
    report("Its first preview, which also applies the saved LFs", first, _PEER, snorkel)


def _saved(project: Project, expected: pd.DataFrame) -> list[float]:
    """Each LF in turn gains a word that no text has. So it is applied anew, and Snorkel's figures still hold."""
    project.statistics()
    seconds = []
    for name in expected.index:
        draft = project.editor.open(TASK, name)
        if draft.lexicon:
            project.editor.save(TASK, name, draft.values, f"{draft.lexicon_text}\n{_ABSENT}", opened=draft)
        else:
            values = draft.values | {"pattern": f"{draft.values['pattern']}|{_ABSENT}"}
            project.editor.save(TASK, name, values, opened=draft)
        took, statistics = timed(project.statistics)
        figures = [(lf.coverage, lf.overlap, lf.conflict) for lf in statistics]
        if not np.allclose(figures, expected[["Coverage", "Overlaps", "Conflicts"]]):
            raise SystemExit(f'After an edit of "{name}", the statistics differ from Snorkel\'s.')
        seconds.append(took)
    return seconds


def _typed(app: AppTest, kind: str, words: str, frame: pd.DataFrame) -> float:
    """The seconds from a change in the form until the page has its figures and highlighted rows."""
    labelled(app.selectbox, "Kind").set_value(kind).run()
    pattern = rf"(?i)\b(?:{words})\b"
    label, typed = ("Pattern", pattern) if kind == "regex" else ("Entries", words.replace("|", "\n"))
    seconds, _ = timed(labelled([*app.text_input, *app.text_area], label).set_value(typed).run)
    expected = f"{frame['text'].astype(object).str.contains(pattern).sum():,} of {len(frame):,} rows"
    if expected not in [caption.value for caption in app.caption]:
        raise SystemExit(f'The page does not show "{expected}" for {typed!r}.')
    return seconds
