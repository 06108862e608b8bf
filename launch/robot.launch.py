"""Perception and grounding for a real camera and, if asked for, an arm and the console."""

from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from ref_memory_ros.ros.bringup.config_files import config_file
from ref_memory_ros.ros.bringup.node_choice import ARMS, robot_nodes
from ref_memory_ros.ros.bringup.parameter_file import read_parameters
from ref_memory_ros.ros.common.camera_presets import CAMERAS, camera_advice, remappings
from ref_memory_ros.ros.common.parameter_names import OPTION
from ref_memory_ros.ros.common.topics import CLICKS

SWITCH = ["true", "false", "True", "False"]
ARGUMENTS = [
    ("camera", "generic", "A preset for the three camera topics.", list(CAMERAS)),
    ("color_topic", "", "Colour images; its /compressed is heard too. Empty: the preset's.", None),
    ("depth_topic", "", "Depth aligned to colour. Empty: the preset's.", None),
    ("camera_info_topic", "", "The colour camera's info. Empty: the preset's.", None),
    ("click_topic", CLICKS, "RViz's clicks. Give each robot its own.", None),
    ("namespace", "", "The namespace of the nodes and their topics.", None),
    ("params_file", str(config_file("robot.yaml")), "The parameter file.", None),
    ("memory_file", "", "The memory file. Empty: as in the parameter file.", None),
    ("detector", "", "The detector. Empty: as in the parameter file.", None),
    ("target_frame", "", "The frame of every pose. Empty: as in the parameter file.", None),
    ("arm", "none", "The arm that picks: a preset, Baxter's left or right, or custom.", list(ARMS)),
    ("console", "false", "Serve the web console.", SWITCH),
    ("use_sim_time", "false", "Follow /clock.", SWITCH),
    ("speech", "false", "Start the speech node.", SWITCH),
    ("respawn", "false", "Start again any node that ends.", SWITCH),
    ("rviz", "false", "Start RViz.", SWITCH),
]


def start(context: LaunchContext) -> list[object]:
    """Give the nodes and log lines that the launch arguments ask for.

    Raises:
        SettingsError: The parameter file cannot be read, or is for none of the nodes.
    """
    given = context.launch_configurations
    params_file = Path(given["params_file"]).expanduser()
    in_file = read_parameters(params_file, given["namespace"], "perception")
    clock = {"use_sim_time": given["use_sim_time"].lower() == "true"}
    overrides = {
        name: ParameterValue(given[name], value_type=str)
        for name in ("memory_file", "detector", "target_frame")
        if given[name]
    }
    console, speech = (given[name].lower() == "true" for name in ("console", "speech"))
    names, implied = robot_nodes(given["arm"], console, speech)
    options = {OPTION + name: value for name, value in (overrides | implied).items()}
    topics = (given["color_topic"], given["depth_topic"], given["camera_info_topic"])
    clicks = CLICKS, given["click_topic"]
    actions: list[object] = [LogInfo(msg=line) for line in camera_advice(given["camera"])]
    actions += [
        Node(
            package="ref_memory_ros",
            executable=name,
            namespace=given["namespace"],
            parameters=[str(params_file), options | clock],
            remappings=[*remappings(given["camera"], *topics), clicks],
            output="screen",
            respawn=given["respawn"].lower() == "true",
            respawn_delay=2.0,
        )
        for name in names
    ]
    if given["rviz"].lower() == "true":
        frame = (
            given["target_frame"] or in_file.get("target_frame") or CAMERAS[given["camera"]].frame
        )
        actions.append(
            Node(
                package="rviz2",
                executable="rviz2",
                namespace=given["namespace"],
                arguments=["-d", str(config_file("ref_memory.rviz")), "-f", frame],
                parameters=[clock],
                remappings=[clicks],
            )
        )
    return actions


def generate_launch_description() -> LaunchDescription:
    """Declare the launch arguments, and have `start` act on them."""
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=text, choices=choices)
        for name, default, text, choices in ARGUMENTS
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])
