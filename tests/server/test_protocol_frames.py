"""The input `frames`, and the outputs that it gives."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import protocol_models
import small_models
from protocol_models import LEVELS, arrays, as_json, infer, send, solid
from serving import eventually, serve

COLOURS = [(200, 10, 30), (5, 90, 60), (0, 1, 255)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    models = protocol_models.write_all(tmp_path_factory.mktemp("models"))
    with serve("--max-pixels=100000", *(f"--model={path}" for path in models)) as running:
        yield running


def outputs(server, model, frames, *wanted, **parameters):
    """Checked against the metadata."""
    found = arrays(send(server, model, "frames", frames, *wanted, **parameters))
    declared = server.get(f"/v2/models/{model}").json()["frames"]["outputs"]
    assert list(found) == list(wanted or [each["name"] for each in declared])
    for each in [] if wanted else declared:
        array = found[each["name"]]
        assert array.dtype == protocol_models.TYPES.get(each["datatype"], object)
        assert all(side in (-1, got) for side, got in zip(each["shape"], array.shape, strict=True))
    return found


def test_frames_are_described_apart_from_the_inputs(server):
    metadata = server.get("/v2/models/detector").json()
    assert [each["name"] for each in metadata["inputs"]] == ["images"]
    frames = metadata["frames"]
    assert frames["inputs"] == [{"name": "frames", "datatype": "UINT8", "shape": [-1, -1, -1, 3]}]
    assert (frames["head"], frames["max_frames"]) == ("yolov8", 1024)


def test_a_detector_gives_boxes_in_the_frames_pixels(server):
    found = outputs(server, "detector", solid(*COLOURS[:2], height=64, width=64))
    assert found["counts"].tolist() == [2, 2]
    assert found["boxes"].tolist() == [[[8, 24, 24, 40], [40, 20, 56, 44]]] * 2
    assert found["scores"] == pytest.approx(np.array([[0.9, 0.5]] * 2))
    assert found["classes"].tolist() == [[0, 1]] * 2
    assert found["labels"].tolist() == [["cat", "dog"]] * 2


@pytest.mark.parametrize(
    ("parameters", "labels"),
    [
        ({"conf": 0.6}, ["cat"]),
        ({"conf": "0.95"}, []),
        ({"iou": 0.9}, ["cat", "cat", "dog"]),
        ({"max_detections": 1}, ["cat"]),
        ({"classes": "dog,traffic light"}, ["dog"]),
        ({"classes": 0}, ["cat"]),
    ],
)
def test_thresholds_are_parameters(server, parameters, labels):
    found = outputs(server, "detector", solid(COLOURS[0]), **parameters)
    assert found["labels"].tolist() == [labels]
    assert found["boxes"].shape == (1, len(labels), 4)


def test_a_misspelt_threshold_is_refused(server):
    frames = solid(COLOURS[0])
    answer = send(server, "detector", "frames", frames, confidence=0.6)
    answer.assert_refused(400, "no parameter 'confidence'", "conf, iou")
    reserved = {"content_type": "np", "sequence_start": False, "triton_trace": 1, "timeout": 0}
    assert outputs(server, "detector", frames, **reserved)["counts"].tolist() == [2]
    assert send(server, "adder", "x", np.zeros((1, 2), np.float32), custom=1).status == 200


def test_frames_with_fewer_findings_are_padded():
    """Its one box has the frame's red for its score."""
    cells = np.zeros((7, 21), np.float32)
    cells[:4, 0] = [16, 16, 8, 8]
    gains = np.zeros((7, 21, 3), np.float32)
    gains[4, 0, 0] = 1
    weights = {
        "gains": gains.reshape(-1, 3, 1, 1),
        "cells": cells.flatten(),
        "shape": np.array([-1, 7, 21]),
    }
    nodes = [
        small_models.node("GlobalAveragePool", "images", "mean"),
        small_models.node("Conv", "mean gains cells", "flat"),
        small_models.node("Reshape", "flat shape", "y"),
    ]
    ends = (
        [small_models.tensor("images", ["N", 3, 32, 32])],
        [small_models.tensor("y", ["N", 7, 21])],
    )
    model = small_models.save(Path("red.onnx"), nodes, *ends, weights, names='["a", "b", "c"]')
    with serve("--model", model) as server:
        found = outputs(server, "red", solid((0, 0, 0), (255, 0, 0), (0, 0, 0)))
    assert found["counts"].tolist() == [0, 1, 0]
    assert found["classes"].tolist() == [[-1], [0], [-1]]
    assert found["labels"].tolist() == [[""], ["a"], [""]]
    assert found["boxes"].tolist() == [[[0] * 4], [[12, 12, 20, 20]], [[0] * 4]]


def test_the_other_heads(server):
    frames = solid(*COLOURS, height=9, width=50)
    levels = np.array(COLOURS, np.float32)
    assert outputs(server, "meter", frames)["colour"] == pytest.approx(levels, abs=1e-3)
    ranked = outputs(server, "classifier", frames, top_k=2)
    assert ranked["labels"].tolist() == [["red", "blue"], ["green", "blue"], ["blue", "green"]]
    unit = levels / np.linalg.norm(levels, axis=1, keepdims=True)
    assert outputs(server, "embedder", frames)["embedding"] == pytest.approx(unit, abs=1e-5)

    lines = outputs(server, "finder", solid(*COLOURS[:2], height=64, width=128))
    assert lines["counts"].tolist() == [1, 1]
    assert lines["scores"] == pytest.approx(np.full((2, 1), 0.75))
    assert lines["quads"].mean(axis=2) == pytest.approx(np.tile([31.5, 35.5], (2, 1, 1)), abs=1)
    read = outputs(server, "reader", solid((0, 255, 0), (255, 0, 0), (0, 0, 255), height=8))
    assert read["text"].tolist() == ["é", '"', ""]


