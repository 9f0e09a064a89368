"""Runs models through case_runner, on the GPU or on the host's interpreter."""

import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

PROGRAM = Path(os.environ.get("FRAMEWELL_BIN", Path(__file__).parents[2] / "build/bin/framewell"))
PROGRAM = PROGRAM.absolute()
CASE_RUNNER = PROGRAM.with_name("case_runner")


def write_inputs(folder, inputs):
    weights = [numpy_helper.from_array(np.asarray(x), name) for name, x in inputs.items()]
    # A model needs an output.
    output = helper.make_tensor_value_info(weights[0].name, weights[0].data_type, None)
    model = helper.make_model(helper.make_graph([], "inputs", [], [output], weights))
    onnx.save(model, folder / "inputs.onnx")


def run_folders(device, precision, folders):
    """For each folder, a list of outputs or an error's text."""
    if status := subprocess.call([CASE_RUNNER, device, precision, *folders]):
        raise ChildProcessError(f"case_runner ended with the status {status}")
    return [take_answer(folder) for folder in folders]


def take_answer(folder):
    if (error := folder / "error.txt").exists():
        text = error.read_text()
        error.unlink()
        return text
    graph = onnx.load(folder / "outputs.onnx").graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    return [weights[node.input[0]] for node in graph.node]


def reference(model, inputs):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 2
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, inputs), strict=True))
