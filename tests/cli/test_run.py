import json
from pathlib import Path

import numpy as np
import pytest

import media
import small_models
from program import run
from small_models import node, tensor


def test_a_line_has_the_documented_form(detector: Path, photo: Path) -> None:
    # The 128x64 picture is letterboxed at a quarter of its size, 8 pixels from the top.
    assert run(detector, photo).succeeded().out == (
        '{"source":"photo.png","frame":0,"time":0.0,"width":128,"height":64,"detections":['
        '{"label":"cat","class":0,"score":0.9,"box":[16.0,16.0,48.0,48.0]},'
        '{"label":"dog","class":1,"score":0.5,"box":[80.0,8.0,112.0,56.0]}]}\n'
    )


@pytest.mark.parametrize(
    ("options", "scores"),
    [
        (["--conf=0.6"], [0.9]),
        (["--conf=1"], []),
        (["--iou=0.9"], [0.9, 0.8, 0.5]),
        (["--max-detections=1"], [0.9]),
        (["--classes", "dog"], [0.5]),
        (["--classes", "1, traffic light"], [0.5]),
        (["--classes", "dog", "--classes", "0"], [0.9, 0.5]),
    ],
)
def test_thresholds_and_filters(
    detector: Path, photo: Path, options: list[str], scores: list[float]
) -> None:
    [line] = run(detector, *options, photo).succeeded().lines
    assert [found["score"] for found in line["detections"]] == scores


def test_each_source_gives_every_frame_in_order_with_its_own_result(meter: Path) -> None:
    counts = {"a.y4m": 150, "b.y4m": 7, "c.y4m": 64}
    lines = (
        run(meter, *(media.write_video(Path(n), c) for n, c in counts.items())).succeeded().lines
    )
    for name, count in counts.items():
        own = [line for line in lines if line["source"] == name]
        assert [line["frame"] for line in own] == list(range(count))
        assert [line["time"] for line in own] == pytest.approx(np.arange(count) / 10)
        levels = [line["outputs"]["colour"]["data"][0] for line in own]
        assert levels == pytest.approx(np.arange(count) * 255 / 219, abs=0.55)


def test_a_file_may_be_given_twice_and_frames_counts_for_each(detector: Path, video: Path) -> None:
    lines = run(detector, "--frames=3", video, video).succeeded().lines
    assert sorted(line["frame"] for line in lines) == [0, 0, 1, 1, 2, 2]


def test_names_that_look_like_syntax_are_sources(detector: Path) -> None:
    names = ["[a,b]", "bench", "p%d.png", "-x.png"]
    for name in names:
        media.write_png(Path(name))
    lines = run(detector, "--annotate=drawn", *names[:3], "--", names[3]).succeeded().lines
    assert sorted(line["source"] for line in lines) == sorted(names)
    assert len(list(Path("drawn").iterdir())) == len(names)


def test_as_many_sources_as_the_limit(detector: Path, photo: Path) -> None:
    assert len(run(detector, *[photo] * 1024).succeeded().lines) == 1024


def test_a_folder_says_which_image(meter: Path) -> None:
    media.write_png(Path("album/b.png"), (200, 0, 0), width=48)
    media.write_png(Path("album/a.png"), (100, 0, 0))
    assert [
        (line["source"], line["file"], line["width"], round(line["outputs"]["colour"]["data"][0]))
        for line in run(meter, "album").succeeded().lines
    ] == [("album", "a.png", 128, 100), ("album", "b.png", 48, 200)]


def test_classification_with_a_labels_file_as_windows_saves_it(meter: Path, photo: Path) -> None:
    Path("names.txt").write_bytes("\ufeffred\r\ngrün\r\nblue, navy\r\n\r\n".encode())
    options = ["--head=classification", "--labels=names.txt", "--scale=0.1"]
    [line] = run(meter, *options, "--top-k=2", photo).succeeded().lines
    softmax = np.exp([1, 2, 3]) / np.exp([1, 2, 3]).sum()
    assert line["classes"] == [
        {"label": "blue, navy", "class": 2, "score": pytest.approx(softmax[2], abs=1e-4)},
        {"label": "grün", "class": 1, "score": pytest.approx(softmax[1], abs=1e-4)},
    ]
    [line] = run(meter, *options, "--classes=blue, navy", photo).succeeded().lines
    assert [entry["class"] for entry in line["classes"]] == [2]


def test_embedding(meter: Path, photo: Path) -> None:
    [line] = run(meter, "--head=embedding", photo).succeeded().lines
    assert line["embedding"] == pytest.approx(np.array([1, 2, 3]) / np.sqrt(14), abs=1e-5)


@pytest.mark.parametrize("kind", ["float16", "float32", "float64", "int8", "int64", "bool"])
def test_raw_outputs_of_each_type_are_valid_json(photo: Path, kind: str) -> None:
    is_float = kind.startswith("float")
    values = [-1.5, 2**-20, np.nan, np.inf, -np.inf] if is_float else [-128, 0, 65, 1, 127]
    table = np.array([values]).astype(kind)
    element = small_models.helper.np_dtype_to_tensor_dtype(table.dtype)
    inputs, outputs = [tensor("x", [1, 3, 8, 8])], [tensor("y", [1, 5], element)]
    nodes = [node("Identity", "table", "y")]
    model = small_models.save(Path("m.onnx"), nodes, inputs, outputs, {"table": table})
    [line] = run(model, "--head=raw", photo).succeeded().lines
    data = [-1.5, pytest.approx(2**-20), None, None, None] if is_float else table[0].tolist()
    assert line["outputs"] == {"y": {"type": kind, "shape": [1, 5], "data": data}}


