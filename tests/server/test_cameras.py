"""Cameras come and go."""

import re
import signal
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import pytest

import media
import small_models
from camera_calls import ANY_SCHEME, absent_camera, add, mute_camera, names, once, path_of, remove
from program import framewell, run
from serving import eventually, held_back, serve


def first_result(server, name):
    with server.events(f"/api/events?kinds=result&camera={name}") as events:
        return next(events)[1]


def test_a_camera_is_added_listed_and_removed(detector: Path) -> None:
    with media.camera() as address, serve("--model", detector, ANY_SCHEME) as server:
        url = f"http://{address}/live"
        added = add(server, "door", url, max_fps=5, weight=2.5).json(201)
        assert (added["name"], added["location"], added["model"]) == ("door", url, "detector")
        door = once(server, "door", state="streaming", answered=True, drops=True, width=True)
        assert (door["width"], door["height"]) == (media.WIDTH, media.HEIGHT)
        assert "rate_cap" in door["drops"]
        assert door.keys() == added.keys()
        add(server, "door", url).assert_refused(409, "'door'", "already")
        add(server, "yard", url).json(201)
        assert names(server) == ["door", "yard"]

        assert remove(server, "door").json() == {}
        assert names(server) == ["yard"]
        server.get(path_of("door")).assert_refused(404, "no camera 'door'")
        remove(server, "door").assert_refused(404, "no camera 'door'")
        assert first_result(server, "yard")["source"] == "yard"


def test_the_operators_sources_end_each_on_its_own_and_stay_listed(detector, video) -> None:
    with serve("--model", detector, "missing.mp4", video, video) as server:
        assert names(server) == ["missing.mp4", "video.y4m", "video.y4m (2)"]
        missing = once(server, "missing.mp4", state="ended")
        assert "No such file" in missing["last_error"]
        assert (missing["width"], missing["answered"]) == (None, 0)
        played = once(server, "video.y4m (2)", state="ended")
        assert (played["answered"], played["last_error"]) == (12, None)
        remove(server, "missing.mp4").json()
        assert names(server) == ["video.y4m", "video.y4m (2)"]
        server.wait_for_log("error: missing.mp4: No such file")


def test_a_camera_takes_any_model_of_frames_and_pins_it(detector: Path) -> None:
    Path("models").mkdir()
    small_models.detector(Path("models/wolves.onnx"), names=["wolf", "fox"])
    small_models.colour_meter(Path("models/colours.onnx"), head="classification")
    small_models.unary(Path("models/tensors.onnx"), "Relu", ["N", 5])
    options = ["--model", detector, "--model-dir=models", "--classes=dog", "--track", ANY_SCHEME]
    with media.camera() as address, serve(*options) as server:
        url = f"http://{address}"
        add(server, "a", url, model="wolves").assert_refused(404, "'wolves'")
        for model in ("wolves", "colours", "tensors"):
            assert server.post(f"/v2/repository/models/{model}/load").status == 200
        add(server, "a", url, model="tensors").assert_refused(400, "'tensors' takes no frames")
        assert server.post("/v2/repository/models/tensors/unload").status == 200
        for name, model in {"a": "wolves", "b": "wolves", "c": "colours", "d": None}.items():
            add(server, name, url, model=model, max_fps=2).json(201)

        def found(name):
            detections = first_result(server, name)["detections"]
            return [each["label"] for each in detections if "track" in each]

        assert eventually(lambda: found("a")) == ["wolf", "fox"]
        assert eventually(lambda: found("d")) == ["dog"]
        assert len(first_result(server, "c")["classes"]) == 3

        small_models.detector(Path("models/wolves.onnx"), names=["jackal", "fox"])
        assert server.post("/v2/repository/models/wolves/load").status == 200
        eventually(lambda: found("b") == ["jackal", "fox"])
        for name in "ab":
            server.post("/v2/repository/models/wolves/unload").assert_refused(409, "a camera")
            remove(server, name).json()
        assert server.post("/v2/repository/models/wolves/unload").status == 200


def test_a_stage_that_cannot_work_ends_the_start_even_without_sources(meter: Path) -> None:
    outcome = framewell("serve", "--port=0", "--device=cpu", "--model", meter, "--track")
    assert (outcome.status, len(outcome.errors)) == (2, 1)
    assert "only boxes can be tracked" in outcome.err


def test_a_pipeline_files_stages_and_clips_serve_all_cameras(detector, video) -> None:
    Path("site.toml").write_text(f"""
        models.animals = "{detector}"
        source_defaults = {{ replay = 1, replay_budget = "4MiB" }}
        sources.hall = {{ location = "{video}", loop = true, realtime = true }}
        [stages.animals]
    """)
    with media.camera() as address, serve("site.toml", ANY_SCHEME, "--clip-after=0") as server:
        assert add(server, "../door", f"http://{address}", max_fps=2).json(201)["model"] is None
        assert add(server, "own", f"http://{address}", model="animals").json(201)["model"]
        for name in ("hall", "../door"):
            assert list(first_result(server, name)["stages"]) == ["animals"]
        assert "detections" in first_result(server, "own")
        server.process.send_signal(signal.SIGUSR1)
        eventually(lambda: server.log.count("saved ") == 3)
        saved = [Path(path) for path in re.findall(r"saved (\S+):", server.log)]
        assert all(path.is_file() for path in saved)
        assert len({path.parent for path in saved}) == 1