@pytest.mark.parametrize("model", ["classifier", "meter8", "meter16"])
def test_the_models_own_output_comes_beside_the_heads(server, model):
    found = outputs(server, model, solid(*COLOURS), "colour", "classes")
    assert found["colour"] == pytest.approx(np.array(COLOURS), abs=1e-3)
    assert found["classes"][:, 0].tolist() == [0, 1, 2]


def test_frames_may_be_json(server):
    answer = infer(server, "meter", {"inputs": [as_json("frames", solid(*COLOURS, height=2))]})
    assert arrays(answer)["colour"] == pytest.approx(np.array(COLOURS), abs=1e-3)


def test_frames_that_are_wrong_or_too_many(server):
    one = solid(COLOURS[0])
    for frames in (one[0], one.astype(np.float32), one[..., :2], one[:0], one[:, :0]):
        send(server, "meter", "frames", frames).assert_refused(400, "UINT8 [N,H,W,3]")
    for shape, words in [
        ((1_000_000, 1, 1, 3), "limit is 1024"),
        ((1, 400, 251, 3), "251x400"),
        ((1, 1, 16385, 3), "16384"),
    ]:
        send(server, "meter", "frames", np.zeros(shape, np.uint8)).assert_refused(413, words)
    send(server, "adder", "frames", one).assert_refused(400, "no input 'frames'")
    send(server, "detector", "frames", one, "text").assert_refused(400, "'boxes'", "'output0'")
    send(server, "detector", "frames", one, classes="cow").assert_refused(400, "no class 'cow'")
    images = np.zeros((1, 3, 32, 32), np.float32)
    answer = send(server, "detector", "images", images, "boxes")
    answer.assert_refused(400, "without the input 'frames'")
    both = {"inputs": [as_json("images", images), as_json("frames", one)]}
    infer(server, "detector", both).assert_refused(400, "alone")
    ranked = [{"name": "scores", "parameters": {"classification": 1}}]
    answer = infer(server, "detector", {"inputs": [as_json("frames", one)], "outputs": ranked})
    answer.assert_refused(400, "classification")


def test_small_frames_cannot_ask_for_huge_tensors():
    model = small_models.colour_meter(Path("large.onnx"), 512, head="raw")
    with serve("--model", model, "--max-batch=1") as server:
        frames = np.zeros((65, 1, 1, 3), np.uint8)
        send(server, "large", "frames", frames).assert_refused(413, "own outputs is 64")


def test_clients_share_batches_and_get_their_own_answers(device):
    model = small_models.colour_meter(Path("meter.onnx"), 256, head="raw", **LEVELS)
    with serve("--model", model, f"--device={device}") as server, ThreadPoolExecutor(16) as clients:

        def ask(level):
            found = arrays(send(server, "meter", "frames", solid((level, 0, 255 - level))))
            assert found["colour"][0] == pytest.approx([level, 0, 255 - level], abs=0.3)

        def shared():
            list(clients.map(ask, range(64)))
            [counts] = server.get("/api/status").json()["models"]
            return max(map(int, counts["batches"])) > 1

        # Each request has one frame, so a larger batch holds several clients'.
        eventually(shared)


def test_the_models_own_output_is_that_of_its_own_input(device):
    model = small_models.colour_meter(Path("meter.onnx"), head="classification", **LEVELS)
    frames = np.random.default_rng(6).integers(0, 200, (5, 32, 32, 3), np.uint8)
    for index, frame in enumerate(frames):
        frame[..., index % 3] += 50
    images = frames.transpose(0, 3, 1, 2).astype(np.float32)
    with serve("--model", model, f"--device={device}") as server:
        found = outputs(server, "meter", frames, "colour", "classes")
        direct = arrays(send(server, "meter", "images", images))["colour"]
    assert found["classes"][:, 0].tolist() == [0, 1, 2, 0, 1]
    assert found["colour"] == pytest.approx(direct, abs=0.2)
    assert direct == pytest.approx(images.mean(axis=(2, 3)), abs=0.2)


def test_a_full_queue_refuses_whole_requests_and_no_priority_is_above_the_default():
    model = small_models.colour_meter(Path("meter.onnx"), 256, head="raw", **LEVELS)
    frames = solid(*COLOURS, *COLOURS)
    displaced = set()
    with serve("--model", model, "--max-queue=6") as server, ThreadPoolExecutor(8) as clients:

        def answered(priority):
            answer = send(server, "meter", "frames", frames, priority=priority)
            if answer.status == 200:
                assert arrays(answer)["colour"] == pytest.approx(frames[:, 0, 0], abs=0.3)
            elif "higher priority" in answer.json(429)["error"]:
                displaced.add(priority)
            return answer.status == 200

        eventually(lambda: not all(list(clients.map(answered, [0, 1, 2] * 30))) and displaced)
        assert displaced == {2}
        eventually(lambda: answered(0))
        send(server, "meter", "frames", solid(*COLOURS * 3)).assert_refused(413, "limit is 6")


def test_frames_that_run_twice_must_fit_the_queue_twice():
    model = small_models.colour_meter(Path("meter.onnx"), head="classification")
    frames = np.zeros((3, 1, 1, 3), np.uint8)
    with serve("--model", model, "--max-batch=1", "--max-queue=5") as server:
        send(server, "meter", "frames", frames, "colour", "scores").assert_refused(413, "is 2")
        assert send(server, "meter", "frames", frames[:2], "colour", "scores").status == 200