def test_input_flags_reach_the_saved_tensor(photo: Path) -> None:
    model = small_models.colour_meter(Path("open.onnx"), side="side")
    options = "--size 64x48 --resize letterbox-corner --order bgr --scale 1/10 --mean -1,0,1"
    options += " --std 2,4,8 --padding 50 --head raw --save-input seen"
    run(model, *options.split(), photo).succeeded()
    seen = np.load("seen/photo.npy")
    assert seen.shape == (1, 3, 48, 64)
    assert np.allclose(seen[0, :, :32].T, [(3 + 1) / 2, 2 / 4, (1 - 1) / 8], atol=1e-5)
    assert np.allclose(seen[0, :, 32:].T, [(5 + 1) / 2, 5 / 4, (5 - 1) / 8], atol=1e-5)


@pytest.mark.parametrize(
    ("options", "red"),
    [
        (["--color-matrix=bt601", "--color-range=full"], 100 + 1.402 * 50),
        (["--color-matrix=bt709", "--color-range=full"], 100 + 1.5748 * 50),
        (["--color-matrix=bt2020", "--color-range=limited"], 255 * (84 / 219 + 1.4746 * 50 / 224)),
    ],
)
def test_colour_tags_can_be_overridden(meter: Path, options: list[str], red: float) -> None:
    Path("red.y4m").write_bytes(media.VIDEO_HEADER + media.video_frame(100, 128, 178))
    [line] = run(meter, *options, "--cpu-decode", "red.y4m").succeeded().lines
    assert line["outputs"]["colour"]["data"][0] == pytest.approx(red, abs=0.6)


def test_out_replaces_an_older_file(detector: Path, photo: Path) -> None:
    Path("out.jsonl").write_text("old\n" * 1000)
    assert run(detector, "--out=out.jsonl", photo).succeeded().out == ""
    assert Path("out.jsonl").read_text() == run(detector, "--out", "-", photo).out


def test_the_summary_adds_up(detector: Path, video: Path, photo: Path) -> None:
    summary = run(detector, "--json", "--max-batch=3", video, photo).succeeded().summary
    assert summary["frames"] == 13
    assert summary["frames_per_second"] == pytest.approx(13 / summary["seconds"], rel=0.01)
    assert [source["frames"] for source in summary["sources"]] == [12, 1]
    assert sum(int(size) * count for size, count in summary["batches"].items()) == 13
    assert set(summary["batches"]) <= {"1", "2", "3"}
    latency = summary["latency_ms"]
    assert list(latency) == ["queue", "prepare", "network", "head", "total"]
    assert all(list(stage.values()) == sorted(stage.values()) for stage in latency.values())
    assert latency["total"]["max"] >= latency["network"]["max"] > 0
    assert summary["memory"]["host"]["peak_bytes"] > 0 == summary["memory"]["gpu"]["peak_bytes"]


def test_quiet_and_verbose_change_only_the_messages(detector: Path, video: Path) -> None:
    plain, quiet, verbose = (run(detector, *flag, video) for flag in ([], ["-q"], ["--verbose"]))
    assert plain.succeeded().out == quiet.succeeded().out == verbose.succeeded().out
    assert plain.err.startswith("12 frames from 1 source in ")
    assert all(word in plain.err for word in ["frames/s", "p99", "batches", "peak memory"])
    assert "\r" not in plain.err
    assert quiet.err == ""
    assert "Warming up" in verbose.err
    assert "Warming up" not in plain.err


def test_odd_names_stay_text(meter: Path) -> None:
    label = 'a"\\\x1b[2J\x7f\x9b\u2028'
    names = json.dumps([label, "b", "c"], ensure_ascii=False)
    model = small_models.colour_meter(meter, head="classification", names=names)
    name = 'caf\udce9\n\x1b[2J".png'
    outcome = run(model, "--annotate=drawn", media.write_png(Path(name)), f"no {name}")
    [line] = outcome.lines
    assert line["source"] == 'caf\ufffd\n\x1b[2J".png'
    assert label in [entry["label"] for entry in line["classes"]]
    assert len(outcome.errors) == 1
    assert (outcome.out + outcome.err).replace("\n", "").isprintable()
    [drawn] = Path("drawn").iterdir()
    assert drawn.name.isprintable()


def test_a_fall_to_raw_outputs_warns_once(video: Path, meter: Path) -> None:
    model = small_models.unary(Path("m.onnx"), "Relu", [1, 3, 8, 8])
    assert run(model, video, video).succeeded().err.count("raw outputs") == 1
    assert "warning" not in run(model, "--head=raw", video).succeeded().err
    assert "warning" not in run(meter, video).succeeded().err


def test_the_summary_says_when_a_model_ran_singly(detector: Path, photo: Path) -> None:
    fixed = small_models.detector(Path("fixed.onnx"), batch=1)
    summary = run(fixed, photo).succeeded().err
    assert "up to 8 were allowed, but here the model runs singly" in summary
    assert "own buffers" in summary
    assert "singly" not in run(fixed, "--max-batch=1", photo).succeeded().err
    assert "singly" not in run(detector, photo).succeeded().err


def test_track_gives_each_detection_an_id_that_lasts(detector: Path, video: Path) -> None:
    lines = run(detector, "--track", video).succeeded().lines
    [(cat, dog)] = {tuple(found["track"] for found in line["detections"]) for line in lines}
    assert cat != dog


def test_a_correction_reaches_the_boxes_and_the_saved_input(detector: Path, photo: Path) -> None:
    right_half = "--perspective=64,0,128,0,128,64,64,64"
    [line] = run(detector, right_half, "--save-input=seen", photo).succeeded().lines
    assert line["detections"][0]["box"] == pytest.approx([72, 24, 88, 40], abs=0.6)
    # A square needs no letterbox.
    assert np.allclose(np.load("seen/photo.npy")[0].T * 255, [10, 20, 30], atol=0.01)
