"""Copies of a memory that are whole or not there at all, and putting one back."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ref_memory_ros.core.errors import InputError, MemoryFileError
from ref_memory_ros.memory.store import Store


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """A path to write to. The file gets its own name only once it is complete."""
    file = path.expanduser()
    if file.exists():
        raise InputError(f"{path} exists already. Name a new file.")
    try:
        with TemporaryDirectory(prefix=".ref-memory-", dir=file.parent) as scratch:
            yield Path(scratch, file.name)
            Path(scratch, file.name).rename(file)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. No file was left.") from error


def back_up(store: Store, path: Path) -> None:
    with new_file(path) as unfinished:
        store.copy_to(unfinished)


def restore(backup: Path, memory: Path) -> Path:
    """Make `memory` hold what `backup` does, and give the file that keeps what it held before.

    No ID that either has given out is used again. Raises MemoryInUseError if a robot holds it.
    """
    with closing(Store(None, copy_of=backup)) as wanted, closing(Store(memory)) as present:
        wanted.check_whole()
        if not backup.expanduser().stat().st_size:
            raise MemoryFileError(f"{backup} is empty, so it is no backup. Nothing has changed.")
        earlier = Path(f"{present.file}.before-{time.strftime('%Y%m%d-%H%M%S')}")
        back_up(present, earlier)
        used = present.used_ids()
        wanted.set_used_ids({name: max(used[name], own) for name, own in wanted.used_ids().items()})
        present.replace_with(wanted)
    return earlier
