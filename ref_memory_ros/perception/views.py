"""What is kept of how a thing looks: embeddings and a thumbnail."""

from collections.abc import Iterable, Sequence

import numpy as np

from ref_memory_ros.core.pictures import to_jpeg, window
from ref_memory_ros.core.protocols import ModelSet
from ref_memory_ros.core.types import CONTEXT, Box, Floats, Mask, Picture, Proposal, View
from ref_memory_ros.identity import colours, crops
from ref_memory_ros.identity.likeness import COLOURS, Likeness


class Viewer:
    """Makes views. It loads no model until one is needed."""

    def __init__(self, models: ModelSet, likeness: Likeness) -> None:
        self._models, self._likeness = models, likeness

    def of_things(
        self, rgb: Picture, things: Sequence[Proposal], among: Iterable[Proposal] = ()
    ) -> list[View]:
        """The views of things that a camera sees, `among` all that it sees."""
        if not things:
            return []
        pictures, views = self._models.pictures(), []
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
                **self._likeness.embed(features, context),
                COLOURS: features[-colours.BINS :],
            }
            views.append(View(embeddings, to_jpeg(rgb[window(thing.box)])))
        return views

    def of_photo(self, rgb: Picture, box: Box) -> View:
        """The view of whatever is in a box, which need not be a thing on a table."""
        return View(self.embed_photo(rgb[window(box)]), to_jpeg(rgb[window(box)]))

    def embed_photo(self, crop: Picture) -> dict[str, Floats]:
        """The embeddings of `of_photo`, by model."""
        pictures = self._models.pictures()
        return {pictures.name: pictures.embed([crop])[0]}

    def of_box(self, rgb: Picture, box: Box) -> View:
        """The view that a camera would have of the thing in a box."""
        segmenter = self._models.segmenter()
        mask = segmenter.outline(rgb, box) if segmenter else None
        return self.of_things(rgb, [Proposal(box, mask=mask)])[0]

    def of_thumbnail(self, crop: Picture) -> View:
        """The same from a tight crop, whose corners stand in for its surroundings."""
        (height, width), margin = crop.shape[:2], max(crop.shape[:2])
        corners = np.median(crop[[0, 0, -1, -1], [0, -1, 0, -1]], axis=0)
        rgb = np.full((height + 2 * margin, width + 2 * margin, 3), corners, np.uint8)
        rgb[margin:-margin, margin:-margin] = crop
        return self.of_box(rgb, (margin, margin, margin + width, margin + height))


def cut_out_features(rgb: Picture, mask: Mask, models: ModelSet) -> Floats:
    """What `Likeness.embed` takes."""
    features = models.instances().embed_cut_out(*crops.cut_out(rgb, mask))
    return np.concatenate([features, colours.histogram(rgb, mask)]).astype(np.float32)


def mask_of(thing: Proposal, rgb: Picture) -> Mask:
    """Its mask, or else its whole box."""
    if thing.mask is not None:
        return thing.mask
    mask = np.zeros(rgb.shape[:2], bool)
    mask[window(thing.box)] = True
    return mask
