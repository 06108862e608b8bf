"""`ref-memory memory`: look into a memory file, and change it."""

import json
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ref_memory_ros.cli.options import AsJson, Namespace
from ref_memory_ros.core.errors import InputError, MemoryInUseError
from ref_memory_ros.core.settings.nodes import RobotSettings
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.memory import archive, backups, edit_requests, listing
from ref_memory_ros.memory.store import Store
from ref_memory_ros.study.spreadsheet import write_csv

app = typer.Typer(help="Look into the memory, and change it.", no_args_is_help=True)

_DEFAULT = Path(RobotSettings().memory_file)
_LARGEST_ID = 2**63 - 1
_EXPRESSION_COLUMNS = ("object_id", "label", "text", "speaker", "origin", "time")
_OTHER_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".tsv")
Memory = Annotated[Path, typer.Option(help="The memory file.")]
ObjectId = Annotated[int, typer.Argument(min=1, max=_LARGEST_ID)]
Robot = Annotated[bool, typer.Option("--robot", help="Ask the running robot, not the file.")]
Timeout = Annotated[float, typer.Option(min=0, help="Seconds to wait for the robot.")]


@app.command("list")
def list_objects(memory: Memory = _DEFAULT, as_json: AsJson = False) -> None:
    """Every object, with its names."""
    with _snapshot(memory) as store:
        objects = listing.summaries(store, parse_mention)
    if as_json:
        typer.echo(json.dumps({"objects": objects}))
    else:
        _print(objects, "id", "names", "label", "last_seen_s", "uncertain_with")


@app.command()
def show(
    object_id: ObjectId,
    memory: Memory = _DEFAULT,
    picture: Annotated[Path | None, typer.Option(help="Write its newest view as a JPEG.")] = None,
    as_json: AsJson = False,
) -> None:
    """One object, and all that has been said of it."""
    with _snapshot(memory) as store:
        details, jpeg = listing.details(store, object_id, parse_mention)
    if picture:
        with backups.new_file(picture) as unfinished:
            unfinished.write_bytes(jpeg)
    if as_json:
        typer.echo(json.dumps(details))
    else:
        _print([details], "id", "label", "last_seen_s", "center_m", "views", "uncertain_with")
        _print(details["expressions"], "text", "speaker", "origin", "time_s")


@app.command()
def forget(
    object_id: Annotated[int | None, typer.Argument(min=1, max=_LARGEST_ID)] = None,
    text: Annotated[str | None, typer.Option(help="Only this expression of the object.")] = None,
    speaker: Annotated[str | None, typer.Option(help="Only what this speaker said.")] = None,
    memory: Memory = _DEFAULT,
    robot: Robot = False,
    namespace: Namespace = "",
    timeout: Timeout = 60,
) -> None:
    """Erase an object, one of its expressions, or all that a speaker said. There is no undo.

    A speaker is erased from the study logs too.
    """
    if "" in (text, speaker):  # An unset shell variable must not erase the whole object.
        raise InputError("--text and --speaker may not be empty. Nothing has changed.")
    fields = {"object_id": object_id or 0, "text": text or "", "speaker": speaker or ""}
    _edit("forget", fields, memory, robot, namespace, timeout)


@app.command()
def merge(
    keep_id: ObjectId,
    drop_id: ObjectId,
    memory: Memory = _DEFAULT,
    robot: Robot = False,
    namespace: Namespace = "",
    timeout: Timeout = 60,
) -> None:
    """Make one object of two that are the same thing. The first keeps its ID."""
    _edit("merge", {"keep_id": keep_id, "drop_id": drop_id}, memory, robot, namespace, timeout)


@app.command()
def reset(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    memory: Memory = _DEFAULT,
    robot: Robot = False,
    namespace: Namespace = "",
    timeout: Timeout = 60,
) -> None:
    """Erase every object and expression. No ID is used again. There is no undo."""
    whose = "the running robot's memory" if robot or namespace else _existing(memory)
    if not yes:
        typer.confirm(f"Erase everything in {whose}? (--yes skips this question.)", abort=True)
    _edit("reset", {}, memory, robot, namespace, timeout)


