"""The pick node and the simulator node, with the true boxes in the place of perception."""

from contextlib import contextmanager

import numpy as np
from geometry_msgs.msg import PointStamped, PoseStamped
from hosted import hosted
from scenes import made_up_view
from std_msgs.msg import Header

from ref_memory_ros.core.types import Box3D, Track, TrackedFrame
from ref_memory_ros.msg import Object, Objects, Tracks
from ref_memory_ros.ros.common.camera_presets import OPTICAL_FRAME
from ref_memory_ros.ros.common.conversions import pose_message, time_message
from ref_memory_ros.ros.common.track_messages import TrackWriter
from ref_memory_ros.ros.nodes.pick.node import PickNode
from ref_memory_ros.ros.nodes.simulator.node import SimulatorNode
from ref_memory_ros.sim.demo_table import PLATE

CAN, BALL = "red_can_soda", "yellow_ball"
IDS = {CAN: 1, BALL: 2, PLATE: 3}
BRISK = {"speed_ratio": 1.0, "travel_speed_m_s": 0.7, "near_speed_m_s": 0.3}


class Cell:
    """The true boxes stand in for perception, in the camera's frame.

    Attributes:
        identifies: While False, `objects` is silent.
    """

    def __init__(self, host):
        self.host, self.simulator = host, host.start(SimulatorNode)
        self.world, self.identifies = self.simulator.world, True
        for name in self.world.shown():
            if name not in IDS:
                self.world.hide(name)
        self.simulator.ticker.timer_period_ns //= 2  # Up to twice as fast as real time.
        self.picker = host.start(PickNode)
        host.node.create_timer(0.25, self._look)
        host.listen(PointStamped, "fingertips")
        host.next("fingertips")
        host.next("objects")

    def _look(self):
        camera_from_base, tracks = np.linalg.inv(self.world.view.base_from_camera), []
        for name, number in IDS.items():
            solid = Box3D(self.world.center_m(name), np.ptp(self.world.corners_m(name), axis=0))
            view, solid = made_up_view(np.eye(4)[number]), solid.transformed(camera_from_base)
            tracks.append(Track(10 + number, (number, 0, 9, 9), view, solid=solid))
        header = Header(stamp=time_message(self.world.time_s), frame_id=OPTICAL_FRAME)
        message = TrackWriter().message(TrackedFrame(tracks, (9, 9)), header)
        self.host.publisher(Tracks, "tracks").publish(message)
        if self.identifies:
            objects = [Object(id=each.id - 10, box=each.box) for each in message.tracks]
            self.host.publisher(Objects, "objects").publish(Objects(header=header, objects=objects))

    def hand_m(self):
        return self.world.fingertips_m()

    def pose_of(self, name):
        pose = pose_message(self.world.center_m(name), np.eye(3))
        return PoseStamped(header=Header(frame_id="base"), pose=pose)

    def under_way(self, stage="approach", **goal):
        """A goal whose hand is moving in this stage."""
        self.host.stages.clear()
        handle = self.host.send_goal(**goal or {"object_id": IDS[CAN]})
        ended = handle.get_result_async()
        self.host.until(lambda: stage in self.host.stages or ended.done())
        assert not ended.done(), ended.result().result
        start_m = self.hand_m()
        self.host.until(lambda: np.linalg.norm(self.hand_m() - start_m) > 0.01 or ended.done())
        assert not ended.done(), ended.result().result
        return handle

    def stands_still(self):
        self.wait(0.5)
        before_m = self.hand_m()
        self.wait(1.0)
        return np.linalg.norm(self.hand_m() - before_m) < 0.002

    def wait(self, duration_s):
        end_s = self.world.time_s + duration_s
        self.host.until(lambda: self.world.time_s > end_s)


@contextmanager
def cell_with(**given):
    with hosted(**BRISK | {"use_sim_time": True, "wait_for_nodes": False} | given) as host:
        yield Cell(host)
