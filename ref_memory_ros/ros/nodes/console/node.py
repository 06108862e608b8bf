"""Serves the web console, and tells it what the other nodes publish."""

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import String

from ref_memory_ros.console.guard import LOOPBACK_NAMES
from ref_memory_ros.console.server import Server, make_app
from ref_memory_ros.console.state import ConsoleState
from ref_memory_ros.core.settings.nodes import ConsoleNodeSettings
from ref_memory_ros.msg import Correction, Grounding, Objects, Situation, Utterance
from ref_memory_ros.ros.common.diagnostics import DIAGNOSTICS
from ref_memory_ros.ros.common.record_messages import message_fields
from ref_memory_ros.ros.common.settings_node import SettingsNode
from ref_memory_ros.ros.common.topics import CLICKS, OBJECTS, PREVIEW, SITUATION
from ref_memory_ros.ros.nodes.console.ros_robot import RosRobot


class ConsoleNode(SettingsNode[ConsoleNodeSettings]):
    """The executor's thread fills the console's state, and the web server's reads it.

    Attributes:
        server: The web server, which runs from the start.
    """

    def __init__(self) -> None:
        super().__init__("console", ConsoleNodeSettings)
        self._state = state = ConsoleState(self.settings.stale_after_s)
        self._robot = RosRobot(self, state.liveness)
        # Of messages that come together, people's words are then noted before the replies.
        for kind, topic, callback, depth in (
            (Utterance, "utterance", self._on_utterance, 10),
            (String, "command", lambda m: state.dialogue.note_words("", m.data), 10),
            (Correction, "correction", self._on_correction, 10),
            (PointStamped, CLICKS, self._on_click, 10),
            (Grounding, "grounding", self._on_grounding, 10),
            (String, "say", lambda m: state.dialogue.note_reply(m.data), 10),
            (DiagnosticArray, DIAGNOSTICS, self._on_diagnostics, 50),
            (CompressedImage, PREVIEW, lambda m: state.note_picture(bytes(m.data)), 1),
            (Objects, OBJECTS, self._on_objects, 1),
            (Situation, SITUATION, lambda m: state.note_situation(message_fields(m)), 1),
            (String, "arm_status", lambda m: state.note_arm(m.data), 10),
        ):
            self.create_subscription(kind, topic, callback, depth)
        host, names = self.settings.console_host, self.settings.console_names.split(",")
        app = make_app(self._robot, state, [host, *names])
        self.server = Server(app, host, self.settings.console_port)
        self.get_logger().info(f"Ready. The console is at {self.server.url}")
        if host not in LOOPBACK_NAMES:
            self.get_logger().warning("It has no login: whoever reaches it can move the arm.")

    def close(self) -> None:
        """Stop the web server."""
        self.server.close()

    def _on_utterance(self, utterance: Utterance) -> None:
        if not self._robot.is_echo(utterance):
            self._state.dialogue.note_words(utterance.speaker, utterance.text)

    def _on_correction(self, correction: Correction) -> None:
        self._state.dialogue.note_deed("", f"chose {self._state.called(correction.object_id)}.")

    def _on_click(self, click: PointStamped) -> None:
        if not self._robot.is_echo(click):
            self._state.dialogue.note_deed("", "clicked a point outside this page.")

    def _on_grounding(self, grounding: Grounding) -> None:
        if not grounding.say and grounding.intent in ("chat", "confirm"):
            self._state.dialogue.note_silence()

    def _on_diagnostics(self, diagnostics: DiagnosticArray) -> None:
        for status in diagnostics.status:
            if status.hardware_id == self.get_namespace():
                fault = "" if status.level == DiagnosticStatus.OK else status.message
                self._state.note_report(status.name.rpartition("/")[2], fault)

    def _on_objects(self, objects: Objects) -> None:
        in_view = [(each.id, each.box, each.uncertain) for each in objects.objects]
        self._state.note_objects(in_view, (objects.width, objects.height))


NODE = ConsoleNode
