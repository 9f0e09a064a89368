import os
import socket
from pathlib import Path

import pytest

from program import framewell
from serving import eventually, serve

TOKEN = "s3cret-t0ken"
ROUTES = [
    ("GET", "/v2/health/live"),
    ("GET", "/v2/models/detector"),
    ("POST", "/v2/repository/index"),
    ("GET", "/metrics"),
    ("GET", "/api/status"),
    ("GET", "/api/events"),
    ("DELETE", "/api/cameras/door"),
    ("GET", "/no/such/route"),
]


@pytest.fixture(scope="module")
def open_server():
    with serve("--allow-host=Vision.Example") as server:
        yield server


def test_it_listens_on_loopback_alone_by_default(open_server):
    rows = [row.split() for row in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    listening = [r[1] for r in rows if r[3] == "0A" and r[1].endswith(f":{open_server.port:04X}")]
    assert listening == [f"0100007F:{open_server.port:04X}"]


@pytest.mark.parametrize("address", ["0.0.0.0", "::"])
def test_any_other_address_needs_a_token(address):
    framewell("serve", "--port=0", "--host", address).assert_one_message(2, address, "token")


def test_the_token_guards_every_route_and_is_never_shown(detector):
    environment = os.environ | {"FRAMEWELL_TOKEN": TOKEN}
    with serve("--host=0.0.0.0", "--model", detector, "-v", env=environment) as server:
        wrong = ["Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN * 2}", f"Basic {TOKEN}", TOKEN]
        for method, path in ROUTES:
            answer = server.call(method, f"{path}?access_token={TOKEN}")
            answer.assert_refused(401, "Bearer")
            assert answer.headers["WWW-Authenticate"] == "Bearer"
            for value in wrong:
                server.call(method, path, None, {"Authorization": value}).assert_refused(401)
        assert server.get("/v2", {"Authorization": f"bearer {TOKEN}"}).status == 200
    assert TOKEN not in server.log


@pytest.mark.parametrize("form", ["{}", "{}\n", "\ufeff{}\r\n", " {} \n\n"])
def test_a_token_file_is_read_as_editors_save_it(form):
    Path("token").write_text(form.format(TOKEN), newline="")
    with serve("--token-file=token", token=TOKEN) as server:
        assert server.get("/v2").status == 200
        server.get("/v2", {"Authorization": "Bearer other"}).assert_refused(401, "wrong")


@pytest.mark.parametrize(
    ("contents", "words"),
    [(b"\n", "empty"), (b"two\nlines", "one word"), (TOKEN.encode("utf-16"), "UTF-16")],
)
def test_a_token_that_no_client_could_send_is_refused(contents, words):
    Path("token").write_bytes(contents)
    framewell("serve", "--token-file=token").assert_one_message(2, "--token-file", words)


def test_a_missing_or_empty_token_never_means_none():
    framewell("serve", "--token-file=absent").assert_one_message(2, "absent", "No such file")
    framewell("serve", "--token-file=.").assert_one_message(2, "directory")
    framewell("serve", "--token-file=/dev/zero").assert_one_message(2, "4096")
    empty = os.environ | {"FRAMEWELL_TOKEN": ""}
    framewell("serve", env=empty).assert_one_message(2, "FRAMEWELL_TOKEN", "empty")


@pytest.mark.parametrize(
    "host", ["localhost", "LOCALHOST:1", "[::1]:80", "10.0.0.7", "vision.example:443", None]
)
def test_its_own_names_and_any_address_are_taken_as_host(open_server, host):
    assert open_server.get("/v2", {"Host": host or socket.gethostname()}).status == 200


@pytest.mark.parametrize(
    "host",
    ["site.example", "localhost.site.example", "127.0.0.1.site.example:80", "a.vision.example"],
)
def test_a_name_that_a_site_could_point_at_it_is_not(open_server, host):
    for path in ("/", "/v2", "/metrics"):
        answer = open_server.get(path, {"Host": host, "Origin": f"http://{host}"})
        answer.assert_refused(403, "--allow-host")


def test_only_its_own_page_may_call_it(open_server):
    index = "/v2/repository/index"
    own = {"Origin": open_server.url, "Sec-Fetch-Site": "same-origin"}
    assert open_server.post(index, None, own).status == 200
    proxied = {"Host": "vision.example", "Origin": "https://vision.example"}
    assert open_server.post(index, None, proxied).status == 200
    for origin in ("null", "http://site.example", "http://127.0.0.1", open_server.url + "0"):
        for method in ("POST", "OPTIONS"):
            answer = open_server.call(method, index, None, {"Origin": origin})
            answer.assert_refused(403, "origin")
            assert not any(name.lower().startswith("access-control") for name in answer.headers)


@pytest.mark.parametrize("site", ["cross-site", "same-site"])
def test_another_page_may_link_to_it_but_not_embed_it(open_server, site):
    def fetched_as(kind):
        return open_server.get("/v2", {"Sec-Fetch-Site": site, "Sec-Fetch-Dest": kind}).status

    assert [fetched_as(kind) for kind in ("document", "image", "iframe")] == [200, 403, 403]


def connection_kept_by(server):
    connection = server.send("GET", "/v2")
    return connection if connection.getresponse().status == 200 else connection.close()


def test_the_flags_set_the_limits(detector):
    infer = "/v2/models/detector/infer"
    limits = ["--max-body=1KiB", "--max-requests=1", "--max-connections=8"]
    with serve("--model", detector, *limits) as server:
        server.post(infer, bytes(1025)).assert_refused(413, "1024 bytes")
        held = server.send("POST", infer, None, {"Content-Length": "2", "Expect": "100-continue"})
        assert held.sock.recv(100).startswith(b"HTTP/1.1 100")
        server.post(infer, {}).assert_refused(429, "limit of 1")
        # A refused request's connection keeps its place until the server sees it close.
        idle = [eventually(lambda: connection_kept_by(server)) for _ in range(7)]
        server.get("/v2").assert_refused(503, "8 connections")
        for connection in [held, *idle]:
            connection.close()
        eventually(lambda: server.post(infer, {}).status == 400)


@pytest.mark.parametrize("name", ["Host", "Origin", "Transfer-Encoding", "Content-Encoding"])
def test_a_refusal_quotes_little_of_a_long_header(open_server, name):
    answer = open_server.call("GET", "/", b"x", {name: "a://" * 7000})
    assert answer.status in (400, 403, 415)
    assert len(answer.body) < 500
