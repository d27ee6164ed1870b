"""How lists, shares and durations are written in messages and reports."""

from collections.abc import Iterable


def quoted(names: Iterable[object], conjunction: str = "or", most: int = 12) -> str:
    """Lists names for a message: `"ok", "rude" or "toxic"`."""
    items = [f'"{name}"' for name in names]
    if len(items) > most:
        items[most:] = [f"{len(items) - most} more"]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def sentence(note: str) -> str:
    return note[:1].upper() + note[1:]


def percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.1f}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
