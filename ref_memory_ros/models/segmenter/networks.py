"""Loads the networks of the default segmenter. They keep nothing, so all cameras can share them."""

import hashlib
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from ref_memory_ros.core.mlp import Mlp
from ref_memory_ros.core.types import Floats, Frame
from ref_memory_ros.core.weight_files import WEIGHTS_FOLDER
from ref_memory_ros.depth.depth_maps import CHANNELS, DepthMaps
from ref_memory_ros.models.encoders.dino import DinoMap
from ref_memory_ros.models.engines.network import load_network
from ref_memory_ros.models.engines.network_spec import GraphSpec, NetworkSpec, library_module
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.graphs import box_votes
from ref_memory_ros.models.hub import loading
from ref_memory_ros.models.segmenter.candidates import MaskCandidate, Votes, candidates
from ref_memory_ros.models.segmenter.grid import DEPTH_MAP_SIZE
from ref_memory_ros.models.segmenter.patching import Patcher
from ref_memory_ros.models.segmenter.sam import Encoding, Sam

SHIPPED = WEIGHTS_FOLDER / "segmenter.safetensors"
_TABLE_RANGE_M = 2.5


class Backbones:
    """The two frozen models, which turn a frame into the inputs of `BoxVotes`."""

    def __init__(self, runtime: Runtime) -> None:
        self.sam, self.dino = Sam(runtime), DinoMap(runtime)

    def inputs(self, frame: Frame, encoding: Encoding) -> list[Floats]:
        """The four inputs of `BoxVotes`, as a batch of one. `encoding` is SAM's of the frame."""
        return _inputs(frame, encoding, self.dino.encode(frame.rgb))

    def candidates(self, encoding: Encoding, votes: Votes) -> list[MaskCandidate]:
        """SAM's masks for the boxes that `votes` elect, in the picture that `encoding` is of."""
        boxes = votes.elect()
        return candidates(votes, boxes, self.sam.in_boxes(encoding, boxes)) if len(boxes) else []


class SegmenterNetworks:
    """The backbones, and the trained networks on top of them.

    Args:
        runtime: Gives the engine, the device and the precision.
        weights: A file from `ref-memory train segmenter`, or empty for the shipped one.

    Attributes:
        judge: Gives the log odds that a mask is a whole thing.
        patcher: Renews a part of the backbones' maps. None unless the runtime is in int8.

    Raises:
        ModelError: The weights or a backbone cannot be loaded.
    """

    def __init__(self, runtime: Runtime, weights: str = "") -> None:
        path = Path(weights).expanduser() if weights else SHIPPED
        with loading(
            str(path), "Set segmenter_weights to a file from `ref-memory train segmenter`."
        ):
            self.judge = Mlp.named("judge", load_file(path))
        self.backbones = Backbones(runtime)
        self.patcher = Patcher(runtime) if runtime.int8 else None
        shapes = (64, 48, 64), (256, 24, 32), (384, 18, 24), (CHANNELS, *DEPTH_MAP_SIZE[::-1])
        examples = [np.zeros((1, *shape), np.float32) for shape in shapes]
        version = hashlib.sha256(path.read_bytes()).hexdigest()
        build, graph = library_module("trained_box_votes", path), GraphSpec(box_votes.votes, path)
        spec = NetworkSpec("box-votes", version, build, examples, [], graph)
        self._votes = load_network(spec, runtime)

    def votes(self, frame: Frame, encoding: Encoding, meaning: Floats) -> Votes:
        """What each cell says, from SAM's `encoding` of the frame and DINOv2's `meaning`."""
        return Votes.of(*self._votes(*_inputs(frame, encoding, meaning)))


def _inputs(frame: Frame, encoding: Encoding, meaning: Floats) -> list[Floats]:
    depth_maps, blank = DepthMaps.of(frame, _TABLE_RANGE_M), (CHANNELS, *DEPTH_MAP_SIZE[::-1])
    maps = depth_maps.maps(DEPTH_MAP_SIZE) if depth_maps else np.zeros(blank, np.float32)
    return [encoding.middle, encoding.coarse, meaning, maps[None]]
