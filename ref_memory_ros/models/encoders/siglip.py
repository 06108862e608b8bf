"""SigLIP2. The two towers load apart, since perception and grounding each need only one."""

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors import safe_open
from tokenizers import Tokenizer

from ref_memory_ros.core.types import Floats, Picture
from ref_memory_ros.models.engines.network import embed_in_batches, load_network
from ref_memory_ros.models.engines.network_spec import NetworkSpec
from ref_memory_ros.models.engines.pixels import as_batch
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import from_hub, hub_file, hub_version
from ref_memory_ros.models.revisions import WEIGHTS

NAME = "google/siglip2-base-patch16-224"
TRAINED_LENGTH = 64
_SIDE, _WIDTH = 224, 768
_SCALE = (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)


class SiglipPictures:
    """The default `PictureEncoder`.

    Raises:
        ModelError: The model cannot be loaded.
    """

    name = NAME

    def __init__(self, runtime: Runtime) -> None:
        example = np.zeros((2, 3, _SIDE, _SIDE), np.float32)
        # In int8 this tower is a third faster, and loses a point of grounding on RefCOCO.
        spec = NetworkSpec("siglip-pictures", hub_version(NAME), _PictureTower, [example], [0])
        self._network = load_network(spec, runtime)

    def embed(self, pictures: Sequence[Picture]) -> Floats:
        """Embed one or more pictures, each stretched to a square, as N x 768 unit vectors."""
        return embed_in_batches(pictures, self._forward)

    def _forward(self, pictures: Sequence[Picture]) -> Floats:
        pixels = as_batch(pictures, (_SIDE, _SIDE), Image.Resampling.BILINEAR, _SCALE)
        return self._network(pixels)[0]


class SiglipTexts:
    """The `TextEncoder` whose embeddings can be compared with those of `SiglipPictures`.

    Raises:
        ModelError: The model cannot be loaded.
    """

    name = NAME

    def __init__(self, runtime: Runtime) -> None:
        self._tokenizer = Tokenizer.from_file(str(hub_file(NAME, "tokenizer.json")))
        # Reading it leaves 180 MB of freed scraps, which glibc keeps unless it is told.
        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)
        # It was trained on lower case padded to a fixed length, and pools the last position.
        self._tokenizer.enable_padding(length=TRAINED_LENGTH)
        self._tokenizer.enable_truncation(TRAINED_LENGTH)
        # The table of tokens is 790 MB, of which a robot needs a few rows. It stays on disk.
        table = "text_model.embeddings.token_embedding.weight"
        self._table = safe_open(hub_file(NAME, WEIGHTS), "pt").get_tensor(table).numpy()
        example = np.zeros((1, TRAINED_LENGTH, _WIDTH), np.float32)
        spec = NetworkSpec(
            "siglip-texts", hub_version(NAME), _TextTower, [example], [], allows_int8=True
        )
        self._network = load_network(spec, runtime)

    def embed(self, texts: Sequence[str]) -> Floats:
        """Embed one or more texts as N x 768 unit vectors, cut off at `TRAINED_LENGTH` tokens."""
        return embed_in_batches(texts, self._forward)

    def _forward(self, texts: Sequence[str]) -> Floats:
        tokens = (self._tokenizer.encode(text.lower()).ids for text in texts)
        return np.concatenate([self._network(self._table[ids][None])[0] for ids in tokens])


class _PictureTower(torch.nn.Module):
    def __init__(self) -> None:
        from transformers import SiglipVisionModel

        super().__init__()
        self.model = from_hub(SiglipVisionModel.from_pretrained, NAME)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        pooled: torch.Tensor = self.model(pixel_values=pixels).pooler_output
        return pooled


class _TextTower(torch.nn.Module):
    """Takes the tokens' rows of the table."""

    def __init__(self) -> None:
        from transformers import SiglipTextModel

        super().__init__()
        self.model: Any = from_hub(SiglipTextModel.from_pretrained, NAME)
        del self.model.embeddings.token_embedding

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        *layers, last = self.model.encoder.layers
        states = self.model.embeddings(inputs_embeds=rows)
        for layer in layers:
            states = layer(states, None)
        # Of the last layer, only the pooled position is worked out in full.
        pooled = (states + last.self_attn(last.layer_norm1(states))[0])[:, -1]
        pooled = pooled + last.mlp(last.layer_norm2(pooled))
        embedding: torch.Tensor = self.model.head(self.model.final_layer_norm(pooled))
        return embedding
