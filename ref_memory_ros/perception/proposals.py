"""Joins what the segmenter and a detector found in one frame, and locates each thing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ref_memory_ros.core.box_overlap import iou, share_inside
from ref_memory_ros.core.interfaces import Segmenter
from ref_memory_ros.core.pictures import window
from ref_memory_ros.core.settings.session import PerceptionSettings, Settings
from ref_memory_ros.core.types import Detection, Frame, Proposal
from ref_memory_ros.depth.depth_maps import DepthMaps
from ref_memory_ros.depth.mask_lifting import Region
from ref_memory_ros.models.loader import Models
from ref_memory_ros.perception.detection_filter import is_person, may_be_glass, pick_targets
from ref_memory_ros.perception.view_encoder import mask_of

SAME_THING_IOU = 0.5
SURE = 0.5
"""The `confidence` of a thing whose score is just at its finder's threshold."""
WEAK_SHARE = 0.3
"""A thing that is being followed stays at this share of the score that a new one needs."""
_PERSON_IOU, _FILLS_IOU = 0.7, 0.8


def propose(
    frame: Frame, detections: Sequence[Detection], *, max_range_m: float = 2.5
) -> list[Proposal]:
    """Find the things in one frame, each once, with the default segmenter.

    Args:
        frame: The picture, with depth if the things are to have 3D boxes.
        detections: A detector's boxes, which add labels and things that the segmenter missed.
        max_range_m: Things at a greater depth are left out.

    Returns:
        The things from top to bottom, with their 3D boxes in the optical frame.

    Raises:
        InputError: The depth and the colour differ in size.
        ModelError: The segmenter cannot be loaded.
    """
    settings = Settings(max_range_m=max_range_m)
    found = ThingFinder(settings, Models(settings).segmenter()).find(frame, detections)
    return [each for each in found if each.confidence >= SURE]


class ThingFinder:
    """Finds and locates the things in a frame. It keeps nothing from one frame to the next.

    Args:
        settings: The least scores and the range.
        segmenter: None leaves the finding to the detections alone.
    """

    def __init__(self, settings: PerceptionSettings, segmenter: Segmenter | None) -> None:
        self._settings, self._segmenter = settings, segmenter

    def find(
        self, frame: Frame, detections: Sequence[Detection], shown: Sequence[Detection] = ()
    ) -> list[Proposal]:
        """Find each thing once, including weak ones whose `confidence` is below `SURE`.

        Args:
            frame: The picture and any depth.
            detections: What a detector found in it.
            shown: The things that a user has pointed out.

        Returns:
            The things from top to bottom, with their 3D boxes in the optical frame.

        Raises:
            InputError: The depth and the colour differ in size.
        """
        settings, depth_maps = self._settings, DepthMaps.of(frame, self._settings.max_range_m)
        things = [_unlocated(each, settings.segmenter_min_score) for each in shown]
        things += [
            _unlocated(each, settings.segmenter_min_score)
            for each in self._segments(frame, [each for each in detections if is_person(each)])
            if not _match(each, things)
        ]
        detected = [
            _unlocated(each, settings.detector_min_score)
            for each in pick_targets(detections, frame.rgb.shape)
            if each.score >= WEAK_SHARE * settings.detector_min_score
        ]
        things = _without_tiled(things, [each for each in detected if each.confidence >= SURE])
        segments = [each for each in things if each.confidence >= SURE]
        for each in detected:
            self._add(each, things, segments, frame)
        placed = (located(each, frame, depth_maps, settings.max_range_m) for each in things)
        return sorted(filter(None, placed), key=lambda each: (each.box[1], each.box[0]))

    def _segments(self, frame: Frame, people: Sequence[Detection]) -> list[Detection]:
        if self._segmenter is None:
            return []
        found = self._segmenter.segment(frame, WEAK_SHARE * self._settings.segmenter_min_score)
        people = [each for each in people if each.score >= self._settings.detector_min_score]
        return [one for one in found if all(iou(one.box, it.box) < _PERSON_IOU for it in people)]

    def _add(
        self, detected: Proposal, things: list[Proposal], segments: Sequence[Proposal], frame: Frame
    ) -> None:
        """A detection labels the thing that it matches, and else is a thing of its own."""
        is_sure = detected.confidence >= SURE
        if match := _match(detected, things):
            if not match.label and (is_sure or match.confidence < detected.confidence):
                things[things.index(match)] = replace(
                    match if detected.mask is None else detected,
                    label=detected.label,
                    score=detected.score,
                    confidence=max(match.confidence, detected.confidence),
                )
        elif not any(_is_printed_on(detected, each) for each in segments):
            if detected.mask is None and self._segmenter and is_sure:
                detected = replace(detected, mask=self._segmenter.outline(frame.rgb, detected.box))
            if is_sure:
                things[:] = [each for each in things if not _is_piece_of(each, detected)]
            things.append(detected)


