"""The connection to a memory file: one writer, transactions, and errors that name a remedy."""

import logging
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import filelock

from ref_memory_ros.core.errors import MemoryFileError, MemoryInUseError
from ref_memory_ros.memory.schema import FORMAT, upgrade

log = logging.getLogger(__name__)
_CHECKED_BYTES = 64 * 2**20
"""A file up to this size is checked whole when it is opened; a larger one as it is read."""
_REMEDIES = {
    ("disk is full", "No space", "I/O error"): "The disk is full or failing. Free some space",
    ("readonly", "Read-only", "Permission", "unable to open"): (
        "The file and its folder must be writable. Change that, or choose another place"
    ),
    ("malformed", "not a database", "decode", "no such"): (
        "It is damaged, or no memory file. Restore a copy, or choose another file"
    ),
    ("locked",): "Close the other program that has it open",
}


class _FileState(NamedTuple):
    """What shows whether the file has been replaced or overwritten."""

    inode: int
    changed_ns: int
    commits: int
    """Differs once another program has written through SQLite, which does no harm."""


class Database:
    """An SQLite memory file, locked against other sessions and upgraded to the present format.

    Opening it, and any use, raises MemoryFileError if the file is damaged, cannot be read or
    written, or has been removed or overwritten while in use.

    Args:
        path: The file, which is created if need be. With None, the database is temporary.
        copy_of: A file that a temporary database starts as a copy of. It may be in use.

    Attributes:
        name: What messages call it.
        file: Its absolute path; None if it is temporary.

    Raises:
        MemoryInUseError: Another node or session has `path` open.
    """

    def __init__(self, path: str | Path | None, copy_of: Path | None = None) -> None:
        self.name = str(path or copy_of or "the memory")
        self.file = None if path is None else Path(path).expanduser().resolve()
        self._expected: _FileState | None = None
        self._file_problem = ""
        self._is_checkpointed = self.file is None or not Path(f"{self.file}-wal").exists()
        with ExitStack() as opened, self._translate_errors():
            if self.file:
                self._lock(self.file, opened)
            # A database named "" spills to a temporary file what its cache cannot hold.
            temporary = ":memory:" if copy_of is None else ""
            self._connection = sqlite3.connect(
                self.file or temporary, isolation_level=None, check_same_thread=False
            )
            opened.callback(self._connection.close)
            if path is None and copy_of is not None:
                self._copy(copy_of.expanduser().resolve())
            self._connection.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
            )
            if self.file and self.file.stat().st_size <= _CHECKED_BYTES:
                self.check_whole()
            upgrade(self._connection, self.name)
            # In a write-ahead log, a commit that skips the flush cannot harm an earlier one.
            self._connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 20000;"
            )
            self._opened, self._expected = opened.pop_all(), self._state()

    def close(self) -> None:
        """Close the connection and release the lock.

        If the file was removed while in use, its content is first rescued to a new file.
        """
        with self._opened, suppress(MemoryFileError):
            self._check_in_place()
        self._expected = None

    @property
    def changes(self) -> int:
        """How many rows have been written since it was opened."""
        return self._connection.total_changes

    def copy_to(self, file: Path) -> None:
        """Write the whole database to an empty or new file, which needs no log file beside it."""
        with self._translate_errors(), closing(sqlite3.connect(file)) as copy:
            self._connection.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")

    def replace_with(self, other: "Database") -> None:
        """Replace the whole content with that of `other`, in one transaction."""
        with self._translate_errors():
            other._connection.backup(self._connection)
        self._checkpoint()

    def check_whole(self) -> None:
        """Run SQLite's check of the whole file, and raise MemoryFileError if it is damaged."""
        ((verdict,),) = self._read("PRAGMA quick_check(1)")
        if verdict != "ok":
            raise self._fault(f"malformed ({verdict.splitlines()[-1]})")

    def check_erased(self) -> None:
        """Raise MemoryFileError if what has been erased is still in the file or its log."""
        if not self._is_checkpointed:
            self._check_in_place()
            self._checkpoint()
        if not self._is_checkpointed:
            raise MemoryFileError(
                f"The robot no longer knows it, but it is still in {self.name}, since another "
                "program is reading that or the disk is full. Put that right, and forget again."
            )

    @contextmanager
    def transaction(self, flush: bool = True) -> Iterator[None]:
        """Open a transaction, whose writes all happen or none does. A nested one joins the outer.

        It outlasts a crash of the process. With `flush` it outlasts a power cut too.
        """
        with self._translate_errors():
            if self._connection.in_transaction:
                yield
                return
            self._check_in_place()
            flush, changes = flush and self.file is not None, self._connection.total_changes
            self._connection.execute(f"PRAGMA synchronous = {'FULL' if flush else 'NORMAL'}")
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield
            self._note_own_changes()
        if flush and self._connection.total_changes > changes:
            self._checkpoint()

    def _read(self, sql: str, *values: object) -> list[Any]:
        with self._translate_errors():
            if not self._connection.in_transaction:
                self._check_in_place()
            return self._connection.execute(sql, values).fetchall()

    def _write(self, sql: str, *values: object) -> int:
        """Run one statement, and give the ID of the row if it inserts one."""
        with self.transaction():
            return self._connection.execute(sql, values).lastrowid or 0

    def _checkpoint(self) -> None:
        """Move the write-ahead log into the file.

        A copy of that one file is then whole, and what was erased is in neither.
        """
        try:
            is_busy = self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            # The first write to an empty log is flushed, which must not fall to a command.
            self._connection.execute(f"PRAGMA user_version = {FORMAT}")
        except sqlite3.Error as error:
            log.warning("%s The last change is safe in %s-wal.", self._fault(error), self.name)
            is_busy = True
        self._note_own_changes()
        self._is_checkpointed = not is_busy

    def _state(self) -> _FileState | None:
        if self.file is None or not self.file.exists():
            return None
        status = self.file.stat()
        (commits,) = self._connection.execute("PRAGMA data_version").fetchone()
        return _FileState(status.st_ino, status.st_mtime_ns, commits)

    def _note_own_changes(self) -> None:
        if self._expected and (now := self._state()) and now.inode == self._expected.inode:
            self._expected = now

    def _check_in_place(self) -> None:
        """Raise MemoryFileError if the file has been removed, replaced or overwritten.

        SQLite would carry on, and its log would be written into whatever has the file's name.
        """
        if self._expected and not self._file_problem:
            try:
                now = self._state()
            except sqlite3.DatabaseError:
                now = self._expected._replace(changed_ns=0)
            if now is None or now.inode != self._expected.inode:
                self._file_problem = f"was removed or replaced while in use. {self._rescue()}"
            elif (
                now.changed_ns != self._expected.changed_ns
                and now.commits == self._expected.commits
            ):
                self._file_problem = "was overwritten while in use, and is left as it is now."
                with suppress(FileNotFoundError):
                    os.truncate(f"{self.file}-wal", 0)
            else:
                self._expected = now
        if self._file_problem:
            raise MemoryFileError(
                f"{self.name} {self._file_problem} Start again to use what is there."
            )

    def _rescue(self) -> str:
        rescued = Path(f"{self.file}.rescued-{time.strftime('%Y%m%d-%H%M%S')}")
        with self._translate_errors():
            self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            rescued.parent.mkdir(parents=True, exist_ok=True)
        self.copy_to(rescued)
        log.warning("%s is gone. All that it held is in %s.", self.name, rescued)
        return f"All that it held is in {rescued}."

    def _lock(self, file: Path, opened: ExitStack) -> None:
        if file.is_dir():
            raise MemoryFileError(f"{self.name} is a folder. Name a file, such as memory.db.")
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.exists() and not os.access(file, os.W_OK):
            raise self._fault("Read-only file")
        try:
            opened.enter_context(filelock.FileLock(f"{file}.lock", timeout=0, thread_local=False))
        except filelock.Timeout:
            raise MemoryInUseError(
                f"{self.name} is in use by another node or Session. Stop that one first."
            ) from None

    def _copy(self, file: Path) -> None:
        self._connection.execute(f"PRAGMA cache_size = -{_CHECKED_BYTES // 1024}")
        # To read by way of a log, SQLite has to make files beside this one. With no log, nobody
        # has the file open, and a full or read-only disk is no obstacle.
        log_file = Path(f"{file}-wal")
        is_open = log_file.exists()
        how = "mode=rw" if is_open else "immutable=1"
        with closing(sqlite3.connect(f"{file.as_uri()}?{how}", uri=True)) as original:
            original.backup(self._connection)
        if log_file.exists() and not is_open:  # A robot has started meanwhile.
            self._copy(file)

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            raise self._fault(error) from error

    def _fault(self, cause: object) -> MemoryFileError:
        said = str(cause)
        remedies = [text for signs, text in _REMEDIES.items() if any(s in said for s in signs)]
        return MemoryFileError(". ".join([f"Cannot use {self.name}: {said}", *remedies[:1]]) + ".")
