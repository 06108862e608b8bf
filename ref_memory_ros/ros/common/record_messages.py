"""Converts between messages and plain records that have the same names and fields."""

from array import array
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from ref_memory_ros import msg


def record_message(record: Any) -> Any:
    """Convert a dataclass to the message of its name, with all the records inside it."""
    if is_dataclass(record):
        values = {each.name: record_message(getattr(record, each.name)) for each in fields(record)}
        return getattr(msg, type(record).__name__)(**values)
    if isinstance(record, bytes):
        return array("B", record)
    return list(map(record_message, record)) if isinstance(record, list | tuple) else record


def message_fields(message: Any) -> Any:
    """Convert a message to a dict, with all the messages inside it. A `uint8[]` becomes bytes."""
    if hasattr(message, "get_fields_and_field_types"):
        names = message.get_fields_and_field_types()
        return {name: message_fields(getattr(message, name)) for name in names}
    if isinstance(message, array) and message.typecode == "B":
        return message.tobytes()
    if isinstance(message, array | np.ndarray):
        return message.tolist()
    return list(map(message_fields, message)) if isinstance(message, list) else message
