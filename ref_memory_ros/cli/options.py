"""Options that several commands share."""

from typing import Annotated

import typer

from ref_memory_ros.core.errors import SettingsError

Detector = Annotated[
    str | None, typer.Option(help="auto, yolo, faster_rcnn, detr or none.", show_default="auto")
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Any other setting. May be repeated."),
]
Namespace = Annotated[str, typer.Option(help="The robot's ROS namespace.")]
Speaker = Annotated[str, typer.Option(help='Who is speaking, for names such as "my mug".')]
Words = Annotated[list[str], typer.Argument(metavar="TEXT", help="What a person would say.")]
Seed = Annotated[int, typer.Option(min=0, help="Seeds all that is random.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


def given_settings(assignments: list[str] | None, **options: object) -> dict[str, object]:
    """Collect the settings that the command line names, as unchecked text.

    Args:
        assignments: The words of `--set`, each NAME=VALUE. They beat `options`.
        options: Options that stand for settings. One that is None was not given.

    Raises:
        SettingsError: An assignment has no "=".
    """
    values = {name: str(value) for name, value in options.items() if value is not None}
    for assignment in assignments or []:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise SettingsError(f"--set takes NAME=VALUE; got '{assignment}'.")
        values[name.strip(" :")] = value.strip()
    return dict(values)
