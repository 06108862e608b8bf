"""SAM 2.1, which outlines the thing at a point or in a box."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from PIL import Image

from ref_memory_ros.core.types import Floats, Picture
from ref_memory_ros.models.engines.network import load_network
from ref_memory_ros.models.engines.network_spec import NetworkSpec
from ref_memory_ros.models.engines.pixels import IMAGENET, as_batch
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import from_hub, hub_version

NAME = "facebook/sam2.1-hiera-tiny"
SIZE = 512, 384
"""Every picture is stretched to this width and height. SAM's own 1024 x 1024 costs six times as
much."""
_BATCH = 4
_BLANK, _POINT, _FIRST_CORNER, _LAST_CORNER = -1, 1, 2, 3


@dataclass(frozen=True, eq=False)
class Encoding:
    """A picture's feature maps, each 1 x channels x rows x columns."""

    fine: Floats
    """32 channels at a quarter of `SIZE`."""
    middle: Floats
    """64 channels at an eighth."""
    coarse: Floats
    """256 channels at a sixteenth."""


@dataclass(frozen=True, eq=False)
class Outlines:
    """Four masks for each prompt: a best guess, and three of different extent."""

    logits: Floats
    """Prompts x 4 x rows x columns, at a quarter of `SIZE`. Above 0 is on the thing."""
    qualities: Floats
    """Prompts x 4: the overlap with the true mask that SAM expects."""


class Sam:
    """SAM's encoder and decoder, so that a picture is encoded once for many prompts.

    Raises:
        ModelError: The model cannot be loaded.
    """

    def __init__(self, runtime: Runtime) -> None:
        (width, height), version = SIZE, f"{hub_version(NAME)} {SIZE}"
        picture = np.zeros((1, 3, height, width), np.float32)
        # In bfloat16 the coarse map is 17% off, and things in heaps are lost.
        spec = NetworkSpec("sam-encoder", version, _Encoder, [picture], [], allows_bfloat16=False)
        self._encoder = load_network(spec, runtime)
        maps = [
            np.zeros((1, channels, height // stride, width // stride), np.float32)
            for channels, stride in ((32, 4), (64, 8), (256, 16))
        ]
        prompts = np.zeros((2, 3, 2), np.float32), np.zeros((2, 3), np.int64)
        spec = NetworkSpec("sam-decoder", version, _Decoder, [*maps, *prompts], [0])
        self._decoder = load_network(spec, runtime)

    def encode(self, rgb: Picture) -> Encoding:
        """Compute the feature maps of a picture, which is stretched to `SIZE`."""
        return Encoding(*self._encoder(as_batch([rgb], SIZE, Image.Resampling.BILINEAR, IMAGENET)))

    def at_points(self, encoding: Encoding, points: Floats) -> Outlines:
        """Outline what is at each of N x 2 points (x, y), in shares of the picture. N > 0."""
        return self._decode(encoding, np.stack([points] * 3, axis=1), (_POINT, _BLANK, _BLANK))

    def in_boxes(self, encoding: Encoding, boxes: Floats) -> Outlines:
        """Outline what is in each of N x 4 boxes, in shares of the picture. N > 0."""
        corners = boxes.reshape(-1, 2, 2)[:, [0, 1, 1]]
        return self._decode(encoding, corners, (_FIRST_CORNER, _LAST_CORNER, _BLANK))

    def _decode(self, encoding: Encoding, points: Floats, roles: tuple[int, ...]) -> Outlines:
        maps = encoding.fine, encoding.middle, encoding.coarse
        batches = np.split(points.astype(np.float32), range(_BATCH, len(points), _BATCH))
        outputs = [self._decoder(*maps, each, np.tile(roles, (len(each), 1))) for each in batches]
        return Outlines(*map(np.concatenate, zip(*outputs, strict=True)))


def _pretrained() -> Any:
    from transformers import Sam2Model

    return from_hub(Sam2Model.from_pretrained, NAME)


class _Encoder(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        model = _pretrained()
        self.encoder, self.no_memory = model.vision_encoder, model.no_memory_embedding
        self.fine, self.middle = model.mask_decoder.conv_s0, model.mask_decoder.conv_s1
        # OpenVINO 2026.4, the last for Python 3.10, gets fused attention wrong if it has one head.
        first = self.encoder.backbone.blocks[0].attn
        first.config = deepcopy(first.config)
        first.config._attn_implementation = "eager"

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        fine, middle, coarse = self.encoder(pixels).fpn_hidden_states
        return self.fine(fine), self.middle(middle), coarse + self.no_memory.view(1, -1, 1, 1)


class _Decoder(torch.nn.Module):
    """The library's decoder assumes a square picture, and hides one of the four masks."""

    def __init__(self) -> None:
        super().__init__()
        model = _pretrained()
        self.prompts, self.decoder = model.prompt_encoder, model.mask_decoder
        self.prompts.image_embedding_size = SIZE[1] // 16, SIZE[0] // 16
        self.places = torch.nn.Buffer(model.get_image_wide_positional_embeddings().detach())

    def forward(
        self,
        fine: torch.Tensor,
        middle: torch.Tensor,
        coarse: torch.Tensor,
        points: torch.Tensor,
        roles: torch.Tensor,
    ) -> tuple[torch.Tensor, torch.Tensor]:
        decoder, count = self.decoder, points.shape[0]
        pixels = points[None] * self.prompts.input_image_size
        asked, unmasked = self.prompts(pixels, roles[None], None, None)
        learned = decoder.obj_score_token, decoder.iou_token, decoder.mask_tokens
        outputs = torch.cat([each.weight for each in learned]).expand(count, -1, -1)
        tokens, picture = decoder.transformer(
            point_embeddings=torch.cat([outputs, asked[0, :, :-1]], dim=1)[None],
            image_embeddings=(coarse + unmasked).expand(count, -1, -1, -1),
            image_positional_embeddings=self.places.expand(count, -1, -1, -1),
            attention_similarity=None,
        )
        picture = picture.transpose(2, 3).reshape(count, *self.places.shape[1:])
        picture = decoder.upscale_layer_norm(decoder.upscale_conv1(picture) + middle)
        picture = decoder.activation(decoder.upscale_conv2(decoder.activation(picture)) + fine)
        heads = enumerate(decoder.output_hypernetworks_mlps, 2)
        filters = torch.stack([head(tokens[0, :, at]) for at, head in heads], dim=1)
        logits = (filters @ picture.flatten(2)).unflatten(2, (SIZE[1] // 4, SIZE[0] // 4))
        return logits, decoder.iou_prediction_head(tokens[0, :, 1])
