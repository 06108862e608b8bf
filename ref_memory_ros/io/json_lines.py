"""Text files as editors and shells save them, and files of one JSON record a line."""

import codecs
import re
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from ref_memory_ros.core.errors import InputError

RecordT = TypeVar("RecordT", bound=BaseModel)


def read_text(path: Path) -> str:
    """UTF-8 with or without a byte order mark, or the UTF-16 that PowerShell's `>` writes."""
    try:
        data = path.expanduser().read_bytes()
        is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return data.decode("utf-16" if is_wide else "utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text ({error}). Save it as UTF-8.") from error


def read_json_lines(path: Path, record: type[RecordT]) -> list[RecordT]:
    """At least one record, or an InputError that names the line at fault."""
    records = []
    # Not splitlines, which also cuts at separators that JSON allows in a string.
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(path)), 1):
        try:
            # Files that were joined have a byte order mark in the middle.
            records += [record.model_validate_json(line.lstrip("\ufeff"))] if line.strip() else []
        except ValidationError as error:
            fault = error.errors()[0]
            field = ".".join(map(str, fault["loc"])) or "record"
            is_cut = fault["type"] in ("json_invalid", "model_type")
            hint = " Each line must be one whole JSON object." if is_cut else ""
            raise InputError(f"{path}, line {number}, {field}: {fault['msg']}.{hint}") from None
    if not records:
        raise InputError(f"{path} is empty.")
    return records
