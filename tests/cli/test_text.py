import re
from pathlib import Path

import pytest

import media
import small_models
from program import example, framewell, run


@pytest.fixture
def finder() -> Path:
    return small_models.text_finder(Path("finder.onnx"))


@pytest.fixture
def reader() -> Path:
    return small_models.text_reader(Path("reader.onnx"))


def test_lines_are_printed_and_drawn(finder: Path, photo: Path, device: str) -> None:
    options = [f"--device={device}", "--max-batch=1"]
    [result] = run(finder, *options, "--unclip=0.8", "--annotate=drawn", photo).succeeded().lines
    assert result["lines"] == [{"score": 0.75, "quad": [[13, 27], [49, 27], [49, 43], [13, 43]]}]
    assert Path("drawn/photo.png").exists()
    for strict in ("--conf=0.8", "--text-threshold=0.8"):
        assert run(finder, *options, strict, photo).succeeded().lines[0]["lines"] == []


def test_text_is_printed(reader: Path, photo: Path, device: str) -> None:
    options = [f"--device={device}", "--order=rgb", "--shape=1x3x8x16:2x3x8x32"]
    assert run(reader, *options, photo).succeeded().lines[0]["text"] == '"'
    Path("dictionary.txt").write_text("a\n語\n", encoding="utf-8")
    [result] = run(reader, *options, "--labels=dictionary.txt", photo).succeeded().lines
    assert result["text"] == "語"
    assert result["score"] == pytest.approx(0.36, abs=0.01)


def test_the_example_reads_each_line_that_it_finds(finder: Path, reader: Path, device: str) -> None:
    photo = media.write_png(Path("green.png"), (0, 200, 0))
    pipeline = example("read_text.toml", {"det_infer": finder, "rec_infer": reader})
    [line] = (
        framewell("run", pipeline, photo, f"--device={device}", "--max-batch=2").succeeded().lines
    )
    [found] = line["stages"]["lines"]["lines"]
    assert (found["score"], found["stages"]["words"]["text"]) == (0.75, "é")


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ("x=1x3x8x32:1x3x8x16", "least of each side first"),
        ("x=[1, 3, 8, 32]:(1,3,8,16)", "1x3x8x32:1x3x8x16"),
        ("x=1x3x8x16:1x3x8", "x=1x3x48x32:32x3x48x1280"),
        ("x=1x3x8x16:", "x=1x3x48x32:32x3x48x1280"),
        ("x=1x3x9x16:1x3x9x32", "must fill in"),
        ("z=1x3x8x16:1x3x8x32", "no input 'z'"),
    ],
)
def test_a_bad_range(reader: Path, photo: Path, shape: str, message: str) -> None:
    run(reader, "--device=cpu", f"--shape={shape}", photo).assert_one_message(2, message)


def test_a_second_shape_does_not_silently_replace_the_first(reader: Path, photo: Path) -> None:
    shapes = ["--shape=x=1x3x8x16", "--shape=x=1x3x8x32"]
    run(reader, "--device=cpu", *shapes, photo).assert_one_message(2, "one shape or one range")


def test_a_threshold_that_the_head_does_not_read_is_warned_of(finder, detector, photo):
    flags = ["--conf=0.5", "--iou=0.5", "--max-detections=9", "--top-k=1"]
    flags += ["--text-threshold=0.5", "--unclip=2", "--device=cpu"]
    classifier = small_models.colour_meter(Path("classifier.onnx"), head="classification")
    for model, unread in [
        (detector, "top_k text_threshold unclip"),
        (finder, "iou top_k"),
        (classifier, "conf iou max_detections text_threshold unclip"),
    ]:
        log = run(model, *flags, photo).succeeded().err
        assert re.findall(rf"(\w+) changes nothing for '{model.stem}'", log) == unread.split()
        assert "changes nothing" not in run(model, photo).succeeded().err
