"""The settings of the library. Session keywords, ROS parameters and their docs derive from them."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from pydantic import Field, ValidationError, model_validator

from ref_memory_ros.core.errors import SettingsError
from ref_memory_ros.core.settings.base import GroupT, SettingsGroup
from ref_memory_ros.core.settings.study import StudySettings


class RuntimeSettings(SettingsGroup):
    """Where the models run, and how."""

    device: str = Field(
        "auto",
        pattern=r"^(auto|cpu|cuda(:\d+)?)$",
        description="`auto`, `cpu`, `cuda` or `cuda:N`. `auto` takes a GPU if there is one.",
    )
    precision: Literal["auto", "float32", "bfloat16", "int8"] = Field(
        "auto",
        description="With `int8`, the models that lose little by it run in int8 and on fewer "
        "tokens, and the rest in float32. `auto` does that on an x86 CPU, with bfloat16 for the "
        "rest if the CPU has it. The other two work everything out.",
    )
    engine: Literal["auto", "openvino", "torch"] = Field(
        "auto", description="`auto` takes OpenVINO on the CPU and torch on CUDA."
    )
    threads: int = Field(
        0,
        ge=0,
        le=256,
        description="How many a model may use. 0: one a core; in a node, half as many.",
    )


class IdentitySettings(SettingsGroup):
    """The re-identification model. Perception and grounding must use the same one."""

    identity_weights: str = Field(
        "", description="A file from `ref-memory train identity`. Empty: the shipped weights."
    )


class SegmenterSettings(SettingsGroup):
    """Which segmenter is used. Grounding needs it too, to embed old thumbnails again."""

    segmenter: Literal["sam", "none"] = Field(
        "sam",
        description="`sam` finds things of any kind, with or without depth. With `none`, only "
        "the detector finds things.",
    )
    segmenter_weights: str = Field(
        "", description="A file from `ref-memory train segmenter`. Empty: the shipped weights."
    )


class PerceptionSettings(SegmenterSettings):
    """How things are found and tracked."""

    segmenter_min_score: float = Field(
        0.5, gt=0, lt=1, description="Higher gives fewer false things and misses more real ones."
    )
    detector: Literal["auto", "yolo", "faster_rcnn", "detr", "external", "none"] = Field(
        "auto",
        description="Adds labels, and things that the segmenter missed. `auto` is YOLO if "
        "`detector_weights` is set, DETR if there is no segmenter, and else none. `external` takes "
        "boxes from the `detections` topic.",
    )
    detector_weights: str = Field(
        "",
        description="A weights file (`yolo`, `auto`, `faster_rcnn`) or a hub name or folder "
        "(`detr`). Empty: the detector's COCO weights.",
    )
    detector_min_score: float = Field(
        0.5, gt=0, lt=1, description="Higher gives fewer false boxes and misses more things."
    )
    detection_interval_s: float = Field(
        0.2,
        ge=0,
        le=2,
        description="How long optical flow follows things between two looks. Higher costs less "
        "and notices new things later. 0 looks at every frame, even a still one.",
    )
    max_range_m: float = Field(2.5, gt=0, le=20, description="Depth beyond this is ignored.")
    track_timeout_s: float = Field(
        2.0, gt=0, le=60, description="How long a hidden thing keeps its track. Its ID outlasts it."
    )

    @property
    def chosen_detector(self) -> str:
        """The detector that is used: `detector`, with `auto` resolved."""
        if self.detector != "auto":
            return self.detector
        return "yolo" if self.detector_weights else "detr" if self.segmenter == "none" else "none"

    @model_validator(mode="after")
    def _finds_things(self) -> "PerceptionSettings":
        if self.segmenter == self.detector == "none":
            raise ValueError("With segmenter 'none', set a detector, or nothing is ever found")
        return self


class PointingSettings(SettingsGroup):
    """How a point selects a thing, be it a click or the pose of a pick goal."""

    click_radius_m: float = Field(
        0.05, gt=0, le=2, description="How far from an object's 3D box a click may land."
    )


class GroundingSettings(PointingSettings):
    """How references are resolved, and how long their context and unnamed objects are kept."""

    act_probability: float = Field(
        0.82,
        ge=0.5,
        le=1,
        description="How sure it must be to act. Higher gives more questions and fewer mistakes.",
    )
    viewpoint: Literal["auto", "camera", "facing"] = Field(
        "auto",
        description="Where speakers are: beside the `camera`, or `facing` it across the table. "
        "With `auto`, the robot asks when that matters, and learns it for each speaker.",
    )
    context_timeout_s: float = Field(
        120.0, gt=0, description='How long "the latest" command can be corrected, and "it" holds.'
    )
    unnamed_lifetime_s: float = Field(
        86400.0, gt=0, description="How long an object with no name is kept after it was last seen."
    )
    describer: str = Field(
        "",
        description="The adapter that rewrites a marked mention which needs context: `shipped`, "
        "or a file. Empty: none.",
    )
    describer_window: int = Field(
        7, ge=0, le=13, description="How many earlier messages it reads. More take longer."
    )


class Settings(
    RuntimeSettings, IdentitySettings, PerceptionSettings, GroundingSettings, StudySettings
):
    """The keywords of `Session.open`."""


def parse_settings(
    group: type[GroupT], values: Mapping[str, Any], shared_with: type[SettingsGroup] = SettingsGroup
) -> GroupT:
    """Check settings, and give them as a typed model.

    Args:
        group: The model to give.
        values: The settings by name. Text is converted to each one's type.
        shared_with: A model whose settings may be in `values` too. Those that `group` lacks are
            passed over, unchecked.

    Raises:
        SettingsError: A name is unknown or a value is bad. It names each one at fault.
    """
    foreign = shared_with.model_fields.keys() - group.model_fields.keys()
    try:
        return group.model_validate({name: values[name] for name in values if name not in foreign})
    except ValidationError as error:
        faults = (_explain(fault, [*group.model_fields, *foreign]) for fault in error.errors())
        raise SettingsError(" ".join(faults)) from None


def _explain(fault: Mapping[str, Any], known: Iterable[str]) -> str:
    name = ".".join(map(str, fault["loc"]))
    if not name:  # Several settings that do not go together.
        return f"{fault['msg'].removeprefix('Value error, ')}."
    if fault["type"] != "extra_forbidden":
        return f"Setting '{name}' is {fault['input']!r}. {fault['msg']}."
    if close := difflib.get_close_matches(name, list(known), n=1):
        return f"There is no setting '{name}'. Did you mean '{close[0]}'?"
    return f"There is no setting '{name}'. The settings are: {', '.join(sorted(known))}."
