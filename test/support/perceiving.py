"""A perception node in a process of its own, what it has seen, and spoilt frames for it."""

from ros_tools import Process, is_at
from scenes import TABLE

from ref_memory_ros.io.image_messages import stamp_s_of


def node(log, namespace, *settings):
    arguments = [word for setting in settings for word in ("-p", setting)]
    prefix = ["perception", "--ros-args", "-r", f"__ns:={namespace}"]
    return Process(log, "ref_memory_ros.ros.bringup.main", *prefix, *arguments)


def fresh(probe, condition=lambda _: True):
    now_s = probe.node.get_clock().now().nanoseconds / 1e9
    return probe.next("tracks", lambda m: stamp_s_of(m) > now_s and condition(m))


def is_whole_table(message):
    poses = [track.solid.pose for track in message.tracks if track.solid.valid]
    return all(any(is_at(pose, shape) for pose in poses) for shape in TABLE)


def stamped_with(frame_id):
    def rename(colour, depth, info):
        colour.header.frame_id = depth.header.frame_id = frame_id
        return colour, depth, info

    return rename
