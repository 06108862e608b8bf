"""Sound, the names in view and the robot's replies in; `utterance` and spoken replies out."""

import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from rclpy.clock import Clock

from ref_memory_ros.core.settings.nodes import SpeechNodeSettings
from ref_memory_ros.language.stop_words import is_stop
from ref_memory_ros.models.speech.loader import HearingSettings, load_listener
from ref_memory_ros.msg import Grounding, Utterance
from ref_memory_ros.ros.common.names_in_view import NamesInView
from ref_memory_ros.ros.common.settings_node import SettingsNode
from ref_memory_ros.ros.nodes.speech.audio_subscription import AudioSubscription
from ref_memory_ros.ros.nodes.speech.say_subscription import subscribe_to_say
from ref_memory_ros.speech.audio import Chunk, read_sound
from ref_memory_ros.speech.loudspeaker import Loudspeaker
from ref_memory_ros.speech.microphone import microphone
from ref_memory_ros.speech.own_voice import OwnVoice
from ref_memory_ros.speech.reply_reader import ReplyReader
from ref_memory_ros.speech.streaming import StreamingListener

_SILENCE_WARNING_S = 10.0


class SpeechNode(SettingsNode[SpeechNodeSettings]):
    """The node that hears the microphone, the `audio` topic or a file, and publishes the words.

    With `speak_replies` it also reads `say` aloud. It loads its models as it is made, and so raises
    ModelError or InputError if they, espeak-ng or a sound device cannot be had.
    """

    def __init__(self) -> None:
        super().__init__("speech", SpeechNodeSettings)
        settings = self.settings.as_group(HearingSettings)
        self._utterance = self.create_publisher(Utterance, "utterance", 10)
        listener = load_listener(settings, NamesInView(self).latest)
        self._open = ExitStack()
        self._live: StreamingListener | None = None
        self._source = settings.audio_source
        is_live = self._source in ("microphone", "topic")
        # A file was recorded before the robot said anything, and so holds no echo.
        self._reader = self._follow_replies(listener.own_voice if is_live else OwnVoice())
        if is_live:
            self._live = self._open.enter_context(closing(StreamingListener(listener)))
            if self._source == "topic":
                AudioSubscription(self, settings, self._live.put)
                self._source = self.resolve_topic_name("audio")
            else:
                self._source = self._open.enter_context(
                    microphone(settings.microphone, self._live.put)
                )
            utterances = self._live.utterances()
        else:
            utterances = listener.hear(self._once_heard(read_sound(Path(self._source))))
        self._hearing = ThreadPoolExecutor(1).submit(self._publish, utterances)
        self.create_timer(1.0, self._check, clock=Clock())
        self.get_logger().info(f"Listening to {self._source}.")

    def close(self) -> None:
        """Fall silent, release the microphone, and stop listening to live sound."""
        self._open.close()

    def _follow_replies(self, own_voice: OwnVoice) -> ReplyReader | None:
        if not self.settings.speak_replies:
            subscribe_to_say(self, lambda text: own_voice.expect(text, time.monotonic()))
            return None
        play = Loudspeaker(self.settings.loudspeaker).play
        reader = ReplyReader(play, own_voice, self.settings.speech_pause_s)
        self._open.callback(reader.close)

        def on_grounding(message: Grounding) -> None:
            reader.language = message.language or reader.language

        self.create_subscription(Grounding, "grounding", on_grounding, 10)
        subscribe_to_say(self, reader.say)
        return reader

    def _once_heard(self, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
        """A file is played once, so it waits for a subscriber, but not with a fault to report."""
        first = next(chunks, None)
        while not self._utterance.get_subscription_count():
            time.sleep(0.2)
        if first:
            yield first
            yield from chunks

    def _publish(self, utterances: Iterable[str]) -> None:
        for text in utterances:
            self.get_logger().debug(f'Heard "{text}"')
            if self._reader and is_stop(text):
                self._reader.hush()
            self._utterance.publish(Utterance(speaker=self.settings.speaker_name, text=text))

    def _check(self) -> None:
        if self._hearing.done():
            self._hearing.result()  # A node that has gone deaf must not look alive.
        if self._live and (silent_s := self._live.silent_for_s) > _SILENCE_WARNING_S:
            self.warn("silent", f"No sound has come from {self._source} for {silent_s:.0f} s.")


NODE = SpeechNode
