"""What `ref-memory doctor` reports."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """One line of the report: what was checked, and how it is."""

    subject: str
    verdict: Literal["ok", "note", "fault"]
    text: str
    """For a fault, the cause and what to do."""
