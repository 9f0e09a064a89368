"""Runs ONNX's own cases for every operator in docs/operators.md."""

import argparse
import copy
import pickle
import re
import sys
import tempfile
import warnings
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

import runner

MANUAL = Path(__file__).parents[2] / "docs/operators.md"

# The inputs that decide shapes, which the cases supply at run time.
SHAPE_INPUTS = {
    "AffineGrid": [1],
    "ConstantOfShape": [0],
    "CumProd": [1],
    "CumSum": [1],
    "Dropout": [2],
    "Expand": [1],
    "GRU": [4],
    "If": [0],
    "LSTM": [4],
    "OneHot": [1],
    "Pad": [1, 3],
    "Range": [0, 1, 2],
    "Reduce*": [1],
    "Reshape": [1],
    "Resize": [1, 2, 3],
    "Slice": [1, 2, 3, 4],
    "Split": [1],
    "Squeeze": [1],
    "Tile": [1],
    "TopK": [1],
    "Unsqueeze": [1],
    "Upsample": [1],
}
# These are lowered in another way when they are constant, so such cases run both ways.
WEIGHT_INPUTS = {"Conv*": [1, 2], "Scatter*": [1], "Gemm": [1, 2], "MatMul": [1], "*Linear": [1, 2]}

FOREIGN_TYPE = "is not a tensor of integers, booleans or IEEE floats"
SECOND_OUTPUT = "its output 2 is read"
CACHE = "it has a cache of keys and values"
# Cases that pass a limit, and words of their refusal, which the manual must quote.
REFUSED = {
    "attention_*with_past*": CACHE,
    "attention_*pad*": CACHE,
    "attention_*ext_cache*": CACHE,
    "attention_*qk_matmul*": "its output 4 is read",
    "attention_local_window_gqa_rank4_mask": "its output 4 is read",
    "batchnorm_*_training_mode": "it is in training mode",
    "training_dropout*": "it is in training mode",
    "dropout_default_mask*": SECOND_OUTPUT,
    "layer_normalization_*": SECOND_OUTPUT,
    "maxpool_with_argmax_*": SECOND_OUTPUT,
    "reduce_*_empty_set*": "it reduces an empty tensor",
}
# ONNX Runtime's answer differs from these cases', and is the one that Framewell gives.
AS_ONNX_RUNTIME = ["resize_downsample_scales_*_align_corners"]


def claimed_operators():
    table = MANUAL.read_text().split("## Operators")[1].split("\n## ")[0]
    cells = [row.split("|")[2] for row in table.splitlines() if row.startswith("|")]
    return {name for cell in cells for name in re.findall(r"[A-Z]\w+", cell)}


def expected_refusal(name):
    return next((words for pattern, words in REFUSED.items() if fnmatch(name, pattern)), None)


def as_array(value):
    """None for what Framewell cannot hold: sequences, strings, and numbers of few bits."""
    if isinstance(value, onnx.TensorProto):
        value = numpy_helper.to_array(value)
    if not isinstance(value, np.ndarray | np.generic | float | int):
        return None
    return np.asarray(value) if np.asarray(value).dtype.char in "?bBhHiIlLqQefd" else None


def inputs_at(model, table):
    places = [
        node.input[index : index + 1]
        for node in model.graph.node
        for pattern, indices in table.items()
        if fnmatch(node.op_type, pattern)
        for index in indices
    ]
    return {name for place in places for name in place}


def write_case(folder, model, inputs, expected, constant):
    model = copy.deepcopy(model)
    graph = model.graph
    graph.initializer.extend(numpy_helper.from_array(inputs[name], name) for name in constant)
    inputs = {name: x for name, x in inputs.items() if name not in constant}
    kept = [each for each in graph.input if each.name not in constant]
    if not inputs:
        kept.append(helper.make_tensor_value_info("unread", onnx.TensorProto.FLOAT, [1]))
        inputs = {"unread": np.zeros(1, np.float32)}
    graph.ClearField("input")
    graph.input.extend(kept)
    folder.mkdir(parents=True)
    onnx.save(model, folder / "model.onnx")
    runner.write_inputs(folder, inputs)
    if any(fnmatch(folder.name, pattern) for pattern in AS_ONNX_RUNTIME):
        expected = list(runner.reference(folder / "model.onnx", inputs).values())
    (folder / "expected.pickle").write_bytes(pickle.dumps(expected))


