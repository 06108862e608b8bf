"""`ref-memory try`: a typed conversation about photos or a webcam's pictures, with no ROS."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
import typer
from PIL import Image

from ref_memory_ros.cli.options import Assignments, Speaker, given_settings
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.pictures import read_picture, to_jpeg
from ref_memory_ros.core.types import Picture

if TYPE_CHECKING:
    from ref_memory_ros.session import Session

Source = tuple[str, Callable[[], Picture]]
"""What to call a photo or a webcam, and the function that gives its picture."""

_LONGEST_SIDE = 1280  # The models read less than this, and masks cost more with each pixel.
_PICTURE_GAP_S = 100.0  # So long that nothing is tracked from one picture to the next.
_HINT = """\
Ask for a thing ("pick up my tea mug"), correct the answer ("no, object 3") or give a name
("call object 2 the spare"). An empty line goes to the next picture, and "quit" ends."""


def try_out(
    photos: Annotated[
        list[Path] | None, typer.Argument(help="Photos of the same things, in other places.")
    ] = None,
    webcam: Annotated[bool, typer.Option("--webcam", help="Take pictures instead.")] = False,
    webcam_device: Annotated[
        str | None, typer.Option(help="Which webcam: a number or a path.", show_default="0")
    ] = None,
    memory: Annotated[Path, typer.Option(help="Where names are kept.")] = Path("out/try.db"),
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The picture with numbered things.")
    ] = Path("out/try.jpg"),
    speaker: Speaker = "",
    assignments: Assignments = None,
) -> None:
    """Teach names for the things in your own photos or before your webcam, with no ROS."""
    output, photos = output.expanduser(), [each.expanduser() for each in photos or []]
    if output.suffix.lower() not in (".jpg", ".jpeg"):
        raise InputError(f"--output is {output}; it must end in .jpg.")
    if output.resolve() in [each.resolve() for each in photos]:
        raise InputError(f"{output} would be overwritten. Name another file with --output.")
    sources = _sources(photos, webcam_device or ("0" if webcam else None))
    for _, take in sources:
        take()  # A bad photo or a missing webcam is reported before the wait for the models.
    typer.echo("Loading the models.")

    from ref_memory_ros.session import Session

    with Session.open(memory, **given_settings(assignments)) as session:
        typer.echo(f"Names are kept in {memory}. Watch {output}, which is redrawn at each turn.")
        typer.echo(_HINT)
        with suppress(KeyboardInterrupt):
            _converse(session, sources, output, speaker)


def _sources(photos: list[Path], webcam_device: str | None) -> list[Source]:
    if bool(photos) == (webcam_device is not None):
        raise InputError("Give either some photos or --webcam, as in: ref-memory try a.jpg b.jpg")
    if webcam_device is None:
        return [(each.name, partial(read_picture, each)) for each in photos]
    from ref_memory_ros.io.webcam import take_picture

    return [("the webcam", partial(take_picture, webcam_device))]


def _converse(session: "Session", sources: list[Source], output: Path, speaker: str) -> None:
    """Talk about each picture until an empty line, and start over after the last."""
    from ref_memory_ros.conversation import Conversation

    conversation, lines = Conversation(session), _typed_lines()
    for number, (name, take) in enumerate(cycle(sources)):
        typer.echo(f"Looking at {name}.")
        rgb = _shrunk(take())
        session.observe(rgb, stamp_s=number * _PICTURE_GAP_S)
        _draw(session, rgb, None, output)
        typer.echo(conversation.respond("what do you see?", speaker).say)
        if number == 0 and _has_screen():
            typer.launch(str(output))
        for line in lines:
            if not line:
                break
            try:
                reply = conversation.respond(line, speaker)
            except InputError as refusal:
                typer.echo(str(refusal))
                continue
            _draw(session, rgb, reply.object_id, output)
            typer.echo(reply.say or 'That asks for nothing. Try "what can you do?".')
        else:
            return
        conversation.stop()  # A "no" about the next picture must not correct a command for this.


def _typed_lines() -> Iterator[str]:
    """The user's lines up to "quit" or the end. Piped ones are echoed, to read as if typed."""
    with suppress(ImportError):
        import readline  # noqa: F401  It gives `input` the arrow keys.
    while True:
        try:
            line = input("> ").strip()
        except EOFError:
            typer.echo()
            return
        if not sys.stdin.isatty():
            typer.echo(line)
        if line.lower() in ("quit", "exit"):
            return
        yield line


def _has_screen() -> bool:
    return sys.stdin.isatty() and any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def _shrunk(rgb: Picture) -> Picture:
    picture = Image.fromarray(rgb)
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return np.array(picture)


def _draw(session: "Session", rgb: Picture, target_id: int | None, output: Path) -> None:
    from ref_memory_ros.viz.overlay import annotate

    names = {each.id: session.names(each.id) for each in session.in_view}
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(to_jpeg(annotate(rgb, session.in_view, names, target_id), _LONGEST_SIDE))
