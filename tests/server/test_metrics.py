import json
import math
import os
import re
import resource
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

import media
import small_models
from scraping import Scrape, prometheus, promtool
from serving import Server, eventually, serve
from stand_in import GIB, StandIn, gpu_user

ROOT = Path(__file__).parents[2]
ALERTS = ROOT / "examples/deploy/alerts.yml"
FRAMES = 12
ODD_NAME = 'gate "7" \\n\n} 1\n# é'


def scrape_when(server: Server, holds: Callable[[Scrape], object]) -> Scrape:
    return eventually(lambda: holds(scrape := Scrape(server)) and scrape)


def has_ended(scrape: Scrape) -> bool:
    ended = scrape.by("camera", "framewell_camera_state", state="ended")
    return ended.get("video.y4m") == 1


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    """It has taken one video through its detector. The models of its folder are not loaded."""
    home = tmp_path_factory.mktemp("metrics")
    (home / "models").mkdir()
    small_models.detector(home / "detector.onnx")
    small_models.detector(home / "models/spare.onnx")
    (home / "models/broken.onnx").write_text("no model")
    media.write_video(home / "video.y4m", FRAMES)
    token = "a-token-for-the-scraper"
    (home / "token").write_text(token)
    (home / "token").chmod(0o600)
    flags = [
        "--model-dir=models",
        "--token-file=token",
        "--camera-schemes=http",
        "--replay=1",
        "--replay-budget=16MiB",
    ]
    with serve("--model=detector.onnx", "video.y4m", *flags, token=token, cwd=home) as started:
        scrape_when(started, has_ended)
        yield started


@pytest.fixture(scope="module")
def query(server: Server, tmp_path_factory: pytest.TempPathFactory):
    """The first test starts it, so that its wait passes while the others run."""
    if not shutil.which("prometheus"):
        yield None
        return
    with prometheus(server, tmp_path_factory.mktemp("prometheus")) as ask:
        yield ask


@pytest.mark.usefixtures("query")
def test_the_reports_need_the_token(server: Server) -> None:
    for path in ("/metrics", "/api/status", "/api/gpus"):
        assert server.get(path, {"Authorization": "Bearer wrong"}).status == 401
    assert Scrape(server).value("framewell_http_responses_total", code="401") == 3


def test_a_video_is_counted_for_its_camera_and_its_model(server: Server) -> None:
    scrape = Scrape(server)
    camera, model = {"camera": "video.y4m"}, {"model": "detector"}
    for name in ("received_total", "answered_total", "latency_seconds_count"):
        assert scrape.value(f"framewell_camera_{name}", **camera) == FRAMES
    for name in (
        "answered_total",
        "queue_seconds_count",
        "compute_seconds_count",
        "batch_size_sum",
    ):
        assert scrape.value(f"framewell_model_{name}", **model) == FRAMES
    states = scrape.by("state", "framewell_model_state", **model)
    assert states == {"loading": 0, "ready": 1, "failed": 0}
    packed = scrape.value("framewell_replay_packed_total", **camera)
    assert packed + scrape.value("framewell_replay_missed_total", **camera) == FRAMES
    assert scrape.value("framewell_ready") == 1


def test_latency_is_in_seconds_and_agrees_with_the_status(server: Server) -> None:
    scrape = Scrape(server)
    [model] = [m for m in server.get("/api/status").json()["models"] if m["name"] == "detector"]
    longest = model["latency_ms"]["total"]["max"] / 1000
    total = scrape.value("framewell_model_latency_seconds_sum", model="detector")
    assert longest - 1e-6 <= total <= FRAMES * (longest + 1e-6)
    buckets = scrape.by("le", "framewell_model_latency_seconds_bucket", model="detector")
    assert list(buckets.values()) == sorted(buckets.values())
    for bound, count in buckets.items():
        if not math.isclose(float(bound), longest, rel_tol=0.02):
            assert (count == FRAMES) == (float(bound) > longest)
    sizes = scrape.by("le", "framewell_model_batch_size_bucket", model="detector")
    assert sizes["1"] == model["batches"].get("1", 0)
    assert sizes["8"] == sizes["+Inf"] == sum(model["batches"].values())


