"""How much longer a call takes from Python than from C++. It fails at 30 µs.

Both run in this process on the same arrays, and take turns call by call, so that each finds the
engine's threads equally idle. The models are tiny, so that the difference is not lost in their
time. Each figure is the median of 1,000 calls. The last leaves out the time that
the engine itself reports, which varies far more than the rest.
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

SIDE, CALLS, LIMIT = 32, 1000, 30
DETECTIONS = 10


def write_model(name: str, nodes: list[str], shapes: list[list[int]], **weights: Any) -> None:
    """Each node is its operator, inputs and output. The model takes x and gives y."""
    made = [helper.make_node(op, inputs, [out]) for op, *inputs, out in map(str.split, nodes)]
    x, y = (helper.make_tensor_value_info(n, 1, s) for n, s in zip("xy", shapes, strict=True))
    constants = [numpy_helper.from_array(array, key) for key, array in weights.items()]
    graph = helper.make_graph(made, name, [x], [y], constants)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, f"{name}.onnx")


def write_models() -> None:
    write_model("negator", ["Neg x y"], [[SIDE, SIDE]] * 2)
    cells = np.zeros((21, 5), np.float32)
    cells[:DETECTIONS] = [[3 * n + 2, 16, 2, 8, 0.9] for n in range(DETECTIONS)]
    write_model(
        "detector",
        ["GlobalAveragePool x mean", "Conv mean zeros cells flat", "Reshape flat shape y"],
        [[1, 3, SIDE, SIDE], [1, 5, 21]],
        zeros=np.zeros((cells.size, 3, 1, 1), np.float32),
        cells=cells.T.flatten(),
        shape=np.array([1, 5, 21]),
    )


def measure(name: str, device: str, runtime: fw.Runtime, from_cpp: Any) -> list[float]:
    library = importlib.import_module(name)
    place = {"device": device} if name == "torch" else {}
    values = np.random.default_rng(0).random((SIDE, SIDE, 3), np.float32)
    image, out = (library.asarray(values[..., n].copy(), **place) for n in range(2))
    pixels = library.asarray((255 * values).astype(np.uint8), **place)
    negator, detector = (runtime.load(f"{n}.onnx", max_batch=1) for n in ["negator", "detector"])
    warper, turn = fw.Warper(runtime, threads=1), fw.Transform([fw.Rotate(30)])

    def tensors() -> fw.Result:
        return negator.infer({"x": image}, gpu_outputs=True)

    def taken() -> fw.Result:
        result = tensors()
        library.from_dlpack(result.outputs["y"])
        return result

    rows: dict[str, tuple[str, Callable[[], Any]]] = {
        "tensors": ("raw tensors", tensors),
        "taken": ("the same, and from_dlpack", taken),
        "frame": ("a frame to 10 boxes", lambda: detector.infer(pixels, confidence=0.4)),
        "warp": ("a warp into an array", lambda: warper.warp(turn, image, out=out)),
    }
    assert float(abs(library.from_dlpack(tensors().outputs["y"]) + image).max()) < 1e-3
    assert len(rows["frame"][1]().boxes) == DETECTIONS

    extras = []
    for row, (title, call) in rows.items():
        arrays = [pixels if row == "frame" else image, out]
        addresses = [ctypes.c_void_p(fw.Tensor(array).address) for array in arrays]
        spent, times = (ctypes.c_double * 2)(), []
        for _ in range(CALLS):
            counted = from_cpp(device.encode(), row.encode(), *addresses, spent)
            assert counted == (DETECTIONS if row == "frame" else 1)
            start = time.perf_counter()
            result = call()
            inside = 0 if result is out else 1000 * result.timing.total_ms
            del result
            whole = 1e6 * (time.perf_counter() - start)
            times.append([spent[0], whole, spent[0] - spent[1], whole - inside])
        cpp, python, cpp_outside, python_outside = np.median(times, axis=0)
        figures = cpp, python, python - cpp, python_outside - cpp_outside
        print(f"| {title} | {name} |", *(f"{figure:.0f} |" for figure in figures), flush=True)
        extras.append(python - cpp)
    return extras


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument("arrays", nargs="+", choices=["numpy", "torch", "cupy"])
    built = Path(__file__).parents[1] / "build/lib/libframewell_bench_python.so"
    parser.add_argument("--module", type=Path, default=built, help="python_calls.cpp, compiled")
    arguments = parser.parse_args()
    from_cpp = ctypes.CDLL(str(arguments.module.resolve())).time_call

    with tempfile.TemporaryDirectory() as folder, fw.Runtime(arguments.device) as runtime:
        os.chdir(folder)
        write_models()
        place = runtime.devices[0].name
        print(f"| call on {place} | arrays | C++, µs | Python, µs | more | outside the engine |")
        print("| --- " * 6 + "|")
        extras = [measure(name, arguments.device, runtime, from_cpp) for name in arguments.arrays]
    sys.exit(int(max(map(max, extras)) >= LIMIT))


if __name__ == "__main__":
    main()