def located(
    thing: Proposal, frame: Frame, depth_maps: DepthMaps | None, max_range_m: float
) -> Proposal | None:
    """Give a thing its 3D box, and say whether it is occluded.

    Args:
        thing: What was found in `frame`.
        frame: The picture, whose edge may cut the thing off.
        depth_maps: The frame's points and table, or None without depth.
        max_range_m: The greatest depth at which a thing is kept.

    Returns:
        The completed thing, or None if it is out of range or is no thing on the table.
    """
    (height, width), (x1, y1, x2, y2) = frame.rgb.shape[:2], thing.box
    is_cut = min(x1, y1, width - x2, height - y2) < 2
    if depth_maps is None:
        return replace(thing, occluded=is_cut)
    region = Region(mask_of(thing, frame.rgb), depth_maps)
    if region.distance_m > max_range_m or region.is_no_thing():
        return None
    solid = region.solid(may_be_flat=not may_be_glass(thing.label))
    return replace(thing, solid=solid, occluded=is_cut or region.is_occluded())


def _unlocated(found: Detection, min_score: float) -> Proposal:
    confidence = float(np.interp(found.score, (0, min_score, 1), (0, SURE, 1)))
    return Proposal(found.box, found.label, found.score, found.mask, confidence=confidence)


def _match(found: Detection | Proposal, things: Sequence[Proposal]) -> Proposal | None:
    best = max(things, key=lambda each: iou(each.box, found.box), default=None)
    return best if best and iou(best.box, found.box) > SAME_THING_IOU else None


def _is_printed_on(detected: Proposal, thing: Proposal) -> bool:
    """The segmenter sees one whole thing where the detector sees another within it."""
    return thing.mask is not None and bool(thing.mask[window(detected.box)].mean() > 0.85)


def _is_piece_of(thing: Proposal, detected: Proposal) -> bool:
    """The segmenter found only a part of what the detector sees whole."""
    if thing.label or thing.mask is None or detected.mask is None:
        return False
    return bool(detected.mask[thing.mask].mean() > 0.85)


def _without_tiled(things: Sequence[Proposal], detected: Sequence[Proposal]) -> list[Proposal]:
    """Where a detector sees two things in the place of one, or one in that of two, it decides."""
    gone = {whole for whole in things if _tiles(detected, whole)}
    for whole in detected:
        if len(parts := _tiles(things, whole)) == 2 and not _tiles(detected, whole):
            gone.update(parts)
    return [each for each in things if each not in gone]


def _tiles(others: Sequence[Proposal], whole: Proposal) -> list[Proposal]:
    """The several that together fill its box, when none does so alone."""
    parts = [
        each for each in others if each is not whole and share_inside(each.box, whole.box) > 0.85
    ]
    if len(parts) < 2 or any(iou(each.box, whole.box) > _FILLS_IOU for each in parts):
        return []
    corners = np.array([each.box for each in parts])
    (x1, y1), (x2, y2) = corners[:, :2].min(0), corners[:, 2:].max(0)
    return parts if iou((x1, y1, x2, y2), whole.box) > _FILLS_IOU else []
