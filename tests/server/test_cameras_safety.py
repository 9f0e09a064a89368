"""Clients reach no local file through a camera, and see no camera's password."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import pytest

import media
import small_models
from camera_calls import ANY_SCHEME, absent_camera, add, names, once, path_of, remove, website
from program import framewell
from rtsp_server import publisher, rtsp_server, running
from serving import Server, serve


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    detector = small_models.detector(tmp_path_factory.mktemp("models") / "detector.onnx")
    with serve("--model", detector, ANY_SCHEME, "--verbose") as started:
        yield started
    assert "hunter" not in started.log


@pytest.fixture(scope="module")
def absent() -> Iterator[str]:
    with absent_camera() as address:
        yield address


def through(proxy: str) -> dict[str, str]:
    return os.environ | {"http_proxy": proxy, "no_proxy": "127.0.0.1"}


def test_only_rtsp_is_allowed_unless_the_operator_says_so(detector: Path, absent: str) -> None:
    with serve("--model", detector) as server:
        add(server, "a", f"http://{absent}").assert_refused(400, "rtsp:// or rtsps://")
        add(server, "a", f"RTSP://{absent}").json(201)
    outcome = framewell("serve", "--port=0", "--device=cpu", "--camera-schemes=rtsp,file")
    outcome.assert_one_message(2, "file", "rtsps")


def test_no_spelling_of_a_local_file_is_taken(server: Server, video: Path, absent: str) -> None:
    path = video.absolute()
    starts = ["", "file:", "file://", "FILE://", "concat:", "subfile:", "cache:", "async:file:"]
    starts += ["crypto+file://", "rtsp:", "rtsp+file://", " rtsp://", "\trtsp://"]
    starts += ["rtsp ://", "rtsp\0://", "rtsp://", "http://", "\ufeffrtsp://", "rtsp://:1"]
    urls = [f"{start}{path}" for start in starts]
    urls += [f"{path}\0rtsp://{absent}", f"{path}?rtsp://{absent}", "pipe:0", "", "rtsp://"]
    urls += [f"rtsp://{absent}/{odd}{path}" for odd in ("\0", "\r\n", "\x7f", "a" * 2048)]
    for url in urls:
        add(server, "file", url).assert_refused(400, "'url'")
    assert "file" not in names(server)


def test_no_playlist_or_redirection_opens_a_local_file(detector: Path) -> None:
    # Whoever opened it would wait for a writer, and so never end.
    os.mkfifo("private.ts")
    path = Path("private.ts").absolute()
    page = "HTTP/1.0 200 OK\r\nContent-Type: application/x-mpegurl\r\n\r\n"
    moved = "HTTP/1.0 302 Found\r\nLocation: {}\r\n\r\n"
    playlist = page + "#EXTM3U\n#EXT-X-TARGETDURATION:1\n{}\n#EXT-X-ENDLIST\n"
    # Should FFmpeg take such a redirection for HTTP, the proxy keeps it within this test.
    with (
        media.camera() as camera,
        website({}) as proxy,
        serve("--model", detector, ANY_SCHEME, env=through(proxy)) as server,
    ):
        answers = {"/camera": moved.format(f"http://{camera}/")}
        for index, start in enumerate(["file://", "file:", "concat:", "crypto+file://"]):
            file = f"{start}{path}"
            answers[f"/moved{index}"] = moved.format(file)
            answers[f"/segment{index}.m3u8"] = playlist.format(f"#EXTINF:1,\n{file}")
            answers[f"/list{index}.m3u8"] = playlist.format(
                f"#EXT-X-STREAM-INF:BANDWIDTH=1\n{file}"
            )
            answers[f"/concat{index}.ffconcat"] = f"{page}ffconcat version 1.0\nfile {file}\n"
        with website({name: text.encode() for name, text in answers.items()}) as site:
            for name in answers:
                add(server, name, site + name, reconnect=False, frames=1).json(201)
            for name in answers:
                ended = once(server, name, state="ended")
                assert ended["answered"] == (name == "/camera"), ended
                assert bool(ended["last_error"]) == (name != "/camera"), ended


def test_bad_requests_name_their_fault_and_no_password(server: Server, absent: str) -> None:
    url = f"rtsp://admin:hunter2@{absent}/live"
    good = {"name": "bad", "url": url}
    whole = json.dumps(good).encode()
    cases = [
        (b"", "not JSON"),
        (whole[:-2], "not JSON"),
        (whole.replace(b"hunter2", b"hunter2\xff"), "UTF-8"),
        (whole.replace(b"hunter2", b"hunter2\\q"), "not JSON"),
        (whole.replace(b"bad", b"\\ud800"), "not JSON"),
        (whole[:-1] + b', "weight": 1e999}', "too large"),
        (b"[" * 30_000 + b"]" * 30_000, "an object"),
        (json.dumps(url).encode(), "an object"),
        ({"url": url}, "needs 'name'"),
        ({"name": "bad"}, "needs 'url'"),
        (good | {"url": [url]}, "'url' must be a string"),
        (good | {"url": "admin:hunter2@" + absent}, "must begin with"),
        (good | {"url": url.replace("@", "")}, "host and port"),
        (good | {"url": "rtsp://admin:hunter2"}, "host and port"),
        (good | {"url": "rtsp://admin:hunter2@127.0.0.1:65536"}, "host and port"),
        (good | {"url": url + "\n"}, "control character"),
        (good | {"name": url}, "holds a password"),
        (good | {"name": url.removeprefix("rtsp://")}, "holds a password"),
        (good | {"name": ""}, "'name' must be a string"),
        (good | {"name": 7}, "'name' must be a string"),
        (good | {"name": "é" * 129}, "limit is 256"),
        (good | {"name": ".."}, "no path"),
        (good | {"name": "a\0b"}, "NUL"),
        (good | {"model": 7}, "'model' must be a string"),
        (good | {"weight": 0}, "for 'weight', expected a number from 0.01 to 1000"),
        (good | {"max_fps": url}, "for 'max_fps', expected a number"),
        (good | {"loop": 1}, "for 'loop', expected true or false"),
        (good | {"replay": True}, "has no 'replay'"),
        (good | {"location": "video.mp4"}, "has no 'location'"),
        (good | {"password": "hunter2"}, "has no 'password'"),
        (good | {url: 1}, "has no 'rtsp://admin@"),
    ]
    for body, words in cases:
        answer = server.post("/api/cameras", body, {"Content-Type": "application/json"})
        answer.assert_refused(400, words)
        assert b"hunter" not in answer.body
    spaced = url.replace("hunter2", "a b/hunter2")
    for answer in (server.get(path_of(spaced)), add(server, "bad", url, model=spaced)):
        assert (answer.status, b"hunter" in answer.body) == (404, False)
    assert "bad" not in names(server)


def test_names_stay_text(server: Server, absent: str) -> None:
    odd = [
        "a/b",
        "/",
        "../../v2",
        "a%2Fb",
        "a+b c?d#e&f",
        '<b>"\\',
        "\n\x1b[2J",
        "门" * 85,
        "a: b@c",
    ]
    for name in odd:
        assert add(server, name, f"http://{absent}").json(201)["name"] == name
    assert names(server)[-len(odd) :] == odd
    for name in odd:
        assert server.get(path_of(name)).json()["name"] == name
        remove(server, name).json()
    assert "\x1b" not in server.log


def test_no_report_event_or_log_line_shows_a_password(server: Server, absent: str) -> None:
    odd = [
        "hunter2",
        "p@hunter2",
        "a b:hunter2",
        "a/hunter2?#",
        'é"\\hunter2',
        "%40hunter2",
        "[hunter",
    ]
    shown = {f"admin:{password}@{absent}/live": f"admin@{absent}/live" for password in odd}
    shown[f"{absent}/?user=a&pwd=a hunter2&n=1"] = f"{absent}/?user=a&pwd=&n=1"
    shown[f"{absent}/?Access_Token=hunter2"] = f"{absent}/?Access_Token="
    urls = [(f"{s}://{url}", f"{s}://{shown[url]}") for s in ("rtsp", "http") for url in shown]
    waiting = {f"secret{index}" for index in range(len(urls))}
    with server.events("/api/events?kinds=health") as events:
        for index, (url, location) in enumerate(urls):
            added = add(server, f"secret{index}", url, realtime=True).json(201)
            assert added["location"] == location
        while waiting:
            _, event = next(events)
            assert "hunter" not in json.dumps(event)
            if event["subject"] in waiting:
                assert "the connection was refused" in event["message"]
                waiting.remove(event["subject"])
    for path in ("/api/cameras", "/api/status", "/metrics"):
        body = server.get(path).body
        assert (b"secret0" in body, b"hunter" in body) == (True, False)
    server.wait_for_log("error: secret0: rtsp://admin@")
    assert "hunter" not in server.log


def test_an_rtsp_camera_gets_its_password(server: Server) -> None:
    with rtsp_server() as address, running(publisher(f"rtsp://{address}/door", "128x96")):
        add(server, "door", f"rtsp://viewer:hunter2@{address}/door").json(201)
        add(server, "wrong", f"rtsp://viewer:hunter3@{address}/door").json(201)
        with server.events("/api/events?kinds=preview&camera=door") as events:
            result = next(events)[1]["result"]
        assert (result["source"], result["width"], result["height"]) == ("door", 128, 96)
        assert "denied access" in once(server, "wrong", state="ended")["last_error"]
        assert b"hunter" not in server.get("/api/cameras").body
        remove(server, "door").json()