def test_counters_start_at_zero(server: Server) -> None:
    scrape = Scrape(server)
    drops = scrape.by("reason", "framewell_model_drops_total", model="detector")
    assert drops == {"deadline": 0, "queue_full": 0}
    errors = scrape.by("reason", "framewell_model_errors_total", model="detector")
    assert errors["invalid_argument"] == errors["damaged_data"] == 0
    assert scrape.value("framewell_camera_drops_total", camera="video.y4m", reason="stopped") == 0
    assert scrape.value("framewell_alarms", kind="device_lost") == 0
    assert scrape.value("framewell_previews_total") == 0
    statuses = re.findall(r"= (\d{3}),", (ROOT / "apps/server/http/refusal.hpp").read_text())
    assert set(scrape.by("code", "framewell_http_responses_total")) == set(statuses)


def test_a_models_series_follow_its_loads(server: Server) -> None:
    def change(name: str, verb: str) -> int:
        return server.post(f"/v2/repository/models/{name}/{verb}").status

    assert change("broken", "load") == 400
    assert change("spare", "load") == 200
    picture = media.write_png(Path("photo.png")).read_bytes()
    server.post("/api/models/spare/picture", picture, {"Content-Type": "image/png"}).json()
    assert change("spare", "load") == 200
    scrape = Scrape(server)
    assert scrape.value("framewell_model_state", model="broken", state="failed") == 1
    assert scrape.value("framewell_model_answered_total", model="spare") == 1
    assert change("spare", "unload") == 200
    assert 'model="spare"' not in Scrape(server).text


def test_a_cameras_name_stays_text_and_its_password_stays_in(server: Server) -> None:
    with media.camera(frames=2) as working, media.camera(frames=0) as silent:
        assert server.post("/v2/repository/models/spare/load").status == 200
        for name, address, timeout in [("door", working, 60), (ODD_NAME, silent, 0.1)]:
            url = f"http://me:hunter2@{address}/door?token=hunter2"
            camera = {"name": name, "url": url, "model": "spare", "timeout": timeout}
            server.post("/api/cameras", camera | {"realtime": True}).json(201)
        scrape_when(server, lambda s: s.value("framewell_camera_answered_total", camera="door"))
        scrape = scrape_when(server, lambda s: s.value("framewell_alarm_active", subject=ODD_NAME))
        status = server.get("/api/status").body
    assert scrape.value("framewell_camera_errors_total", camera=ODD_NAME) > 0
    assert scrape.value("framewell_alarms", kind="camera_gap") >= 1
    assert "hunter2" not in scrape.text + status.decode()
    promtool("check", "metrics", text=scrape.text)


def test_the_process_figures_are_the_servers_own(server: Server) -> None:
    scrape, proc = Scrape(server), Path(f"/proc/{server.process.pid}")
    status = dict(line.split(":", 1) for line in (proc / "status").read_text().splitlines())
    for metric, field in [("resident", "VmRSS"), ("virtual", "VmSize")]:
        expected = int(status[field].split()[0]) * 1024
        assert scrape.value(f"process_{metric}_memory_bytes") == pytest.approx(expected, rel=0.3)
    assert scrape.value("process_threads") == pytest.approx(int(status["Threads"]), abs=5)
    assert scrape.value("process_open_fds") == pytest.approx(len([*proc.glob("fd/*")]), abs=5)
    most, _ = resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE)
    assert scrape.value("process_max_fds") == most
    start = scrape.value("process_start_time_seconds")
    assert (proc / "cwd/token").stat().st_mtime - 1 < start < time.time()
    assert Scrape(server).value("process_start_time_seconds") == start
    assert 0 < scrape.value("process_cpu_seconds_total") < (time.time() - start) * os.cpu_count()


