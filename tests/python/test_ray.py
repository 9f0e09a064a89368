"""framewell.ray on a cluster of this machine's own, whose GPUs are only numbers unless marked."""

import itertools
import os
import pickle
import runpy
import signal
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import framewell as fw
import media
import small_models
from program import PATIENCE
from scripts import run_script
from small_models import node, save, tensor

ray = pytest.importorskip("ray")

import pyarrow as pa  # noqa: E402
import pyarrow.parquet as pq  # noqa: E402
from ray.util.placement_group import placement_group, remove_placement_group  # noqa: E402

import framewell.ray as fwr  # noqa: E402
from local_ray import eventually, kill, local_cluster  # noqa: E402

PASSWORD = "hunter2-sesame"
TRACKING = [fw.StageSpec(model="glow", track=True)]
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory) as cluster:
        yield cluster
        for log in Path(cluster.head_node.get_logs_dir_path()).rglob("*"):
            assert not log.is_file() or PASSWORD.encode() not in log.read_bytes(), log


@pytest.fixture
def add_node(cluster):
    yield lambda **resources: cluster.add_node(num_cpus=0, **resources)
    for left in list(cluster.worker_nodes):
        kill(cluster, left)


@pytest.fixture(params=DEVICES)
def device(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu_runtime")
    return request.param


@pytest.fixture
def glow():
    """A detector whose one cat scores the picture's brightness."""
    cells, gains = np.zeros((2, 7, 21), np.float32)
    cells[:4, 0], gains[4, 0] = [16, 16, 8, 8], 1 / 3
    weights = {
        "gains": gains.reshape(-1, 1, 1, 1).repeat(3, 1),
        "cells": cells.flatten(),
        "shape": np.array([-1, 7, 21]),
    }
    nodes = [
        node("GlobalAveragePool", "images", "mean"),
        node("Conv", "mean gains cells", "flat"),
        node("Reshape", "flat shape", "output0"),
    ]
    inputs, outputs = [tensor("images", ["N", 3, 32, 32])], [tensor("output0", ["N", 7, 21])]
    # The ballast makes a worker's answers so large that they stay on its node, and die with it.
    metadata = {"names": '["cat", "b", "c"]', "resize": "stretch", "ballast": "x" * 120_000}
    return save(Path("glow.onnx"), nodes, inputs, outputs, weights, **metadata)


def pulses(name, frames, period=100):
    """Grows brighter and starts again, so that the cat comes and goes with a new track."""
    pictures = (media.video_frame(16 + 2 * (index % period)) for index in range(frames))
    Path(name).write_bytes(media.VIDEO_HEADER + b"".join(pictures))
    return name


def summary(index, time, labels, scores, boxes, tracks):
    return list(scores), index, time, labels, np.reshape(boxes, (-1, 4)).tolist(), list(tracks)


def by_source(results):
    frames = defaultdict(list)
    for result in results:
        found = result["glow"]
        columns = found.labels, found.scores, found.boxes, found.tracks
        frames[result.source].append(summary(result.index, result.time, *columns))
    return frames


def plain_run(device, model, videos):
    with fw.Runtime(device) as runtime:
        plain = by_source(fw.Pipeline(runtime, {"glow": model}, videos, TRACKING))
    # In float16, a score depends on the size of its batch.
    near = partial(pytest.approx, abs=2e-3 if device == "cuda" else 0)
    return {name: [(near(scores), *rest) for scores, *rest in plain[name]] for name in plain}


def read_until(pipeline, condition):
    deadline = time.monotonic() + PATIENCE
    results = [pipeline.read(PATIENCE)]
    while not condition(results[-1]):
        assert time.monotonic() < deadline
        results.append(pipeline.read(PATIENCE))
    return results


def test_cameras_outlive_their_node(cluster, add_node, device, glow, caplog):
    # Two of the numbered GPUs share a node, where Ray by itself would pack the workers together.
    workers, options = (3, {"num_gpus": 0.3, "num_cpus": 0}) if device == "cpu" else (2, {})
    doomed = add_node(num_gpus=workers - 1)
    files = [pulses(f"{n}.y4m", 900, 100 - n) for n in range(workers)]
    expected = plain_run(device, glow, files)
    assert expected["0.y4m"][-1][-1] == [9]

    with media.camera() as address:
        urls = [f"http://admin:{PASSWORD}@{address}/{n}" for n in range(workers)]
        live = [url.replace(f":{PASSWORD}", "") for url in urls]
        with fwr.Pipeline(
            {"glow": glow}, files + urls, TRACKING, device=device, ray_options=options
        ) as pipeline:
            glow.unlink()
            # A fast GPU could finish the files before the cameras have connected.
            eventually(lambda: all(pipeline.status(PATIENCE)[name].received for name in live))
            before = pipeline.status(PATIENCE)
            assert list(before) == files + live
            assert len({(camera.node, camera.gpu) for camera in before.values()}) == workers
            moved = {name for name, camera in before.items() if camera.node == doomed.node_id}
            assert len(moved) == 2 * (workers - 1)

            awaited = set(moved)

            def all_are(result, so):
                awaited.difference_update([result.source] * so)
                return not awaited

            results = read_until(pipeline, lambda r: all_are(r, r.source in live or r.index > 50))
            kill(cluster, doomed)
            awaited.update(set(before) - {r.source for r in results if r.index == 899} - {*live})
            awaited.update(moved & {*live})
            results += read_until(
                pipeline, lambda r: all_are(r, r.restarts if r.source in live else r.index == 899)
            )
            after = pipeline.status(PATIENCE)

    frames = by_source(pickle.loads(pickle.dumps(results)))
    assert {name: frames[name] for name in files} == expected
    assert all(result["glow"].boxes.flags.writeable for result in results)
    assert {result.source for result in results if result.restarts} == moved
    assert {(result.width, result.height) for result in results} == {(media.WIDTH, media.HEIGHT)}
    assert {name: c.restarts for name, c in after.items()} == {n: n in moved for n in before}
    assert {camera.node for camera in after.values()} == {cluster.head_node.node_id}
    assert {after[name].state for name in live} == {"streaming"}
    assert "was restarted, with " in caplog.text
    assert PASSWORD not in f"{results} {after} {caplog.text}"
    eventually(lambda: ray.available_resources().get("GPU") == 1)


def test_a_slow_loop_and_lost_gpus(cluster, glow):
    video = pulses("video.y4m", 900)
    with media.camera() as address:
        sources = {"file": video, "live": f"http://{address}"}
        options = {"max_restarts": 1}
        with fwr.Pipeline({"glow": glow}, sources, device="cpu", ray_options=options) as pipeline:
            eventually(lambda: pipeline.status(PATIENCE)["live"].drops.get("superseded", 0) > 20)
            held = pipeline.status(PATIENCE)["file"]
            assert (held.state, sum(held.drops.values())) == ("streaming", 0)
            assert held.received < 400

            def lose_the_gpu(worker):
                def read(timeout):
                    raise fw.DeviceLostError("an illegal address")

                worker._pipeline.read = read

            [link] = pipeline._links
            ray.get(link._actor.__ray_call__.remote(lose_the_gpu))
            results = read_until(pipeline, lambda r: (r.source, r.index) == ("file", 899))
            assert [r.index for r in results if r.source == "file"] == list(range(900))
            again = pipeline.status(PATIENCE)["live"]
            assert again.restarts == 1
            assert again.pid != held.pid

            os.kill(again.pid, signal.SIGKILL)
            with pytest.raises(fwr.WorkerLostError, match=r"worker 0 is lost, with .*live"):
                read_until(pipeline, lambda _: False)
            assert pipeline.status(PATIENCE)["live"].state == "lost"
            assert pipeline.read() is None
    with pytest.raises(fw.ClosedError):
        pipeline.read()


def test_a_worker_that_finds_no_room_again_is_given_up(cluster, add_node, glow, video):
    doomed = add_node(resources={"yard": 1})
    camera = {"location": video, "realtime": True, "loop": True}
    options = {"resources": {"yard": 1}, "num_cpus": 0}
    with fwr.Pipeline({"m": glow}, [camera], device="cpu", workers=1, ray_options=options) as run:
        kill(cluster, doomed)
        eventually(lambda: run.status(0.1)["video.y4m"].state == "unreachable")
        # Given at the start, it would be too short for a busy machine.
        run._timeout = 0.5
        with pytest.raises(fwr.WorkerLostError, match="not running again within start_timeout"):
            read_until(run, lambda _: False)


def test_a_slow_loop_starves_no_worker(cluster, glow, detector, video):
    models = {"large": glow, "small": detector}
    sources = {name: {"location": video, "loop": True} for name in models}
    stages = [{"model": name, "sources": name} for name in models]
    options = {"device": "cpu", "workers": 2, "ray_options": {"num_cpus": 0}}
    with fwr.Pipeline(models, sources, stages, **options) as pipeline:
        # A worker that has answered is not given up, however long its answer lies there.
        pipeline._timeout = 1e-6
        for oldest in pipeline._links * 3:
            call = oldest.call
            ray.wait([link.call for link in pipeline._links], num_returns=2, timeout=PATIENCE)
            pipeline._results.clear()
            with suppress(TimeoutError):
                pipeline.read(0)
            assert oldest.call != call


def test_a_lone_worker_starts_beside_another_job(cluster, glow, video):
    other = placement_group([{"GPU": 0.49}])
    try:
        ray.get(other.ready())
        with fwr.Pipeline({"m": glow}, video, device="cpu", ray_options={"num_gpus": 0.49}) as run:
            assert len(list(run)) == 12
    finally:
        remove_placement_group(other)


def test_closing_saves_clips_in_the_callers_folder(cluster, detector, video):
    camera = {"location": video, "realtime": True, "loop": True, "replay": {"budget_bytes": 2**23}}
    clips = [{"stage": "m", "folder": "clips", "after": PATIENCE}]
    with fwr.Pipeline({"m": detector}, [camera], clips=clips, device="cpu") as pipeline:
        pipeline.read(PATIENCE)
        last_call = pipeline._links[0].call
    assert list(Path("clips").rglob("*.fwp"))
    assert ray.get(last_call)


def test_a_pipeline_file(cluster, detector, video, caplog):
    Path("site").mkdir()
    Path("site/names.txt").write_text("puss\nhound\nlamp\n")
    Path("site/site.toml").write_text("""
        runtime = { device = "cpu", batches_in_flight = 2 }
        health = { stall = 100 }
        models.pets = { path = "../detector.onnx", labels = "names.txt", max_batch = 2 }
        source_defaults = { max_fps = 5, timeout = 100 }
        sources.door = { location = "../video.y4m", frames = 4, replay_budget = "8MiB" }
        sources.tilted.location = "../video.y4m"
        sources.tilted.perspective = [[8, 4], [120, 0], [128, 64], [0, 60]]
        stages.pets = { classes = ["puss"], track = { memory = 2 } }
        stages.closer = { model = "pets", from = "pets", classes = [1], sources = ["door"] }
        clips.puss = { stage = "pets", after = 0.1 }
    """)

    def run(pipeline):
        found = []
        with pipeline, pytest.raises(fw.SourceNotFoundError, match=r"absent\.mp4"):
            found.extend((r.source, r.index, r["pets"]) for r in pipeline)
        clips = list(Path("site/clips").rglob("*.fwp"))
        assert clips
        for clip in clips:
            clip.unlink()
        return sorted(
            (*frame, pets.detections, [p["closer"].detections for p in pets.parts if p])
            for *frame, pets in found
        )

    expected = run(fw.Pipeline.from_file("site/site.toml", [video, "absent.mp4"]))
    assert len(expected) == 4 + 6 + 6
    caplog.clear()
    assert run(fwr.Pipeline.from_file("site/site.toml", [video, "absent.mp4"])) == expected
    assert "absent.mp4" in caplog.text


def test_mistakes(cluster, glow, video):
    Path("bad.onnx").write_text("no model")
    url = f"rtsp://admin:{PASSWORD}@127.0.0.1:1/"
    for kind, words, given in [
        (fw.InvalidModelError, "bad.onnx", {"models": {"glow": "bad.onnx"}}),
        (fw.ModelNotFoundError, "none.onnx", {"models": {"glow": "none.onnx"}}),
        (TypeError, "by name", {"models": glow}),
        (ValueError, "no sources", {"sources": []}),
        (ValueError, "cannot be fed", {"sources": {"fed": None}}),
        (ValueError, "2 sources are called 'rtsp://admin@127", {"sources": [url, url]}),
        (ValueError, "no source 'dor'", {"stages": [{"model": "glow", "sources": "dor"}]}),
        (ValueError, "gpu_outputs", {"stages": [{"model": "glow", "gpu_outputs": True}]}),
        (ValueError, "the device is 'auto'", {"device": "auto"}),
        (ValueError, "workers is 0", {"workers": 0}),
        (ValueError, "start_timeout is 0", {"start_timeout": 0}),
        (ValueError, "weight is 0", {"sources": [{"location": url, "weight": 0}]}),
        (
            TimeoutError,
            "needs num_gpus=0.49.* has 1 GPUs",
            {"device": "cuda", "sources": [video, url], "workers": 2, "start_timeout": 0.2},
        ),
        (
            TimeoutError,
            "needs .*'moon': 1",
            {"ray_options": {"resources": {"moon": 1}}, "start_timeout": 0.2},
        ),
    ]:
        with pytest.raises(kind, match=words) as refusal:
            fwr.Pipeline(**{"models": {"glow": glow}, "sources": video, "device": "cpu", **given})
        assert PASSWORD not in str(refusal.value)

    raw = {"path": small_models.colour_meter(Path("meter.onnx")), "head": "raw", "scale": 1}
    for kind, words, given in [
        (fw.InvalidModelError, "bad.onnx", {"model": "bad.onnx"}),
        (fw.UnsupportedError, "raw outputs", {"model": raw}),
        (ValueError, "no class 'cow'", {"classes": "cow"}),
        (ValueError, "no loop", {"videos": [{"location": video, "loop": True}]}),
        (ValueError, "videos_per_task is 0", {"videos_per_task": 0}),
        (TimeoutError, "num_gpus=2", {"ray_options": {"num_gpus": 2}, "start_timeout": 0.2}),
    ]:
        with pytest.raises(kind, match=words):
            fwr.infer_videos(**{"model": glow, "videos": video, "device": "cpu", **given})
    eventually(lambda: ray.available_resources().get("GPU") == 1)


def test_the_cpu_is_never_used_unasked(cluster, glow, video, monkeypatch):
    hidden = {"runtime_env": {"env_vars": {"CUDA_VISIBLE_DEVICES": ""}}}
    hidden["runtime_env"]["env_vars"]["RAY_EXPERIMENTAL_NOSET_CUDA_VISIBLE_DEVICES"] = "1"
    with pytest.raises(fw.DeviceUnavailableError):
        fwr.Pipeline({"glow": glow}, video, ray_options=hidden)
    monkeypatch.setattr(ray, "cluster_resources", lambda: {"CPU": 4})
    with pytest.raises(fw.DeviceUnavailableError, match="the cluster has no GPU"):
        fwr.Pipeline({"glow": glow}, video)
    with pytest.raises(fw.DeviceUnavailableError, match="the cluster has no GPU"):
        fwr.infer_videos(glow, video)


def test_an_archive_outlives_its_node(cluster, add_node, device, glow, monkeypatch):
    monkeypatch.setattr("framewell.ray._archive.BLOCK_ROWS", 100)
    monkeypatch.setattr(ray.data.DataContext.get_current(), "target_max_block_size", 10_000)
    videos = [pulses(f"{n}.y4m", 300 - 20 * n, 100 - n) for n in range(10)]
    expected = plain_run(device, glow, videos)

    # The head's GPU is taken, and the first run stalls in a video that is a pipe.
    doomed = add_node(num_gpus=1)
    head = {"ray.io/node-id": cluster.head_node.node_id}
    taken = placement_group([{"GPU": 1}], bundle_label_selector=[head])
    ray.get(taken.ready())
    whole = Path("0.y4m").rename("whole")
    os.mkfifo("0.y4m")
    options = {"num_gpus": 1, "num_cpus": 0, "max_calls": 1}
    rows = fwr.infer_videos(
        glow, videos, track=True, device=device, videos_per_task=10, ray_options=options
    ).filter(expr=ray.data.expressions.col("error").is_null())
    glow.unlink()

    # It holds the pipe open, and can be ended even if nobody ever reads.
    feed = f"exec >0.y4m; head -c {150 * len(media.video_frame(0))} whole; exec sleep {PATIENCE}"
    with subprocess.Popen(["sh", "-c", feed]) as feeder:
        try:
            blocks = iter(
                rows.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0)
            )
            first = list(itertools.islice(blocks, 2))
            assert feeder.poll() is None
            whole.rename("0.y4m")
            kill(cluster, doomed)
            remove_placement_group(taken)
            # The first run outlives its node for a moment, and must not see the video cut short.
            blocks = first + list(blocks)
        finally:
            feeder.kill()

    assert [len(block) for block in blocks] == [100] * 21
    frames = defaultdict(list)
    for row in pa.concat_tables(blocks).sort_by("index").to_pylist():
        columns = "index", "time", "labels", "scores", "boxes", "tracks"
        frames[row["source"]].append(summary(*map(row.get, columns)))
    assert frames == expected
    assert len(set(first[0]["source"].to_pylist())) == 8


