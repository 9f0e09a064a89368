"""Runs the binary that FRAMEWELL_BIN names."""

import json
import os
import re
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

BINARY = Path(os.environ.get("FRAMEWELL_BIN", Path(__file__).parents[2] / "build/bin/framewell"))
BINARY = BINARY.absolute()
# Only so that a hang fails instead of waiting for ever.
PATIENCE = 300


def strict_json(text: str) -> Any:
    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def lines(self) -> list[Any]:
        return [strict_json(line) for line in self.out.splitlines()]

    @property
    def summary(self) -> Any:
        return strict_json(self.err.splitlines()[-1])

    @property
    def errors(self) -> list[str]:
        return [line for line in self.err.splitlines() if line.startswith("framewell: error: ")]

    def succeeded(self) -> "Outcome":
        assert self.status == 0, self.err
        return self

    def assert_one_message(self, status: int, *words: str) -> None:
        assert self.status == status, self.err
        assert len(self.errors) == len(self.err.splitlines()) == 1, self.err
        assert all(word in self.err for word in words), self.err


def command(*arguments: object) -> list[str]:
    """On the CPU, unless the arguments name a device."""
    words = [str(argument) for argument in arguments]
    computes = words[:1] in (["run"], ["infer"], ["bench"])
    return [str(BINARY), *words[:1], *(["--device=cpu"] if computes else []), *words[1:]]


def framewell(*arguments: object, **options: Any) -> Outcome:
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    done = subprocess.run(command(*arguments), timeout=PATIENCE, check=False, **options)
    # Decoding is strict, so every test also checks that the output is UTF-8.
    return Outcome(done.returncode, (done.stdout or b"").decode(), (done.stderr or b"").decode())


def run(model: Path, *arguments: object, **options: Any) -> Outcome:
    return framewell("run", "--model", model, *arguments, **options)


@contextmanager
def started(*arguments: object, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """A `framewell run` that goes on beside the test."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0} | options
    with subprocess.Popen(command("run", *arguments), **options) as process:
        limit = threading.Timer(PATIENCE, process.kill)
        limit.start()
        try:
            yield process
        finally:
            limit.cancel()
            process.kill()


def read_until(stream: IO[bytes], words: str) -> bytes:
    """The lines up to and with the first that holds these words."""
    lines: list[bytes] = []
    while not lines or words.encode() not in lines[-1]:
        lines.append(stream.readline())
        assert lines[-1], b"".join(lines[-20:])
    return b"".join(lines)


def finish(process: subprocess.Popen[bytes], already_read: bytes = b"") -> Outcome:
    out, err = process.communicate(timeout=PATIENCE)
    return Outcome(process.returncode, (already_read + (out or b"")).decode(), err.decode())


def example(name: str, models: dict[str, Path]) -> Path:
    """A copy of an example pipeline, with a model for each path that ends in its key."""
    text = (Path(__file__).parents[2] / "examples/pipelines" / name).read_text()
    Path("example/models").mkdir(parents=True)
    for ending, model in models.items():
        [path] = re.findall(rf'"(models/\S*{ending}\.onnx)"', text)
        Path("example", path).write_bytes(model.read_bytes())
    Path("example", name).write_text(text)
    return Path("example", name)
