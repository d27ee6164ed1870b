"""Tells the quotes that wrap a cell from those that belong to a comment.

Parsers and sniffers take any quote at the start of a cell for a wrapper, and then merge rows up to the next quote.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from workbench.data.limits import MAX_LINE_BYTES
from workbench.data.notes import note

_UNCLOSED = re.compile(rb'"(?:[^"]++|"")*+\Z|"(?:[^"\\]++|\\.)*+\Z')


def standard_quotes(
    body: Callable[[], Iterator[bytes]], delimiter: str, spaced: bool, forced: bool | None, where: str
) -> Iterator[bytes] | None:
    """The table with every cell that starts with a quote wrapped as RFC 4180 asks. None if no quote wraps a cell.

    Each call of `body` goes through the table anew, in blocks of whole lines.
    """
    doubtful = not forced and _has_even_lines(body(), delimiter)
    unusual = _unusual_quotes(delimiter, spaced, doubtful)
    if doubtful and delimiter == "\t" and any(match.lastgroup for block in body() for match in unusual.finditer(block)):
        return None  # comments hardly ever hold tabs, let alone just as many as make each line a row
    return _repaired(body(), unusual, where)


def _repaired(blocks: Iterable[bytes], unusual: re.Pattern[bytes], where: str) -> Iterator[bytes]:
    waiting = b""  # from a quote on that a later block may close
    for following in chain(filter(None, blocks), [b""]):
        block, done, end = waiting + following, 0, len(waiting) + len(following)
        pieces = []
        for match in unusual.finditer(block):
            kind = match.lastgroup
            if kind == "spanning":
                opening = match[kind][:40].decode(errors="ignore").splitlines()[0]
                note(
                    f"{where}: lines that could be rows are read as one quoted cell, starting with {opening}. "
                    "If they are rows, set quoting = false under [data]."
                )
            elif kind in ("escaped", "bare"):
                start = match.start(kind)
                if following and end - start < MAX_LINE_BYTES and _UNCLOSED.prefixmatch(block, start):
                    end = start
                    break
                text = match[kind] if kind == "bare" else re.sub(rb'\\(["\\])', rb"\1", match[kind][1:-1])
                pieces += [block[done:start], b'"', text.replace(b'"', b'""'), b'"']
                done = match.end()
        yield b"".join([*pieces, block[done:end]])
        waiting = block[end:]


def _unusual_quotes(delimiter: str, spaced: bool, line_breaks_are_unusual: bool) -> re.Pattern[bytes]:
    ends = rf"{re.escape(delimiter)}\r\n"
    start = rf"(?:(?<![^{ends}])|(?<=[ ])(?<![^{ends}][ ]))" if spaced else rf"(?<![^{ends}])"
    end = rf"(?![^{ends}])"
    usual = r'[^"\r\n]' if line_breaks_are_unusual else r'[^"]'
    standard = rf'{start} "{usual}*+(?:""{usual}*+)*" {end}'
    pattern = rf"""
        [^"]*+ (?: {standard} [^"]*+ ){{0,500}}  # passes over standard cells, many at a time for speed
        (?: (?= {standard} | \Z )
          | {start} (?P<spanning> "(?:[^"]++|"")*"    ) {end}
          | {start} (?P<escaped>  "(?:[^"\\]++|\\.)*" ) {end}  # as Spark and MySQL write a quote
          | {start} (?P<bare>     "[^{ends}]*+        )
          | (?P<inner> " )
        )"""
    return re.compile(pattern.encode(), re.VERBOSE)


def _has_even_lines(blocks: Iterable[bytes], delimiter: str) -> bool:
    """Whether the table reads as well without quoting: each line has as many delimiters as the first."""
    mark = delimiter.encode()
    counts = (line.count(mark) for block in blocks for line in block.splitlines() if line.strip())
    first = next(counts, 0)
    return first > 0 and all(count == first for count in counts)
