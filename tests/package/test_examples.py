import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import media
import small_models
from installed import ROOT, build_with_cmake, build_with_pkg_config, code_blocks, run
from small_models import node, tensor
from stand_in import GIB, StandIn, gpu_user


@pytest.fixture
def red_detector():
    """It finds one thing, with the picture's mean of red for its score."""
    weights = np.zeros((5, 21, 3), np.float32)
    weights[4, 0, 0] = 1
    boxes = np.zeros((5, 21), np.float32)
    boxes[:4, 0] = [16, 16, 8, 8]
    nodes = [
        node("GlobalAveragePool", "images", "mean"),
        node("Conv", "mean weights boxes", "flat"),
        node("Reshape", "flat shape", "output0"),
    ]
    arrays = {
        "weights": weights.reshape(-1, 3, 1, 1),
        "boxes": boxes.flatten(),
        "shape": np.array([-1, 5, 21]),
    }
    ends = [tensor("images", ["N", 3, 32, 32])], [tensor("output0", ["N", 5, 21])]
    return small_models.save(Path("red.onnx"), nodes, *ends, arrays, names=json.dumps(["red"]))


@pytest.mark.parametrize("tool", ["cmake", "pkg-config"])
def test_many_threads(tool, cpp_examples, prefix, red_detector):
    program = cpp_examples / "many_threads"
    if tool == "pkg-config":
        opencv = ["-isystem/usr/include/opencv4", "-lopencv_core"]
        program = build_with_pkg_config(ROOT / "examples/cpp/many_threads.cpp", prefix, *opencv)
    output = run(program, red_detector)
    assert output.splitlines()[:8] == [f"camera {n}: {n % 2 * 10} objects" for n in range(8)]
    batches = re.findall(r"(\d+) batches of (\d+)", output)
    assert sum(int(count) * int(size) for count, size in batches) == 80


def test_detect(cpp_examples, detector, video):
    lines = run(cpp_examples / "detect", detector, video).splitlines()
    assert lines == [f"frame {n}: cat 0.9 at 16,16 to 48,48" for n in range(3)]


def test_feed_frames(cpp_examples, detector):
    lines = run(cpp_examples / "feed_frames", detector, stdin=bytes(640 * 360 * 3)).splitlines()
    assert lines == ["frame 0: cat 1 at 80,100"]


def test_read_text(cpp_examples):
    models = (
        small_models.text_finder(Path("find.onnx")),
        small_models.text_reader(Path("read.onnx")),
    )
    output = run(cpp_examples / "read_text", *models, media.write_png(Path("a.png"), (0, 200, 0)))
    assert re.fullmatch(r"frame 0 at [\d.]+,[\d.]+: é\n", output)


@pytest.mark.parametrize("tool", ["cmake", "pkg-config"])
def test_gpu_status_in_c(tool, prefix, monkeypatch):
    project = Path(shutil.copytree(ROOT / "examples/c", "c"))
    if tool == "cmake":
        program = build_with_cmake(project, prefix, Path("build")) / "gpu_status"
    else:
        program = build_with_pkg_config(project / "gpu_status.c", prefix)
    nvml = StandIn(monkeypatch)
    with gpu_user(b"trainer") as process:
        nvml.play(f"0.Compute {process} {2 * GIB} 0")
        output = run(program)
    first, second = output.split(" | ")
    assert re.fullmatch(rf"GPU 0: 5\.5 GiB free, {process} trainer.* 2\.0 GiB", first)
    assert second == "GPU 1: 15.0 GiB free\n"


def test_the_cpp_page(prefix, detector, video):
    [source], [project] = code_blocks("cpp.md", "cpp"), code_blocks("cpp.md", "cmake")
    Path("detect.cpp").write_text(source)
    Path("CMakeLists.txt").write_text(project)
    expected = "".join(f"frame {n}: cat\n" for n in range(3))
    assert run(build_with_cmake(".", prefix, Path("build")) / "detect", detector, video) == expected


@pytest.mark.parametrize(("page", "language"), [("c.md", "c"), ("cpp.md", "cpp")])
def test_the_pages_commands(page, language, prefix, monkeypatch):
    [source], [commands] = code_blocks(page, language), code_blocks(page, "sh")
    Path(f"detect.{language}").write_text(source)
    small_models.detector(Path("yolo.onnx"))
    media.write_video(Path("door.mp4"), 3)
    # A shell splits pkg-config's answer at the space in the prefix's name.
    Path("prefix").symlink_to(prefix)
    monkeypatch.setenv("LD_LIBRARY_PATH", "prefix/lib", ":")
    output = run("sh", "-ec", commands, PKG_CONFIG_PATH="prefix/lib/pkgconfig")
    assert re.findall(r"frame (\d): cat", output) == ["0", "1", "2"]
