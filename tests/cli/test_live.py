"""Cameras, signals, pipes and terminals."""

import fcntl
import os
import pty
import signal
import socket
import termios
import time
from contextlib import suppress
from pathlib import Path

import pytest

import media
import small_models
from program import PATIENCE, finish, framewell, read_until, run, started


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_finishes_the_lines_the_video_and_the_summary(detector: Path, number: int) -> None:
    with (
        media.camera() as host,
        started(
            "--model", detector, "--json", "--annotate=drawn", f"http://{host}/live"
        ) as process,
    ):
        first = process.stdout.readline()
        process.send_signal(number)
        outcome = finish(process, first).succeeded()
    assert outcome.summary["interrupted"]
    frames = [line["frame"] for line in outcome.lines]
    assert frames == sorted(set(frames))
    [source] = outcome.summary["sources"]
    assert len(frames) == source["frames"] == source["received"] - sum(source["drops"].values())
    [video] = Path("drawn").iterdir()
    assert video.name == host.replace(":", "_") + "_live.mp4"
    assert len(run(detector, video).succeeded().lines) == len(outcome.lines) > 0


@pytest.mark.parametrize("nohup", [False, True])
def test_a_closing_terminal_ends_the_run_except_under_nohup(detector: Path, nohup: bool) -> None:
    screen, terminal = pty.openpty()

    def take_terminal() -> None:
        os.setsid()
        fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)
        signal.signal(signal.SIGHUP, signal.SIG_IGN if nohup else signal.SIG_DFL)

    with (
        media.camera() as host,
        started(
            "-m", detector, f"http://{host}/", stdin=terminal, preexec_fn=take_terminal
        ) as process,
    ):
        process.stdout.readline()
        os.close(screen)
        os.close(terminal)
        if nohup:
            read_until(process.stderr, "reloaded detector")
            process.send_signal(signal.SIGINT)
        assert "Interrupted after " in finish(process).succeeded().err


def test_a_silent_camera_holds_back_neither_its_lines_nor_ctrl_c(detector: Path) -> None:
    with (
        media.camera(frames=100) as host,
        started("--model", detector, "--timeout=86400", f"http://{host}/") as process,
    ):
        lines = read_until(process.stdout, '"frame":99,')
        process.send_signal(signal.SIGINT)
        assert finish(process, lines).succeeded().err.startswith("Interrupted after ")


def test_a_second_signal_ends_a_run_whose_reader_is_stuck(photo: Path) -> None:
    long_lines = small_models.unary(Path("m.onnx"), "Relu", [1, 3, 256, 256])
    with started("--model", long_lines, "--head=raw", photo) as process:
        process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        time.sleep(1)
        assert process.poll() is None
        process.send_signal(signal.SIGTERM)
        assert process.wait(PATIENCE) == -signal.SIGTERM


def test_a_closed_pipe_ends_an_endless_run_quietly(detector: Path) -> None:
    with media.camera() as host, started("--model", detector, f"http://{host}/") as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert process.wait(PATIENCE) == 0
        assert process.stderr.read() == b""


def test_a_camera_that_times_out_does_not_stop_the_others(detector: Path, video: Path) -> None:
    with media.camera(frames=0) as host:
        outcome = run(detector, "--timeout=0.2", "--no-reconnect", f"http://{host}/", video)
    assert (outcome.status, len(outcome.lines)) == (1, 12)
    [error] = outcome.errors
    assert host in error
    assert "0.2 s" in error


def test_progress_shows_on_a_terminal_and_is_erased(detector: Path) -> None:
    screen, terminal = pty.openpty()
    shown = b""
    with (
        media.camera() as host,
        started("--model", detector, f"http://{host}/", stderr=terminal) as process,
    ):
        os.close(terminal)
        while b"1 source running" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=PATIENCE)
    with suppress(OSError):
        while more := os.read(screen, 4096):
            shown += more
    os.close(screen)
    assert b"Warming up" in shown
    assert shown.rsplit(b"\r\x1b[K", 1)[1].startswith(b"Interrupted after ")


@pytest.mark.parametrize("password", ["hunter2", "hunter2@hunter2", "hunter2/,hunter2 #hunter2"])
def test_no_output_shows_a_password(detector: Path, password: str) -> None:
    with media.camera() as host, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://admin:{password}@{host}/live?password=hunter2"
        absent = f"admin:{password}@127.0.0.1:{deaf.getsockname()[1]}/1"
        options = ["--verbose", "--json", "--frames=2", "--annotate=drawn", "--save-input=seen"]
        options.append("--no-reconnect")
        outcome = run(detector, *options, url, f"rtsp://{absent}", f"rtsp:/{absent}", absent)
        mistakes = [
            framewell(url),
            framewell("inspect", url),
            framewell("inspect", detector, url),
            framewell("infer", detector, "--input", url, "--out=results"),
            run(detector, f"--camera={url}", "none"),
            run(detector, f"--json={url}", "none"),
            *(
                run(detector, flag, url, "none")
                for flag in ["--conf", "--head", "--classes", "--device", "--labels", "--annotate"]
            ),
        ]
    assert [line["source"] for line in outcome.lines] == [f"http://admin@{host}/live?password="] * 2
    assert (outcome.status, len(outcome.errors)) == (1, 3)
    for mistake in mistakes:
        mistake.assert_one_message(2)
    assert [o.err for o in [outcome, *mistakes] if "hunter2" in o.out + o.err] == []
    assert not list(Path().rglob("*hunter2*"))
