import json
import re
import resource
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

import small_models
from program import BINARY, framewell
from serving import PATIENCE, eventually, held_back, serve

REQUEST = {"inputs": [{"name": "x", "datatype": "FP32", "shape": [1, 2], "data": [-1, 2]}]}


def unary(kind, name="sign.onnx"):
    return small_models.unary(Path(name), kind, ["N", 2])


def is_awaited(path):
    leases = Path("/proc/locks").read_text()
    return re.search(rf"BREAKING .*:{path.stat().st_ino} ", leases)


def answer_of(server, model="sign"):
    return server.post(f"/v2/models/{model}/infer", REQUEST).json()["outputs"][0]["data"]


def test_each_model_is_named_by_its_stem():
    with serve("--model", unary("Neg"), "-m", unary("Abs", "size.v2.onnx")) as server:
        assert answer_of(server) == [1, -2]
        assert answer_of(server, "size.v2") == [1, 2]


def test_sigterm_finishes_a_request_that_has_begun():
    body = json.dumps(REQUEST).encode()
    with serve("--model", unary("Neg")) as server, server.events() as events:
        header = {"Content-Length": len(body), "Expect": "100-continue"}
        begun = server.send("POST", "/v2/models/sign/infer", None, header)
        assert begun.sock.recv(100).startswith(b"HTTP/1.1 100")
        server.process.terminate()
        assert list(events) == []
        with pytest.raises(ConnectionRefusedError):
            server.get("/v2")
        begun.send(body)
        assert json.load(begun.getresponse())["outputs"][0]["data"] == [1, -2]
        assert server.process.wait(PATIENCE) == 0


def test_sigterm_during_the_first_load_ends_it_cleanly(detector):
    with ExitStack() as hold:
        hold.enter_context(held_back(detector))
        with serve("--model", detector, wait=False) as server, server.events() as events:
            assert server.get("/v2/health/live").status == 200
            assert server.get("/v2/health/ready").status == 503
            server.process.terminate()
            assert list(events) == []
            with pytest.raises(ConnectionRefusedError):
                server.get("/v2")
            hold.close()
            assert server.process.wait(PATIENCE) == 0
    assert "error" not in server.log


def test_sighup_reloads_and_a_bad_file_leaves_the_old_model():
    model = unary("Neg")
    with serve("--model", model) as server:
        unary("Abs")
        server.process.send_signal(signal.SIGHUP)
        eventually(lambda: answer_of(server) == [1, 2])
        model.write_text("not a model")
        server.process.send_signal(signal.SIGHUP)
        server.wait_for_log("sign was not reloaded")
        assert answer_of(server) == [1, 2]
        assert server.get("/v2/health/ready").status == 200


def test_sighup_does_not_bring_back_a_model_that_is_unloaded_meanwhile():
    a, b, c = (unary("Neg", f"{name}.onnx") for name in "abc")
    with serve("-m", a, "-m", b, "-m", c) as server:
        with held_back(a):
            server.process.send_signal(signal.SIGHUP)
            eventually(lambda: is_awaited(a))
            assert server.post("/v2/repository/models/b/unload").status == 200
        server.wait_for_log("reloaded c")
        assert server.get("/v2/models/b/ready").status == 404


def test_sigusr1_saves_clips(detector, video):
    flags = ["--loop", "--realtime", "--replay=1", "--clip-after=0"]
    with serve("--model", detector, video, *flags) as server:
        eventually(lambda: server.get("/api/cameras").json()["cameras"][0]["answered"] > 2)
        server.process.send_signal(signal.SIGUSR1)
        eventually(lambda: list(Path("clips").glob("**/*.fwp")))


def test_the_port_is_free_again_at_once_and_a_taken_one_is_named():
    with serve() as server:
        server.get("/v2")
        port = f"--port={server.port}"
        framewell("serve", port).assert_one_message(2, server.address, "in use")
    with serve(port) as again:
        assert again.port == server.port


def test_a_flood_of_connections_leaves_files_for_the_models():
    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))

    outcome = framewell("serve", "--port=0", "--max-connections=100", preexec_fn=few_files)
    outcome.assert_one_message(2, "open files", "--max-connections")


def test_a_model_that_cannot_load_ends_it():
    outcome = framewell("serve", "--port=0", "--device=cpu", "--model=absent.onnx")
    assert outcome.status == 2
    assert ["absent.onnx" in line for line in outcome.errors] == [True]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["door.mp4"], "--model"),
        (["-m", "a/m.onnx", "-m", "b/m.onnx"], "named 'm'"),
        (["--model-dir=absent"], "not a folder"),
        (["--host", socket.gethostname() + ".example"], "give an address"),
        (["--model-dir=.", "--classes=person"], "need --model"),
        (["--track"], "--track needs --model"),
        (["--device=cuda:1"], "--device needs --model"),
        (["--model-dir=.", "--clips=here"], "needs a replay buffer"),
        (["--model-dir=.", "--replay=1", "--clip-before=2"], "raise --replay"),
        (["--model-dir=.", "--loop"], "is for files"),
        (["--model-dir=.", "--device=cpu", "--memory-budget=1GiB"], "is for a GPU"),
        (["--allow-host=https://vision.example"], "one host's name"),
        (["--allow-host=*.example"], "one host's name"),
        (["--port=65536"], "65535"),
        (["--max-body=64"], "unit"),
        (["--max-body=1GiB"], "--body-memory"),
        (["--camera-schemes=rtsp,file"], "rtsps"),
    ],
)
def test_bad_usage_is_named(arguments, words):
    framewell("serve", *arguments).assert_one_message(2, words)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_the_systemd_unit_is_valid_and_its_command_serves(detector, video):
    unit = (Path(__file__).parents[2] / "examples/deploy/framewell.service").read_text()
    Path("framewell.service").write_text(unit.replace("/usr/bin/framewell", str(BINARY)))
    verify = ["systemd-analyze", "verify", "framewell.service"]
    checked = subprocess.run(verify, capture_output=True, text=True, check=False)
    assert (checked.returncode, checked.stderr) == (0, "")

    Path("token").write_text("word\n")
    Path("site.toml").write_text(f'models.m = "{detector}"\nsources.a = "{video}"\n[stages.m]')
    line = re.search(r"ExecStart=\S+ serve (.*)", unit.replace("\\\n", ""))[1]
    arguments = re.sub(r"\$\{CREDENTIALS_DIRECTORY\}|/srv/\S+", ".", line).split()
    with serve(*arguments, "--device=cpu", token="word") as server:
        assert server.get("/api/cameras/a").status == 200
