"""What needs a process of its own, a model that takes as long as it is told, a foreign array."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper

from program import PATIENCE
from small_models import node, save, tensor


class Foreign:
    """Has DLPack and nothing else."""

    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **request):
        return self.array.__dlpack__(**request)


def run_python(*arguments: object) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-W", "ignore::DeprecationWarning", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)


def run_script(text: str, *arguments: object) -> subprocess.CompletedProcess[str]:
    Path("script.py").write_text(textwrap.dedent(text))
    return run_python("script.py", *arguments)


def output_of(done: subprocess.CompletedProcess[str]) -> str:
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def counter(path: Path) -> Path:
    """Counts up to its input, `n`."""
    flag, count = ([], TensorProto.BOOL), ([1], TensorProto.FLOAT)
    body = helper.make_graph(
        [node("Identity", "go", "go_on"), node("Add", "before one", "after")],
        "step",
        [tensor("turn", [], TensorProto.INT64), tensor("go", *flag), tensor("before", *count)],
        [tensor("go_on", *flag), tensor("after", *count)],
    )
    weights = {"one": np.float32([1]), "zero": np.float32([0]), "yes": np.array(True)}
    nodes = [node("Loop", "n yes zero", "total", body=body)]
    return save(path, nodes, [tensor("n", [1], TensorProto.INT64)], [tensor("total", [1])], weights)


def manual(detector: Path, video: Path, with_torch: bool) -> str:
    """The code of docs/python.md, with these as the files that it names."""
    detector.rename("yolo.onnx")
    video.rename("door.mp4")
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    return "".join(block for block in blocks if with_torch or "import torch" not in block)