@app.command()
def export(
    output: Annotated[Path | None, typer.Argument(help="A new file; else standard output.")] = None,
    memory: Memory = _DEFAULT,
) -> None:
    """Write the whole memory as JSON or, to a .csv file, a table of what things were called."""
    suffix = output.suffix.lower() if output else ""
    if suffix in _OTHER_SPREADSHEETS:
        raise InputError(f"Cannot write {suffix}. Name a .csv file, which a spreadsheet opens.")
    with _snapshot(memory) as store:
        if output is None:
            sys.stdout.buffer.writelines(archive.export_json(store))
            typer.echo()
            return
        with backups.new_file(output) as unfinished:
            if suffix == ".csv":
                write_csv(unfinished, _EXPRESSION_COLUMNS, _expression_rows(store))
            else:
                with unfinished.open("wb") as file:
                    file.writelines(archive.export_json(store))
    typer.echo(f"Wrote {output}")


@app.command()
def backup(
    output: Annotated[Path, typer.Argument(help="A new file.")], memory: Memory = _DEFAULT
) -> None:
    """Copy the memory to a file. This is safe while the robot runs."""
    with _snapshot(memory) as store:
        backups.back_up(store, output)
    typer.echo(f"Wrote {output}")


@app.command()
def restore(
    source: Annotated[Path, typer.Argument(help="What `backup` wrote.")], memory: Memory = _DEFAULT
) -> None:
    """Put a backup in the memory's place, and keep what was there. Stop the robot first."""
    if not source.expanduser().is_file():
        raise InputError(f"There is no backup {source}. Nothing has changed.")
    typer.echo(f"Restored. What was there before is in {backups.restore(source, memory)}.")


@app.command("import")
def import_objects(
    source: Annotated[Path, typer.Argument(help="The JSON that `export` wrote.")],
    memory: Memory = _DEFAULT,
) -> None:
    """Add the objects of an export. In a new file they keep their IDs."""
    checked = archive.read_archive(source)
    with closing(Store(memory)) as store:
        ids = archive.import_archive(store, checked)
    shift = max((new - old for old, new in ids.items()), default=0)
    moved = f" The file had used IDs up to {shift}, so each is that much higher." if shift else ""
    typer.echo(f"Imported {len(ids)} objects.{moved}")


def _expression_rows(store: Store) -> Iterator[dict[str, object]]:
    """A row for each expression, and one for each object that has none."""
    for object_id, last in store.sightings().items():
        thing = {"object_id": object_id, "label": last.label}
        said = [
            {"text": each.text, "speaker": each.speaker, "origin": each.origin}
            | {"time": datetime.fromtimestamp(each.time_s)}
            for each in store.expressions(object_id)
        ]
        yield from (thing | each for each in said or [{}])


def _existing(memory: Path) -> Path:
    if not memory.expanduser().is_file():
        raise InputError(f"There is no memory file {memory}. Name one with --memory.")
    return memory


@contextmanager
def _snapshot(memory: Path) -> Iterator[Store]:
    with closing(Store(None, copy_of=_existing(memory))) as store:
        yield store


def _edit(
    name: str, fields: dict[str, Any], memory: Path, robot: bool, namespace: str, timeout_s: float
) -> None:
    if robot or namespace:
        from ref_memory_ros.ros.tools import memory_client

        typer.echo(memory_client.edit(name, namespace, timeout_s, **fields))
        return
    from ref_memory_ros.session import Session

    try:
        session = Session.open(_existing(memory))
    except MemoryInUseError:
        # Whichever robot answers might hold another file, so the user has to choose that way.
        raise MemoryInUseError(
            f"{memory} is in use. If a robot holds it, add --robot (and its --namespace) to ask "
            "that robot."
        ) from None
    with session:
        typer.echo(getattr(edit_requests, name)(session, **fields))


def _print(rows: list[dict[str, Any]], *columns: str) -> None:
    table = Table(*(name.removesuffix("_s").replace("_", " ") for name in columns))
    for row in rows:
        table.add_row(*(Text(_cell(name, row[name])) for name in columns))
    Console().print(table)


def _cell(name: str, value: Any) -> str:
    if name.endswith("_s"):
        return f"{datetime.fromtimestamp(value):%Y-%m-%d %H:%M}"
    if isinstance(value, list | tuple):
        return ", ".join(f"{each:.3f}" if isinstance(each, float) else str(each) for each in value)
    return "" if value is None else str(value)
