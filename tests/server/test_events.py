"""Results, health events and previews, as server-sent events."""

import re
import socket
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import islice
from pathlib import Path

import pytest

import media
import small_models
from camera_calls import ANY_SCHEME, add, once, path_of, remove, website
from program import run
from serving import PATIENCE, Server, eventually, serve


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    folder = tmp_path_factory.mktemp("models")
    small_models.detector(folder / "detector.onnx")
    (folder / "site.toml").write_text("""
        models.detector = "detector.onnx"
        health.camera_gap = 0.05
        [stages.detector]
    """)
    with serve(folder / "site.toml", ANY_SCHEME) as started:
        yield started


@contextmanager
def cameras(server: Server, *names: str, frames: int | None = None) -> Iterator[None]:
    with media.camera(frames) as address:
        for name in names:
            add(server, name, f"http://{address}", model="detector").json(201)
        yield
        for name in names:
            remove(server, name).json()


@contextmanager
def deaf_listener(server: Server, path: str) -> Iterator[socket.socket]:
    with socket.socket() as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        connection.settimeout(PATIENCE)
        connection.connect(("127.0.0.1", server.port))
        connection.sendall(f"GET {path} HTTP/1.1\r\nHost: {server.address}\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 200"
        yield connection


def on_the_web(video: Path) -> AbstractContextManager[str]:
    body = video.read_bytes()
    return website({"/": b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n" % len(body) + body})


def previews_made(server: Server) -> int:
    return int(re.search(rb"\nframewell_previews_total (\d+)", server.get("/metrics").body)[1])


def let_frames_pass(server: Server, name: str, count: int) -> None:
    before = server.get(path_of(name)).json()["answered"]
    eventually(lambda: server.get(path_of(name)).json()["answered"] > before + count)


def test_results_are_the_lines_of_run(server: Server, detector: Path, video: Path) -> None:
    with (
        on_the_web(video) as url,
        server.events("/api/events?kinds=result&camera=video.y4m") as events,
    ):
        add(server, "video.y4m", url, model="detector").json(201)
        assert list(islice(events, 12)) == [("result", line) for line in run(detector, video).lines]
        remove(server, "video.y4m").json()


def test_a_listener_gets_only_its_kinds_and_cameras(server: Server) -> None:
    with (
        server.events("/api/events?camera=a%26b&camera=c") as both,
        server.events("/api/events?kinds=health&camera=c") as gaps,
        cameras(server, "other", frames=3),
    ):
        eventually(lambda: b"camera other has sent no frame" in server.get("/api/status").body)
        with cameras(server, "a&b", "c", frames=3):
            seen = set()
            while len(seen) < 4:
                kind, data = next(both)
                if kind != "health" or data["kind"] == "camera_gap":
                    seen.add((kind, data["subject" if kind == "health" else "source"]))
            assert seen == {(kind, name) for kind in ("result", "health") for name in ("a&b", "c")}
            assert next(data for _, data in gaps if data["kind"] == "camera_gap")["subject"] == "c"


def test_a_bad_filter_is_refused(server: Server) -> None:
    server.get("/api/events?kinds=result,results").assert_refused(400, "'results'", "preview")
    server.get("/api/events?cameras=door").assert_refused(400, "'cameras'", "kinds or camera")


def test_a_listener_that_never_reads_loses_its_own_events_alone() -> None:
    # Some 100 kB a line, so that every buffer on the way fills.
    model = small_models.detector(Path("m.onnx"), names=["cat" * 30_000, "dog"])
    video = media.write_video(Path("video.y4m"), 8)
    with (
        on_the_web(video) as url,
        serve("--model", model, ANY_SCHEME) as server,
        deaf_listener(server, "/api/events") as deaf,
        server.events("/api/events?kinds=result") as events,
    ):
        # In rounds that fit a listener's queue, so that the good one cannot fall behind.
        for _ in range(15):
            add(server, "door", url).json(201)
            assert [data["frame"] for _, data in islice(events, 8)] == list(range(8))
            remove(server, "door").json()
        heard = b""
        while not (dropped := re.search(rb'event: dropped\ndata: {"events":(\d+)}', heard)):
            heard += deaf.recv(1 << 20)
        assert 0 < int(dropped[1]) == 120 - heard.count(b"event: result")


def preview_wakings(server: Server) -> int:
    def of(task):
        with suppress(FileNotFoundError, ProcessLookupError):
            return (task / "status").read_text()
        return ""

    statuses = map(of, Path(f"/proc/{server.process.pid}/task").iterdir())
    own = "".join(status for status in statuses if status.startswith("Name:\tfw-preview"))
    assert own
    return sum(map(int, re.findall(r"(?m)^voluntary_ctxt_switches:\s+(\d+)", own)))


def test_previews_cost_nothing_while_nobody_looks(server: Server) -> None:
    def costs_of_some_frames():
        before = previews_made(server), preview_wakings(server)
        let_frames_pass(server, "door", 50)
        return previews_made(server) - before[0], preview_wakings(server) - before[1]

    with (
        cameras(server, "door"),
        server.events("/api/events?kinds=health"),
        server.events("/api/events?kinds=preview&camera=another"),
    ):
        assert costs_of_some_frames() == (0, 0)
        with server.events("/api/events?kinds=preview"):
            eventually(lambda: all(costs_of_some_frames()))
        eventually(lambda: costs_of_some_frames() == (0, 0))


def test_a_preview_is_made_once_for_all_viewers_and_every_camera_gets_some(server: Server) -> None:
    path = "/api/events?kinds=preview"
    before = previews_made(server)
    with server.events(path) as first, server.events(path) as second:
        with cameras(server, *"abcd"):
            counts = Counter()
            while len(counts) < 4 or min(counts.values()) < 3:
                kind, preview = next(first)
                assert (kind, preview) == next(second)
                assert kind == "preview"
                counts[preview["result"]["source"]] += 1
        # Each of those that were made is still to be read, once in each stream.
        left = previews_made(server) - before - counts.total()
        with cameras(server, "last"):
            for stream in (first, second):
                sources = [data["result"]["source"] for _, data in islice(stream, left + 1)]
                assert sources.index("last") == left


def test_a_viewer_with_a_backlog_is_passed_over() -> None:
    model = small_models.detector(Path("detector.onnx"), names=["cat" * 100_000, "dog"])
    with (
        serve("--model", model, ANY_SCHEME) as server,
        deaf_listener(server, "/api/events?kinds=preview") as deaf,
        cameras(server, "door"),
    ):

        def none_is_made():
            made, received = previews_made(server), once(server, "door")["received"]
            let_frames_pass(server, "door", 60)
            return 0 < made == previews_made(server) and (made, received)

        made, received = eventually(none_is_made)
        heard = b""
        while len(frames := re.findall(rb'"frame":(\d+),', heard)) <= made:
            heard += deaf.recv(1 << 20)
        assert int(frames[made]) > received
        assert b"dropped" not in heard
