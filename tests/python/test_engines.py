import asyncio
import gc
import logging
import math
import pickle
import queue
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import framewell as fw
import media
import small_models
from program import PATIENCE

SQUARE = np.zeros((32, 32, 3), np.uint8)


def solid(*colour, dtype=np.uint8):
    return np.full((8, 12, len(colour)), colour, dtype)


def colour(result):
    return result.outputs["colour"][0].tolist()


def test_detections_are_numpy_arrays_with_labels(runtime, detector):
    result = runtime.load(detector, max_batch=1).infer(SQUARE)
    assert result.boxes.tolist() == [[4, 12, 12, 20], [20, 10, 28, 22]]
    assert result.scores.tolist() == pytest.approx([0.9, 0.5], abs=1e-3)
    assert (result.class_ids.tolist(), result.labels) == ([0, 1], ["cat", "dog"])
    assert result.detections[1] == fw.Detection("dog", 1, 0.5, (20, 10, 28, 22))
    assert (result.timing.batch, result.model.head, result.error) == (1, "yolov8", None)
    assert repr(result) == "<Result: cat 0.90, dog 0.50>"
    assert pickle.loads(pickle.dumps(result)).detections == result.detections


def test_keywords_choose_what_is_reported(cpu, detector):
    engine = cpu.load(detector)
    assert engine.infer(SQUARE, iou=0.9).labels == ["cat", "cat", "dog"]
    for dogs in ["dog", 1, ["dog"], np.array([1]), {1, "traffic light"}]:
        assert engine.infer(SQUARE, classes=dogs).labels == ["dog"]
    nothing = engine.infer(SQUARE, confidence=np.float32(0.95), deadline=math.inf, classes=None)
    assert (nothing.boxes.shape, nothing.detections) == ((0, 4), [])


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"conf": 0.5}, TypeError, "no option 'conf'.*confidence"),
        ({"confidence": "high"}, TypeError, "confidence: expected a number, but got str"),
        ({"top_k": 1.5}, TypeError, "top_k: expected an integer"),
        ({"priority": 1 << 40}, ValueError, "priority: .* out of range"),
        ({"deadline": math.nan}, ValueError, "deadline: .*NaN"),
        ({"correction": fw.Flip(0)}, TypeError, "expected Correction"),
        ({"confidence": 7}, fw.InvalidArgumentError, "confidence"),
        ({"classes": "bird"}, fw.InvalidArgumentError, "no label 'bird'"),
        ({"deadline": 0}, TimeoutError, "deadline"),
    ],
)
def test_a_wrong_keyword_is_named(cpu, detector, options, kind, words):
    with pytest.raises(kind, match=words):
        cpu.load(detector, max_batch=1).infer(SQUARE, **options)


def test_errors_are_also_the_built_in_ones(cpu, detector):
    with pytest.raises(FileNotFoundError, match=r"none\.onnx") as missing:
        cpu.load("none.onnx")
    assert type(pickle.loads(pickle.dumps(missing.value))) is fw.ModelNotFoundError
    Path("text.onnx").write_text("not a model")
    with pytest.raises(ValueError, match=r"text\.onnx") as damaged:
        fw.inspect("text.onnx")
    assert damaged.type is fw.InvalidModelError
    with pytest.raises(FileNotFoundError):
        cpu.open("none.mp4")
    with pytest.raises(ValueError, match="resize: there is no 'fit'; choose from letterbox"):
        cpu.load(detector, resize="fit")
    with pytest.raises(NotImplementedError):
        cpu.load(detector).profile()


def test_other_heads_fill_their_own_members(cpu, meter):
    best = cpu.load(meter, head="classification").infer(solid(1, 3, 2), top_k=2)
    assert (best.class_ids.tolist(), best.labels, best.detections) == ([1, 2], ["1", "2"], [])
    unit = cpu.load(meter, head="embedding").infer(solid(0, 30, 40)).embedding
    assert unit.tolist() == pytest.approx([0, 0.6, 0.8])


def test_raw_tensors(runtime, negator):
    engine = runtime.load(negator, max_batch=2)
    x = np.arange(12, dtype=np.float32).reshape(3, 4)
    y = engine.infer({"x": x}).outputs["y"]
    engine.close()
    assert np.array_equal(y, -x)
    assert y.flags.writeable


def test_lists_and_regions_keep_their_order(runtime, meter):
    engine = runtime.load(meter, max_batch=2)
    frames = [solid(level % 256, 0, 0) for level in range(300)]
    assert [round(colour(r)[0]) for r in engine.infer_all(frames)] == [n % 256 for n in range(300)]
    assert len(engine.infer_all(np.stack(frames[:3]))) == 3

    halves = np.hstack([solid(10, 0, 0), solid(0, 20, 0)])
    right = [(13, 1), (23, 1), (23, 7), (13, 7)]
    assert [colour(r) for r in engine.infer(halves, [(1, 1, 11, 7), right])] == [
        pytest.approx([10, 0, 0]),
        pytest.approx([0, 20, 0]),
    ]
    assert engine.infer(halves, np.empty((0, 4))) == []
    boxes = np.float32([[1, 1, 11, 7], [9, 7, 1, 1]])
    with pytest.raises(fw.InvalidArgumentError):
        engine.infer(halves, boxes)
    kept = engine.submit(halves, boxes, keep_errors=True).result()
    assert [type(result.error) for result in kept] == [type(None), fw.InvalidArgumentError]


