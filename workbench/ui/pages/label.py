"""Gives and corrects gold labels by keyboard."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from workbench.analysis.labeler import Card, Queue
from workbench.errors import WorkbenchError
from workbench.ui import session
from workbench.ui.display import marked, plain, row_caption, show_comments
from workbench.ui.transfers import choose_file
from workbench.wording import quoted

_BOUNCE_SECONDS = 0.3  # nobody reads a comment faster, so such a press was meant for the row before
_KEYS = "1234567890"
_QUEUES = {
    "random": ("Random", "A fair sample: only these labels calibrate and score the model."),
    "informative": ("Most informative", "Rows that the model is least sure of. They teach it most, but score nothing."),
    "mislabelled": ("Probably mislabelled", "Gold labels that the model doubts. Confirm or correct them."),
    "single": ("By id", "One row of your choice."),
}

project, task = session.project(), session.task()


@dataclass
class Desk:
    """A tab's queue, and what its key presses need. They run before the page, so cannot show anything themselves."""

    queue: Queue
    shown: Card | None = None
    calm_from: float = 0.0
    faults: list[str] = field(default_factory=list)

    def show(self, card: Card | None) -> None:
        if card is not self.shown:
            self.shown, self.calm_from = card, time.monotonic() + _BOUNCE_SECONDS

    def press(self, action: Callable[[], None]) -> None:
        bounced, self.calm_from = time.monotonic() < self.calm_from, time.monotonic() + _BOUNCE_SECONDS
        try:
            if not bounced:
                action()
        except WorkbenchError as error:
            self.faults.append(str(error))


def desk_for(kind: str, row_id: str) -> Desk:
    key = f"desk-{task.name}-{kind}-{row_id}"
    if key not in st.session_state:
        labeler = project.labeler
        st.session_state[key] = Desk(labeler.single(task.name, row_id) if row_id else labeler.queue(task.name, kind))
    desk: Desk = st.session_state[key]
    return desk


def show_buttons(desk: Desk, card: Card | None) -> None:
    """Above the text, so that they stay in place. Their keys name the card: a late press finds no button."""
    queue, turn = desk.queue, f"{card and card.key}-{len(desk.queue.answers)}"

    def answer(label: str | None) -> Callable[[], None] | None:
        return partial(queue.answer, card, label) if card else None

    def button(label: str, shortcut: str | None, action: Callable[[], None] | None, main: bool = False) -> None:
        st.button(
            label,
            key=f"{main}-{label}-{turn}",
            on_click=desk.press,
            args=(action,),
            shortcut=shortcut,
            disabled=action is None,
            type="secondary" if main else "tertiary",
            width=140 if main and len(label) < 12 else "content",
        )

    with st.container(horizontal=True, vertical_alignment="center"):
        for index, label in enumerate(task.labels):
            button(plain(label), _KEYS[index : index + 1] or None, answer(label), True)
        button("Skip", "S", answer(None))
        button("Undo", "U", partial(queue.undo, queue.answers[-1]) if queue.answers else None)


def show_queue(kind: str, desk: Desk) -> None:
    with st.spinner("Picking rows"):
        card = desk.queue.current()
    desk.show(card)
    show_buttons(desk, card)
    with st.container(border=True):
        if card:
            st.html(f'<div class="large">{marked(card.text)}</div>')
            st.caption(plain(row_caption(card.id, card.gold, card.hint, None if card.text else "empty text")))
            if card.gold and kind == "random":
                st.caption("This row came up in a targeted queue before. Label it again, and it counts in scores.")
        elif kind in ("random", "informative"):
            st.write("Every row has a gold label or was skipped. “Probably mislabelled” finds those to check.")
        else:
            st.write("There is nothing more to check here.")
    while desk.faults:
        st.error(session.readable(desk.faults.pop()))
    counts = project.labeler.counts(task.name)
    listed = ", ".join(f"{count:,} {label}" for label, count in counts.items() if count)
    st.caption(plain(f"Gold labels in train: {listed or 'none'}. Each is saved at once, in gold/{task.name}.jsonl."))
    if desk.queue.answers:
        st.subheader("Just labelled")
        recent = desk.queue.answers[:-4:-1]
        show_comments((answer.card.text[:300], (), row_caption(answer.card.id, answer.label)) for answer in recent)


def show_import() -> None:
    id_column, gold_column = project.settings.data.id or "id", task.column or task.name
    st.caption(plain(f'A table with the ids of train rows in "{id_column}". Its labels override those that rows have.'))
    path = choose_file("A file of decisions", "import")
    row = st.container(horizontal=True, vertical_alignment="bottom")
    column = row.text_input("Column of the labels", gold_column, width=300)
    if row.button("Import", disabled=path is None) and path:
        done = project.labeler.import_file(task.name, path, column)
        st.success(f"Stored {done.changed:,} labels; {done.unchanged:,} were stored already.")
        if done.unknown_ids:
            st.warning(plain(f"No train row has the id {quoted(done.unknown_ids, most=5)}."))


st.title("Label")
kind = st.segmented_control(
    "Queue",
    list(_QUEUES),
    default="random",
    required=True,
    format_func=lambda kind: _QUEUES[kind][0],
    key="queue",
    label_visibility="collapsed",
    persist_state="session",
)
st.caption(_QUEUES[kind][1])
row_id = st.text_input("Row id", width=300).strip() if kind == "single" else ""
work = st.container()
with st.expander("Import moderators' decisions"), session.errors_shown():
    show_import()
with work, session.errors_shown():
    if row_id or kind != "single":
        show_queue(kind, desk_for(kind, row_id))
    if conflicts := project.labeler.conflicts(task.name):
        keys = quoted((conflict.key for conflict in conflicts), "and", most=5)
        st.warning(plain(f"Merged branches disagree on {keys}. These rows have no stored label until you give one."))
