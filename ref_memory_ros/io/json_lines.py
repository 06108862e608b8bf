"""Files of one JSON record a line."""

import json
from io import TextIOWrapper
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from ref_memory_ros.core.errors import InputError

RecordT = TypeVar("RecordT", bound=BaseModel)


def read_json_lines(path: Path, record: type[RecordT]) -> list[RecordT]:
    """Read each line that is not blank as a `record`, in any encoding that JSON allows.

    Raises:
        InputError: The file is unreadable or empty, or a line, which it names, is no such record.
    """
    try:
        with path.expanduser().open("rb") as file:
            lines = TextIOWrapper(file, json.detect_encoding(file.peek(4))).readlines()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text ({error}). Save it as UTF-8.") from error
    records = []
    for number, line in enumerate(lines, 1):
        try:
            records += [record.model_validate(json.loads(line.encode()))] if line.strip() else []
        except json.JSONDecodeError as error:
            fault = f"Invalid JSON: {error.msg}. Each line must be one whole JSON object."
            raise InputError(f"{path}, line {number}: {fault}") from None
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"])) or "Each line must be one whole JSON object"
            raise InputError(f"{path}, line {number}, {field}: {first['msg']}.") from None
    if not records:
        raise InputError(f"{path} is empty.")
    return records
