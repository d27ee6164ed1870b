"""Reads small text files, and writes any file so that a crash leaves the old one whole."""

import codecs
import hashlib
import logging
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from statistics import mode

lazy from filelock import FileLock
lazy from ftfy import guess_bytes

from workbench.errors import WorkbenchError

_PLAIN_NAME = re.compile(r"[^\W_][\w.-]{0,99}")
_BEYOND_ASCII = re.compile(rb"[\x80-\xff][^\r\n]{0,1000}[\x80-\xbf]{0,3}[\r\n]*")  # never ends within a character
_HALF_EMOJI = re.compile(rb"\xed[\xa0-\xbf][\x80-\xbf]|\xf0\x9f[\x80-\xbf]?(?![\x80-\xbf])")

log = logging.getLogger(__name__)


def checked_name(name: str, what: str) -> str:
    """Returns a name that is safe as one part of a path."""
    if not _PLAIN_NAME.fullmatch(name) or name.endswith("."):
        raise WorkbenchError(
            f'"{name}" cannot name {what}. Start with a letter or digit, '
            'and use up to 100 letters, digits, "_", "-" and ".".'
        )
    return name


def as_utf8(content: bytes, where: str) -> bytes:
    return content if content.isascii() else b"".join(utf8_blocks([content], where, guess_encoding([content])))


def utf8_blocks(
    blocks: Iterable[bytes], where: str, encoding: str, warn: Callable[[str], None] = log.warning
) -> Iterator[bytes]:
    """Valid UTF-8 without a byte-order mark. Bytes that spell no character, such as half an emoji, become U+FFFD."""
    decoder, line, mark = codecs.getincrementaldecoder(encoding)(), 1, "\ufeff"
    for block in chain(filter(None, blocks), [b""]):
        state = decoder.getstate()
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeDecodeError:
            decoder.setstate(state)
            decoder.errors = "replace"
            text = decoder.decode(block, final=not block)
            first = line + text.partition("\ufffd")[0].count("\n")
            warn(f"{where}: bytes that are not {encoding} are read as U+FFFD, first in line {first}.")
        if text:
            yield text.removeprefix(mark).encode(errors="replace")
            line, mark = line + text.count("\n"), ""


def guess_encoding(blocks: Iterable[bytes]) -> str:
    """Reads on until it has seen enough that is not ASCII."""
    blocks = iter(blocks)
    first = next(blocks, b"")
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    telling = (block for block in chain([first], blocks) if not block.isascii())
    found = islice((line for block in telling for line in _BEYOND_ASCII.findall(block)), 500)
    lines = [_HALF_EMOJI.sub(b"", line) for line in found]
    if all(line.decode(errors="ignore").encode() == line for line in lines):  # no doubt, so spare the import
        return "utf-8"
    # Asked about the whole file, ftfy would garble every umlaut for the sake of one cut-off emoji.
    return mode(guess_bytes(line)[1].removesuffix("-variants") for line in lines)


def read_text(path: Path) -> str:
    """A file's text as any common editor saves it, with `\\n` line ends."""
    try:
        text = as_utf8(path.read_bytes(), str(path)).decode()
    except OSError as error:
        raise WorkbenchError(f"{path}: cannot be read ({error.strerror}).") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def digest(*parts: str | bytes | memoryview) -> str:
    """A key for content, the same on every machine."""
    total = hashlib.sha256()
    for part in parts:
        total.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return total.hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def replacing(path: Path, drafts: Path | None = None) -> Iterator[Path]:
    """Yields a path to write a file or folder to. It becomes `path` only once it is complete.

    Until then it lies beside `path`, or in `drafts`. In that case no folder is made, so none comes back once removed.
    """
    partial = (drafts or path.parent) / f".{path.name}.{uuid.uuid4().hex[:8]}.partial"
    try:
        if not drafts:
            path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        for written in [partial, *partial.rglob("*")]:
            if written.is_file():
                with written.open("rb+") as file:
                    os.fsync(file.fileno())
        if path.is_file():
            shutil.copymode(path, partial)
        partial.replace(path)
    except OSError as error:
        raise WorkbenchError(f"{path}: cannot be written ({error.strerror or error}).") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)
        with suppress(OSError):
            partial.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


@contextmanager
def locked(root: Path, name: str) -> Iterator[None]:
    """Lets one thread or process at a time change a part of the project. A killed one frees the lock."""
    path = root / ".workbench" / f"{name}.lock"
    with ExitStack() as stack:
        try:
            path.parent.mkdir(exist_ok=True)
            stack.enter_context(FileLock(path))
        except OSError as error:
            raise WorkbenchError(f"{path}: cannot be written ({error.strerror or error}).") from error
        yield
