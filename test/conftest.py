"""The levels, the workers and the caches of the tests. docs/testing.md describes them."""

import gc
import logging
import os
import random
import tempfile
from pathlib import Path

import output_cache
import pytest
from hypothesis import settings

# No test may reach a robot, even when pytest is run without test/isolated.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ.pop("ROS_STATIC_PEERS", None)

# launch_testing's plugin makes loggers that do not propagate, which hides them from caplog.
logging.setLoggerClass(logging.Logger)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("quick")

ROS_TESTS = Path(__file__).with_name("ros")
# Linux leaves the ports of these free. Robots seldom use them, and the demo never does.
DOMAINS = range(215, 231)
MOST_WORKERS, BYTES_A_WORKER = 4, 6 * 2**30
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",  # Torch reads it, and OpenVINO is given torch's count.
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "LP_NUM_THREADS": "0",  # OSMesa then draws on the calling thread.
}
# The longest files outside test/ros. Workers take these early, so that they all end together.
LONGEST = (
    "test_pick_sequence.py",
    "test_driver_contract.py",
    "test_setting_down.py",
    "test_console_page.py",
    "test_vision_training.py",
    "test_segmenter.py",
    "test_lasting_identity.py",
    "test_live_benchmark.py",
    "test_runtime.py",
    "test_hearing.py",
    "test_spatial.py",
    "test_taught_names.py",
    "test_between_looks.py",
    "test_proposals.py",
    "test_durability.py",
    "test_session.py",
    "test_sim_world.py",
    "test_ranker_training.py",
    "test_roy_models.py",
)


def is_worker(config):
    return hasattr(config, "workerinput")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """A worker a core, as far as the memory goes. None with `-s`, as a worker cannot print."""
    if config.getoption("capture") == "no":
        return 0
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(len(os.sched_getaffinity(0)), memory // BYTES_A_WORKER, MOST_WORKERS))


def pytest_configure(config):
    """Workers inherit the environment of the process that starts them."""
    if is_worker(config):
        first = DOMAINS.index(int(os.environ["ROS_DOMAIN_ID"]))
        number = int(config.workerinput["workerid"].removeprefix("gw"))
        os.environ["ROS_DOMAIN_ID"] = str(DOMAINS[(first + number) % len(DOMAINS)])
        return
    os.environ["ROS_DOMAIN_ID"] = str(random.SystemRandom().choice(DOMAINS))
    folder = tempfile.TemporaryDirectory(prefix="ref-memory-outputs-")
    config.add_cleanup(folder.cleanup)
    os.environ[output_cache.FOLDER_VARIABLE] = folder.name
    if config.getoption("numprocesses", None):
        os.environ.update(ONE_THREAD)


@pytest.hookimpl(tryfirst=True)  # Before `-m` chooses.
def pytest_collection_modifyitems(config, items):
    for item in items:
        if ROS_TESTS in item.path.parents and not item.get_closest_marker("quick"):
            item.add_marker(pytest.mark.slow)
    if is_worker(config):
        ranks = {name: rank for rank, name in enumerate(LONGEST)}
        items.sort(
            key=lambda it: (ROS_TESTS not in it.path.parents, ranks.get(it.path.name, len(ranks)))
        )


def pytest_collection_finish():
    gc.freeze()  # Otherwise each full collection walks all that the libraries have imported.


@pytest.fixture(scope="session", autouse=True)
def cached_networks():
    output_cache.install()


@pytest.fixture(autouse=True)
def uncached_if_marked(request):
    output_cache.is_on = not request.node.get_closest_marker("uncached")
    yield
    output_cache.is_on = True


@pytest.fixture
def cached_simulator(monkeypatch):
    import simulator_cache  # Only the simulator's tests need MuJoCo.

    simulator_cache.install(monkeypatch)


@pytest.fixture
def session():
    from ref_memory_ros.session import Session  # Its loggers must be made after setLoggerClass.

    with Session.open(None, detector="none") as opened:
        yield opened
