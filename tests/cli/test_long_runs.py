"""What a run of weeks relies on: drops, reconnection, health and reload."""

import re
import signal
from collections.abc import Iterator
from pathlib import Path

import pytest

import small_models
from program import finish, read_until, run, started
from rtsp_server import publisher, rtsp_server, running


@pytest.fixture
def server() -> Iterator[str]:
    with rtsp_server() as address:
        yield address


def test_one_camera_stays_absent_while_another_comes_goes_and_returns(
    detector: Path, server: str
) -> None:
    Path("site.toml").write_text(f"""
        models.animals = "{detector}"
        source_defaults.max_backoff = 0.2
        sources.door = "rtsp://viewer:hunter2@{server}/door"
        sources.yard = "rtsp://viewer:hunter2@{server}/yard"
        [stages.animals]
    """)
    with started("site.toml", "--json", "--health=0.1") as process:
        log = read_until(process.stderr, "0 of 2 sources up, down: door, yard")
        with running(publisher(f"rtsp://{server}/door", "128x96")):
            lines = read_until(process.stdout, '"width":128')
            log += read_until(process.stderr, "1 of 2 sources up, down: yard")
        log += read_until(process.stderr, "0 of 2 sources up")
        with running(publisher(f"rtsp://{server}/door", "160x96")):
            lines += read_until(process.stdout, '"width":160')
            process.send_signal(signal.SIGTERM)
            outcome = finish(process, lines)
    frames = [line["frame"] for line in outcome.lines]
    assert frames == sorted(set(frames))
    door, yard = outcome.summary["sources"]
    assert (outcome.status, door["frames"], yard["frames"]) == (1, len(frames), 0)
    assert door["reconnections"] >= 1
    assert yard["errors"] > 1 == log.decode().count(f"error: rtsp://viewer@{server}/yard")
    assert "hunter2" not in log.decode() + outcome.err + outcome.out


def test_without_reconnection_an_absent_camera_ends(detector: Path, server: str) -> None:
    url = f"rtsp://viewer:hunter2@{server}/door"
    run(detector, "--no-reconnect", url).assert_one_message(2, f"viewer@{server}/door")
    run(detector, "--loop", url).assert_one_message(2, "--loop is for files")


def test_a_looped_file_counts_on_and_is_thinned_to_its_cap(detector: Path, video: Path) -> None:
    outcome = run(detector, "--loop", "--max-fps=5", "--frames=15", "--json", video).succeeded()
    assert [line["frame"] for line in outcome.lines] == list(range(0, 30, 2))
    assert outcome.summary["drops"] == outcome.summary["sources"][0]["drops"] == {"rate_cap": 14}
    assert "dropped     6 rate_cap\n" in run(detector, "--max-fps=5", video).err


def test_a_reader_that_pauses_costs_a_camera_its_frames_and_they_are_counted(video: Path) -> None:
    long_lines = small_models.unary(Path("m.onnx"), "Relu", [1, 3, 128, 128])
    options = ["--head=raw", "--realtime", "--loop", "--health=0.1", "--json"]
    video.write_bytes(video.read_bytes().replace(b"F10:1", b"F100:1"))
    with started("-m", long_lines, *options, video) as process:
        # An earlier line may hold both the first frame's answer and the first drops.
        line = read_until(process.stderr, " 0.0 frames/s, dropped").decode().splitlines()[-1]
        process.send_signal(signal.SIGINT)
        outcome = finish(process).succeeded()
    assert re.match(
        r"framewell: health: 0.0 frames/s, dropped \d+ superseded.*1 of 1 source up", line
    )
    [source] = outcome.summary["sources"]
    assert source["received"] == len(outcome.lines) + sum(source["drops"].values())


def test_a_reload_loses_no_frame_and_a_failed_one_keeps_the_old_model(
    detector: Path, video: Path, device: str
) -> None:
    options = [f"--device={device}", "--max-batch=2", "--loop"]
    with started("-m", detector, *options, video) as process:
        lines = process.stdout.readline()
        detector.write_text("half a download")
        process.send_signal(signal.SIGHUP)
        assert b"not an ONNX model" in read_until(process.stderr, "the old one stays")
        small_models.detector(detector, names=["cat", "wolf"])
        process.send_signal(signal.SIGHUP)
        lines += read_until(process.stdout, "wolf")
        process.send_signal(signal.SIGINT)
        outcome = finish(process, lines).succeeded()
    assert "reloaded detector from detector.onnx" in outcome.err
    assert [line["frame"] for line in outcome.lines] == list(range(len(outcome.lines)))
    assert {line["detections"][1]["label"] for line in outcome.lines} == {"dog", "wolf"}
