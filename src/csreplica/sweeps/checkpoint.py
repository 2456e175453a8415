"""Finished tasks, saved as they come in.

A checkpoint is an SQLite file, so a crash or a full disk loses at most the open transaction.
"""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from csreplica.sweeps.storage import differences

APPLICATION_ID = int.from_bytes(b"csrp")
FORMAT_VERSION = 1
SECONDS_BETWEEN_SAVES = 0.5
# The last is what a damaged schema gives.
DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class DamagedError(OSError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"checkpoint {path} is damaged; pass --overwrite to start it afresh")


class Checkpoint:
    """Each task's bytes, under its point of the grid."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._saved_at = database, 0.0
        self._unsaved: list[tuple[str, bytes]] = []

    def get(self, point: tuple[Any, ...]) -> bytes | None:
        task = json.dumps(point)
        row = self._database.execute("SELECT result FROM tasks WHERE task = ?", [task]).fetchone()
        return None if row is None else bytes(row[0])

    def add(self, point: tuple[Any, ...], result: bytes) -> None:
        self._unsaved.append((json.dumps(point), result))
        if time.monotonic() - self._saved_at > SECONDS_BETWEEN_SAVES:
            self.save()

    def save(self) -> None:
        with self._database:
            self._database.executemany("INSERT OR IGNORE INTO tasks VALUES (?, ?)", self._unsaved)
            sums = [(task, zlib.crc32(result)) for task, result in self._unsaved]
            self._database.executemany("INSERT OR IGNORE INTO sums VALUES (?, ?)", sums)
        self._unsaved, self._saved_at = [], time.monotonic()


def is_intact(database: sqlite3.Connection, path: Path) -> bool:
    """SQLite itself reads a last page that was cut short as zeros, and checks no stored bytes."""

    def value(query: str) -> Any:
        return database.execute(query).fetchone()[0]

    if path.stat().st_size % value("PRAGMA page_size") or value("PRAGMA integrity_check") != "ok":
        return False
    database.execute("CREATE TABLE IF NOT EXISTS sums (task TEXT PRIMARY KEY, crc INTEGER)")
    saved = database.execute("SELECT result, crc FROM tasks JOIN sums USING (task)")
    return all(isinstance(result, bytes) and zlib.crc32(result) == crc for result, crc in saved)


def was_a_checkpoint(path: Path) -> bool:
    """By its name or by the mark in its header. No other file is ever replaced."""
    with path.open("rb") as file:
        return path.suffix == ".checkpoint" or file.read(72)[68:] == APPLICATION_ID.to_bytes(4)


def take_over(
    database: sqlite3.Connection, path: Path, settings: dict[str, Any], overwrite: bool
) -> None:
    """Lock the file for this run, and start it or check that it belongs to these settings."""
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    with database:
        database.execute("BEGIN EXCLUSIVE")
        if database.execute("SELECT 1 FROM sqlite_master").fetchone() is None:
            database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            database.execute("CREATE TABLE settings (json TEXT)")
            database.execute("CREATE TABLE tasks (task TEXT PRIMARY KEY, result BLOB)")
            database.execute("INSERT INTO settings VALUES (?)", [json.dumps(settings)])
        if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise ValueError(f"checkpoint {path} was not made by csreplica")
        if (found := database.execute("PRAGMA user_version").fetchone()[0]) != FORMAT_VERSION:
            raise ValueError(f"checkpoint {path} has format version {found}; upgrade csreplica")
        if not is_intact(database, path):
            raise DamagedError(path)
        try:
            stored = json.loads(database.execute("SELECT json FROM settings").fetchone()[0])
        except (ValueError, TypeError):
            raise DamagedError(path) from None
        if changed := differences(stored, dict.fromkeys(stored) | settings):
            if not overwrite:
                raise ValueError(f"checkpoint {path} has other settings ({'; '.join(changed)})")
            database.execute("DELETE FROM tasks")
            database.execute("DELETE FROM sums")
            database.execute("UPDATE settings SET json = ?", [json.dumps(settings)])


def connect(path: Path, settings: dict[str, Any], overwrite: bool) -> sqlite3.Connection:
    with ExitStack() as on_failure:
        database = on_failure.enter_context(closing(sqlite3.connect(path, timeout=1)))
        try:
            take_over(database, path, settings, overwrite)
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 255
            if code in DAMAGE and was_a_checkpoint(path):
                raise DamagedError(path) from None
            raise
        on_failure.pop_all()
        return database


@contextmanager
def open_checkpoint(
    path: str | Path | None, settings: dict[str, Any], overwrite: bool = False
) -> Iterator[Checkpoint | None]:
    """Resume or start a checkpoint. One that is damaged or has other settings needs `overwrite`."""
    if path is None:
        yield None
        return
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        try:
            database = connect(path, settings, overwrite)
        except DamagedError:
            if not overwrite:
                raise
            path.unlink()
            database = connect(path, settings, overwrite)
        with closing(database):
            checkpoint = Checkpoint(database)
            try:
                yield checkpoint
            finally:
                checkpoint.save()
    except sqlite3.Error as error:
        busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        raise OSError(
            f"checkpoint {path}: {'another run is using it' if busy else error}"
        ) from None
