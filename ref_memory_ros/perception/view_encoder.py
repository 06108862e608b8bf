"""What is kept of how a thing looks: embeddings and a thumbnail."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.spatial.distance import cdist

from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.core.pictures import to_jpeg, window
from ref_memory_ros.core.types import CONTEXT, Box, Floats, Frame, Mask, Picture, Proposal, View
from ref_memory_ros.identity import colour_histogram, crops
from ref_memory_ros.identity.model import COLOURS, ReidModel

_TABLE_SHAPE = 384, 512
"""In a picture of this shape, a thumbnail is as large as things on a table are."""
_LEAST_SCORE, _SAME_BOX_IOU = 0.05, 0.6


class ViewEncoder:
    """Makes the views of things. It loads no model until one is needed.

    Args:
        models: Gives the encoders and the segmenter.
        reid_model: Turns a thing's features into the embeddings that re-identify it.
    """

    def __init__(self, models: ModelSet, reid_model: ReidModel) -> None:
        self._models, self._reid_model = models, reid_model

    def of_things(
        self, rgb: Picture, things: Sequence[Proposal], among: Iterable[Proposal] = ()
    ) -> list[View]:
        """Make a view for each of the things that a camera sees.

        Args:
            rgb: The camera's picture.
            things: The things to embed.
            among: All the things in the picture, so that each one's neighbours can be masked out.
        """
        if not things:
            return []
        pictures, views = self._models.crops(), []
        taken = np.zeros(rgb.shape[:2], bool)
        for mask in (each.mask for each in among if each.mask is not None):
            taken |= mask
        contexts = pictures.embed(
            [crops.in_context(rgb, each.box, taken & ~mask_of(each, rgb)) for each in things]
        )
        for thing, context in zip(things, contexts, strict=True):
            features = cut_out_features(rgb, mask_of(thing, rgb), self._models)
            embeddings = {
                pictures.name + CONTEXT: context,
                **self._reid_model.embed(features, context),
                COLOURS: features[-colour_histogram.BINS :],
            }
            views.append(View(embeddings, to_jpeg(rgb[window(thing.box)])))
        return views

    def of_photo(self, rgb: Picture, box: Box) -> View:
        """The view of whatever is in a box of a photo, which need not be a thing on a table."""
        return View(self.embed_photo(rgb[window(box)]), to_jpeg(rgb[window(box)]))

    def embed_photo(self, crop: Picture) -> dict[str, Floats]:
        """The embeddings that `of_photo` keeps for a crop, by the name of the model."""
        pictures = self._models.pictures()
        return {pictures.name: pictures.embed([crop])[0]}

    def of_box(self, rgb: Picture, box: Box) -> View:
        """The view that a camera would have of the thing in a box."""
        segmenter = self._models.segmenter()
        mask = segmenter.outline(rgb, box) if segmenter else None
        return self.of_things(rgb, [Proposal(box, mask=mask)])[0]

    def of_thumbnail(self, crop: Picture) -> View:
        """The view that a camera would have of the thing in a tight crop.

        The crop is laid on a plain table, and the thing is found there.
        """
        height, width = crop.shape[:2]
        rows, columns = max(_TABLE_SHAPE[0], height), max(_TABLE_SHAPE[1], width)
        x, y = (columns - width) // 2, (rows - height) // 2
        box, segmenter = (x, y, x + width, y + height), self._models.segmenter()
        rgb = np.full((rows, columns, 3), _ground_colour(crop), np.uint8)
        rgb[window(box)] = crop
        # An outline in so tight a box often takes in the table as well.
        found = segmenter.segment(Frame(rgb), _LEAST_SCORE) if segmenter else []
        best = max(found, key=lambda each: iou(each.box, box), default=None)
        if best is None or iou(best.box, box) < _SAME_BOX_IOU:
            return self.of_box(rgb, box)
        return self.of_things(rgb, [Proposal(box, mask=best.mask)])[0]


def cut_out_features(rgb: Picture, mask: Mask, models: ModelSet) -> Floats:
    """The vector for `ReidModel.embed`: a masked thing's instance features, then its colours."""
    features = models.instances().embed_cut_out(*crops.cut_out(rgb, mask))
    return np.concatenate([features, colour_histogram.histogram(rgb, mask)]).astype(np.float32)


def mask_of(thing: Proposal, rgb: Picture) -> Mask:
    """The thing's mask in the picture `rgb`, or its whole box as a mask if it has none."""
    if thing.mask is not None:
        return thing.mask
    mask = np.zeros(rgb.shape[:2], bool)
    mask[window(thing.box)] = True
    return mask


def _ground_colour(crop: Picture) -> Picture:
    """The commonest colour along the edges, which is mostly the table's."""
    rim = np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]])
    return np.asarray(rim[np.exp(-np.square(cdist(rim, rim) / 20)).sum(axis=1).argmax()])
