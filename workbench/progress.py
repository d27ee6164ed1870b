"""How long work tells a face where it is."""

from collections.abc import Callable

type Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the steps done and the steps in all."""


def silent(stage: str, done: int, total: int) -> None:
    """Reports nowhere."""


def part_of(progress: Progress, stage: str, start: int, size: int, total: int) -> Progress:
    """Reports some inner work as the steps from `start` to `start + size` of a larger stage."""
    return lambda _, done, steps: progress(stage, start + size * done // max(steps, 1), total)