def test_an_archive_with_damage_goes_to_parquet(cluster, glow, monkeypatch):
    monkeypatch.setattr("framewell.ray._archive.BLOCK_ROWS", 10)
    Path("cut.y4m").write_bytes(Path(pulses("whole.y4m", 60)).read_bytes()[:-100])
    Path("empty.mp4").touch()
    with media.camera() as address:
        camera = f"http://admin:{PASSWORD}@{address}"
        videos = ["whole.y4m", "cut.y4m", "empty.mp4", "absent.mp4", camera]
        rows = fwr.infer_videos(glow, videos, device="cpu", confidence=0.5)
        kept = rows.filter(expr=ray.data.expressions.col("source") != "whole.y4m")
        kept.write_parquet(str(Path("out").absolute()))

    tables = [pq.read_table(file) for file in Path("out").iterdir()]
    assert any(not any(table["labels"].to_pylist()) for table in tables)
    assert all(table.schema.equals(fwr._rows.SCHEMA) for table in tables)
    found = pa.concat_tables(tables).to_pylist()
    good = sorted((row["index"], row["labels"]) for row in found if row["error"] is None)
    assert good == [(index, ["cat"] * (index > 54)) for index in range(59)]
    failed = {row["source"]: row for row in found if row["error"]}
    assert failed.keys() == {*videos[1:4], f"http://admin@{address}"}
    assert len(found) == 59 + 4
    assert all(row["index"] is None for row in failed.values())
    assert "it is a camera" in failed[f"http://admin@{address}"]["error"]
    assert PASSWORD not in str(found)


def test_the_example(cluster, detector, video, monkeypatch, capsys):
    example = Path(__file__).parents[2] / "examples/python/ray_cameras.py"
    monkeypatch.setattr(sys, "argv", ["example", str(detector), str(video), "--device=cpu"])
    runpy.run_path(str(example))
    assert "video.y4m: 12 frames answered on " in capsys.readouterr().out


def test_all_that_is_public_is_documented():
    for name in fwr.__all__:
        public = getattr(fwr, name)
        members = [v for n, v in vars(public).items() if n[0] != "_" and callable(v)]
        assert all(each.__doc__ for each in [public, *members]), name


def test_ray_is_optional():
    done = run_script("""
        import sys
        sys.modules["ray"] = None
        import framewell
        print("imported")
        import framewell.ray
    """)
    assert done.stdout == "imported\n"
    assert 'pip install "framewell[ray]"' in done.stderr
