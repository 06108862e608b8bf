"""A best-effort 720p camera in the namespace given, with whatever DDS settings ROS comes with."""

import sys

import rclpy
from rclpy.qos import qos_profile_sensor_data
from rendering import render
from scenes import TABLE
from std_msgs.msg import Header

from ref_memory_ros.ros.common.conversions import camera_messages
from ref_memory_ros.ros.common.topics import CAMERA_TOPICS

rclpy.init()
node = rclpy.create_node("driver", namespace=sys.argv[1])
messages = camera_messages(render(TABLE, size=(1280, 720)).frame, Header(frame_id="camera"))
publishers = [
    node.create_publisher(type(message), topic, qos_profile_sensor_data)
    for message, topic in zip(messages, CAMERA_TOPICS, strict=True)
]


def film():
    stamp = node.get_clock().now().to_msg()
    for message, publisher in zip(messages, publishers, strict=True):
        message.header.stamp = stamp
        publisher.publish(message)


node.create_timer(1 / 15, film)
rclpy.spin(node)
