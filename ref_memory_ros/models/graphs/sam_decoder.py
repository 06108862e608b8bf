"""SAM 2.1's prompt encoder and mask decoder."""

import numpy as np
from openvino import opset13 as ops

from ref_memory_ros.models.engines.graph import (
    Graph,
    Node,
    affine,
    attend,
    constant,
    heads,
    part,
    reshape,
)

_HEADS, _WIDTH, _MASKS, _EPSILON, _TRAINED_SIDE = 8, 256, 4, 1e-5, 1024
_DECODER, _PROMPTS = "mask_decoder", "prompt_encoder"


def outlines(
    graph: Graph, fine: Node, middle: Node, coarse: Node, points: Node, roles: Node
) -> list[Node]:
    """The arrays of `Outlines` for one prompt.

    Args:
        graph: The graph to draw on.
        fine: `Encoding.fine`.
        middle: `Encoding.middle`.
        coarse: `Encoding.coarse`.
        points: 1 x 3 x 2, in shares of the picture.
        roles: 1 x 3: SAM's label for each point, or -1 for a blank.
    """
    _, _, rows, columns = coarse.get_output_shape(0)
    centres = np.stack(np.meshgrid(*((np.arange(n) + 0.5) / n for n in (columns, rows))), -1)
    places = _placed(graph, constant(centres.reshape(1, -1, 2)), "shared_image_embedding")
    prompt = _prompt(graph, points, roles)
    picture = reshape(ops.transpose(coarse, [0, 2, 3, 1]), 1, -1, _WIDTH)
    picture = picture + constant(graph[f"{_PROMPTS}.no_mask_embed.weight"])
    tokens = prompt
    for layer in range(2):
        at = f"{_DECODER}.transformer.layers.{layer}"
        asking = tokens + prompt if layer else tokens
        seen = _attend(graph, f"{at}.self_attn", asking, asking, tokens)
        tokens = graph.norm(tokens + seen if layer else seen, f"{at}.layer_norm1", _EPSILON)
        placed = picture + places
        seen = _attend(graph, f"{at}.cross_attn_token_to_image", tokens + prompt, placed, picture)
        tokens = graph.norm(tokens + seen, f"{at}.layer_norm2", _EPSILON)
        tokens = graph.norm(
            tokens + _mlp(graph, tokens, f"{at}.mlp"), f"{at}.layer_norm3", _EPSILON
        )
        seen = _attend(graph, f"{at}.cross_attn_image_to_token", placed, tokens + prompt, tokens)
        picture = graph.norm(picture + seen, f"{at}.layer_norm4", _EPSILON)
    at = f"{_DECODER}.transformer"
    seen = _attend(
        graph, f"{at}.final_attn_token_to_image", tokens + prompt, picture + places, picture
    )
    tokens = graph.norm(tokens + seen, f"{at}.layer_norm_final_attn", _EPSILON)

    picture = _doubled(graph, reshape(picture, 1, rows, columns, _WIDTH), "upscale_conv1", middle)
    picture = ops.gelu(graph.norm(picture, f"{_DECODER}.upscale_layer_norm"), "erf")
    picture = reshape(
        ops.gelu(_doubled(graph, picture, "upscale_conv2", fine), "erf"), 1, 16 * rows * columns, -1
    )
    filters = [
        _mlp(
            graph, part(tokens, at + 2, at + 3, 1), f"{_DECODER}.output_hypernetworks_mlps.{at}", 1
        )
        for at in range(_MASKS)
    ]
    logits = ops.matmul(ops.concat(filters, 1), picture, False, True)
    qualities = _mlp(graph, part(tokens, 1, 2, 1), f"{_DECODER}.iou_prediction_head", 1)
    return [
        reshape(logits, 1, _MASKS, 4 * rows, 4 * columns),
        ops.sigmoid(reshape(qualities, 1, -1)),
    ]


def _prompt(graph: Graph, points: Node, roles: Node) -> Node:
    """The decoder's own tokens, and then one for each point."""
    own = [
        graph[f"{_DECODER}.{each}.weight"]
        for each in ("obj_score_token", "iou_token", "mask_tokens")
    ]
    by_role = np.vstack(
        [graph[f"{_PROMPTS}.{each}.weight"] for each in ("point_embed", "not_a_point_embed")]
    )
    is_point = np.append(np.ones(len(by_role) - 1), 0)[:, None]
    placed = _placed(graph, points + constant(0.5 / _TRAINED_SIDE), f"{_PROMPTS}.shared_embedding")
    asked = placed * ops.gather(constant(is_point), roles, 0) + ops.gather(
        constant(by_role), roles, 0
    )
    return ops.concat([constant(np.vstack(own)[None]), asked], 1)


def _placed(graph: Graph, points: Node, name: str) -> Node:
    waves = constant(2 * np.pi * graph[f"{name}.positional_embedding"])
    angles = ops.matmul(points * constant(2) - constant(1), waves, False, False)
    return ops.concat([ops.sin(angles), ops.cos(angles)], -1)


def _attend(graph: Graph, at: str, *inputs: Node) -> Node:
    projected = (graph.exact(x, f"{at}.{each}_proj") for each, x in zip("qkv", inputs, strict=True))
    return graph.exact(attend(*(heads(each, _HEADS)[0] for each in projected)), f"{at}.o_proj")


def _mlp(graph: Graph, x: Node, at: str, hidden: int = 0) -> Node:
    for name in ("proj_in", *(f"layers.{each}" for each in range(hidden))):
        x = ops.relu(graph.exact(x, f"{at}.{name}"))
    return graph.exact(x, f"{at}.proj_out")


def _doubled(graph: Graph, x: Node, name: str, finer: Node) -> Node:
    """A transposed convolution of 2 x 2 on channels last, plus the encoder's map of that size."""
    _, rows, columns, width = x.get_output_shape(0)
    weight, bias = (graph[f"{_DECODER}.{name}.{each}"] for each in ("weight", "bias"))
    cells = affine(x, weight.transpose(2, 3, 1, 0).reshape(-1, width), np.tile(bias, 4))
    cells = ops.transpose(reshape(cells, rows, columns, 2, -1), [0, 2, 1, 3])
    return reshape(cells, 1, 2 * rows, 2 * columns, -1) + ops.transpose(finer, [0, 2, 3, 1])
