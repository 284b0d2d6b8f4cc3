"""An image tower in 8-bit integers, on OpenVINO.

Plain int8 spoils these models' vectors: a few channels are far larger than the rest, and take the
whole range. So both sides of each product are first rotated by a Hadamard matrix, which evens the
channels out and leaves the product as it was, and each group of channels has a scale of its own.
Nothing is calibrated, so no sample of photos decides whose vectors are the more exact.
"""

import math
from typing import Any

import numpy as np
from scipy.linalg import hadamard

from embeddings.models.compiled import INT8_GROUP, ops

_ROTATION = (hadamard(32) / 32**0.5).astype(np.float32)


def quantize(graph: Any) -> None:
    """Rounds the weights. OpenVINO then rounds what they multiply, token by token, as it runs."""
    rotated: dict[Any, Any] = {}  # query, key and value share their input
    nodes = graph.get_ordered_ops()
    layers = list(filter(_is_layer, nodes))
    constants = [node for node in nodes if node.get_type_name() == "Constant"]
    if 2 * _size([node.input_value(1) for node in layers]) < _size(constants):
        raise ValueError("most of its weights are not in a transformer's layers")
    for node in layers:
        rows, weights = node.input_values()
        if rows not in rotated:
            blocks = ops.matmul(
                ops.reshape(rows, [-1, len(_ROTATION)], False), _ROTATION, False, True
            )
            rotated[rows] = ops.reshape(blocks, ops.shape_of(rows), False)
        node.input(0).replace_source_output(rotated[rows].output(0))
        node.input(1).replace_source_output(_rounded(weights.get_node().data).output(0))
    graph.validate_nodes_and_infer_types()


def _is_layer(node: Any) -> bool:
    """Whether the node multiplies tokens by weights. The final projection is cheap, and stays
    exact."""
    if node.get_type_name() != "MatMul" or not node.get_transpose_b():
        return False
    rows, weights = node.input_values()
    is_weights = weights.get_node().get_type_name() == "Constant" and len(weights.shape) == 2
    return is_weights and weights.shape[1] % INT8_GROUP == 0 and rows.partial_shape.rank == 3


def _size(tensors: list[Any]) -> int:
    return sum(math.prod(tensor.shape) for tensor in tensors)


def _rounded(weights: np.ndarray) -> Any:
    """The rotated weights in OpenVINO's compressed form: (codes - zeros) * scales."""
    groups = (weights.reshape(-1, len(_ROTATION)) @ _ROTATION).reshape(len(weights), -1, INT8_GROUP)
    lowest, highest = (end(groups, axis=-1, keepdims=True, initial=0) for end in (np.min, np.max))
    scales = np.maximum((highest - lowest) / 255, np.float32(1e-30))
    zeros = np.rint(-lowest / scales)
    codes = np.clip(np.rint(groups / scales) + zeros, 0, 255)
    centred = ops.subtract(_as_bytes(codes), _as_bytes(zeros))
    return ops.reshape(ops.multiply(centred, scales), weights.shape, False)


def _as_bytes(values: np.ndarray) -> Any:
    return ops.convert(ops.constant(values.astype(np.uint8)), "f32")
