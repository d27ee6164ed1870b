"""Widgets that each show one key of a draft, and write it back as soon as it changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from workbench.labeling.kinds import KINDS
from workbench.ui import session
from workbench.ui.drafts import Sheet


@dataclass(frozen=True)
class Fields:
    sheet: Sheet

    def value(self, key: str) -> Any:
        """The draft's, or else the kind's default."""
        values = self.sheet.draft.values
        field = KINDS[values["kind"]].model_fields[key]
        return values.get(key, None if field.is_required() else field.default)

    def calling(self, name: str, react: Callable[[Any], None]) -> dict[str, Any]:
        """The arguments that make a widget hand each new value to `react`. That runs even if the page is left."""
        return session.reacting("write-form", self.sheet.revision, name, react)

    def bound(self, key: str, parse: Callable[[Any], Any] = lambda value: value) -> dict[str, Any]:
        return self.calling(key, lambda value: self.sheet.set(key, parse(value)))

    def text(self, key: str, label: str, **options: Any) -> None:
        value = self.value(key) or ""
        if "\n" in value:
            options.pop("live", None)
            st.text_area(label, value, height="content", **self.bound(key), **options)
        else:
            st.text_input(label, value, **self.bound(key), **options)

    def lines(self, key: str, label: str, **options: Any) -> None:
        """A list of texts, one a line. A line break inside a text shows as ⏎."""
        shown = "\n".join(text.replace("\n", "⏎") for text in self.value(key) or ())

        def parse(typed: str) -> list[str]:
            return [line.replace("⏎", "\n") for line in typed.split("\n") if line.strip()]

        st.text_area(label, shown, **self.bound(key, parse), **options)

    def count(self, key: str, label: str, least: int, **options: Any) -> None:
        st.number_input(label, least, value=self.value(key), step=1, **self.bound(key), **options)

    def number(self, key: str, label: str, **options: Any) -> None:
        value = self.value(key)
        st.number_input(label, value=value and float(value), step=0.1, format="%g", **self.bound(key), **options)

    def flag(self, key: str, label: str, **options: Any) -> None:
        st.checkbox(label, self.value(key), **self.bound(key), **options)

    def choice(self, key: str, label: str, choices: Sequence[str], **options: Any) -> None:
        value = self.value(key)
        choices = [*choices, *([] if value is None or value in choices else [value])]
        st.selectbox(label, choices, None if value is None else choices.index(value), **self.bound(key), **options)
