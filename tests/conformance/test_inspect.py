import json
import subprocess

import onnx
import onnx.parser

import runner

MODEL = """
<ir_version: 8, opset_import: ["" : 17]>
model (float[1, 3, 8, 8] x, int64[2] sides) => (float[] a, float[] b, float[] c) {
    found = NonZero (x)
    a = Resize <mode = "lanczos"> (found)
    b = Reshape (x, sides)
    c = Relu (x)
}
"""


def test_inspect_names_every_unsupported_node_with_its_reason(tmp_path):
    onnx.save(onnx.parser.parse_model(MODEL), tmp_path / "m.onnx")
    command = [runner.PROGRAM, "inspect", tmp_path / "m.onnx"]
    cuda = json.loads(subprocess.check_output([*command, "--json"]))["cuda"]
    assert (cuda["supported"], cuda["unsupported_operators"]) == (False, ["NonZero"])
    assert cuda["unsupported_nodes"] == [
        {"name": "found", "operator": "NonZero", "reason": "the operator is not implemented"},
        {"name": "a", "operator": "Resize", "reason": "its mode is 'lanczos'"},
        {"name": "b", "operator": "Reshape", "reason": "its shape must be constant"},
    ]
    text = subprocess.check_output(command, text=True)
    for node in cuda["unsupported_nodes"]:
        assert "{operator} '{name}': {reason}\n".format(**node) in text
