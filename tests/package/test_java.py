"""The installed jar: its JUnit tests in tests/java, its example and its page."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import small_models
from installed import ROOT, code_blocks, run
from stand_in import GIB, StandIn, gpu_user

JNA = "/usr/share/java/jna.jar"
JUNIT = "/usr/share/java/junit4.jar"
# These start a JVM in half the CPU time.
QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
LINT = ["-Xlint:all", "-Xdoclint:all,-missing", "-Werror"]


def java(*arguments, **variables):
    return run("java", *QUICK, *arguments, **{"LC_ALL": "C.UTF-8"} | variables)


@pytest.fixture(scope="session")
def jar(prefix):
    jar = prefix / "share/java/framewell.jar"
    assert jar.exists(), "the build found no JDK or no JNA"
    return jar


@pytest.fixture(scope="session")
def classes(jar, tmp_path_factory):
    """The tests, the example and the page's program."""
    folder = tmp_path_factory.mktemp("classes")
    [page] = code_blocks("java.md", "java")
    (folder / "Detect.java").write_text(page)
    sources = [*ROOT.glob("tests/java/*.java"), *ROOT.glob("examples/java/*.java")]
    flags = [*(f"-J{flag}" for flag in QUICK), *LINT, "-cp", f"{JNA}:{JUNIT}:{jar}", "-d", folder]
    run("javac", *flags, *sources, folder / "Detect.java", LC_ALL="C.UTF-8")
    return folder


@pytest.fixture
def junit(prefix, classes, detector):
    """Runs in the C locale, with a copy of the jar that leaves the library to the loader."""
    small_models.colour_meter(Path("meter.onnx"))
    small_models.text_reader(Path("reader.onnx"))
    small_models.unary(Path("relu.onnx"), "Relu", ["N", 3])
    path = f"{JNA}:{JUNIT}:{classes}:{shutil.copy(prefix / 'share/java/framewell.jar', '.')}"

    def run_tests(device, *names):
        output = java(
            *["-cp", path, f"-Ddevice={device}", f"-Dinclude={ROOT}/include"],
            *["org.junit.runner.JUnitCore", *(f"framewell.{name}Test" for name in names)],
            LC_ALL="C",
            LD_LIBRARY_PATH=f"{prefix}/lib:{os.environ.get('LD_LIBRARY_PATH', '')}",
        )
        assert re.search(r"OK \([1-9]\d* tests\)", output)

    return run_tests


def test_the_binding(junit, device):
    on_gpu = ["Gpu"] if device == "cuda" else []
    junit(device, "Codec", "PackFile", "Engine", *on_gpu, "Lifetime")


def test_the_header_and_the_monitor(junit, monkeypatch):
    nvml = StandIn(monkeypatch)
    with gpu_user(b"trainer", 'é\t"\\\x1b'.encode()) as process:
        nvml.play(f"0.Compute {process} {5 * GIB} 0")
        junit("cpu", "Header", "Monitor")


def test_the_example(jar, classes, prefix, device):
    frames = np.random.default_rng(1).integers(100, 104, (3, 48 * 3 // 2, 64), np.uint8)
    Path("é.yuv").write_bytes(frames.tobytes())
    example = ["-cp", f"{JNA}:{jar}:{classes}", "PackYuv", "é.yuv"]
    output = java(*example, "64x48", "é.fwp", device)
    [packed] = re.findall(r"3 frames, 13824 bytes to (\d+) .* exact", output)
    assert int(packed) < min(Path("é.fwp").stat().st_size, 13824 * 0.6)
    clock = "by GPU events" if device == "cuda" else "on the CPU"
    times = re.findall(rf"pack +codec ([\d.]+) ms .*{clock}.* whole calls ([\d.]+) ms", output)
    assert [0 < float(codec) < float(whole) for codec, whole in times] == [True, True]
    assert "Peak bytes of buffers" in output
    with pytest.raises(AssertionError, match="no whole number of frames"):
        java(*example, "64x50", "é.fwp", device)


def test_the_page(jar, prefix, monkeypatch):
    [source], [command] = code_blocks("java.md", "java"), code_blocks("java.md", "sh")
    Path("Detect.java").write_text(source)
    small_models.detector(Path("yolo.onnx"))
    StandIn(monkeypatch)
    output = run(
        "sh", "-ec", command, PREFIX=prefix, LC_ALL="C.UTF-8", JDK_JAVA_OPTIONS=" ".join(QUICK)
    )
    lines = output.splitlines()
    assert lines[:2] == [
        "cat Box[left=80.0, top=100.0, right=240.0, bottom=260.0]",
        "691200 bytes on the host",
    ]
    assert lines[3:] == ["5631 MiB free", "15360 MiB free"]


def test_the_jar_is_a_module_and_relays_the_log(jar, classes, detector):
    modules = ["-p", f"{JNA}:{jar}", "--add-modules", "framewell", "-cp", classes]
    command = ["java", *QUICK, *modules, "Detect", detector]
    output = run("sh", "-c", '"$@" 2>&1', "sh", *command, LC_ALL="C.UTF-8", CUDA_VISIBLE_DEVICES="")
    assert re.search(r"(?m)^(INFO|WARNING): .*CPU", output)
    assert "cat Box" in output


def test_a_library_that_is_named_comes_first(jar, classes, detector):
    with pytest.raises(AssertionError, match=r"FramewellException: cannot load /absent\.so; inst"):
        java("-Dframewell.library=/absent.so", "-cp", f"{JNA}:{jar}:{classes}", "Detect", detector)
