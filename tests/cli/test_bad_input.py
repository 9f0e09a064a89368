import os
import resource
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import pytest

import media
import small_models
from program import framewell, run
from small_models import node, tensor


def cut_off(model: Path) -> None:
    model.write_bytes(model.read_bytes()[:1000])


def move_weights_outside(model: Path) -> None:
    proto = onnx.load(model)
    weights = proto.graph.initializer[0]
    Path("weights.bin").write_bytes(weights.raw_data)
    onnx.external_data_helper.set_external_data(weights, "../weights.bin")
    weights.ClearField("raw_data")
    model.write_bytes(proto.SerializeToString())


def limit_files_to(size: int) -> Callable[[], None]:
    """Writes then fail part-way, as they do when a disk fills up."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (Path.unlink, "No such file"),
        (cut_off, "cut off"),
        (lambda model: model.write_text("<html>404</html>"), "not an ONNX model"),
        (move_weights_outside, "outside the model's folder"),
    ],
)
def test_a_bad_model_in_every_command(
    photo: Path, spoil: Callable[[Path], None], cause: str
) -> None:
    Path("models").mkdir()
    model = small_models.detector(Path("models/bad.onnx"))
    spoil(model)
    Path("out.jsonl").write_text("kept")
    for outcome in [
        run(model, "--out=out.jsonl", photo),
        framewell("infer", model, "--input=x.npy", "--out=results"),
        framewell("inspect", model, "--json"),
        framewell("bench", model),
    ]:
        outcome.assert_one_message(2, "bad.onnx", cause)
        assert outcome.out == ""
    assert Path("out.jsonl").read_text() == "kept"


@pytest.mark.parametrize(
    ("kind", "domain", "ir_version", "opset", "words"),
    [
        ("Levitate", "", 8, 17, "no operator Levitate; export"),
        ("Levitate", "magic", 8, 17, "no operator magic:Levitate; export"),
        ("Relu", "", 99, 17, "not 99; save"),
        ("Relu", "", 8, 99, "reads opsets up to"),
    ],
)
def test_what_onnx_runtime_lacks_gets_one_sentence(
    photo: Path, kind: str, domain: str, ir_version: int, opset: int, words: str
) -> None:
    model = onnx.load(small_models.unary(Path("m.onnx"), kind, [1, 3, 8, 8]))
    model.ir_version, model.opset_import[0].version = ir_version, opset
    if domain:
        model.graph.node[0].domain = domain
        model.opset_import.add(domain=domain, version=1)
    onnx.save(model, "m.onnx")
    outcome = run(Path("m.onnx"), photo)
    outcome.assert_one_message(2, words, "newer ONNX Runtime")
    assert len(outcome.err) < 200


@pytest.mark.parametrize(
    ("shape", "remedy"), [([1, 3, "h", "w"], "--size"), ([1, 10], "not an image")]
)
def test_a_model_that_cannot_take_frames(photo: Path, shape: list[int | str], remedy: str) -> None:
    run(small_models.unary(Path("m.onnx"), "Relu", shape), photo).assert_one_message(2, remedy)


def test_an_ambiguous_model_asks_for_the_head(photo: Path) -> None:
    inputs, outputs = [tensor("x", [1, 3, 8, 8])], [tensor("y", [1, 192])]
    model = small_models.save(Path("m.onnx"), [node("Flatten", "x", "y")], inputs, outputs)
    run(model, photo).assert_one_message(2, "--head")
    run(model, "--head=embedding", photo).succeeded()


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--conf=60", "--conf '60': expected a number from 0 to 1"),
        ("--conf=nan", "from 0 to 1"),
        ("--iou=0,5", "from 0 to 1"),
        ("--frames=0", "1 or more"),
        ("--frames=99999999999999999999", "whole number"),
        ("--max-batch=1025", "from 1 to 1024"),
        ("--max-detections=1025", "from 1 to 1024"),
        ("--size=640x", "640x480"),
        ("--size=16385x32", "16384"),
        ("--size=64x64", "leave out --size"),
        ("--mean=1,2", "one number, or three"),
        ("--scale=1/0", "1/255"),
        ("--std=0", "--std"),
        ("--timeout=0", "--timeout"),
        ("--max-fps=0", "--max-fps '0'"),
        ("--memory-budget=8", "with its unit"),
        ("--memory-budget=8GiB", "the device is cpu"),
        ("--batches-in-flight=0", "from 1 to"),
        ("--no-reconnect", "no source is a URL"),
        ("--lens=-0.3,0.1", "--camera"),
        ("--aspect=2", "--perspective"),
        ("--calibrated=640x480", "none is given"),
        ("site.toml", "--model cannot go with"),
        ("--head=yolo", "yolov8"),
        ("--classes=horse", "no class 'horse'"),
        ("--classes=3", "from 0 to 2"),
        ("--labels=none.txt", "none.txt"),
        ("--device=gpu", "cuda"),
        ("--backend=cuda", "needs a GPU"),
        ("--out=none/out.jsonl", "none/out.jsonl"),
        ("--out=", "--out= needs a value"),
        ("--out=./photo.png", "write over an input"),
        ("--out=detector.onnx", "write over an input"),
        ("--annotate=photo.png", "cannot create photo.png"),
        ("--colour", "framewell run --help"),
    ],
)
def test_a_bad_option(detector: Path, photo: Path, option: str, words: str) -> None:
    Path("out.jsonl").write_text("kept")
    run(detector, "--out=out.jsonl", option, photo).assert_one_message(2, words)
    assert Path("out.jsonl").read_text() == "kept"


def test_too_many_sources_are_refused_before_the_model_is_read() -> None:
    run(Path("none.onnx"), *["a.png"] * 1025).assert_one_message(2, "1025", "1024")


def test_open_files_are_raised_to_the_hard_limit_and_no_further(
    detector: Path, video: Path
) -> None:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_NOFILE, (20, 128))

    assert len(run(detector, *[video] * 64, preexec_fn=limit).succeeded().lines) == 64 * 12
    run(detector, *[video] * 128, preexec_fn=limit).assert_one_message(2, "192", "ulimit -n")


def test_without_a_gpu_auto_says_so_and_cuda_fails(detector: Path, photo: Path) -> None:
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    assert "CPU" in run(detector, "--device=auto", photo, env=hidden).succeeded().err.split("\n")[0]
    run(detector, "--device=cuda", photo, env=hidden).assert_one_message(2)
    for choice in ["--backend=cuda", "--provider=cuda", "--provider=tensorrt"]:
        run(detector, "--device=auto", choice, photo, env=hidden).assert_one_message(2)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (Path.touch, "empty"),
        (Path.mkdir, "no images"),
        (lambda path: path.write_text("hello\n" * 100), "not a video or an image"),
        (lambda path: media.write_png(path, width=16385), "16384"),
    ],
)
def test_an_unreadable_source_does_not_stop_the_others(
    detector: Path, video: Path, make: Callable[[Path], None], cause: str
) -> None:
    make(Path("bad.png"))
    Path("out.jsonl").write_text("kept")
    run(detector, "--out=out.jsonl", "bad.png").assert_one_message(2, "bad.png", cause)
    assert Path("out.jsonl").read_text() == "kept"

    outcome = run(detector, "--json", "bad.png", video)
    assert (outcome.status, len(outcome.errors), len(outcome.lines)) == (1, 1, 12)
    assert cause in outcome.summary["sources"][0]["last_error"]


def test_a_folder_goes_on_after_a_damaged_image(detector: Path) -> None:
    for name in "abc":
        media.write_png(Path(f"album/{name}.png"))
    os.truncate("album/b.png", 40)
    outcome = run(detector, "--quiet", "album")
    outcome.assert_one_message(1, "b.png")
    assert [line["file"] for line in outcome.lines] == ["a.png", "c.png"]


def test_a_full_disk_under_each_commands_output(detector: Path, video: Path) -> None:
    run(detector, "--out=/dev/full", video, video).assert_one_message(1, "/dev/full", "No space")
    np.save("x.npy", np.ones((1, 3, 32, 32), np.float32))
    for arguments in [
        ["run", "--model", detector, video, video],
        ["infer", detector, "--input=x.npy", "--out=results"],
        ["inspect", detector],
        ["bench", detector, "--iterations=1"],
        ["--help"],
    ]:
        with Path("/dev/full").open("wb") as full:
            framewell(*arguments, stdout=full).assert_one_message(1, "standard output", "No space")


@pytest.mark.parametrize("flag", ["--annotate", "--save-input"])
@pytest.mark.parametrize("source", ["photo.png", "video.y4m"])
@pytest.mark.usefixtures("photo", "video")
def test_a_full_disk_under_a_folder(detector: Path, flag: str, source: str) -> None:
    outcome = run(detector, flag, "folder", source, source, preexec_fn=limit_files_to(100))
    outcome.assert_one_message(1, "cannot write", "folder/")
    assert [path for path in Path("folder").rglob("*") if path.is_file()] == []


def test_a_full_disk_leaves_whole_lines(detector: Path, video: Path) -> None:
    outcome = run(detector, "--out=out.jsonl", video, preexec_fn=limit_files_to(1000))
    outcome.assert_one_message(1, "out.jsonl")
    whole = run(detector, video).out[:1000]
    assert Path("out.jsonl").read_text() == whole[: whole.rindex("\n") + 1]
