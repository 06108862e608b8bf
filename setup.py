"""The pip build. colcon builds from CMakeLists.txt and never runs this file.

Without a ROS install, pip also compiles the messages, against the ROS wheels. Beside a sourced
install, or where there are no such wheels, it installs only Python and leaves the rest to colcon.
"""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from graphlib import TopologicalSorter
from pathlib import Path
from xml.etree import ElementTree

from setuptools import Distribution, setup
from setuptools.command.build_ext import build_ext

HERE = Path(__file__).parent.resolve()


def wheels_prefix() -> Path | None:
    """Where the ROS wheels of the build environment are, if the messages are to be built."""
    has_ros = "ROS_DISTRO" in os.environ and "AMENT_PREFIX_PATH" in os.environ
    if has_ros or (sys.platform, platform.machine()) != ("linux", "x86_64"):
        return None
    import ament_package

    return Path(ament_package.__file__).parents[4]


def build_stages() -> list[list[Path]]:
    """The folders of this package and of compat/, in groups that need only earlier groups."""
    manifests = {
        file.parent: ElementTree.parse(file)
        for file in (HERE / "package.xml", *sorted(HERE.glob("compat/*/package.xml")))
    }
    folders = {manifest.findtext("name"): folder for folder, manifest in manifests.items()}
    order: TopologicalSorter[Path] = TopologicalSorter()
    for folder, manifest in manifests.items():
        needs = (each.text for each in manifest.findall("depend"))
        order.add(folder, *(folders[name] for name in needs if name in folders))
    order.prepare()
    stages = []
    while ready := order.get_ready():
        stages.append(list(ready))
        order.done(*ready)
    return stages


class WithMessages(Distribution):
    """A distribution that is specific to its platform wherever the messages are compiled."""

    def has_ext_modules(self) -> bool:
        """Whether the messages are to be built."""
        return wheels_prefix() is not None


class BuildMessages(build_ext):
    """Builds the ROS interfaces with CMake, in place of C extensions."""

    def run(self) -> None:
        """Build this package and those of compat/, and add their files to the wheel."""
        staged = Path(self.build_temp).resolve() / "ros"
        shutil.rmtree(staged, ignore_errors=True)
        # CMake and the generators use one core each, so packages are built side by side.
        with ThreadPoolExecutor(min(4, len(os.sched_getaffinity(0)))) as pool:
            for stage in build_stages():
                list(pool.map(lambda source: self._cmake_install(source, staged), stage))
        skipped = shutil.ignore_patterns("__pycache__", "*.c", "*.egg-info")
        shutil.copytree(staged / "python", self.build_lib, ignore=skipped, dirs_exist_ok=True)
        self.distribution.data_files += [
            (str(file.parent.relative_to(staged)), [str(file)])
            for file in (*staged.glob("lib/**/*"), *staged.glob("share/**/*"))
            if file.is_file()
        ]

    def _cmake_install(self, source: Path, staged: Path) -> None:
        prefix = os.pathsep.join([str(wheels_prefix()), str(staged)])
        environment = os.environ | {"AMENT_PREFIX_PATH": prefix, "CMAKE_PREFIX_PATH": prefix}
        options = {
            "BUILD_TESTING": "OFF",
            "CMAKE_INSTALL_PREFIX": staged,
            "Python3_EXECUTABLE": sys.executable,
            "PYTHON_INSTALL_DIR": "python",
        }
        defines = [f"-D{name}={value}" for name, value in options.items()]
        # A kept CMake cache would point into a build environment that pip has since removed.
        with tempfile.TemporaryDirectory() as build:
            for command in (
                ["cmake", "-G", "Ninja", "-S", str(source), "-B", build, *defines],
                ["ninja", "-C", build, "install"],
            ):
                subprocess.run(command, env=environment, check=True)

    def get_outputs(self) -> list[str]:
        """None, since `run` has put its files in place itself."""
        return []


setup(distclass=WithMessages, cmdclass={"build_ext": BuildMessages}, data_files=[])
