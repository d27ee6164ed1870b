"""Times work, and prints it beside its peer."""

import statistics
import time
from collections.abc import Callable


def timed[T](work: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The median seconds, and the last result."""
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds), result


def report(work: str, own: float, peer: str, theirs: float) -> None:
    print(f"| {work} | {own:.2f} s | {peer} | {theirs:.2f} s | {theirs / own:.1f}× |", flush=True)
