import subprocess

import pytest

import onnx_cases
import runner

pytestmark = pytest.mark.skipif(not onnx_cases.MANUAL.exists(), reason="the manual is not here")


def test_the_manual_lists_the_operators_that_are_lowered():
    lowered = subprocess.check_output([runner.CASE_RUNNER, "operators"], text=True).split()
    # The importer turns a Constant into a weight.
    assert onnx_cases.claimed_operators() == {*lowered, "Constant"}


def test_the_manual_quotes_every_refusal_that_is_expected():
    limits = onnx_cases.MANUAL.read_text().split("## Limits")[1]
    for words in [*onnx_cases.REFUSED.values(), onnx_cases.FOREIGN_TYPE]:
        assert f"`{words}`" in limits


def test_onnx_cases_pass_on_the_interpreter(tmp_path):
    onnx_cases.write_cases(tmp_path)
    for pattern in [*onnx_cases.REFUSED, *onnx_cases.AS_ONNX_RUNTIME]:
        assert any(tmp_path.glob(pattern)), f"no case is named {pattern}"
    for precision in ["float32", "float16"]:
        assert onnx_cases.failures(tmp_path, "interpreter", precision) == []
