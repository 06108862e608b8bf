"""Perception on one computer and grounding on another: two network namespaces and a cable.

The test runs this file again as a script, on the grounding computer. Discovery is widened only
there, where the cable to the other computer is the only way out.
"""

import json
import os
import shutil
import subprocess
import sys
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest
from PIL import Image
from rendering import render
from ros_tools import Probe, Process
from scenes import TABLE

from ref_memory_ros.ros.bringup.main import ros_context
from ref_memory_ros.srv import Correct, Ground

# Its own shared memory and machine ID, or DDS would go round the cable.
BOOT = """set -e; ip link set lo up; mount -t tmpfs none /dev/shm
if [ -f /etc/machine-id ]; then mount --bind "$0" /etc/machine-id; fi; exec "$@"
"""


def new_computer(folder, flags="-nm"):
    """What to put before a command."""
    machine_id = folder / uuid.uuid4().hex
    machine_id.write_text(f"{machine_id.name}\n")
    return ["unshare", flags, "sh", "-c", BOOT, str(machine_id)]


def test_the_robot_gives_no_pose_while_the_cable_is_out_and_then_carries_on(tmp_path):
    computer = new_computer(tmp_path, "-nm" if os.geteuid() == 0 else "-rnm")
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))):
        pytest.skip("unshare, nsenter or ip is not installed")
    trial = subprocess.run([*computer, "ip", "link", "add", "type", "veth"], capture_output=True)
    if trial.returncode:
        pytest.skip(f"no namespace with a veth can be made here: {trial.stderr.decode().strip()}")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    script = subprocess.run([*computer, sys.executable, __file__, tmp_path], env=environment)
    assert script.returncode == 0


def ip(words, on=()):
    subprocess.run([*on, "ip", *words.split()], check=True)


def plug_in(folder, stack):
    """Make the camera's computer. Gives what to put before a command that is to run on it."""
    holder = [*new_computer(folder), "sh", "-c", "echo up; exec cat"]
    other = stack.enter_context(
        subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    )
    other.stdout.readline()
    there = ["nsenter", "--target", str(other.pid), "--net", "--mount", f"--wd={Path.cwd()}"]
    ip(f"link add cable type veth peer name cable netns {other.pid}")
    for number, on in enumerate(((), there), 1):
        ip(f"address add 192.0.2.{number}/24 dev cable", on)
        ip("link set cable up", on)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"
    return there


def record_table(folder):
    frame = render(TABLE).frame
    Image.fromarray(frame.rgb).save(folder / "rgb.png")
    Image.fromarray((frame.depth_m * 1000).round().astype("u2")).save(folder / "depth.png")
    line = {"rgb": "rgb.png", "depth": "depth.png", "intrinsics": frame.intrinsics._asdict()}
    (folder / "frames.jsonl").write_text(json.dumps(line))


def main(folder):
    record_table(folder)
    with ExitStack() as stack:
        there = plug_in(folder, stack)

        def start(name, *settings, on=()):
            words = [name, "--ros-args", *(word for each in settings for word in ("-p", each))]
            stack.enter_context(
                Process(folder / name, "ref_memory_ros.ros.bringup.main", *words, on=on)
            )

        def ask():
            return probe.call(Ground, "ground", text="fetch the gizmo").grounding

        stack.enter_context(ros_context())
        probe = stack.enter_context(Probe("/"))
        start("grounding", f"memory_file:={folder}/memory.db", "stale_after_s:=8.0")
        start("perception", "detector:=none", on=there)
        replay = Process(folder / "replay", "ref_memory_ros", "replay", folder, "--loop", on=there)
        stack.enter_context(replay)
        gizmo_id = probe.next("objects", lambda m: len(m.objects) == 3).objects[0].id
        ask()
        assert probe.call(Correct, "correct", object_id=gizmo_id).success
        probe.until(lambda: probe.heard["target_pose"])

        ip("link set cable down")
        # Only once DDS has given the other computer up, so that it must be discovered again.
        probe.diagnosed("grounding", "check the network")
        assert (ask().status, len(probe.heard["target_pose"])) == ("not_found", 1)

        ip("link set cable up")
        probe.next("objects", lambda m: len(m.objects) == 3)
        assert ask().object_id == gizmo_id
        probe.until(lambda: len(probe.heard["target_pose"]) == 2)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
