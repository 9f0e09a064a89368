"""Starts `framewell serve` on a free port of loopback, and calls it."""

import fcntl
import http.client
import json
import re
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from program import BINARY, strict_json

# Only so that a hang fails instead of waiting for ever.
PATIENCE = 120


def eventually(look: Callable[[], Any]) -> Any:
    """The first true value that it gives."""
    end = time.monotonic() + PATIENCE
    while not (value := look()):
        assert time.monotonic() < end, "it never came about"
        time.sleep(0.02)
    return value


@contextmanager
def held_back(path: Path) -> Iterator[None]:
    """Makes whoever opens the file wait, by a lease that the kernel honours for 45 s."""
    handler = signal.signal(signal.SIGIO, signal.SIG_IGN)
    with path.open("r+b") as file:
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        yield
    signal.signal(signal.SIGIO, handler)


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self, status: int = 200) -> Any:
        assert self.status == status, self.body
        return strict_json(self.body.decode())

    def assert_refused(self, status: int, *words: str) -> None:
        message = self.json(status)["error"]
        assert all(word in message for word in words), message


class Server:
    def __init__(self, process: subprocess.Popen[bytes], token: str) -> None:
        self.process = process
        self.token = token
        self.port = 0
        self._lines: list[bytes] = []
        self._reader = threading.Thread(target=self._read_log, daemon=True)
        self._reader.start()

    def _read_log(self) -> None:
        for line in self.process.stderr:
            self._lines.append(line)

    @property
    def log(self) -> str:
        return b"".join(self._lines).decode()

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.port}"

    @property
    def url(self) -> str:
        return f"http://{self.address}"

    def wait_for_log(self, pattern: str) -> re.Match[str]:
        def look():
            running = self._reader.is_alive()
            found = re.search(pattern, self.log)
            assert found or running, self.log
            return found

        return eventually(look)

    def send(self, method, path, body=None, headers=None) -> http.client.HTTPConnection:
        """A dict or a list goes as JSON."""
        known = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        if isinstance(body, dict | list):
            body = json.dumps(body).encode()
            known["Content-Type"] = "application/json"
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request(method, path, body, known | (headers or {}))
        return connection

    def call(self, method, path, body=None, headers=None) -> Answer:
        connection = self.send(method, path, body, headers)
        try:
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, path, headers=None) -> Answer:
        return self.call("GET", path, None, headers)

    def post(self, path, body=None, headers=None) -> Answer:
        return self.call("POST", path, body, headers)

    @contextmanager
    def events(self, path: str = "/api/events") -> Iterator[Iterator[tuple[str, Any]]]:
        """Each event's name and data, until the stream ends."""

        def read(response):
            name = ""
            for line in response:
                field, _, value = line.decode().rstrip("\n").partition(": ")
                if field == "event":
                    name = value
                elif field == "data":
                    yield name, strict_json(value)

        connection = self.send("GET", path)
        with connection.getresponse() as response:
            assert response.status == 200, response.read()
            yield read(response)
        connection.close()

    def stop(self) -> int:
        self.process.send_signal(signal.SIGTERM)
        status = self.process.wait(PATIENCE)
        self._reader.join(PATIENCE)
        return status


@contextmanager
def serve(*arguments: object, token="", wait=True, status=0, **options: Any) -> Iterator[Server]:
    """On the CPU, unless the arguments name a device. With `wait`, its models are warm and its
    sources started. It must end with `status` on SIGTERM."""
    words = [str(BINARY), "serve", "--device=cpu", "--port=0", *map(str, arguments)]
    with subprocess.Popen(words, stderr=subprocess.PIPE, **options) as process:
        try:
            server = Server(process, token)
            server.port = int(server.wait_for_log(r"Listening on http://\S+:(\d+)")[1])
            if wait:
                server.wait_for_log(r"(?m)^(framewell: )?Ready")
            yield server
            assert server.stop() == status, server.log
        finally:
            process.kill()
