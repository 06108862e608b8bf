"""Reads a video, pictures, RGB-D frames or a ROS bag as a series of camera frames."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.typesys import Stores, get_typestore

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.pictures import make_frame, read_picture
from ref_memory_ros.core.types import Frame
from ref_memory_ros.io.camera_info import with_depth
from ref_memory_ros.io.image_messages import (
    decode_colour,
    decode_depth_m,
    stamp_s_of,
)
from ref_memory_ros.io.json_lines import read_json_lines
from ref_memory_ros.io.rgbd_files import RgbdLine

CAMERA_FRAME = "camera_color_optical_frame"
_PICTURE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
_BAG_SUFFIXES = {".bag", ".db3", ".mcap"}
_BAG_SKEW_S = 0.05


@dataclass(frozen=True)
class RecordedFrame:
    """One frame of a recording.

    Attributes:
        frame: The picture and any depth. Its stamp is 0 where the source has no times.
        frame_id: The name of the camera's optical frame.
    """

    frame: Frame
    frame_id: str = CAMERA_FRAME


def read_recording(
    source: Path, color_topic: str = "", depth_topic: str = ""
) -> Iterator[RecordedFrame]:
    """Read the frames of a recording, one at a time and in order.

    Args:
        source: A video, a picture, a folder of pictures, a frames.jsonl or its folder, or a bag.
        color_topic: Chooses among a bag's colour topics. It is needed only if there are several.
        depth_topic: The same for depth.

    Raises:
        InputError: The source is missing or unreadable, or a topic has to be chosen. Some of these
            come only during iteration.
    """
    source = source.expanduser()
    if not source.exists():
        raise InputError(f"{source} does not exist.")
    if source.suffix.lower() in _BAG_SUFFIXES or (source / "metadata.yaml").is_file():
        return _bag(source, color_topic, depth_topic)
    if source.suffix == ".jsonl" or (source / "frames.jsonl").is_file():
        index = source if source.is_file() else source / "frames.jsonl"
        return (RecordedFrame(line.read(index.parent)) for line in read_json_lines(index, RgbdLine))
    if source.is_dir() or source.suffix.lower() in _PICTURE_SUFFIXES:
        return _pictures(source)
    return _video(source)


def _pictures(source: Path) -> Iterator[RecordedFrame]:
    def naturally(path: Path) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name)

    listed = source.glob("[!.]*") if source.is_dir() else [source]
    paths = sorted((p for p in listed if p.suffix.lower() in _PICTURE_SUFFIXES), key=naturally)
    if not paths:
        raise InputError(f"{source} holds no pictures, no frames.jsonl and no bag.")
    return (RecordedFrame(Frame(read_picture(path))) for path in paths)


def _video(path: Path) -> Iterator[RecordedFrame]:
    video = cv2.VideoCapture(str(path))
    try:
        if not video.isOpened():
            raise InputError(f"Cannot read {path} as a video, a picture or a bag.")
        while (read := video.read())[0]:
            rgb = np.ascontiguousarray(read[1][..., ::-1], np.uint8)
            yield RecordedFrame(Frame(rgb, stamp_s=video.get(cv2.CAP_PROP_POS_MSEC) / 1000))
    finally:
        video.release()


def _bag(path: Path, color_topic: str, depth_topic: str) -> Iterator[RecordedFrame]:
    try:
        with AnyReader([path], default_typestore=get_typestore(Stores.LATEST)) as bag:
            topics = _camera_topics(bag, color_topic, depth_topic)
            color_topic = next(iter(topics))
            wanted = [each for each in bag.connections if each.topic in topics]
            newest: dict[str, Any] = {}
            waiting = False
            for connection, _, data in bag.messages(wanted):
                role = topics[connection.topic]
                if waiting and role == "colour":
                    yield _bag_frame(newest, color_topic)
                newest[role] = bag.deserialize(data, connection.msgtype)
                waiting |= role == "colour"
                if waiting and _is_complete(newest):
                    waiting = False
                    yield _bag_frame(newest, color_topic)
            if waiting:
                yield _bag_frame(newest, color_topic)
    except (AnyReaderError, OSError) as error:
        raise InputError(f"Cannot read {path} as a ROS bag: {error}") from error


def _camera_topics(bag: AnyReader, color_topic: str, depth_topic: str) -> dict[str, str]:
    """The role of each topic to be read, colour first."""
    kinds = {each.topic: each.msgtype.rpartition("/")[2] for each in bag.connections}
    images = [topic for topic, kind in kinds.items() if kind in ("Image", "CompressedImage")]
    colours = [topic for topic in images if "depth" not in topic.lower()]
    depths = [topic for topic in images if "depth" in topic and kinds[topic] == "Image"]
    depths += [
        topic
        for topic in images
        if topic.endswith("/compressedDepth") and topic.rpartition("/")[0] not in kinds
    ]
    aligned = [topic for topic in depths if "aligned" in topic or "registered" in topic]
    colour = _only(images if color_topic else colours, color_topic, "--color-topic")
    topics = {colour: "colour"}
    if depths or depth_topic:
        listed = images if depth_topic else aligned or depths
        topics[_only(listed, depth_topic, "--depth-topic")] = "depth"
    camera = colour.removesuffix("/compressed").rpartition("/")[0]
    return topics | {f"{camera}/camera_info": "info"}


def _only(topics: list[str], named: str, option: str) -> str:
    matching = [topic for topic in topics if not named or topic.strip("/") == named.strip("/")]
    if len(matching) != 1:
        raise InputError(f"Choose {option} from the bag's image topics: {topics or 'it has none'}.")
    return matching[0]


def _is_complete(newest: dict[str, Any]) -> bool:
    if newest.keys() != {"colour", "depth", "info"}:
        return False
    return abs(stamp_s_of(newest["colour"]) - stamp_s_of(newest["depth"])) <= _BAG_SKEW_S


def _bag_frame(newest: dict[str, Any], color_topic: str) -> RecordedFrame:
    colour = newest["colour"]
    frame = make_frame(decode_colour(colour), None, None, stamp_s_of(colour))
    if _is_complete(newest):
        frame = with_depth(frame, decode_depth_m(newest["depth"]), newest["info"], color_topic)
    return RecordedFrame(frame, colour.header.frame_id or CAMERA_FRAME)
