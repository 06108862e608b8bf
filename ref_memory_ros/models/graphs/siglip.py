"""SigLIP2's two towers, each in a form that can work on fewer tokens than it was trained on."""

import numpy as np
from openvino import opset13 as ops

from ref_memory_ros.models.engines.graph import (
    Graph,
    Node,
    affine,
    attend,
    attention,
    constant,
    gathered,
    heads,
    part,
    reshape,
)

LAYERS, HEADS, WIDTH, PATCH = 12, 12, 768, 16


def pictures(graph: Graph, pixels: Node) -> list[Node]:
    """The embedding of each of N pictures, from all of its tokens."""
    return picture_stage(None, None, graph, pixels)


def picture_stage(
    first: int | None, last: int | None, graph: Graph, x: Node, log_sizes: Node | None = None
) -> list[Node]:
    """The part of the picture tower between the attention of two layers.

    Args:
        first: The layer after whose attention it starts. None: it starts from the pixels.
        last: The layer after whose attention it ends. None: it ends with the embedding.
        graph: The graph to draw on.
        x: N x tokens x `WIDTH` states, or the pixels.
        log_sizes: 1 x tokens: the log of how many patches each token stands for.

    Returns:
        The embeddings; or the states, the last keys, and the attention that each token received.
    """
    if first is None:
        x = reshape(
            graph.patches(x, "vision_model.embeddings.patch_embedding", PATCH), 0, -1, WIDTH
        )
        x = x + constant(graph["vision_model.embeddings.position_embedding.weight"])
    else:
        x = x + _feed_forward(graph, x, f"vision_model.encoder.layers.{first}")
    for layer in range(0 if first is None else first + 1, LAYERS):
        at = f"vision_model.encoder.layers.{layer}"
        queries, keys, values = _projections(graph, x, at)
        weights = attention(queries, keys, log_sizes)
        x = x + graph.linear(gathered(weights, values), f"{at}.self_attn.out_proj")
        if layer == last:
            return [x, keys, ops.reduce_mean(weights, [1, 2])]
        x = x + _feed_forward(graph, x, at)
    return [_pooled(graph, graph.norm(x, "vision_model.post_layernorm"), log_sizes)]


def texts(graph: Graph, x: Node, mixes: Node, offsets: Node) -> list[Node]:
    """The embedding of one text, of whose 64 positions only some are worked out.

    Args:
        graph: The graph to draw on.
        x: 1 x those positions x `WIDTH`: the sum of their token and position embeddings.
        mixes: See `Padding.mixes`.
        offsets: See `Padding.offsets`.
    """
    mix, offset = (ops.split(each, 0, 2 * LAYERS).outputs() for each in (mixes, offsets))
    for layer in range(LAYERS):
        at = f"text_model.encoder.layers.{layer}"
        queries, *known = _projections(graph, x, at)
        keys, values = (
            ops.add(ops.matmul(mix[index], each, True, False), offset[index])
            for index, each in enumerate(known, 2 * layer)
        )
        if layer == LAYERS - 1:  # Only the last position is pooled.
            x, queries = part(x, -1, None, 1), part(queries, -1, None, 2)
        x = x + graph.linear(attend(queries, keys, values), f"{at}.self_attn.out_proj")
        x = x + _feed_forward(graph, x, at)
    return [
        graph.exact(
            graph.norm(reshape(x, 1, WIDTH), "text_model.final_layer_norm"), "text_model.head"
        )
    ]


def _projections(graph: Graph, x: Node, at: str) -> list[Node]:
    names = (f"{at}.self_attn.{each}_proj" for each in "qkv")
    return [*heads(graph.linear(graph.norm(x, f"{at}.layer_norm1"), *names), HEADS, 3)]


def _feed_forward(graph: Graph, x: Node, at: str) -> Node:
    normed = graph.norm(x, f"{at}.layer_norm2")
    return graph.feed_forward(normed, f"{at}.mlp.fc1", "tanh", f"{at}.mlp.fc2")


def _pooled(graph: Graph, x: Node, log_sizes: Node | None) -> Node:
    """One learned query attends to the tokens. It never changes, so it is folded into the keys."""
    at = "vision_model.head"
    weights, biases = (
        np.split(graph[f"{at}.attention.in_proj_{each}"], 3) for each in ("weight", "bias")
    )
    query = (graph[f"{at}.probe"][0, 0] @ weights[0].T + biases[0]).reshape(HEADS, -1, 1)
    scorer = (query * weights[1].reshape(HEADS, -1, WIDTH)).sum(1) * (WIDTH / HEADS) ** -0.5
    logits = ops.matmul(constant(scorer), x, False, True)
    shares = ops.softmax(logits if log_sizes is None else logits + log_sizes, 2)
    # Each head projects the mean of the tokens, and keeps its own part of the result.
    values = affine(ops.matmul(shares, x, False, False), weights[2], biases[2])
    own = ops.reduce_sum(values * constant(np.eye(HEADS).repeat(WIDTH // HEADS, 1)), [1])
    y = graph.exact(own, f"{at}.attention.out_proj")
    wide = ops.gelu(graph.exact(graph.norm(y, f"{at}.layernorm"), f"{at}.mlp.fc1"), "tanh")
    return y + graph.exact(wide, f"{at}.mlp.fc2")
