"""Has Fast DDS load config/fastdds.xml, which gives it room for camera frames."""

import os

from ref_memory_ros.ros.bringup.config_files import config_file

PROFILE_VARIABLES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")
"""Kilted reads the first, and Jazzy only the second."""
DDS_ARGUMENTS = ("--ros-args", "--log-level", "rmw_fastrtps_shared_cpp:=error", "--")
"""Without these, Kilted warns in every process that Jazzy's variable is deprecated."""


def dds_environment() -> dict[str, str]:
    """Give the variables that name the profile, or none if the user has chosen a transport."""
    if not os.environ.keys().isdisjoint({*PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS"}):
        return {}
    if os.environ.get("ROS_LOCALHOST_ONLY") == "1":  # The profile's UDP would reach beyond it.
        return {}
    return dict.fromkeys(PROFILE_VARIABLES, str(config_file("fastdds.xml")))
