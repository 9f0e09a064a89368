"""A trained detector on real footage, against detections that NumPy and ONNX Runtime computed."""

import copy
from pathlib import Path
from statistics import mean
from typing import Any

from program import run, strict_json


def iou(a: list[float], b: list[float]) -> float:
    def area(left: float, top: float, right: float, bottom: float) -> float:
        return max(right - left, 0) * max(bottom - top, 0)

    shared = area(max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3]))
    return shared / (area(*a) + area(*b) - shared) if shared else 0


def score_gap(found: Any, others: list[Any]) -> float | None:
    """To its partner: the best-placed box of its class with a close score."""
    partners = [
        (iou(found["box"], other["box"]), abs(found["score"] - other["score"]))
        for other in others
        if (other["class"], other["label"]) == (found["class"], found["label"])
    ]
    partners = [(overlap, gap) for overlap, gap in partners if overlap > 0.8 and gap <= 0.06]
    return max(partners)[1] if partners else None


def disagreement(actual: list[Any], expected: list[Any]) -> str:
    gaps = [
        score_gap(found, theirs["detections"])
        for pair in zip(actual, expected, strict=True)
        for ours, theirs in (pair, pair[::-1])
        for found in ours["detections"]
        if found["score"] > 0.7
    ]
    matched = [gap for gap in gaps if gap is not None]
    if len(matched) < 0.99 * len(gaps):
        return f"only {len(matched)} of {len(gaps)} confident detections have a partner"
    return "" if mean(matched) < 0.008 else f"scores differ by {mean(matched):.4f} on average"


def read_expected(data: Path) -> list[Any]:
    lines = (data / "expected_detections.jsonl").read_text().splitlines()
    return [strict_json(line) for line in lines]


def test_the_rule_notices_wrong_scores_and_missing_boxes(data: Path) -> None:
    expected = read_expected(data)
    assert not disagreement(expected, expected)
    assert "partner" in disagreement([line | {"detections": []} for line in expected], expected)
    shifted = copy.deepcopy(expected)
    for line in shifted:
        for found in line["detections"]:
            found["score"] += 0.01
    assert "scores differ" in disagreement(shifted, expected)


def test_detections_agree_with_the_reference(data: Path, device: str) -> None:
    expected = read_expected(data)
    sources = ["astronaut.png", "people.mp4", "./people.mp4"]
    options = [f"--device={device}", "--conf=0.6", "--frames=200", "--max-batch=4", "--json"]
    outcome = run(data / "models/coco_detector.onnx", *options, *sources, cwd=data / "media")

    lines = outcome.succeeded().lines
    image, first, second = ([x for x in lines if x["source"] == name] for name in sources)
    for actual in (image + first, image + second):
        for key in ("frame", "width", "height"):
            assert [line[key] for line in actual] == [line[key] for line in expected]
        assert not disagreement(actual, expected)
    assert not disagreement(image, expected[:1])
    assert outcome.summary["backend"] == {"cpu": "onnxruntime", "cuda": "cuda"}[device]