def test_a_submitted_array_may_be_overwritten_at_once(runtime, meter, negator):
    by_frame, by_tensor = (runtime.load(model, max_batch=2) for model in (meter, negator))
    frame, x = solid(0, 0, 0), np.zeros((1, 4), np.float32)
    futures = []
    for level in range(100):
        frame[:] = x[:] = level
        futures.append((by_frame.submit(frame), by_tensor.submit({"x": x})))
    for level, (first, second) in enumerate(futures):
        assert colour(first.result()) == pytest.approx([level] * 3, abs=0.1)
        assert second.result().outputs["y"].tolist() == [[-level] * 4]


def test_futures_carry_failures_and_can_be_awaited(cpu, detector):
    engine = cpu.load(detector)
    assert isinstance(engine.submit({"wrong": SQUARE}).exception(), fw.InvalidArgumentError)

    async def detect():
        return await asyncio.wrap_future(engine.submit(SQUARE))

    assert asyncio.run(detect()).labels == ["cat", "dog"]


def test_an_array_is_kept_until_it_is_answered_and_no_longer(cpu, negator):
    engine = cpu.load(negator)

    def call(level):
        x = np.full((1, 4), level, np.float32)
        return weakref.ref(x), engine.submit({"x": fw.Tensor(x)})

    with ThreadPoolExecutor(4) as pool:
        calls = list(pool.map(call, range(200)))
    assert [-future.result().outputs["y"][0, 0] for _, future in calls] == list(range(200))
    engine.close()
    assert not any(array() is not None for array, _ in calls)


def test_a_refused_array_is_not_kept_for_the_garbage_collector(cpu, negator):
    engine, x = cpu.load(negator), np.zeros(3, np.float32)
    alive = weakref.ref(x)
    gc.disable()
    try:
        with suppress(fw.InvalidArgumentError):
            engine.infer({"x": x})
        del x
        assert alive() is None
    finally:
        gc.enable()
    with pytest.raises(TypeError, match="regions"):
        engine.infer({"x": SQUARE}, [(0, 0, 1, 1)])


def test_prepare_applies_the_model_options(cpu, meter):
    engine = cpu.load(meter, order="bgr", scale=0.5, mean=1, deviation=(1, 2, 4))
    seen = engine.prepare(solid(10, 20, 30), (0, 0, 4, 4))
    assert (seen.shape, seen[0, :, 0, 0].tolist()) == ((1, 3, 32, 32), pytest.approx([14, 4.5, 1]))
    assert engine.info.input.mean == (1, 1, 1)


def test_reload_and_reports(cpu, detector):
    steps = []
    engine = cpu.load(detector, name="pets", max_batch=4, on_warmup=steps.append)
    assert [step.batch for step in steps] == [step.batch for step in engine.stats().warmup]
    assert sorted(step.batch for step in steps) == [1, 2, 4]
    before = engine.infer(SQUARE)
    with pytest.raises(FileNotFoundError):
        engine.reload("none.onnx")
    engine.reload(small_models.detector(Path("other.onnx"), names=["a", "b", "c"]))
    assert (before.labels, engine.infer(SQUARE).labels) == (["cat", "dog"], ["a", "b"])
    assert (engine.stats().max_batch, engine.stats().answered) == (4, 1)
    assert fw.inspect(detector).inputs == (fw.TensorInfo("images", "float32", (-1, 3, 32, 32)),)

    [model] = cpu.health().models
    assert (model.name, model.traffic.answered, model.traffic.latency.total.count) == ("pets", 2, 2)
    assert "Histogram of 2" in repr(cpu.health())
    assert "pets" in {account.owner for account in cpu.memory().accounts}


@pytest.mark.gpu
def test_check_and_profile(gpu, meter):
    report = fw.check(meter, solid(10, 20, 30))
    assert (report.agrees, [output.name for output in report.outputs]) == (True, ["colour"])
    assert all(layer.microseconds > 0 for layer in gpu.load(meter, max_batch=1).profile())
    [memory] = fw.own_memory()
    assert memory.buffers == sum(a.use.bytes for a in memory.accounts if a.kind == "gpu")
    assert "\n" in str(memory)


def test_closing_a_runtime_closes_what_it_made_but_dropping_it_does_not(detector):
    with fw.Runtime("cpu") as runtime:
        engine = runtime.load(detector)
        pending = engine.submit(SQUARE)
    assert (pending.result().labels, repr(engine)) == (["cat", "dog"], "<Engine closed>")
    with pytest.raises(ValueError, match="the engine is closed"):
        engine.infer(SQUARE)

    orphan = fw.Runtime("cpu").load(detector)
    gc.collect()
    assert orphan.infer(SQUARE).labels == ["cat", "dog"]


def test_the_log_and_health_events_reach_python(detector, caplog):
    events = queue.SimpleQueue()
    runtime = fw.Runtime("cpu", on_event=events.put, health={"camera_gap": 0.001})
    with media.camera(frames=3) as address, runtime:
        pipeline = fw.Pipeline(runtime, {"pets": detector}, {"door": f"http://{address}/"})
        while (event := events.get(timeout=PATIENCE)).kind != "camera_gap":
            pass
    assert (event.subject, pipeline.closed) == ("door", True)
    assert ("framewell", logging.WARNING, event.message) in caplog.record_tuples


def test_one_picture_is_not_taken_for_a_list_of_its_rows(cpu, detector):
    engine = cpu.load(detector)
    with pytest.raises(fw.InvalidArgumentError, match="one picture"):
        engine.infer_all(SQUARE)
    assert len(engine.infer_all(np.zeros((2, 8, 8), np.uint8))) == 2


def test_a_generator_may_refill_one_array(cpu, meter):
    def refilled():
        pixels = np.empty((8, 8, 3), np.uint8)
        for level in (10, 20, 30):
            pixels[...] = level
            yield pixels

    assert [round(colour(r)[0]) for r in cpu.load(meter).infer_all(refilled())] == [10, 20, 30]
