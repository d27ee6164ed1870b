"""Keeps on disk what a model made of each text, since asking it again would take minutes or hours."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any
from zlib import crc32


class ScoreCache:
    """One model's answers to one question. SQLite lets several processes add to it, and survives their kills.

    A file that is damaged or cannot be written only costs time.
    """

    def __init__(self, path: Path | None) -> None:
        self._path = path

    def get(self, texts: Sequence[str]) -> dict[str, bytes]:
        wanted = {_key(text): text for text in texts}
        rows = self._run(f"SELECT * FROM answers WHERE key IN ({','.join('?' * len(wanted))})", list(wanted))
        return {wanted[key]: answer for key, answer, check in rows if key in wanted and crc32(answer) == check}

    def put(self, answers: Mapping[str, bytes]) -> None:
        cells = [cell for text, answer in answers.items() for cell in (_key(text), answer, crc32(answer))]
        self._run(f"INSERT OR REPLACE INTO answers VALUES {','.join(['(?, ?, ?)'] * len(answers))}", cells)

    def _run(self, statement: str, cells: list[Any]) -> list[Any]:
        if self._path is None:
            return []
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
                    database.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, answer BLOB, crc INT)")
                    return database.execute(statement, cells).fetchall()
            except sqlite3.OperationalError:  # locked, full or read-only
                pass
            except sqlite3.DatabaseError:
                self._path.unlink()
        return []


def _key(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=12).digest()
