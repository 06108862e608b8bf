"""Commands that need no ROS."""

from pathlib import Path
from typing import Annotated, get_args

import typer

from ref_memory_ros.cli.options import Assignments, Detector, Speaker, Words, given_settings
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.nodes import NodeSettings
from ref_memory_ros.core.settings.session import parse_settings
from ref_memory_ros.core.tagging import TaggerName


def ground(
    picture: Annotated[Path, typer.Argument(help="A photo of some things.")],
    text: Words,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="The annotated picture.", show_default="NAME-grounded.png"
        ),
    ] = None,
    memory: Annotated[Path | None, typer.Option(help="A memory file to use and add to.")] = None,
    correct: Annotated[
        int | None, typer.Option(metavar="ID", help="Teach that the text means this object.")
    ] = None,
    depth: Annotated[Path | None, typer.Option(help="Aligned depth: 16 bit, millimetres.")] = None,
    intrinsics: Annotated[
        tuple[float, float, float, float] | None, typer.Option(metavar="FX FY CX CY")
    ] = None,
    speaker: Speaker = "",
    detector: Detector = None,
    assignments: Assignments = None,
) -> None:
    """Find what a text means in one picture, and write the picture with the answer drawn on it."""
    from PIL import Image

    from ref_memory_ros.conversation import Conversation
    from ref_memory_ros.core.pictures import read_picture
    from ref_memory_ros.io.rgbd_files import read_depth_m
    from ref_memory_ros.session import Session
    from ref_memory_ros.viz.overlay import annotate

    output = output.expanduser() if output else Path(f"{picture.stem}-grounded.png")
    if output.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InputError(f"--output is {output}; it must end in .png or .jpg.")
    rgb, depth_m = read_picture(picture.expanduser()), read_depth_m(depth) if depth else None
    with Session.open(memory, **given_settings(assignments, detector=detector)) as session:
        seen, conversation = session.observe(rgb, depth_m, intrinsics), Conversation(session)
        reply = conversation.respond(" ".join(text), speaker)
        if correct is not None:
            reply = conversation.correct(correct)
        names = {each.id: session.names(each.id) for each in seen}
    typer.echo(reply.say or "That asks for nothing.")
    if reply.answer and not reply.corrected:
        for object_id, chance in reply.answer.ranking[:5]:
            why = reply.answer.evidence[object_id]
            recalled = f'  memory {why.memory:.2f} "{why.recalled}"' if why.recalled else ""
            typer.echo(f"  object {object_id}: {chance:6.1%}  vision {why.visual:.3f}{recalled}")
    output.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(annotate(rgb, seen, names, reply.object_id)).save(output)
    typer.echo(f"Wrote {output}")


def download(
    detector: Detector = None,
    speech: Annotated[bool, typer.Option("--speech", help="Whisper too.")] = False,
    benchmarks: Annotated[
        bool, typer.Option("--benchmarks", help="What only benchmarks and tests use, too.")
    ] = False,
    assignments: Assignments = None,
) -> None:
    """Fetch and convert the models now, so that later runs need no network."""
    from ref_memory_ros.models.dialogue.loader import LazyDialogueModels
    from ref_memory_ros.models.loader import Models

    settings = parse_settings(NodeSettings, given_settings(assignments, detector=detector))
    models = Models(settings)
    models.detector()
    models.segmenter()
    for load in (
        models.pictures,
        models.crops,
        models.instances,
        models.captions,
        models.sentences,
    ):
        load()
    for name in get_args(TaggerName):
        models.tagger(name)
    describer = settings.describer or ("shipped" if benchmarks else "")
    dialogue = LazyDialogueModels(settings.model_copy(update={"describer": describer}))
    dialogue.finder()
    dialogue.describer()
    if speech:
        from ref_memory_ros.models.speech.whisper import Whisper

        Whisper(models.runtime, settings.whisper_model)
    if benchmarks:
        from ref_memory_ros.benchmarks.speech.synthetic_voices import VOICES, download_voice
        from ref_memory_ros.benchmarks.speed.baseline import download_processors

        download_processors()
        for voice in VOICES:
            download_voice(voice)
    typer.echo("The models are ready.")
