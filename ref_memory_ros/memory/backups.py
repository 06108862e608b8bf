"""Backs up a memory file, never leaving half a copy, and restores a backup."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ref_memory_ros.core.errors import InputError, MemoryFileError
from ref_memory_ros.memory.store import Store


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to, which is renamed to `path` once the block succeeds.

    Raises:
        InputError: `path` exists already, or cannot be written.
    """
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
    """Copy the whole memory to the new file `path`.

    Raises:
        InputError: `path` exists already, or its folder cannot be written.
        MemoryFileError: The copy fails.
    """
    with new_file(path) as unfinished:
        store.copy_to(unfinished)


def restore(backup: Path, memory: Path) -> Path:
    """Make the file `memory` hold what `backup` does. No ID that either gave out is used again.

    Returns:
        A new file beside `memory`, which keeps what that held before.

    Raises:
        MemoryInUseError: A node or session has `memory` open.
        MemoryFileError: Either file cannot be used, or the backup is empty or damaged.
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
