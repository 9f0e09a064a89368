"""Loading and unloading models while the server runs."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest

import small_models
from protocol_models import LEVELS, adder, arrays, send, solid
from serving import eventually, held_back, serve

X = np.zeros((3, 2), np.float32)


@pytest.fixture
def folder():
    Path("secret place/models").mkdir(parents=True)
    return Path("secret place/models").absolute()


@pytest.fixture
def server(folder):
    with serve("--model-dir", folder) as running:
        yield running


def change(server, name, verb):
    return server.post(f"/v2/repository/models/{quote(name, safe='')}/{verb}")


def load(server, name):
    answer = change(server, name, "load")
    assert answer.status == 200, answer.body


def index(server, body=None):
    entries = server.post("/v2/repository/index", body).json()
    return {each["name"]: (each["state"], each["reason"]) for each in entries}


def amount(server, name="adder"):
    [value] = set(arrays(send(server, name, "x", X))["y"].flat)
    return value


def replace(path, amount):
    adder(Path("next.onnx"), amount).replace(path)


@contextmanager
def traffic(ask):
    """Four clients that ask again and again. The list grows with what they get."""
    got, enough = [], threading.Event()

    def client():
        while not enough.is_set():
            got.append(ask())

    with ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(client) for _ in range(4)]
        try:
            yield got
        finally:
            enough.set()
        for each in clients:
            each.result()


def test_a_model_is_loaded_and_unloaded(server, folder):
    name = 'a é "1.0"'
    path = f"/v2/models/{quote(name)}"
    adder(folder / f"{name}.onnx", 2)
    assert index(server) == {name: ("UNAVAILABLE", "unloaded")}
    assert index(server, {"ready": True}) == {}
    assert change(server, name, "unload").status == 200
    for _ in range(2):
        server.get(path).assert_refused(404, name)
        assert server.get(path + "/ready").json(404)["ready"] is False
        load(server, name)
        assert index(server, {"ready": True}) == {name: ("READY", "")}
        assert server.get(path + "/ready").json() == {"name": name, "ready": True}
        assert amount(server, quote(name)) == 2
        assert change(server, name, "unload").status == 200
    change(server, "absent", "unload").assert_refused(404, "'absent'")
    server.post("/v2/repository/index", b"{").assert_refused(400, "not JSON")


def test_no_name_reaches_outside_the_folder(server, folder):
    outside = adder(folder.parent / "outside.onnx", 1)
    beside = folder.with_name("models2")
    for place in (folder / "inner", folder / "folder.onnx", beside):
        place.mkdir()
        adder(place / "deep.onnx", 3)
    for name in (".hidden.onnx", ".onnx", "bare", "line\n.onnx"):
        adder(folder / name, 1)
    (folder / "link.onnx").symlink_to(outside)
    (folder / "beside.onnx").symlink_to(beside / "deep.onnx")
    (folder / "loop.onnx").symlink_to("loop.onnx")
    (folder / "current.onnx").symlink_to("inner/deep.onnx")
    os.mkfifo(folder / "pipe.onnx")

    names = ["../outside", str(outside.with_suffix("")), "inner/deep", "..\\outside", ".hidden"]
    names += ["bare", "line\n", "link", "beside", "loop", "pipe", "folder", "a" * 5000]
    for name in names:
        change(server, name, "load").assert_refused(404, "in the model folder")
    change(server, "bare\0", "load").assert_refused(400, "URL")
    assert list(index(server)) == ["current"]
    load(server, "current")
    assert amount(server, "current") == 3

    (folder / "current.onnx").unlink()
    (folder / "current.onnx").symlink_to(outside)
    change(server, "current", "load").assert_refused(404, "in the model folder")
    assert amount(server, "current") == 3


def test_without_a_folder_only_the_servers_own_models_load():
    adder(Path("other.onnx"), 1)
    with serve("--model", adder(Path("adder.onnx"), 1)) as server:
        change(server, "other", "load").assert_refused(404, "no model folder")
        assert change(server, "adder", "unload").status == 200
        assert index(server) == {"adder": ("UNAVAILABLE", "unloaded")}
        load(server, "adder")
        assert amount(server) == 1


def test_a_failed_load_says_why_but_not_where(server, folder):
    (folder / "adder.onnx").write_text("not a model")
    reason = change(server, "adder", "load").json(400)["error"]
    assert "adder.onnx" in reason
    assert "secret" not in reason
    assert index(server) == {"adder": ("UNAVAILABLE", reason)}
    send(server, "adder", "x", X).assert_refused(404, "failed to load", reason)
    assert server.get("/v2/health/ready").json() == {"ready": True}

    replace(folder / "adder.onnx", 1)
    load(server, "adder")
    assert index(server) == {"adder": ("READY", "")}
    (folder / "adder.onnx").write_text("not a model")
    change(server, "adder", "load").assert_refused(400, reason)
    assert index(server) == {"adder": ("READY", reason)}
    assert amount(server) == 1


def test_no_request_fails_during_reloads(folder, device):
    replace(folder / "adder.onnx", 0)
    with serve("--model", folder / "adder.onnx", f"--device={device}") as server:

        def ask():
            assert server.get("/v2/health/ready").status == 200
            return amount(server)

        with traffic(ask) as got:
            for version in range(1, 6):
                replace(folder / "adder.onnx", version)
                load(server, "adder")
                assert amount(server) == version
                eventually(lambda version=version: version in got)

        small_models.unary(folder / "adder.onnx", "Neg", ["N", 5])
        load(server, "adder")
        assert server.get("/v2/models/adder").json()["inputs"][0]["shape"] == [-1, 5]


def test_loads_and_unloads_of_one_name_under_traffic_leave_nothing(server, folder):
    def threads():
        return len(list(Path(f"/proc/{server.process.pid}/task").iterdir()))

    def held():
        accounts = server.get("/api/status").json()["memory"]["accounts"]
        return sum(each["bytes"] for each in accounts if each["owner"] == "meter")

    def ask():
        answer = send(server, "meter", "frames", solid((7, 7, 7), (7, 7, 7)))
        assert answer.status in (404, 503) or np.allclose(arrays(answer)["colour"], 7)
        return answer.status

    small_models.colour_meter(folder / "meter.onnx", head="raw", **LEVELS)
    load(server, "meter")
    assert ask() == 200
    assert held() > 0
    loaded = threads()
    with traffic(ask) as got, ThreadPoolExecutor(3) as operators:
        eventually(lambda: 200 in got)
        answers = operators.map(lambda verb: change(server, "meter", verb), ["unload", "load"] * 15)
        assert {answer.status for answer in answers} == {200}
        assert change(server, "meter", "unload").status == 200
        assert held() == 0
        eventually(lambda: threads() < loaded)


def test_only_a_first_load_makes_the_server_not_ready(server, folder):
    file = adder(folder / "adder.onnx", 1)
    paths = ("/v2/health/live", "/v2/health/ready", "/v2/models/adder/ready", "/v2/models/adder")
    with ThreadPoolExecutor(1) as operator:
        with held_back(file):
            loaded = operator.submit(load, server, "adder")
            eventually(lambda: index(server) == {"adder": ("LOADING", "")})
            live, ready, *of_the_model = map(server.get, paths)
            assert live.json() == {"live": True}
            ready.assert_refused(503, "warming up")
            for answer in (*of_the_model, send(server, "adder", "x", X)):
                answer.assert_refused(503, "still loading")
        loaded.result()
        with held_back(adder(file, 2)):
            loaded = operator.submit(load, server, "adder")
            assert [server.get(path).status for path in paths] == [200] * 4
            assert amount(server) == 1
        loaded.result()
    assert amount(server) == 2


def test_frames_that_meet_a_reload_to_another_head_get_one_heads_outputs(server, folder):
    frames = solid(*[(3, 4, 0)] * 64, height=2, width=2)
    heads = {"raw": ["colour"], "classification": ["scores", "classes", "labels"]}
    heads["embedding"] = ["embedding"]

    def become(head):
        small_models.colour_meter(Path("next.onnx"), head=head).replace(folder / "meter.onnx")
        load(server, "meter")

    def ask():
        answer = send(server, "meter", "frames", frames)
        if answer.status != 200:
            return answer.assert_refused(503, "reloaded")
        found = arrays(answer)
        assert list(found) in heads.values()
        assert all(len(each) == 64 and (each == each[0]).all() for each in found.values())
        return list(found)

    become("embedding")
    with traffic(ask) as got:
        for head in [*heads] * 3:
            become(head)
            got.clear()
            eventually(lambda head=head: heads[head] in got)


def test_a_model_that_a_source_uses_stays(detector, video):
    with serve("--model", detector, "--loop", "--realtime", video) as server:
        change(server, "detector", "unload").assert_refused(409, "in use by")
        load(server, "detector")
        change(server, "detector", "unload").assert_refused(409, "in use by")
