"""The study page of the docs, and readers of a study's files."""

import csv
import json
import re
import shlex
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "studies.md").read_text()


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def command(start):
    """The words after `ref-memory` of the page's one command that starts so."""
    (line,) = (each for each in examples("bash") if each.startswith(f"ref-memory {start}"))
    return shlex.split(line)[1:]


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def logged(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def files_holding(folder, *words):
    """The names of the files whose bytes have any of these words, in any letter case."""
    return {
        path.name
        for path in folder.rglob("*")
        if path.is_file()
        and any(each.lower().encode() in path.read_bytes().lower() for each in words)
    }
