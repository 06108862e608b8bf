"""Shows what is in view. All but `objects` is made only while someone subscribes."""

import time
from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec

from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import ColorRGBA, Header
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import Marker, MarkerArray

from ref_memory_ros.core.errors import InputError, MemoryFileError
from ref_memory_ros.core.pictures import read_picture
from ref_memory_ros.core.settings.nodes import GroundingNodeSettings
from ref_memory_ros.core.types import SeenObject, TrackedFrame
from ref_memory_ros.msg import Objects
from ref_memory_ros.ros.common.conversions import image_message, object_message, pose_message
from ref_memory_ros.ros.common.detection_messages import detections_3d
from ref_memory_ros.ros.common.lifecycle_node import ManagedNode
from ref_memory_ros.ros.common.topics import OBJECTS, PREVIEW
from ref_memory_ros.session import Session
from ref_memory_ros.viz.overlay import OTHER_RGB, TARGET_RGB, annotate, caption

_TEXT_HEIGHT_M = 0.025
_MARKERS_EVERY_S = 0.09


class ViewPublishers:
    """Publishes `objects`, `detections_3d`, `markers`, `debug_image` and `collision_object`.

    The executor's thread calls `follow_subscribers`, and the worker all else.

    Args:
        node: Carries the publishers, and takes the fault of unreadable names.
        on_preview: Called on the executor when a new picture has come for `draw`.

    Attributes:
        target_id: The object that is drawn as the target.
    """

    def __init__(
        self, node: ManagedNode[GroundingNodeSettings], on_preview: Callable[[], None]
    ) -> None:
        self._node, self._on_preview = node, on_preview
        self._objects = node.create_publisher(Objects, OBJECTS, 1)
        self._detections = node.create_publisher(Detection3DArray, "detections_3d", 1)
        self._markers = node.create_publisher(MarkerArray, "markers", 1)
        self._image = node.create_publisher(Image, "debug_image", 1)
        self._collisions = None
        if find_spec("moveit_msgs"):
            from ref_memory_ros.ros.nodes.grounding.collision_publisher import CollisionPublisher

            self._collisions = CollisionPublisher(node)
        self._previews = None
        self._preview: CompressedImage | None = None
        self._drawn: CompressedImage | None = None
        self._markers_due_s = 0.0
        self.target_id: int | None = None

    def follow_subscribers(self) -> None:
        """Subscribe to perception's preview while `debug_image` has a subscriber, and only then.

        Perception packs a preview only for a listener.
        """
        is_wanted = self._image.get_subscription_count()
        if is_wanted and not self._previews:
            self._previews = self._node.create_subscription(CompressedImage, PREVIEW, self._keep, 1)
        elif self._previews and not is_wanted:
            self._node.destroy_subscription(self._previews)
            self._previews = self._preview = None

    def show(
        self, session: Session, header: Header, tracked: TrackedFrame, at_once: bool = False
    ) -> None:
        """Publish what the session has in view.

        Args:
            session: Has the objects and their names.
            header: The time of capture, and the frame of the poses.
            tracked: The frame that the session saw last, for its size and scores.
            at_once: Renew the markers and the picture too, even if they are not due.
        """
        seen, names = session.in_view, self._names(session, session.names)
        messages = [object_message(each, names[each.id]) for each in seen]
        width, height = tracked.size
        objects = Objects(header=header, width=width, height=height, objects=messages)
        self._objects.publish(objects)
        if self._detections.get_subscription_count():
            score_of_box = {track.box: track.score for track in tracked.tracks}
            scores = {each.id: score_of_box.get(each.box, 1.0) for each in seen}
            self._detections.publish(detections_3d(objects, scores))
        is_due = at_once or not seen or time.monotonic() >= self._markers_due_s
        if is_due and self._markers.get_subscription_count():
            self._markers_due_s = time.monotonic() + _MARKERS_EVERY_S
            markers = [Marker(header=header, action=Marker.DELETEALL)]
            written = self._names(session, session.written_names)
            for each in seen:
                markers += _markers(each, written[each.id], each.id == self.target_id, header)
            self._markers.publish(MarkerArray(markers=markers))
        if self._collisions:
            self._collisions.show(seen, header)
        if at_once or not seen:
            self._drawn = None

    def draw(self, session: Session, tracked: TrackedFrame) -> None:
        """Publish `debug_image`, if anything is new. The boxes are in the pixels of `tracked`."""
        preview = self._preview
        if preview is None or preview is self._drawn or not tracked.size[0]:
            return
        self._drawn = preview
        try:
            rgb = read_picture(bytes(preview.data))
        except InputError:
            return
        scale = rgb.shape[1] / tracked.size[0]
        written = self._names(session, session.written_names)
        drawn = annotate(rgb, session.in_view, written, self.target_id, scale)
        self._image.publish(image_message(drawn, "rgb8", preview.header))

    def _keep(self, preview: CompressedImage) -> None:
        self._preview = preview
        self._on_preview()

    def _names(
        self, session: Session, names_of: Callable[[int], list[str]]
    ) -> Mapping[int, Sequence[str]]:
        """An object whose rows are damaged is shown without names."""
        names: dict[int, Sequence[str]] = {}
        fault = ""
        for each in session.in_view:
            try:
                names[each.id] = names_of(each.id)
            except MemoryFileError as error:
                names[each.id], fault = [], f"The names of object {each.id} are unreadable. {error}"
        self._node.diagnostics.report(names=fault)
        return names


def _markers(
    seen: SeenObject, names: Sequence[str], is_target: bool, header: Header
) -> list[Marker]:
    if (solid := seen.solid) is None:
        return []
    # A filled box, since RViz reports only clicks that hit something.
    box = Marker(header=header, ns="boxes", id=seen.id, type=Marker.CUBE)
    box.pose = pose_message(solid.center_m, solid.rotation)
    box.scale.x, box.scale.y, box.scale.z = solid.size_m.clip(0.005).tolist()
    red, green, blue = (level / 255 for level in (TARGET_RGB if is_target else OTHER_RGB))
    box.color = ColorRGBA(r=red, g=green, b=blue, a=0.7)
    text = Marker(header=header, ns="names", id=seen.id, type=Marker.TEXT_VIEW_FACING)
    above_m = solid.rotation[:, 2] * (solid.size_m[2] / 2 + _TEXT_HEIGHT_M)
    text.pose = pose_message(solid.center_m + above_m, solid.rotation)
    text.scale.z, text.text = _TEXT_HEIGHT_M, caption(seen, names)
    text.scale.x = _TEXT_HEIGHT_M / 3  # RViz takes this as the width of a space.
    text.color = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
    return [box, text]
