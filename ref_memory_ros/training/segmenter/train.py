"""Renders the pictures, and fits both trained parts of the segmenter."""

from collections.abc import Iterator, Sequence

from tqdm import trange

from ref_memory_ros.core.types import Picture
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.segmenter.networks import Backbones
from ref_memory_ros.models.segmenter.weights import SegmenterWeights
from ref_memory_ros.training.segmenter import box_votes, mask_scorer
from ref_memory_ros.training.synthetic_tables.room import Shot
from ref_memory_ros.training.synthetic_tables.shots import run_of_shots

_RUNS_PER_SCORER_RUN = 25


def train(
    photos: Sequence[Picture], runs: int, steps: int, seed: int, runtime: Runtime
) -> SegmenterWeights:
    """Train the network that votes for boxes, and then the mask scorer on further pictures.

    Args:
        photos: Any photos, which are cut up for print and walls.
        runs: How many runs of pictures to render. Each takes 11 MB of memory.
        steps: How many batches the network trains on.
        seed: Seeds the pictures and the training.
        runtime: Runs the pretrained backbones, and gives the precision to train in.
    """
    backbones = Backbones(runtime)

    def shots(first: int, count: int) -> Iterator[Shot]:
        for number in trange(first, first + count, desc="Rendering", disable=None):
            yield from run_of_shots((seed, number), photos)

    examples = [
        box_votes.VoteExample.of(
            backbones.inputs(shot.frame, backbones.sam.encode(shot.frame.rgb)), shot.labels
        )
        for shot in shots(0, runs)
    ]
    network = box_votes.fit(examples, steps, seed, runtime.dtype)
    unseen = shots(runs, -(-runs // _RUNS_PER_SCORER_RUN))
    return SegmenterWeights(network, mask_scorer.fit(unseen, network, backbones))
