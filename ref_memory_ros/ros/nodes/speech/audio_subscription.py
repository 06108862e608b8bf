"""Subscribes to `audio` with whichever message type its publisher has."""

import importlib
from collections.abc import Callable, Sequence
from typing import Any

from rclpy.clock import Clock
from rclpy.qos import QoSProfile, ReliabilityPolicy

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.speech import SpeechSettings
from ref_memory_ros.ros.common.settings_node import SettingsNode
from ref_memory_ros.speech.audio import Chunk
from ref_memory_ros.speech.audio_messages import (
    AUDIO_TYPES,
    INFO_TYPE,
    StreamFormat,
    chunk_from,
    format_from,
)

_DEPTH = 500  # Five seconds of the 10 ms chunks that GStreamer sends.


class AudioSubscription:
    """Follows the publishers of `audio` and `audio_info`, and hands on the sound.

    Args:
        node: Carries the subscriptions, and logs what cannot be heard.
        settings: Has the format of messages that do not give their own.
        put: Called on the executor with each chunk of sound.
    """

    def __init__(
        self, node: SettingsNode[Any], settings: SpeechSettings, put: Callable[[Chunk], None]
    ) -> None:
        self._node, self._put = node, put
        self._format = StreamFormat(
            settings.audio_rate_hz, settings.audio_channels, settings.audio_format
        )
        self._subscriptions: dict[str, tuple[tuple[str, str, bool], Any]] = {}
        node.create_timer(0.5, self._follow_publishers, clock=Clock())

    def _follow_publishers(self) -> None:
        audio, info = map(self._node.resolve_topic_name, ("audio", "audio_info"))
        # audio_capture's launch files put its topics in a namespace that is also called audio.
        if not self._node.count_publishers(audio):
            audio, info = f"{audio}/audio", f"{audio}/audio_info"
        self._follow("audio", audio, AUDIO_TYPES, self._on_audio)
        self._follow("audio_info", info, [INFO_TYPE], self._on_info)

    def _follow(
        self, topic: str, resolved: str, types: Sequence[str], callback: Callable[[Any], None]
    ) -> None:
        if not (publishers := self._node.get_publishers_info_by_topic(resolved)):
            return
        type_name = publishers[0].topic_type
        # Reliable where it can be: the chunk that is lost may be the one that says "don't".
        reliable, best_effort = ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT
        is_reliable = all(each.qos_profile.reliability == reliable for each in publishers)
        offer, subscription = self._subscriptions.get(topic, (None, None))
        if offer == (resolved, type_name, is_reliable):
            return
        if subscription:
            self._node.destroy_subscription(subscription)
            del self._subscriptions[topic]
        try:
            kind = _message_class(type_name, types)
        except InputError as error:
            self._node.warn(topic, f"Cannot hear {resolved}. {error}")
            return
        qos = QoSProfile(depth=_DEPTH, reliability=reliable if is_reliable else best_effort)
        subscription = self._node.create_subscription(kind, resolved, callback, qos)
        self._subscriptions[topic] = (resolved, type_name, is_reliable), subscription

    def _on_audio(self, message: Any) -> None:
        try:
            self._put(chunk_from(message, self._format))
        except InputError as error:
            self._node.warn("chunk", f"Dropped a message on audio. {error}")

    def _on_info(self, info: Any) -> None:
        self._format = format_from(info)


def _message_class(type_name: str, types: Sequence[str]) -> Any:
    if type_name not in types:
        raise InputError(f"Its type is {type_name}; it may be {', '.join(types)}.")
    package, _, name = type_name.split("/")
    try:
        return getattr(importlib.import_module(f"{package}.msg"), name)
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"{type_name} is not installed. Source the same {package} as its publisher."
        ) from error
