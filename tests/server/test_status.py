import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

import media
from program import framewell
from scraping import Scrape
from serving import Server, eventually, held_back, serve
from stand_in import GIB, StandIn, gpu_user


def gpus_of(server: Server):
    return eventually(lambda: (answer := server.get("/api/gpus")).status == 200 and answer).json()


def test_with_no_model_it_is_a_gpu_monitor(nvml: StandIn) -> None:
    with serve() as server, gpu_user(b"/usr/bin/train", b"--key", b"hunter2") as pid:
        nvml.play(f"0.Compute {pid} {GIB} -1")
        status = server.get("/api/status").json()
        assert (status["ready"], status["models"], status["cameras"]) == (True, [], [])
        assert status["pid"] == server.process.pid
        assert not nvml.log.exists()
        with ThreadPoolExecutor(4) as viewers:
            served, *_ = viewers.map(gpus_of, [server] * 4)
        Scrape(server)
        assert nvml.log.read_text().split() == ["load", "start"]
        [printed] = framewell("gpus", "--json").succeeded().lines
    assert nvml.log.read_text().split()[-2:] == ["shutdown", "shutdown"]
    assert served["gpus"][0]["processes"][0]["command"] == ["train"]
    printed["gpus"][0]["processes"][0]["command"] = ["train"]
    assert served.keys() == printed.keys()
    assert (served["driver"], served["gpus"]) == (printed["driver"], printed["gpus"])


def test_a_driver_that_is_absent_or_hangs_leaves_the_rest(nvml: StandIn) -> None:
    nvml.play("nvmlInit_v2 9")
    with serve() as server:
        eventually(lambda: b"kernel module is not loaded" in server.get("/api/gpus").body)
        assert server.get("/api/gpus").status == 503
        scrape = Scrape(server)
        assert (scrape.value("framewell_driver_up"), scrape.value("framewell_ready")) == (0, 1)
        assert not any(name.startswith("framewell_gpu_") for name, _ in scrape.series)

        nvml.play("nvmlInit_v2 0")
        assert len(gpus_of(server)["gpus"]) == 2

        # The stand-in opens its scene at each call, and nobody writes to this one.
        nvml.scene.unlink()
        os.mkfifo(nvml.scene)
        server.get("/api/gpus").assert_refused(503, "has not answered")
        assert Scrape(server).value("framewell_driver_up") == 0


def test_reports_answer_while_a_model_loads(detector: Path) -> None:
    with ExitStack() as hold:
        hold.enter_context(held_back(detector))
        with serve("--model", detector, wait=False) as server:
            status, scrape = server.get("/api/status").json(), Scrape(server)
            hold.close()
            eventually(lambda: server.get("/api/status").json()["ready"])
    assert status["models"] == [{"name": "detector", "state": "loading", "reason": None}]
    assert (status["ready"], scrape.value("framewell_ready")) == (False, 0)
    assert scrape.value("framewell_model_state", state="loading") == 1
    assert scrape.value("framewell_model_answered_total", model="detector") == 0


def test_recent_figures_follow_a_camera_that_is_added_again(detector: Path) -> None:
    def camera_when(holds):
        def look():
            [camera] = server.get("/api/status").json()["cameras"]
            return camera["recent"] and holds(camera) and camera

        return eventually(look)

    with (
        media.camera() as busy,
        media.camera(frames=0) as silent,
        serve("--model", detector, "--camera-schemes=http") as server,
    ):
        server.post("/api/cameras", {"name": "door", "url": f"http://{busy}/"}).json(201)
        camera = camera_when(lambda camera: camera["recent"]["per_second"] > 0)
        recent = camera["recent"]
        answers = recent["per_second"] * recent["seconds"]
        assert answers == pytest.approx(round(answers), rel=0.002, abs=0.06)
        assert 1 <= round(answers) <= camera["answered"] * 1.002
        assert 0 < recent["latency_ms"]["p50"] <= camera["latency_ms"]["total"]["max"]
        [model] = server.get("/api/status").json()["models"]
        assert model["answered"] >= camera["answered"]
        assert model["recent"]["per_second"] > 0

        server.call("DELETE", "/api/cameras/door").json()
        server.post("/api/cameras", {"name": "door", "url": f"http://{silent}/"}).json(201)
        recent = camera_when(bool)["recent"]
        assert (recent["per_second"], recent["latency_ms"]) == (0, None)
