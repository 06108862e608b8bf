"""Crashes and bad disks, for test_durability.py.

It is a process of its own, with no model loaded, so that it can fork quickly and safely. It drives
the parts that `Session.ground` and `Session.correct` write through, with constant embeddings.
"""

import itertools
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from ref_memory_ros.cli.memory import app
from ref_memory_ros.core.errors import MemoryFileError, RefMemoryError
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.memory.corrections import Asked
from ref_memory_ros.memory.memory import Memory
from ref_memory_ros.memory.store import Store

GUESSED, MEANT = 1, 2


def opened(path):
    embeddings = {"model": np.full(1152, 1152**-0.5, np.float32)}
    return closing(Memory(path, Settings(), parse_mention, lambda _: embeddings, time.time))


def ask(memory, text):
    answer_id = memory.corrections.next_id()
    memory.corrections.add(answer_id, Asked(text, "ana", None, GUESSED), learn=True)
    return answer_id


def teach(memory, text):
    memory.corrections.correct(ask(memory, text), MEANT, anew=False)


def taught(path):
    with closing(Store(None, copy_of=path)) as store:
        return {said.text for said in store.expressions(MEANT) if said.origin == "taught"}


def kills(path, count):
    """Each kill may fall in opening, recovering, a guess, a correction or a checkpoint."""
    path, chance, lost, total, torn = Path(path), random.Random(0), 0, 0, 0
    for run in range(int(count)):
        heard, told = os.pipe()
        if (child := os.fork()) == 0:
            try:
                with opened(path) as memory:
                    for turn in itertools.count():
                        teach(memory, f"name {run} {turn}")
                        os.write(told, f"name {run} {turn}\n".encode())
            finally:
                os._exit(1)
        os.close(told)
        with os.fdopen(heard) as pipe:
            first = pipe.readline() if run % 4 else ""
            time.sleep(chance.uniform(0, 0.04))
            os.kill(child, signal.SIGKILL)
            assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
            acknowledged = set((first + pipe.read()).splitlines())
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        with opened(path) as memory:
            names = {said.text for said in memory.expressions.of(MEANT)}
            guesses = {e.text for e in memory.expressions.of(GUESSED) if e.origin == "assumed"}
            lost, total = lost + len(acknowledged - names), total + len(acknowledged)
            torn += len(guesses & names)
            if len(names) > 500:
                memory.maintenance.forget(None, None, "ana")
    assert total and not torn
    print(f"{count} kills, {lost} lost of {total} acknowledged corrections")


def full_disk(source, disk):
    path, ballast = Path(shutil.copy(source, disk)), Path(disk, "ballast")
    ballast.write_bytes(bytes(500_000))
    acknowledged = taught(path)
    with opened(path) as memory:
        with pytest.raises(MemoryFileError, match=r"disk is full.*Free some space"):
            for turn in range(1000):
                teach(memory, f"name {turn}")
                acknowledged.add(f"name {turn}")
        assert turn > 0 and taught(path) == acknowledged
        assert {said.text for said in memory.expressions.names(MEANT)} == acknowledged
        answer_id = ask(memory, "one more")
        ballast.unlink()
        memory.corrections.correct(answer_id, MEANT, anew=False)
    assert taught(path) == acknowledged | {"one more"}
    print("nothing lost")


def full_disk_export(source, disk):
    path, ballast = Path(shutil.copy(source, disk)), Path(disk, "ballast")
    whole = memory_command("export", "--memory", path)
    with pytest.raises(OSError, match="No space"):
        ballast.write_bytes(bytes(2_000_000))
    assert memory_command("export", "--memory", path) == whole
    for command in ("export", "backup"):
        with pytest.raises(RefMemoryError, match=r"No space|disk is full"):
            memory_command(command, Path(disk, "out"), "--memory", path)
        assert set(Path(disk).iterdir()) == {path, ballast}
    ballast.unlink()
    memory_command("export", Path(disk, "out"), "--memory", path)
    assert Path(disk, "out").read_text() == whole.strip()
    print("nothing lost")


def memory_command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


def read_only_disk(source, disk):
    """A mount, since file permissions do not hold root back."""
    path = Path(shutil.copy(source, disk))
    with opened(path) as memory:
        teach(memory, "the last name")
    before = path.read_bytes()
    subprocess.run(["mount", "-o", "remount,bind,ro", disk], check=True)
    for each in (path, Path(disk, "new.db"), Path(disk, "new folder", "new.db")):
        with pytest.raises(MemoryFileError, match="must be writable"):
            Store(each)
    assert "the last name" in taught(path) and path.read_bytes() == before
    print("nothing lost")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
