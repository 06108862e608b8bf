import pytest
from talking import Robot


@pytest.fixture
def robot():
    robot = Robot()
    with robot.session:
        yield robot
