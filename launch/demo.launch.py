"""The simulated robot, the nodes and the console, apart from any real robot."""

import os
import tempfile

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from ref_memory_ros.ros.bringup import sandbox
from ref_memory_ros.ros.bringup.config_files import config_file
from ref_memory_ros.ros.robots.baxter_names import BASE_FRAME

ARGUMENTS = [
    ("robot", "baxter", "The simulated robot.", ["baxter", "panda", "ur5"]),
    ("arm", "left", "Baxter's arm that picks.", ["left", "right"]),
    ("objects", "", "A folder of scans. Empty: generated objects.", None),
    ("seed", "0", "Fixes where things stand.", None),
    ("memory_file", "", "The memory file. Empty: a new temporary one.", None),
    ("console_port", "8765", "The console's port.", None),
    ("rviz", "false", "Start RViz.", ["true", "false"]),
]


def start(context: LaunchContext) -> list[object]:
    """Enter a private ROS domain, and give the nodes to run there. If one ends, all do."""
    given = context.launch_configurations
    domain = sandbox.enter_private_domain()
    # Children get the context's environment, which need not be this process's.
    private = dict(os.environ)
    memory_file = given["memory_file"] or f"{tempfile.mkdtemp(prefix='ref_memory_')}/memory.db"
    parameters = sandbox.simulated_parameters(given["robot"]) | {
        "use_sim_time": True,
        "side": given["arm"],
        "scans_folder": ParameterValue(given["objects"], value_type=str),
        "scene_seed": int(given["seed"]),
        "memory_file": ParameterValue(memory_file, value_type=str),
        "console_port": int(given["console_port"]),
    }
    actions: list[object] = [LogInfo(msg=f"The nodes are on localhost, in ROS_DOMAIN_ID={domain}.")]
    actions += [
        Node(
            package="ref_memory_ros",
            executable=name,
            parameters=[parameters],
            remappings=sandbox.simulated_remappings(),
            env=private,
            output="screen",
            on_exit=Shutdown(),
        )
        for name in sandbox.DEMO_NODES
    ]
    if given["rviz"] == "true":
        actions.append(
            Node(
                package="rviz2",
                executable="rviz2",
                arguments=["-d", str(config_file("ref_memory.rviz")), "-f", BASE_FRAME],
                parameters=[{"use_sim_time": True}],
                env=private,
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
