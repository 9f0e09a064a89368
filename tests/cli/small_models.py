"""ONNX models whose results are known without running them."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

SIDE = 32
NAMES = ["cat", "dog", "traffic light"]
Shape = Sequence[int | str]


def tensor(name: str, shape: Shape, kind: int = TensorProto.FLOAT) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, kind, shape)


def node(kind: str, inputs: str, output: str, **attributes: object) -> onnx.NodeProto:
    return helper.make_node(kind, inputs.split(), [output], **attributes)


def save(
    path: Path,
    nodes: list[onnx.NodeProto],
    inputs: list[onnx.ValueInfoProto],
    outputs: list[onnx.ValueInfoProto],
    weights: dict[str, np.ndarray] | None = None,
    **metadata: str,
) -> Path:
    initializers = [numpy_helper.from_array(array, name) for name, array in (weights or {}).items()]
    graph = helper.make_graph(nodes, "test", inputs, outputs, initializers)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    helper.set_model_props(model, metadata)
    path.write_bytes(model.SerializeToString())
    return path


def detector(path: Path, batch: int | str = "N", names: Sequence[str] = NAMES) -> Path:
    """In YOLOv8's layout. Whatever it is shown, it finds two cats that overlap, and a dog."""
    rows = 4 + len(names)
    cells = np.zeros((21, rows), np.float32)
    cells[0, :6] = [8, 16, 8, 8, 0.9, 0]
    cells[1, :6] = [9, 16, 8, 8, 0.8, 0]
    cells[2, :6] = [24, 16, 8, 12, 0, 0.5]
    nodes = [
        node("GlobalAveragePool", "images", "mean"),
        node("Conv", "mean zeros cells", "flat"),
        node("Reshape", "flat shape", "output0"),
    ]
    weights = {
        "zeros": np.zeros((cells.size, 3, 1, 1), np.float32),
        "cells": cells.T.flatten(),
        "shape": np.array([-1, rows, 21]),
    }
    inputs, outputs = (
        [tensor("images", [batch, 3, SIDE, SIDE])],
        [tensor("output0", [batch, rows, 21])],
    )
    return save(path, nodes, inputs, outputs, weights, names=json.dumps(names))


def colour_meter(path: Path, side: int | str = SIDE, **metadata: str) -> Path:
    """Gives the mean of each of its input's three channels."""
    nodes = [node("GlobalAveragePool", "images", "mean"), node("Flatten", "mean", "colour")]
    inputs = [tensor("images", ["N", 3, side, side])]
    return save(path, nodes, inputs, [tensor("colour", ["N", 3])], **metadata)


def unary(path: Path, kind: str, shape: Shape, element: int = TensorProto.FLOAT) -> Path:
    inputs, outputs = [tensor("x", shape, element)], [tensor("y", shape, element)]
    return save(path, [node(kind, "x", "y")], inputs, outputs)


def text_finder(path: Path) -> Path:
    """Whatever it is shown at 128x64, it finds one bar."""
    bar = np.zeros((1, 1, 64, 128), np.float32)
    bar[..., 30:41, 16:47] = 0.75
    nodes = [node("Conv", "x zeros", "nothing"), node("Add", "nothing bar", "map")]
    weights = {"zeros": np.zeros((1, 3, 1, 1), np.float32), "bar": bar}
    inputs, outputs = [tensor("x", [1, 3, 64, 128])], [tensor("map", [1, 1, 64, 128])]
    return save(path, nodes, inputs, outputs, weights, head="db")


def text_reader(path: Path) -> Path:
    """Its classes are the three channels, of which it takes the brightest at each step."""
    nodes = [
        node("ReduceMean", "x", "columns", axes=[2], keepdims=0),
        node("Transpose", "columns", "y", perm=[0, 2, 1]),
    ]
    inputs, outputs = [tensor("x", ["N", 3, 8, "W"])], [tensor("y", ["N", "W", 3])]
    return save(path, nodes, inputs, outputs, character='é\n"')