def write_cases(root):
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings(action="ignore"):
        cases = collect_testcases()
    claimed = claimed_operators()
    uncovered = set(claimed)
    for case in cases:
        model = case.model
        used = {node.op_type for node in model.graph.node}
        if "_expanded" in case.name or not used <= claimed:
            continue
        uncovered -= used
        # A case declares the opset that last changed its operator.
        model.opset_import[0].version = max(model.opset_import[0].version, 7)
        given, expected = ([as_array(x) for x in values] for values in case.data_sets[0])
        names = [each.name for each in model.graph.input]
        inputs = {name: x for name, x in zip(names, given, strict=True) if x is not None}
        if any(x is None for x in given + expected):
            expected = None
        name = case.name.removeprefix("test_")
        shapes = inputs_at(model, SHAPE_INPUTS) & set(inputs)
        # An engine takes a declared side of 0 for an open one.
        shapes |= {name for name, x in inputs.items() if x.size == 0}
        write_case(root / name, model, inputs, expected, shapes)
        if expected and (weights := inputs_at(model, WEIGHT_INPUTS) & set(inputs)):
            write_case(root / f"{name}+constant", model, inputs, expected, shapes | weights)
        if expected and expected_refusal(name) == SECOND_OUTPUT:
            del model.graph.output[1:]
            write_case(root / f"first_output_of_{name}", model, inputs, expected[:1], shapes)
    if uncovered:
        raise LookupError(f"ONNX has no case for {sorted(uncovered)}")


def mismatch(actual, expected, precision):
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"gave {actual.dtype} {actual.shape}, not {expected.dtype} {expected.shape}"
    if expected.dtype.kind == "f":
        actual, wanted = actual.astype(float), expected.astype(float)
        size = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
        # ONNX's own bound is 1e-3, which sums that nearly cancel meet only by luck.
        share = 4e-3 if precision == "float16" or expected.dtype == np.float16 else 1e-5
        wrong = ~np.isclose(actual, wanted, rtol=1e-3, atol=share * size, equal_nan=True)
    else:
        wrong = actual != expected
    return f"gave {actual[wrong][:3]}, not {expected[wrong][:3]}" if wrong.any() else None


def verdict(folder, answer, precision):
    expected = pickle.loads((folder / "expected.pickle").read_bytes())
    words = expected_refusal(folder.name)
    if expected is None:
        words = FOREIGN_TYPE
    if words:
        if isinstance(answer, str) and answer.startswith("unsupported") and words in answer:
            return "refused for its types" if expected is None else "refused at a limit"
        return f"FAILED: not refused with '{words}': {answer if isinstance(answer, str) else ''}"
    if isinstance(answer, str):
        return f"FAILED: {answer}"
    faults = [mismatch(*pair, precision) for pair in zip(answer, expected, strict=True)]
    return next((f"FAILED: {fault}" for fault in faults if fault), "passed")


def failures(root, device, precision):
    folders = sorted(root.iterdir())
    answers = runner.run_folders(device, precision, folders)
    verdicts = {f.name: verdict(f, a, precision) for f, a in zip(folders, answers, strict=True)}
    counts = Counter(text.split(":")[0] for text in verdicts.values())
    print(f"{device}, {precision}:", ", ".join(f"{n} {text}" for text, n in counts.items()))
    return [f"{name} {text}" for name, text in verdicts.items() if text.startswith("FAILED")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "interpreter"], default="cuda")
    parser.add_argument("--precision", choices=["float16", "float32"], action="append")
    parser.add_argument("--cases", type=Path, help="a folder to keep them in, for the next run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = args.cases or Path(scratch, "cases")
        if not root.exists():
            write_cases(root)
        failed = False
        for precision in args.precision or ["float32", "float16"]:
            for line in failures(root, args.device, precision):
                print(line, flush=True)
                failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