def test_gpus_are_in_base_units_and_what_is_missing_is_left_out(nvml: StandIn) -> None:
    nvml.play("gpus 3", "2.nvmlDeviceGetHandleByIndex_v2 15", "0.celsius 61", "0.core_clock 1980")
    nvml.play("1.mig 1", "1.places 1", "100.id 3", "100.uuid MIG-cccc", f"100.memory {GIB} 0 5")
    with serve() as monitor, gpu_user(b"/opt/bin/\xfftrain --key=hunter2", b"hunter2") as pid:
        nvml.play(
            f"0.Compute {pid} {GIB} -1", f"0.samples {pid} 1 25 0 0 0", "1.Compute 9000000 -1 3"
        )
        scrape = scrape_when(monitor, lambda s: s.value("framewell_driver_up"))
    gpu = {"uuid": "aaaa", "index": "0"}
    memory = scrape.by("state", "framewell_gpu_memory_bytes", **gpu)
    assert (memory["used"], memory["reserved"]) == (10 * GIB, GIB // 2 + 1)
    assert sum(memory.values()) == scrape.value("framewell_gpu_memory_capacity_bytes", **gpu)
    assert scrape.by("part", "framewell_gpu_use_ratio") == {"cores": 0.37, "memory": 0.05}
    assert scrape.by("uuid", "framewell_gpu_power_watts") == {"aaaa": 70.5}
    assert scrape.by("uuid", "framewell_gpu_temperature_celsius") == {"aaaa": 61}
    assert scrape.by("part", "framewell_gpu_clock_hertz") == {"cores": 1.98e9}
    reasons = scrape.by("reason", "framewell_gpu_slowdown")
    assert (reasons["power_cap"], sum(reasons.values()), len(reasons)) == (1, 1, 6)
    assert scrape.by("index", "framewell_gpu_up") == {"0": 1, "1": 1, "2": 0}
    assert scrape.value("framewell_mig_memory_bytes", uuid="cccc", index="1", state="used") == 5

    assert scrape.by("pid", "framewell_gpu_process_memory_bytes") == {str(pid): GIB}
    assert scrape.value("framewell_gpu_process_use_ratio", pid=str(pid), part="cores") == 0.25
    assert scrape.value("framewell_gpu_process_info", pid=str(pid), program="\ufffdfftrain") == 1
    assert scrape.value("framewell_gpu_process_info", pid="9000000", mig_instance="3") == 1
    assert "hunter2" not in scrape.text
    promtool("check", "metrics", text=scrape.text)


def test_the_ledger_and_the_gpu_are_joined_by_uuid(
    device: str, detector: Path, video: Path
) -> None:
    on_gpu = device == "cuda"
    with serve(f"--device={device}", "--model", detector, video) as own:
        scrape = scrape_when(
            own, lambda s: has_ended(s) and (not on_gpu or s.value("framewell_driver_up"))
        )
        status = own.get("/api/status").json()
    [(labels, _)] = scrape.find("framewell_device_info")
    uuid = labels.get("uuid")
    assert (uuid, on_gpu) == (status["devices"][0]["uuid"], uuid is not None)
    assert scrape.value("framewell_device_lost") == 0
    assert scrape.value("framewell_ledger_peak_bytes", kind="gpu" if on_gpu else "host") > 0
    if not on_gpu:
        assert scrape.find("framewell_ledger_bytes", kind="host")
        assert (scrape.find("framewell_own_gpu_memory_bytes"), status["own_memory"]) == ([], [])
        return
    weights = {"owner": "detector", "purpose": "weights", "kind": "gpu"}
    [account] = [a for a in status["memory"]["accounts"] if a.items() >= weights.items()]
    assert scrape.value("framewell_ledger_bytes", uuid=uuid, **weights) == account["bytes"] > 0
    assert account["gpu"] == status["own_memory"][0]["gpu"] == int(labels["ordinal"])
    parts = scrape.by("part", "framewell_own_gpu_memory_bytes", uuid=uuid)
    assert parts["buffers"] == sum(
        size for _, size in scrape.find("framewell_ledger_bytes", kind="gpu", uuid=uuid)
    )
    assert sum(parts.values()) == status["own_memory"][0]["total_bytes"]
    family = "gpu" if scrape.find("framewell_gpu_info", uuid=uuid) else "mig"
    assert (
        scrape.value(f"framewell_{family}_memory_bytes", uuid=uuid, state="used")
        >= parts["buffers"]
    )


def test_promtool_accepts_every_family(server: Server) -> None:
    scrape = Scrape(server)
    # It passes over a family that has no series.
    filled = re.sub(r"(?m)^# TYPE (\w+) (gauge|counter)\n(?=#|\Z)", r"\g<0>\1 0\n", scrape.text)
    promtool("check", "metrics", text=filled)


def test_the_docs_and_the_alerts_name_real_metrics(server: Server) -> None:
    def names_in(path: Path) -> set[str]:
        found = re.findall(r"\b(?:framewell|process)_\w+", path.read_text())
        return {name.removesuffix("_bucket") for name in found}

    families = set(Scrape(server).types)
    assert names_in(ALERTS) <= families
    assert names_in(ROOT / "docs/server-metrics.md") == families


def test_each_alert_fires_on_its_fault_alone() -> None:
    """Each series is given as on a sound server, and as on one that has every fault."""
    series = {
        'up{job="framewell",': ("1x20", "0x20"),
        "framewell_device_lost{": ("0x20", "1x20"),
        'framewell_model_state{model="m",state="failed",': ("0x20", "1x20"),
        'framewell_model_answered_total{model="m",': ("0+100x20", "0x20"),
        'framewell_model_drops_total{model="m",reason="queue_full",': ("0+4x20", "0+4x20"),
        'framewell_camera_received_total{camera="c",': ("0x20", "0x20"),
        'framewell_camera_state{camera="c",state="ended",': ("1x20", "0x20"),
        'framewell_camera_errors_total{camera="c",': ("0x20", "0x20"),
        'framewell_camera_received_total{camera="refused",': ("_", "0x20"),
        'framewell_camera_state{camera="refused",state="ended",': ("_", "1x20"),
        'framewell_camera_errors_total{camera="refused",': ("_", "1x20"),
        'framewell_camera_answered_total{camera="d",': ("0+100x20", "0+100x20"),
        'framewell_camera_drops_total{camera="d",reason="rate_cap",': ("0+900x20", "0x20"),
        'framewell_camera_drops_total{camera="d",reason="superseded",': ("0+9x20", "0+11x20"),
        'framewell_alarm_active{kind="stall",subject="m",': ("_", "1x20"),
        "framewell_gpu_memory_capacity_bytes{": ("100x20", "100x20"),
        'framewell_gpu_memory_bytes{state="free",': ("6x20", "4x20"),
        'framewell_gpu_slowdown{reason="temperature",': ("0x20", "1x20"),
    }
    inputs = [
        {"series": f'{start}instance="{instance}"}}', "values": values}
        for start, both in series.items()
        for instance, values in zip(("sound", "faulty"), both, strict=True)
    ]
    counts = {"FramewellCameraSilent": 2}
    firing = [
        {"labels": f'{{alertname="{name}",instance="faulty"}}', "value": counts.get(name, 1)}
        for name in re.findall(r"- alert: (\w+)", ALERTS.read_text())
    ]
    expression = 'count by (alertname, instance) (ALERTS{alertstate="firing"})'
    check = {"expr": expression, "eval_time": "20m", "exp_samples": firing}
    case = {"interval": "1m", "input_series": inputs, "promql_expr_test": [check]}
    Path("cases.yml").write_text(json.dumps({"rule_files": [str(ALERTS)], "tests": [case]}))
    promtool("check", "rules", "--lint-fatal", ALERTS)
    promtool("test", "rules", "cases.yml")


def test_prometheus_scrapes_with_the_token(server: Server, query) -> None:
    if not query:
        pytest.skip("prometheus is not installed")
    assert eventually(lambda: query('framewell_model_answered_total{model="detector"}')) == [FRAMES]
    mean = (
        'framewell_camera_latency_seconds_sum{camera="video.y4m"} / framewell_camera_answered_total'
    )
    total = Scrape(server).value("framewell_camera_latency_seconds_sum", camera="video.y4m")
    assert query(mean) == [pytest.approx(total / FRAMES)]
