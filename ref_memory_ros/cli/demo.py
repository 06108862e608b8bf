"""Commands that need the simulator."""

import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.options import Assignments, Detector, Seed, given_settings
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.nodes import NodeSettings
from ref_memory_ros.core.settings.session import parse_settings
from ref_memory_ros.ros.bringup import sandbox
from ref_memory_ros.ros.bringup.main import ros_context
from ref_memory_ros.ros.bringup.processes import ros_arguments, running, supervise

Scans = Annotated[Path | None, typer.Option(help="A folder of scans.")]


def demo(
    interactive: Annotated[
        bool, typer.Option("--interactive", help="Play no story; serve the console until Ctrl-C.")
    ] = False,
    robot: Annotated[str, typer.Option(help="baxter, panda or ur5.")] = "baxter",
    objects: Scans = None,
    seed: Seed = 0,
    output: Annotated[Path, typer.Option(help="Where the animation goes.")] = Path("out/demo.gif"),
    detector: Detector = None,
    assignments: Assignments = None,
) -> None:
    """A simulated robot learns from one person which mug is meant, and brings it to another."""
    if output.suffix.lower() not in (".gif", ".webp"):
        raise InputError(f"--output is {output}; it must end in .gif or .webp.")
    domain = sandbox.enter_private_domain()
    with tempfile.TemporaryDirectory() as folder:
        given = given_settings(
            assignments, scans_folder=objects, scene_seed=seed, detector=detector
        )
        values = sandbox.simulated_parameters(str(given.get("robot", robot)))
        values |= {"memory_file": str(Path(folder, "memory.db"))} | given
        settings = parse_settings(NodeSettings, values).model_dump()
        overrides = {name: settings[name] for name in values} | {"use_sim_time": True}
        remappings = sandbox.simulated_remappings(settings)
        arguments = ros_arguments(overrides=overrides, remappings=remappings)
        if interactive:
            typer.echo(f"The nodes are on localhost, in ROS_DOMAIN_ID={domain}.")
            with suppress(KeyboardInterrupt), running(sandbox.DEMO_NODES, arguments) as nodes:
                raise typer.Exit(supervise(sandbox.DEMO_NODES, nodes))
        else:
            _play([*arguments, "--log-level", "error"], output.expanduser())


def _play(arguments: list[str], output: Path) -> None:
    from ref_memory_ros.ros.tools.demo.actors import Actors
    from ref_memory_ros.ros.tools.demo.story import play

    typer.echo("Starting the simulator and the nodes.")
    with ros_context(arguments), closing(Actors(typer.echo)) as actors:
        try:
            play(actors, arguments)
        finally:
            for path in actors.film.save(output):
                typer.echo(f"Wrote {path}")


def pictures(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    count: Annotated[int, typer.Option(min=2, help="How many pictures.")] = 256,
    objects: Scans = None,
    seed: Seed = 0,
) -> None:
    """Write labelled simulator pictures in Ultralytics' format, to train a detector on."""
    from ref_memory_ros.sim.dataset import write_dataset
    from ref_memory_ros.sim.generated import generate_items
    from ref_memory_ros.sim.scans import load_scans

    items = load_scans(objects.expanduser()) if objects else generate_items(seed, 48, 12)
    typer.echo(f"Wrote {write_dataset(folder.expanduser(), items, count, seed)}")
