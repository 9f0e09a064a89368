"""How much longer a call takes from Python than from C++. It fails at 30 µs.

Both languages call the same engines on the same arrays, in turn, and read the answer. The figure is
the median difference of such pairs. C++ sleeps while it waits, so "asleep" has Python do so too;
"as it is" lets Python spin for a GPU's first 2 ms. The slow model outlasts that spin.
"""

import argparse
import ctypes
import importlib
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

import framewell as fw

SIDE, DETECTIONS = 32, 10
LIMIT, SPIN = 30, 2000  # µs
CALLS, SECONDS = 1000, 2  # A figure ends at either.


def write_model(name: str, nodes: list[str], shapes: list[list[int]], **weights: Any) -> None:
    """Each node is its operator, inputs and output. The model takes x and gives y."""
    made = [helper.make_node(op, inputs, [out]) for op, *inputs, out in map(str.split, nodes)]
    for node in made:
        if node.op_type == "Conv":  # Layers of one shape share a plan, so the load is quick.
            margin = weights[node.input[1]].shape[-1] // 2
            node.attribute.append(helper.make_attribute("pads", [margin] * 4))
    x, y = (helper.make_tensor_value_info(n, 1, s) for n, s in zip("xy", shapes, strict=True))
    constants = [numpy_helper.from_array(array, key) for key, array in weights.items()]
    graph = helper.make_graph(made, name, [x], [y], constants)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, f"{name}.onnx")


def write_detector(name: str, side: int, layers: int = 0, channels: int = 3) -> None:
    """It always finds the same boxes. Its layers only take time."""
    cells = np.zeros((21, 5), np.float32)
    cells[:DETECTIONS] = [[3 * n + 2, 16, 2, 8, 0.9] for n in range(DETECTIONS)]
    values = ["x", *(f"x{n}" for n in range(layers))]
    nodes, weights = [], {}
    for n in range(layers):
        nodes += [f"Conv {values[n]} w{n} sum{n}", f"Relu sum{n} {values[n + 1]}"]
        shape = channels, channels if n else 3, 3, 3
        weights[f"w{n}"] = np.full(shape, 1 / (9 * shape[1]), np.float32)
    nodes += [f"GlobalAveragePool {values[-1]} mean", "Conv mean zeros cells flat"]
    write_model(
        name,
        [*nodes, "Reshape flat shape y"],
        [[1, 3, side, side], [1, 5, 21]],
        zeros=np.zeros((cells.size, channels, 1, 1), np.float32),
        cells=cells.T.flatten(),
        shape=np.array([1, 5, 21]),
        **weights,
    )


def compare(from_cpp: Callable[[], float], call: Callable[[], Any]) -> tuple[float, float, float]:
    """C++'s microseconds, how many more Python takes, and half of that one's 95% interval."""
    pairs: list[tuple[float, float]] = []
    end = time.perf_counter() + SECONDS
    while len(pairs) < CALLS and time.perf_counter() < end:
        cpp = from_cpp()
        start = time.perf_counter()
        call()
        pairs.append((cpp, 1e6 * (time.perf_counter() - start) - cpp))
    cpp, more = np.median(pairs, axis=0)
    reach = min(0.5, len(pairs) ** -0.5)
    low, high = np.quantile([pair[1] for pair in pairs], [0.5 - reach, 0.5 + reach])
    return cpp, more, (high - low) / 2


def measure(name: str, runtime: fw.Runtime, engines: list[fw.Engine], module: Any) -> list[float]:
    library, gpu = importlib.import_module(name), runtime.devices[0].gpu
    place = {"device": "cuda"} if name == "torch" and gpu >= 0 else {}
    values = np.random.default_rng(0).random((SIDE, SIDE, 3), np.float32)
    image, out = (library.asarray(values[..., n].copy(), **place) for n in range(2))
    pixels = library.asarray((255 * values).astype(np.uint8), **place)
    negator, quick, slow = engines
    warper, turn = fw.Warper(runtime, threads=1), fw.Transform([fw.Rotate(30)])

    def tensors() -> Any:
        return negator.infer({"x": image}, gpu_outputs=True).outputs["y"]

    def from_cpp(row: str, target: fw.Engine | fw.Warper) -> Callable[[], float]:
        given, count = (pixels, DETECTIONS) if row == "frame" else (image, 1)
        addresses = target._handle.address, fw.Tensor(given).address, fw.Tensor(out).address
        it, source, destination = map(ctypes.c_void_p, addresses)
        spent = (ctypes.c_double * 1)()

        def call() -> float:
            assert module.time_call(row.encode(), it, gpu, source, destination, spent) == count
            return float(spent[0])

        return call

    rows: list[tuple[str, str, fw.Engine | fw.Warper, Callable[[], Any]]] = [
        ("raw tensors", "tensors", negator, tensors),
        ("the same, and from_dlpack", "taken", negator, lambda: library.from_dlpack(tensors())),
        ("a frame to 10 boxes", "frame", quick, lambda: quick.infer(pixels, confidence=0.4).boxes),
        ("a warp into an array", "warp", warper, lambda: warper.warp(turn, image, out=out)),
        ("boxes of a slow model", "frame", slow, lambda: slow.infer(pixels, confidence=0.4).boxes),
    ]
    assert float(abs(library.from_dlpack(tensors()) + image).max()) < 1e-3
    assert all(len(e.infer(pixels, confidence=0.4).boxes) == DETECTIONS for e in (quick, slow))

    extras = []
    for title, row, target, call in rows:
        as_it_is = asleep = compare(from_cpp(row, target), call)
        if isinstance(target, fw.Engine) and target._spins:
            target._spins = False
            asleep = compare(from_cpp(row, target), call)
            target._spins = True
        cells = [f"{more:.0f} ± {error:.0f} |" for _, more, error in (asleep, as_it_is)]
        print(f"| {title} | {name} | {asleep[0]:.0f} |", *cells, flush=True)
        assert target is not slow or asleep[0] > SPIN, "the slow model is too quick for this device"
        extras += [asleep[1], as_it_is[1]]
    return extras


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument("arrays", nargs="+", choices=["numpy", "torch", "cupy"])
    built = Path(__file__).parents[1] / "build/lib/libframewell_bench_python.so"
    parser.add_argument("--module", type=Path, default=built, help="python_calls.cpp, compiled")
    arguments = parser.parse_args()
    module = ctypes.CDLL(str(arguments.module.resolve()))

    with tempfile.TemporaryDirectory() as folder, fw.Runtime(arguments.device) as runtime:
        os.chdir(folder)
        write_model("negator", ["Neg x y"], [[SIDE, SIDE]] * 2)
        write_detector("quick", SIDE)
        write_detector("slow", 256, layers=12, channels=512 if arguments.device == "cuda" else 8)
        engines = [runtime.load("negator.onnx", max_batch=1)]
        engines += [
            runtime.load(f"{n}.onnx", max_batch=1, head="yolov8") for n in ["quick", "slow"]
        ]
        place = runtime.devices[0].name
        print(f"| call on {place} | arrays | C++, µs | Python's more, asleep | as it is |")
        print("| --- " * 5 + "|")
        extras = [measure(name, runtime, engines, module) for name in arguments.arrays]
    sys.exit(int(max(map(max, extras)) >= LIMIT))


if __name__ == "__main__":
    main()
