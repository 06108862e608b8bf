"""The network in which every cell of a picture votes for the box of the thing that it shows.

This is the torch module, which is trained. `graphs/box_votes.py` draws the same for OpenVINO.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ref_memory_ros.depth.depth_maps import CHANNELS
from ref_memory_ros.models.segmenter.grid import LONGEST_REACH, UNIT_REACH, cell_middles

_WIDE, _NARROW = 128, 64


def _conv(inputs: int, outputs: int, side: int = 3, stride: int = 1, gap: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, side, stride, gap * (side // 2), gap, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


def _reader(inputs: int, outputs: int) -> nn.Module:
    """Dropout keeps it from leaning on the few channels that happen to suit simulated pictures."""
    scale = nn.BatchNorm2d(inputs, affine=False)
    return nn.Sequential(scale, nn.Dropout2d(0.1), nn.Conv2d(inputs, outputs, 1))


class _Residual(nn.Sequential):
    def __init__(self, width: int, gap: int) -> None:
        super().__init__(_conv(width, width // 2, gap=gap), _conv(width // 2, width))

    def forward(self, maps: Tensor) -> Tensor:
        change: Tensor = self[1](self[0](maps))
        return maps + change


class BoxVotes(nn.Module):
    """A U-Net over the frozen feature maps of SAM and DINOv2, and over the depth maps."""

    def __init__(self) -> None:
        super().__init__()
        self.relief = nn.Sequential(_conv(CHANNELS, 24), _conv(24, 48, stride=2), _conv(48, 48))
        self.middle, self.coarse = _reader(64, 48), _reader(256, _WIDE)
        self.meaning = _reader(384, _WIDE)
        self.near = _conv(96, _NARROW, 1)
        self.down = _conv(_NARROW, _WIDE, stride=2)
        self.first = nn.Sequential(_Residual(_WIDE, 1), _Residual(_WIDE, 2))
        self.far = nn.Sequential(
            _conv(_WIDE, _WIDE, stride=2), *(_Residual(_WIDE, gap) for gap in (1, 2, 3))
        )
        self.second = nn.Sequential(
            _Residual(_WIDE, 2), _Residual(_WIDE, 1), _conv(_WIDE, _NARROW, 1)
        )
        self.last = nn.Sequential(_conv(_NARROW, _NARROW), _conv(_NARROW, _NARROW))
        self.votes = nn.Conv2d(_NARROW, 6, 1)

    def forward(
        self, middle: Tensor, coarse: Tensor, meaning: Tensor, depth_maps: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Let each cell of `GRID` vote. The inputs are batch x channels x rows x columns.

        Args:
            middle: SAM's `Encoding.middle`.
            coarse: SAM's `Encoding.coarse`.
            meaning: DINOv2's map, from `DinoMap.encode`.
            depth_maps: `DepthMaps.maps` at `DEPTH_MAP_SIZE`, or zeros without depth.

        Returns:
            The logit that a cell shows a thing and that of its box's IoU, each batch x cells, and
            the boxes, batch x cells x 4 in shares of the picture.
        """
        near = self.near(torch.cat([self.relief(depth_maps), self.middle(middle)], dim=1))
        maps = self.down(near) + self.coarse(coarse)
        maps = self.first(maps + _resized(self.meaning(meaning), maps))
        maps = self.second(maps + _resized(self.far(maps), maps))
        votes = (
            self.votes(self.last(near + _resized(maps, near))).float().flatten(2).transpose(1, 2)
        )
        reaches = UNIT_REACH * votes[..., 2:].clamp(max=LONGEST_REACH).exp()
        middles = torch.tensor(cell_middles(), device=votes.device)
        boxes = torch.cat([middles - reaches[..., :2], middles + reaches[..., 2:]], dim=-1)
        return votes[..., 0], votes[..., 1], boxes


def _resized(maps: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(maps, like.shape[2:], mode="bilinear")
