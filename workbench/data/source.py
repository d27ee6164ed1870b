"""A file's content in blocks, which a reader may go through as often as it needs, without holding it in memory."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from workbench.data.limits import MAX_LINE_BYTES, check_packing, check_size
from workbench.data.notes import note
from workbench.errors import WorkbenchError
from workbench.files import guess_encoding, utf8_blocks

BLOCK_BYTES = 2**20


@dataclass(frozen=True)
class Source:
    path: Path
    stated_encoding: str | None = None

    def __str__(self) -> str:
        return str(self.path)

    @property
    def is_packed(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    def blocks(self) -> Iterator[bytes]:
        """The bytes, unpacked."""
        try:
            stored, unpacked = self.path.stat().st_size, 0
            with gzip.open(self.path) if self.is_packed else self.path.open("rb") as file:
                # Up to a line's end, so that the encoding is judged by whole characters.
                while block := file.read(BLOCK_BYTES) + file.readline(2**16):
                    unpacked += len(block)
                    check_packing(stored, unpacked)
                    yield block
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise WorkbenchError("is cut off or no gzip file. Copy or pack it again.") from error
        except OSError as error:
            raise WorkbenchError(f"cannot be read ({error.strerror}).") from error

    def text(self) -> Iterator[bytes]:
        """The content as valid UTF-8."""
        return utf8_blocks(self.blocks(), str(self), self._encoding, note)

    @cached_property
    def _encoding(self) -> str:
        if self.stated_encoding:
            return self.stated_encoding
        start = next(self.blocks(), b"")[:8]
        if b"\0" in start and not start.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise WorkbenchError(
                "is no text file, or UTF-16 without a byte-order mark. "
                'Give it its true extension, or set encoding = "utf-16-le" under [data].'
            )
        return guess_encoding(self.blocks())


def whole(blocks: Iterable[bytes]) -> bytes:
    """For formats that cannot be read piece by piece."""
    content = io.BytesIO()
    for block in blocks:
        content.write(block)
        check_size(content.tell())
    return content.getvalue()


def whole_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, in blocks that end where a line does."""
    rest = b""
    for block in blocks:
        end = max(block.rfind(b"\n"), block.rfind(b"\r", 0, -1)) + 1  # a last \r may be half a line end
        if end:
            yield rest + block[:end]
        rest = block[end:] if end else rest + block
        if len(rest) > MAX_LINE_BYTES:
            raise WorkbenchError(
                f"has a line of more than the limit of {MAX_LINE_BYTES // 10**6} MB. Shorten or remove it."
            )
    if rest:
        yield rest


def lines(blocks: Iterable[bytes]) -> Iterator[str]:
    """Each with its line end, as it is."""
    for block in whole_lines(blocks):
        yield from io.TextIOWrapper(io.BytesIO(block), encoding="utf-8", newline="")


def after(count: int, blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Without the first `count` bytes."""
    for block in blocks:
        yield block[count:]
        count = max(count - len(block), 0)
