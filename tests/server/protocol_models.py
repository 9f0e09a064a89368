"""Models for the tests of the protocol, and requests that need no client."""

import json
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper

import small_models
from small_models import node, save, tensor

TYPES = {
    "BOOL": np.bool_,
    **{f"INT{bits}": np.dtype(f"int{bits}").type for bits in (8, 16, 32, 64)},
    **{f"UINT{bits}": np.dtype(f"uint{bits}").type for bits in (8, 16, 32, 64)},
    **{f"FP{bits}": np.dtype(f"float{bits}").type for bits in (16, 32, 64)},
}
LEVELS = {"resize": "stretch", "scale": "1", "mean": "0", "std": "1"}
COLOURS = ["red", "green", "blue"]


def datatype_of(array: np.ndarray) -> str:
    return next(name for name, kind in TYPES.items() if array.dtype == kind)


def mirror(path: Path) -> Path:
    """Has an input of each type, named after it, which it gives back as out_TYPE."""
    kinds = {name: helper.np_dtype_to_tensor_dtype(np.dtype(kind)) for name, kind in TYPES.items()}
    nodes = [node("Identity", name, f"out_{name}") for name in TYPES]
    inputs = [tensor(name, [1, "L"], kind) for name, kind in kinds.items()]
    outputs = [tensor(f"out_{name}", [1, "L"], kind) for name, kind in kinds.items()]
    return save(path, nodes, inputs, outputs)


def adder(path: Path, amount: float) -> Path:
    inputs, outputs = [tensor("x", ["N", 2])], [tensor("y", ["N", 2])]
    weights = {"amount": np.array(amount, np.float32)}
    return save(path, [node("Add", "x amount", "y")], inputs, outputs, weights)


def narrow_meter(path: Path, kind: int) -> Path:
    """A classifier of colours whose input is channels-last, and not float32."""
    nodes = [
        node("Cast", "images", "wide", to=TensorProto.FLOAT),
        node("ReduceMean", "wide", "colour", axes=[1, 2], keepdims=0),
    ]
    inputs, outputs = [tensor("images", ["N", 8, 8, 3], kind)], [tensor("colour", ["N", 3])]
    return save(path, nodes, inputs, outputs, head="classification", **LEVELS)


def write_all(folder: Path) -> list[Path]:
    meter = small_models.colour_meter
    names = json.dumps(COLOURS)
    return [
        mirror(folder / "mirror.onnx"),
        adder(folder / "adder.onnx", 1),
        small_models.unary(folder / "scalar.onnx", "Neg", []),
        small_models.unary(folder / "cube.onnx", "Neg", ["A", "B", "C"]),
        small_models.unary(folder / "bytes.onnx", "Identity", [1, "L"], TensorProto.UINT8),
        small_models.detector(folder / "detector.onnx", batch=1),
        meter(folder / "meter.onnx", head="raw", **LEVELS),
        meter(folder / "classifier.onnx", head="classification", names=names, **LEVELS),
        meter(folder / "embedder.onnx", head="embedding", **LEVELS),
        narrow_meter(folder / "meter8.onnx", TensorProto.UINT8),
        narrow_meter(folder / "meter16.onnx", TensorProto.FLOAT16),
        small_models.text_finder(folder / "finder.onnx"),
        small_models.text_reader(folder / "reader.onnx"),
    ]


def described(name: str, array: np.ndarray) -> dict:
    return {"name": name, "datatype": datatype_of(array), "shape": list(array.shape)}


def as_json(name: str, array: np.ndarray) -> dict:
    return described(name, array) | {"data": array.flatten().tolist()}


def as_binary(name: str, array: np.ndarray) -> dict:
    return described(name, array) | {"parameters": {"binary_data_size": array.nbytes}}


def infer(server, model: str, request: dict | bytes, binary: bytes | None = None):
    text = request if isinstance(request, bytes) else json.dumps(request).encode()
    headers = {} if binary is None else {"Inference-Header-Content-Length": str(len(text))}
    return server.post(f"/v2/models/{model}/infer", text + (binary or b""), headers)


def send(server, model: str, name: str, array: np.ndarray, *outputs: str, **parameters):
    """One binary input."""
    wanted = [{"name": output} for output in outputs]
    request = {"inputs": [as_binary(name, array)], "outputs": wanted, "parameters": parameters}
    return infer(server, model, request, array.tobytes())


def arrays(answer) -> dict[str, np.ndarray]:
    """Of an answer in JSON."""
    return {
        each["name"]: np.array(each["data"], TYPES.get(each["datatype"], object)).reshape(
            each["shape"]
        )
        for each in answer.json()["outputs"]
    }


def solid(*colours: tuple[int, int, int], height: int = 32, width: int = 32) -> np.ndarray:
    """A frame of each colour."""
    return np.array(colours, np.uint8)[:, None, None].repeat(height, 1).repeat(width, 2)
