"""Where the files of config/ are installed."""

import os
import sys
from pathlib import Path

from ref_memory_ros.core.errors import InputError


def config_file(name: str) -> Path:
    """Give the path of a file of config/, in the package's share directory.

    Raises:
        InputError: The ament index does not have this package.
    """
    # Imported here, since the commands that need no ROS load this module too.
    from ament_index_python import PackageNotFoundError, get_package_share_path

    # The ROS wheels have no setup script to source. Their index is in the virtual environment.
    os.environ.setdefault("AMENT_PREFIX_PATH", sys.prefix)
    try:
        return Path(get_package_share_path("ref_memory_ros"), "config", name)
    except PackageNotFoundError as error:
        raise InputError(
            f"config/{name} is not installed. Source the workspace that has this package."
        ) from error
