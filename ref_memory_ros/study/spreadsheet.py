"""CSV files that a spreadsheet opens without running or rewriting what people typed."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path

# Some spreadsheets also start a new cell at a semicolon, a tab or a line break.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")
_NUMBER_OR_DATE = re.compile(r"(?i)\s*(?:[.$(]?\d[\d\s.,:/%)e+-]*|true|false)\s*")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write a table as UTF-8, with the mark by which Excel knows that encoding.

    Text that a spreadsheet would take for a formula, a number or a date gets an apostrophe in
    front. True and False become 1 and 0, and None or a missing column an empty cell.
    """
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows([_cell(row.get(name)) for name in columns] for row in rows)


def _cell(value: object) -> object:
    match value:
        case str():
            text = value.replace("\0", "")
            return f"'{text}" if _NUMBER_OR_DATE.fullmatch(text) else _FORMULA.sub("'", text)
        case bool():
            return int(value)
        case float():
            return round(value, 4)
        case datetime():
            return value.astimezone().isoformat(timespec="milliseconds")
    return value
