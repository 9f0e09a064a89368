"""`check`, and what else shows how the GPU ran a model."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import small_models
from program import PATIENCE, command, framewell
from small_models import node, tensor

on_the_gpu = pytest.mark.parametrize(
    "device", [pytest.param("cuda", marks=pytest.mark.gpu)], indirect=True
)


def two_convolutions(between: list, weights: dict[str, float]) -> Path:
    """The nodes between them lead from 'a' to 'b'."""
    random = np.random.default_rng(0)
    arrays = {name: np.array(value, np.float32) for name, value in weights.items()}
    arrays["first"] = random.uniform(-0.3, 0.3, (8, 3, 3, 3)).astype(np.float32)
    arrays["last"] = random.uniform(-0.3, 0.3, (8, 8, 1, 1)).astype(np.float32)
    nodes = [node("Conv", "x first", "a"), *between, node("Conv", "b last", "y")]
    inputs, outputs = [tensor("x", ["N", 3, 16, 16])], [tensor("y", ["N", 8, 14, 14])]
    return small_models.save(Path("m.onnx"), nodes, inputs, outputs, arrays, head="raw")


def test_check_needs_a_gpu(detector: Path) -> None:
    framewell("check", detector, "--device=cpu").assert_one_message(2, "the device is cpu")
    framewell("check", detector, "--device=cuda:99").assert_one_message(2)


def test_check_refuses_bad_input_before_it_looks_for_a_gpu(detector: Path) -> None:
    framewell("check", "absent.onnx").assert_one_message(2, "absent.onnx")
    framewell("check", detector, "--image=absent.png").assert_one_message(2, "absent.png")
    framewell("check", detector, "--tolerance=0").assert_one_message(2, "--tolerance")
    np.save("x.npy", np.zeros((1, 3, 32, 32)))
    framewell("check", detector, "--input=x.npy").assert_one_message(2, "astype('float32')")


@on_the_gpu
@pytest.mark.usefixtures("device")
def test_check_gives_boxes_and_scores_apart(detector: Path, photo: Path) -> None:
    [report] = framewell("check", detector, "--image", photo, "-b3", "--json").succeeded().lines
    assert (report["agrees"], report["first_difference"]) == (True, None)
    assert [output["part"] for output in report["outputs"]] == ["boxes", "scores"]
    assert 0 < report["outputs"][1]["error"] < report["tolerance"] == 0.01


@on_the_gpu
@pytest.mark.usefixtures("device")
def test_check_names_the_layer_that_float16_is_too_coarse_for() -> None:
    between = [
        node("Add", "a offset", "far"),
        node("MaxPool", "far", "pooled", kernel_shape=[1, 1]),
        node("Sub", "pooled offset", "b"),
    ]
    model = two_convolutions(between, {"offset": 1000})
    outcome = framewell("check", model, "--json")
    assert outcome.status == 1, outcome.err
    layer = outcome.lines[0]["first_difference"]
    assert "far" in [layer["name"], *layer["together_with"]]
    assert (
        "agree to within 0.001" in framewell("check", model, "--precision=float32").succeeded().out
    )


@on_the_gpu
@pytest.mark.usefixtures("device")
def test_check_shows_what_runs_in_float32() -> None:
    between = [
        node("Mul", "a gain", "large"),
        node("Conv", "large last", "mixed"),
        node("Div", "mixed gain", "b"),
    ]
    outcome = framewell("check", two_convolutions(between, {"gain": 1e6}), "--no-cache", "--json")
    assert outcome.succeeded().lines[0]["float32_layers"] == ["b", "large", "mixed"]
    assert "overflows float16" in outcome.err


@on_the_gpu
def test_processes_fill_one_cache_at_once_and_mend_it(
    device: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").absolute()))
    arguments = command("check", two_convolutions([node("Relu", "a", "b")], {}), "--device", device)
    for _ in range(2):
        processes = [subprocess.Popen(arguments, stdout=subprocess.DEVNULL) for _ in range(2)]
        assert [process.wait(PATIENCE) for process in processes] == [0, 0]
        entries = list(Path("cache/framewell").iterdir())
        assert entries
        for entry in entries:
            assert entry.stat().st_size > 33
            entry.write_bytes(entry.read_bytes()[:33])


def test_bench_times_layers_on_the_gpu_only(device: str) -> None:
    model = two_convolutions([node("Relu", "a", "b")], {})
    outcome = framewell("bench", model, f"--device={device}", "-b2", "--layers", "--json")
    if device == "cpu":
        outcome.assert_one_message(2, "the cuda back end needs a GPU")
        return
    first = outcome.succeeded().lines[0]["layers"][0]
    assert first["name"] == "a"
    assert 0 < first["limit_us"] < first["us"]
    assert first["flops"] >= 2 * 2 * 14 * 14 * 8 * 27
