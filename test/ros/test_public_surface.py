"""The public surface is a promise: it may grow, and nothing in public_surface.txt may change.

To promise what has been added, run these tests with REF_MEMORY_PIN=1. That only ever adds lines.
"""

import dataclasses
import inspect
import os
import pkgutil
from pathlib import Path
from typing import get_args

import pytest
import typer.main
from hosted import hosted

from ref_memory_ros.cli.main import app
from ref_memory_ros.conversation import Conversation, Reply
from ref_memory_ros.core import errors
from ref_memory_ros.core.settings.nodes import NodeSettings
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import SeenObject
from ref_memory_ros.grounding.dialogue.plural_references import Reference
from ref_memory_ros.grounding.types import Answer, Evidence, Status
from ref_memory_ros.identity.records import Sighting
from ref_memory_ros.language.intent import Intent, Kind
from ref_memory_ros.memory.records import Expression, Origin
from ref_memory_ros.memory.study_log import LogLine
from ref_memory_ros.ros.nodes.grounding.node import GroundingNode
from ref_memory_ros.ros.nodes.perception.node import PerceptionNode
from ref_memory_ros.ros.nodes.pick.node import PickNode
from ref_memory_ros.session import Session

PINNED = Path(__file__).with_name("public_surface.txt")
ROOT = Path(__file__).parents[2]
NOT_OURS = ("rcl_interfaces", "type_description_interfaces", "lifecycle_msgs", "tf2_msgs")
METHODS = {
    Session: "open close observe add_missed add_object recognise ground ground_all hear correct "
    "deny name unname undo expressions names written_names forget merge reset",
    Conversation: "__init__ respond correct click stop note_held note_placed",
}
FIELDS = {
    Session: "in_view",
    SeenObject: "id box label uncertain position",
    Answer: "id text status ranking object_id evidence last_seen",
    Evidence: "visual memory recalled",
    Sighting: "time_s box center_m",
    Reference: "span answer object_ids",
    Expression: "text speaker origin time_s",
    Reply: "say intent answer object_id corrected target halts moves places relation point_m",
    Intent: "kind mention",
}
IN_THE_RELEASED_DOCS = [
    "session:Session",
    "conversation:Conversation",
    "core.errors:RefMemoryError",
    "core.pick_settings:PickSettings",
    "manipulation.arm:Arm",
    "manipulation.baxter:BaxterArm",
    "manipulation.pick:Picker",
    "manipulation.sighting:Sighting",
    "perception.proposals:propose",
    "sim.generated:generate_items",
    "sim.generated:make_item",
    "sim.link:SimulatedLink",
    "sim.scans:load_scans",
    "sim.world:World",
]


def python():
    for owner, names in METHODS.items():
        for name in names.split():
            label = f"{owner.__module__.split('.')[1]}.{owner.__name__}.{name}"
            given = inspect.signature(getattr(owner, name)).parameters.values()
            given = [each.replace(annotation=each.empty) for each in given if each.name != "self"]
            needed = [each.name for each in given if str(each) == each.name]
            yield f"{label} needs ({', '.join(needed)})"
            for place, each in enumerate(given, 1):
                is_placed = each.kind == each.POSITIONAL_OR_KEYWORD
                yield f"{label} takes {each}" + f" at {place}" * is_placed
    for owner, names in FIELDS.items():
        present = {*dir(owner), *getattr(owner, "__dataclass_fields__", ())}
        yield from (f"{owner.__name__}.{name}" for name in names.split() if name in present)
    for name, values in (("status", Status), ("origin", Origin), ("intent", Kind)):
        yield from (f"{name} {value}" for value in get_args(values))
    for name, error in inspect.getmembers(errors, inspect.isclass):
        yield from (f"{name} is a {base.__name__}" for base in error.__mro__[1:-3])


def study_log():
    return (field.name for field in dataclasses.fields(LogLine))


def settings():
    for name, field in NodeSettings.model_fields.items():
        yield f"{name} {type(field.default).__name__}"
        if name in Settings.model_fields:
            yield f"{name} in Session.open"
        yield from (f"{name} = {each}" for each in get_args(field.annotation) if type(each) is str)


def commands(command=None, name="ref-memory"):
    command = command or typer.main.get_command(app)
    yield f"{name} needs ({', '.join(each.name for each in command.params if each.required)})"
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    yield from (f"{name} takes {each.name} at {at}" for at, each in enumerate(arguments, 1))
    for each in command.params:
        if each not in arguments:
            yield from (f"{name} {flag}" for flag in (*each.opts, *each.secondary_opts))
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def messages():
    for kind in ("msg", "srv", "action"):
        for path in (ROOT / kind).glob(f"*.{kind}"):
            for number, part in enumerate(path.read_text().split("\n---"), 1):
                lines = (" ".join(line.split("#")[0].split()) for line in part.splitlines())
                yield from (f"{path.name} part {number}: {line}" for line in lines if line)


def graph(memory_file):
    """What the real nodes offer and listen to, less what ROS itself or Baxter names."""
    lines = set()
    with hosted(memory_file=str(memory_file), detector="external") as host:
        for kind in (PerceptionNode, GroundingNode, PickNode):
            node = host.start(kind)
            host.until(lambda node=node: getattr(node, "is_active", True))
            lines |= {*ends_of(node)}
    return lines


def ends_of(node):
    if hasattr(node, "submit"):
        node.submit(lambda: None).result()  # Activation has then run to its end.
    ends = [("publishes", each.topic_name, each.msg_type) for each in node.publishers]
    ends += [("hears", each.topic_name, each.msg_type) for each in node.subscriptions]
    ends += [("serves", each.service_name, each.srv_type) for each in node.services]
    for each in node.waitables:
        if hasattr(each, "register_goal_callback"):
            ends.append(("serves", each.action_type.__name__.lower(), each.action_type))
    for verb, name, kind in ends:
        package, name = kind.__module__.split(".")[0], name.removeprefix(f"{node.get_namespace()}/")
        if package not in NOT_OURS and not name.startswith("simulated"):
            yield f"{node.get_name()} {verb} {name} {package}/{kind.__name__}"


def check(part, lines):
    now, pinned = {f"{part}: {line}" for line in lines}, set(PINNED.read_text().splitlines())
    if os.environ.get("REF_MEMORY_PIN"):
        pinned |= now
        PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned)))
    promised = {line for line in pinned if line.startswith(f"{part}: ")}
    assert promised
    assert sorted(promised - now) == [], "These were promised, and are gone or have changed."


@pytest.mark.quick
@pytest.mark.parametrize("name", IN_THE_RELEASED_DOCS)
def test_what_the_released_docs_import_is_still_there(name):
    assert callable(pkgutil.resolve_name(f"ref_memory_ros.{name}"))


def test_a_sessions_discourse_still_has_chains(session):
    assert not session.discourse.chains()


@pytest.mark.quick
@pytest.mark.parametrize("part", [python, study_log, settings, commands, messages])
def test_what_was_promised_is_still_there(part):
    check(part.__name__, part())


def test_the_nodes_still_have_the_topics_and_services_that_were_promised(tmp_path):
    check("graph", graph(tmp_path / "memory.db"))