def test_results_and_previews_on_each_device(meter: Path, device: str) -> None:
    # Each frame differs much from its neighbours.
    frames = [media.video_frame(30 + index * 70 % 190, 110, 140) for index in range(19)]
    video = Path("video.y4m")
    video.write_bytes(media.VIDEO_HEADER.replace(b"F10:1", b"F50:1") + b"".join(frames))
    options = [f"--device={device}", "--max-batch=2", "--realtime", "--loop"]
    with serve("--model", meter, *options, video) as server:
        assert first_result(server, video)["width"] == media.WIDTH
        with server.events("/api/events?kinds=preview") as events:
            previews = [data for _, data in islice(events, 5)]

    Path("previews").mkdir()
    for index, preview in enumerate(previews):
        Path(f"previews/{index}.jpg").write_bytes(b64decode(preview["jpeg"], validate=True))
    for preview, seen in zip(previews, run(meter, "previews").succeeded().lines, strict=True):
        assert (seen["width"], seen["height"]) == (media.WIDTH, media.HEIGHT)
        assert colour_of(seen) == pytest.approx(colour_of(preview["result"]), abs=4)


def colour_of(line):
    return line["outputs"]["colour"]["data"]


def test_absent_and_stalled_cameras_hold_up_nothing(detector: Path) -> None:
    with absent_camera() as absent, mute_camera() as mute, media.camera(3) as stalling:
        urls = [f"rtsp://{absent}", f"rtsp://{mute}", f"http://{mute}", f"http://{stalling}"]
        with serve("--model", detector, ANY_SCHEME) as server:
            # Far past the tests' patience. Half of them are left to the shutdown.
            for index, url in enumerate(urls * 2):
                add(server, str(index), url, timeout=3600).json(201)
            assert once(server, "0", last_error=True)["state"] == "connecting"
            once(server, "3", answered=True)
            for index in range(len(urls)):
                remove(server, str(index)).json()
            assert names(server) == ["4", "5", "6", "7"]


def test_an_outage_is_logged_once(detector: Path) -> None:
    with absent_camera() as absent:
        Path("site.toml").write_text(f"""
            models.animals = "{detector}"
            sources.door = {{ location = "rtsp://{absent}", max_backoff = 0.002 }}
            [stages.animals]
        """)
        with serve("site.toml") as server:
            eventually(lambda: sum(server.get(path_of("door")).json()["errors"].values()) > 20)
    assert server.log.count(f"error: door: rtsp://{absent}: the connection was refused") == 1


def test_no_camera_is_added_while_the_models_load(detector: Path, video: Path) -> None:
    with absent_camera() as absent, ExitStack() as hold:
        hold.enter_context(held_back(detector))
        with serve("--model", detector, video, wait=False) as server:
            add(server, video.name, f"rtsp://{absent}").assert_refused(503, "still loading")
            assert names(server) == []
            hold.close()
            eventually(lambda: names(server))
            add(server, video.name, f"rtsp://{absent}").assert_refused(409, "already")


def test_one_name_is_added_and_removed_from_many_threads_and_nothing_stays(detector) -> None:
    with media.camera() as address, serve("--model", detector, ANY_SCHEME) as server:
        process = Path(f"/proc/{server.process.pid}")

        def holdings():
            return [len(list((process / part).iterdir())) for part in ("task", "fd")]

        def churn(_):
            return [
                (add(server, "door", f"http://{address}").status, remove(server, "door").status)
                for _ in range(40)
            ]

        assert churn(0) == [(201, 200)] * 40
        threads, files = holdings()
        with ThreadPoolExecutor(6) as pool:
            pairs = [pair for pairs in pool.map(churn, range(6)) for pair in pairs]
        adds, removals = zip(*pairs, strict=True)
        assert (set(adds), set(removals)) == ({201, 409}, {200, 404})
        assert adds.count(201) == removals.count(200)
        assert names(server) == []
        eventually(lambda: holdings()[0] <= threads and holdings()[1] <= files)
        assert server.post("/v2/repository/models/detector/unload").status == 200


def test_the_count_is_limited(detector: Path) -> None:
    with absent_camera() as absent, serve("--model", detector, ANY_SCHEME) as server:
        for index in range(1024):
            add(server, str(index), f"http://{absent}").json(201)
        add(server, "more", f"http://{absent}").assert_refused(429, "1024", "limit")
        remove(server, "0").json()
        add(server, "more", f"http://{absent}").json(201)
