"""`framewell run` with a pipeline file."""

import json
from pathlib import Path

import pytest

import media
import small_models
from program import example, framewell

SITE = """
[models]
animals = "detector.onnx"

[models.colour]
path = "meter.onnx"
head = "classification"
labels = "colours.txt"
scale = 0.1

[sources]
door = "video.y4m"

[stages.animals]
track = true

[stages.colour]
from = "animals"
from_classes = ["dog"]
once_per_track = true
top_k = 1
"""


@pytest.fixture
def site(detector: Path, meter: Path, video: Path) -> Path:
    """In a folder of its own with all that it names, and saved as Windows does."""
    Path("site").mkdir()
    for path in (detector, meter, video):
        path.rename("site" / path)
    Path("site/colours.txt").write_bytes("\ufeffred\r\n\r\ngreen\r\nblue\r\n".encode())
    Path("site/site.toml").write_text("\ufeff" + SITE, newline="\r\n")
    return Path("site/site.toml")


def edit(site: Path, old: str, new: str) -> None:
    site.write_text(SITE.replace(old, new))


def test_later_stages_are_nested_under_each_tracked_box(
    site: Path, photo: Path, device: str
) -> None:
    outcome = framewell(
        "run", site, photo, "--json", f"--device={device}", "--max-batch=2"
    ).succeeded()
    [still] = [line for line in outcome.lines if line["source"] == "photo.png"]
    cat, dog = still["stages"]["animals"]["detections"]
    assert (cat["label"], cat["stages"]) == ("cat", {})
    assert [entry["label"] for entry in dog["stages"]["colour"]["classes"]] == ["blue"]

    door = [
        line["stages"]["animals"]["detections"]
        for line in outcome.lines
        if line["source"] == "door"
    ]
    [(cat_id, dog_id)] = {(cat["track"], dog["track"]) for cat, dog in door}
    assert cat_id != dog_id
    assert [dog["stages"]["colour"].get("repeated") for _, dog in door] == [None] + [True] * 11
    models = outcome.summary["models"]
    assert [(model["model"], model["answered"]) for model in models] == [
        ("animals", 13),
        ("colour", 2),
    ]
    assert all(
        part["latency_ms"]["total"]["p99"] > 0 for part in models + outcome.summary["sources"]
    )


def test_flags_are_laid_over_the_file(site: Path, photo: Path) -> None:
    edit(
        site,
        "[sources]",
        '[runtime]\ndevice = "cuda:7"\n[source_defaults]\nframes = 9\nloop = true\n[sources]',
    )
    options = ["--frames=3", "--max-batch=1", "--out=out.jsonl", "--annotate=drawn"]
    summary = framewell("run", *options, site, photo).succeeded().err
    lines = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert sorted(line["source"] for line in lines) == ["door"] * 3 + ["photo.png"] * 3
    assert "animals: batches 6 of size 1\n" in summary
    assert Path("drawn/door.mp4").exists()


def test_a_stage_can_keep_to_some_sources(site: Path, photo: Path) -> None:
    edit(
        site,
        "[stages.animals]",
        '[stages.scene]\nmodel = "colour"\nsources = "door"\n[stages.animals]',
    )
    lines = framewell("run", site, photo, "--frames=1").succeeded().lines
    stages = {line["source"]: list(line["stages"]) for line in lines}
    assert stages == {"door": ["scene", "animals"], "photo.png": ["animals"]}


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("--conf=0.5", "write conf = ... under [stages.NAME]"),
        ("--track", "write track = ... under [stages.NAME]"),
        ("--labels=a.txt", "under [models.NAME]"),
        ("--lens-zoom=2", "write lens_zoom = ... under [sources.NAME]"),
        ("--save-input=seen", "--model"),
        ("--out=site/site.toml", "write over an input"),
        ("--out=site/colours.txt", "write over an input"),
        ("other.toml", "one pipeline file"),
    ],
)
def test_what_cannot_apply_is_refused(site: Path, argument: str, words: str) -> None:
    framewell("run", site, argument).assert_one_message(2, words)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("top_k", "topk", ["site/site.toml:21: ", "did you mean 'top_k'?"]),
        ('["dog"]', '["dogs"]', ["site/site.toml:17: ", "did you mean 'dog'?"]),
        ("meter.onnx", "none.onnx", ["site/site.toml:5: ", "site/none.onnx"]),
        ('"video.y4m"', "{ feed = true }", ["site/site.toml:12: ", "give it a location"]),
        ('door = "video.y4m"', "", ["there is no source"]),
    ],
)
def test_a_mistake_in_the_file(site: Path, old: str, new: str, words: list[str]) -> None:
    edit(site, old, new)
    framewell("run", site).assert_one_message(2, *words)


def test_a_run_needs_a_file_or_a_model(video: Path) -> None:
    framewell("run", video).assert_one_message(2, ".toml", "--model")
    framewell("run", "none.TOML").assert_one_message(2, "none.TOML", "No such file")


def test_a_model_that_no_stage_uses_is_left_out(site: Path) -> None:
    edit(site, "[models]", '[models]\nspare = "none.onnx"')
    assert "no stage uses the model 'spare'" in framewell("run", site).succeeded().err


def test_the_example_classifies_only_vehicles() -> None:
    models = {
        "11n": small_models.detector(Path("a.onnx"), names=["car", "person", "bus", "truck"]),
        "cls": small_models.colour_meter(Path("b.onnx"), task="classify"),
    }
    pipeline = example("track_and_classify.toml", models)
    [line] = framewell("run", pipeline, media.write_png(Path("a.png"))).succeeded().lines
    [car] = line["stages"]["objects"]["detections"]
    assert (car["label"], car["stages"]["kind"]["classes"][0]["class"]) == ("car", 2)
