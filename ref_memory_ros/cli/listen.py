"""`ref-memory listen`."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ref_memory_ros.cli.options import Assignments, Namespace, Speaker, given_settings
from ref_memory_ros.cli.robot import Timeout
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.session import parse_settings
from ref_memory_ros.ros.bringup.main import ros_context
from ref_memory_ros.ros.bringup.processes import ros_arguments

if TYPE_CHECKING:
    from ref_memory_ros.speech.listener import Listener, Names


def listen(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[WAV]...", help="Sound files.", show_default="the microphone"),
    ] = None,
    only_print: Annotated[
        bool, typer.Option("--print", help="Print the words, and tell no robot. Needs no ROS.")
    ] = False,
    name: Annotated[
        list[str] | None, typer.Option(help="A further name to favour. May be repeated.")
    ] = None,
    wake_word: Annotated[str | None, typer.Option(help="Ignore speech without this.")] = None,
    speaker: Speaker = "",
    namespace: Namespace = "",
    timeout: Timeout = 60,
    assignments: Assignments = None,
) -> None:
    """Say what is in sound files, or at the microphone, to the running robot."""
    from ref_memory_ros.core.text import clean
    from ref_memory_ros.models.speech.loader import HearingSettings, load_listener

    given = given_settings(assignments, wake_word=wake_word, speaker_name=speaker or None)
    settings = parse_settings(HearingSettings, given)
    if not files and settings.audio_source == "topic":
        raise InputError("Only the node hears the audio topic. Use `ref-memory run --speech`.")
    if not files and settings.audio_source != "microphone":
        files = [Path(settings.audio_source)]
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        in_view: Names = tuple
        if not only_print:
            stack.enter_context(ros_context(ros_arguments(namespace)))
            from ref_memory_ros.ros.common.names_in_view import watch_names
            from ref_memory_ros.ros.tools import grounding_client

            in_view = watch_names().poll
        listener = load_listener(settings, lambda: [*map(clean, name or []), *in_view()])
        if not only_print and not files:
            from ref_memory_ros.ros.nodes.speech.say_subscription import following_say

            expect = listener.own_voice.expect
            stack.enter_context(following_say(lambda line: expect(line, time.monotonic())))
        for text in _from_files(listener, files) if files else _from_microphone(listener, stack):
            typer.echo(text)
            if not only_print:
                grounding = grounding_client.say(text, clean(settings.speaker_name), timeout)
                typer.echo(f"  {grounding.say or 'That asks for nothing.'}")


def _from_files(listener: "Listener", files: list[Path]) -> Iterator[str]:
    from ref_memory_ros.speech.audio import read_sound

    for path in files:  # A misspelt file is reported before the robot acts on any other.
        next(read_sound(path), None)
    for path in files:
        text = ""
        for text in listener.hear(read_sound(path)):
            yield text
        if not text:
            typer.echo(f"Heard nothing for the robot in {path}.", err=True)


def _from_microphone(listener: "Listener", stack: ExitStack) -> Iterator[str]:
    from ref_memory_ros.speech.microphone import microphone
    from ref_memory_ros.speech.streaming import StreamingListener

    live = stack.enter_context(closing(StreamingListener(listener)))
    device = stack.enter_context(microphone(listener.settings.microphone, live.put))
    typer.echo(f"Listening to {device}. Ctrl-C ends it.", err=True)
    return live.utterances()
