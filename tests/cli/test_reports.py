"""Help, `inspect` and `bench`."""

import re
from pathlib import Path

import numpy as np
import pytest

import small_models
from program import framewell


def test_version() -> None:
    assert re.fullmatch(r"framewell \d+\.\d+\.\d+\n", framewell("--version").succeeded().out)


@pytest.mark.parametrize("name", ["run", "serve", "infer", "inspect", "check", "bench"])
def test_help_has_examples_that_use_its_own_flags(name: str) -> None:
    assert f"\n  {name} " in framewell("--help").succeeded().out
    flags, examples = framewell(name, "--help").succeeded().out.split("Examples:")
    assert f"framewell {name} " in examples
    assert set(re.findall(r"--[a-z-]+", examples)) <= set(re.findall(r"--[a-z-]+", flags))


def test_missing_arguments() -> None:
    bare = framewell()
    assert (bare.status, bare.out) == (2, "")
    assert "Usage:" in bare.err
    framewell("walk").assert_one_message(2, "walk", "framewell --help")
    framewell("run", "a.mp4").assert_one_message(2, "--model")
    framewell("run", "--model=m.onnx").assert_one_message(2, "SOURCE")


def test_inspect(detector: Path) -> None:
    [report] = framewell("inspect", detector, "--json").succeeded().lines
    assert report["inputs"] == [{"name": "images", "type": "float32", "shape": [-1, 3, 32, 32]}]
    assert report["outputs"] == [{"name": "output0", "type": "float32", "shape": [-1, 7, 21]}]
    assert (report["head"], report["labels"]) == ("yolov8", small_models.NAMES)
    assert report["preparation"]["resize"] == "letterbox"
    assert report["cuda"] == {"supported": True, "unsupported_operators": []}

    text = framewell("inspect", detector, "--order=bgr").succeeded().out
    for words in ["float32 ?x3x32x32", "yolov8", "--order bgr", "cat, dog, traffic light"]:
        assert words in text


def test_inspect_names_what_the_cuda_back_end_lacks() -> None:
    model = small_models.unary(Path("m.onnx"), "Levitate", [1, 4])
    [report] = framewell("inspect", model, "--json").succeeded().lines
    assert report["cuda"]["supported"] is False
    assert report["cuda"]["unsupported_operators"] == ["Levitate"]
    assert report["head"] is report["preparation"] is None
    text = framewell("inspect", model).succeeded().out
    assert "Levitate" in text
    assert "may refuse it too" in text


def test_inspect_keeps_metadata_as_text() -> None:
    model = small_models.colour_meter(Path("m.onnx"), note="\x1b[2J\nXX")
    model.write_bytes(model.read_bytes().replace(b"XX", b"\xff\x07"))
    [report] = framewell("inspect", model, "--json").succeeded().lines
    assert report["metadata"] == {"note": "\x1b[2J\n\ufffd\x07"}
    assert "note: \\u001b[2J\\u000a\ufffd\\u0007\n" in framewell("inspect", model).succeeded().out


@pytest.mark.parametrize("name", ["coco_detector", "yunet_n_320_320", "ppocr_cls"])
def test_real_models_are_supported(data: Path, name: str) -> None:
    [report] = framewell("inspect", data / f"models/{name}.onnx", "--json").succeeded().lines
    assert report["cuda"] == {"supported": True, "unsupported_operators": []}


@pytest.mark.parametrize("frames", [[], ["--frames=65x33"]], ids=["tensors", "frames"])
def test_bench_reports_full_batches(detector: Path, device: str, frames: list[str]) -> None:
    options = [f"--device={device}", "--batch=2", "--iterations=7", "--json", *frames]
    [report] = framewell("bench", detector, *options).succeeded().lines
    assert (report["batch"], report["iterations"]) == (2, 7)
    assert 0 < report["gpu_min_ms"] <= report["gpu_ms"] <= report["gpu_max_ms"]
    assert report["gpu_ms"] < report["total_ms"]
    assert report["load_seconds"] > 0
    assert [step["batch"] for step in report["warmup"]] == [1, 2]
    assert ("prepare_ms" in report) == ("head_ms" in report) == bool(frames)
    assert not frames or min(report["prepare_ms"], report["head_ms"]) > 0


@pytest.mark.parametrize("flag", ["--conf=0.25", "--iou=0.5", "--resize=stretch", "--mean=1"])
def test_bench_takes_flags_for_frames_only_with_frames(detector: Path, flag: str) -> None:
    framewell("bench", detector, flag).assert_one_message(2, flag.split("=")[0], "needs --frames")
    framewell("bench", detector, flag, "--frames=64x64", "--iterations=1").succeeded()


def test_bench_takes_the_size() -> None:
    nodes = [small_models.node("Add", "x row", "y")]
    x, y = (small_models.tensor(name, ["N", 3, "h", "w"]) for name in "xy")
    model = small_models.save(Path("m.onnx"), nodes, [x], [y], {"row": np.ones(16, np.float32)})
    framewell("bench", model, "--size=16x8", "--batch=2", "--iterations=1").succeeded()
    assert framewell("bench", model, "--size=8x16").status == 2
    framewell("bench", model, "--size=16x8", "--shape=x=1x3x8x16").assert_one_message(2, "both")


def test_bench_asks_for_open_axes() -> None:
    model = small_models.unary(Path("m.onnx"), "Relu", ["N", 3, "h", "w"])
    framewell("bench", model).assert_one_message(2, "--shape x=1x3x?x?")
    framewell("bench", model, "--shape=x=1x4x8x8").assert_one_message(2, "?x3x?x?")
    framewell("bench", model, "--shape=x=8x3x8x8").assert_one_message(2, "--batch 8")
    framewell("bench", model, "--shape=x=1x3x99999x99999").assert_one_message(2, "2 GiB")
    framewell("bench", model, "--shape=x=1x3x8x8:1x3x8x16").assert_one_message(2, "second --shape")
    framewell("bench", model, "--frames=64x64").assert_one_message(2, "--size")
    text = framewell("bench", model, "--shape=x=1x3x8x8", "--batch=4").succeeded().out
    assert re.search(r"batch 4, ms .*\n  network .*\n  total ", text)


@pytest.mark.parametrize("frames", [[], ["--frames=64x64"]], ids=["tensors", "frames"])
def test_bench_never_reports_a_batch_that_did_not_run(frames: list[str]) -> None:
    model = small_models.detector(Path("m.onnx"), batch=4)
    for wrong in (2, 8):
        framewell("bench", model, f"--batch={wrong}", *frames).assert_one_message(2, "--batch 4")
    [report] = framewell("bench", model, "--batch=4", "--json", *frames).succeeded().lines
    assert report["batch"] == 4
