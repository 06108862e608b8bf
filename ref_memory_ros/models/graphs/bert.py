"""BERT, which both sentence models are."""

from collections.abc import Sequence

from openvino import opset13 as ops

from ref_memory_ros.models.engines.graph import Graph, Node, attend, heads

_HEADS, _EPSILON = 12, 1e-12


def states(layers: Sequence[int], graph: Graph, rows: Node) -> list[Node]:
    """The states after each of `layers`, end to end, for texts x tokens x 384 summed embeddings."""
    after = [graph.norm(rows, "embeddings.LayerNorm", _EPSILON)]
    for layer in range(max(layers)):
        at, x = f"encoder.layer.{layer}", after[-1]
        asked = graph.linear(
            x, *(f"{at}.attention.self.{each}" for each in ("query", "key", "value"))
        )
        x = x + graph.linear(attend(*heads(asked, _HEADS, 3)), f"{at}.attention.output.dense")
        x = graph.norm(x, f"{at}.attention.output.LayerNorm", _EPSILON)
        x = x + graph.feed_forward(x, f"{at}.intermediate.dense", "erf", f"{at}.output.dense")
        after.append(graph.norm(x, f"{at}.output.LayerNorm", _EPSILON))
    return [ops.concat([after[layer] for layer in layers], -1)]
