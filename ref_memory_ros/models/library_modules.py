"""The default networks as their own libraries define them, which `engine: torch` and a GPU run.

Each takes and gives what its twin in `graphs/` does.
"""

from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import AutoModel, Dinov2Model, Sam2Model, SiglipTextModel, SiglipVisionModel

from ref_memory_ros.models.encoders import dino, siglip
from ref_memory_ros.models.hub import from_hub
from ref_memory_ros.models.segmenter import sam
from ref_memory_ros.models.segmenter.weights import SegmenterWeights


def trained_box_votes(path: Path) -> torch.nn.Module:
    """The segmenter's own network, with the weights in a file."""
    return SegmenterWeights.load(path).votes


class PictureTower(torch.nn.Module):
    """Gives SigLIP2's embedding of each picture."""

    def __init__(self) -> None:
        super().__init__()
        self.model = from_hub(SiglipVisionModel.from_pretrained, siglip.NAME)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        pooled: torch.Tensor = self.model(pixel_values=pixels).pooler_output
        return pooled


class TextTower(torch.nn.Module):
    """Gives SigLIP2's embedding of each text. It must be given all positions, and guesses none."""

    def __init__(self) -> None:
        super().__init__()
        self.model = from_hub(SiglipTextModel.from_pretrained, siglip.NAME)
        del self.model.embeddings

    def forward(self, rows: torch.Tensor, *_: torch.Tensor) -> torch.Tensor:
        last = self.model.encoder(inputs_embeds=rows).last_hidden_state[:, -1]
        embedding: torch.Tensor = self.model.head(self.model.final_layer_norm(last))
        return embedding


class DinoTokens(torch.nn.Module):
    """Gives the token of the whole picture, and then one for each patch."""

    def __init__(self) -> None:
        super().__init__()
        self.model = from_hub(Dinov2Model.from_pretrained, dino.NAME)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        tokens: torch.Tensor = self.model(pixel_values=pixels).last_hidden_state
        return tokens


class BertStates(torch.nn.Module):
    """Gives the states after some layers, end to end, from the tokens' summed embeddings."""

    def __init__(self, name: str, layers: Sequence[int]) -> None:
        super().__init__()
        model = from_hub(AutoModel.from_pretrained, name)
        self.norm, self.layers = model.embeddings.LayerNorm, model.encoder.layer[: max(layers)]
        self.wanted = layers

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        after = [self.norm(rows)]
        for layer in self.layers:
            after.append(layer(after[-1]))
        return torch.cat([after[layer] for layer in self.wanted], dim=-1)


class SamEncoder(torch.nn.Module):
    """Gives the three maps of an `Encoding`."""

    def __init__(self) -> None:
        super().__init__()
        model = from_hub(Sam2Model.from_pretrained, sam.NAME)
        self.encoder, self.no_memory = model.vision_encoder, model.no_memory_embedding
        self.fine, self.middle = model.mask_decoder.conv_s0, model.mask_decoder.conv_s1

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        fine, middle, coarse = self.encoder(pixels).fpn_hidden_states
        return self.fine(fine), self.middle(middle), coarse + self.no_memory.view(1, -1, 1, 1)


class SamDecoder(torch.nn.Module):
    """The library's decoder assumes a square picture, and hides one of the four masks."""

    def __init__(self) -> None:
        super().__init__()
        model = from_hub(Sam2Model.from_pretrained, sam.NAME)
        self.prompts, self.decoder = model.prompt_encoder, model.mask_decoder
        self.prompts.image_embedding_size = sam.SIZE[1] // 16, sam.SIZE[0] // 16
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
        logits = (filters @ picture.flatten(2)).unflatten(2, (sam.SIZE[1] // 4, sam.SIZE[0] // 4))
        return logits, decoder.iou_prediction_head(tokens[0, :, 1])
