"""Every page of the app, through Streamlit's test runner. That leaves out the browser's drawing."""

import os
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

from streamlit.testing.v1 import AppTest

from benchmarks.cases import COMMENT, COMPARED, PATTERN, SEARCH, Case, Steps
from workbench import Project
from workbench.bundle import ROOT_VARIABLE, SAMPLE
from workbench.ui.navigation import SECTIONS


def open_app(root: Path) -> AppTest:
    os.environ[ROOT_VARIABLE] = str(root)
    return _checked(AppTest.from_file(str(SAMPLE / "app.py"), default_timeout=3600).run())


def visit(app: AppTest, page: str) -> AppTest:
    return _checked(app.switch_page(f"workbench/ui/pages/{page}.py").run())


def labelled(widgets: Iterable[Any], label: str) -> Any:
    return {widget.label: widget for widget in reversed(list(widgets))}[label]


_ASK_FOR_SCORE = "Work out the score change"


def steps(case: Case) -> Steps:
    """Each page in the order of the menu, followed by what a user does there."""
    app = cache(partial(open_app, case.root))

    def init() -> None:
        new = _typed(open_app(case.folder / "from-app"), "Or its path", str(case.file))
        _clicked(new, "Create the project")

    def preview() -> None:
        _typed(_checked(labelled(app().selectbox, "Kind").set_value("regex").run()), "Pattern", PATTERN)

    def open_lexicon() -> None:
        name = "huge" if case.wide else "insults_words"
        _checked(labelled(visit(app(), "write").selectbox, "Labeling function").set_value(name).run())

    def job(button: str) -> None:
        _clicked(app(), button)
        if (status := Project(case.root).jobs.wait()) is None or status.state != "finished":
            raise RuntimeError(f"The job failed: {status}")

    def train() -> None:
        labelled(app().radio, "Recipe").set_value("quick")
        job("Train")

    def compare() -> None:
        _checked(labelled(app().multiselect, "Recipes").set_value(COMPARED).run())
        job("Compare")

    def explain() -> None:
        labelled(app().text_area, "Comment").set_value(COMMENT)
        _clicked(app(), "Explain")

    def score_change() -> None:
        if any(button.label == _ASK_FOR_SCORE for button in app().button):  # on many rows it waits to be asked
            _clicked(app(), _ASK_FOR_SCORE)
        app().session_state["write-score"][1].result()

    actions: dict[str, Steps] = {
        "explore": {"search": lambda: _typed(app(), "Search", SEARCH)},
        "write": {"preview": preview, "score change": score_change},
        "train": {"train": train},
        "compare": {"compare": compare},
        "explain": {"explain": explain},
        "export": {"predict": lambda: _clicked(_typed(app(), "Or its path", str(case.file)), "Predict")},
    }
    found: Steps = {"init": init, "start": app}
    for page in (page for pages in SECTIONS.values() for page in pages):
        found[f"page {page}"] = partial(lambda page: visit(app(), page), page)
        found |= actions.get(page, {})
    return found | {"open a lexicon": open_lexicon}  # last, since it starts a score change in the background


def _typed(app: AppTest, label: str, text: str) -> AppTest:
    return _checked(labelled(app.text_input, label).set_value(text).run())


def _clicked(app: AppTest, label: str) -> AppTest:
    return _checked(labelled(app.button, label).click().run())


def _checked(app: AppTest) -> AppTest:
    if faults := [*app.exception, *app.error]:
        raise RuntimeError(f"The app shows an error: {faults[0].value}")
    return app
