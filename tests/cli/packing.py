"""What the tests of `pack` and `unpack` share."""

import subprocess
from pathlib import Path

import numpy as np

from program import PATIENCE, Outcome, command, framewell

RAW = ("--size", "33x17", "--format", "i420")
FRAME_BYTES = 33 * 17 + 2 * 17 * 9


def pack(*arguments: object, **options) -> Outcome:
    return framewell("pack", "--device=cpu", *arguments, **options)


def unpack(*arguments: object, **options) -> Outcome:
    return framewell("unpack", "--device=cpu", *arguments, **options)


def through(data: bytes, verb: str, *flags: object) -> bytes:
    """From standard input to standard output."""
    words = command(verb, "--device=cpu", "-", "-", *flags)
    done = subprocess.run(words, input=data, capture_output=True, timeout=PATIENCE, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def frames(count: int, size: int = FRAME_BYTES) -> list[bytes]:
    """A grainy slope that changes a little each time."""
    still = np.arange(size) // 8 + np.random.default_rng(1).integers(0, 8, size)
    return [np.uint8(still + (np.arange(size) == step)).tobytes() for step in range(count)]


def saved(name: str, data: bytes) -> Path:
    Path(name).write_bytes(data)
    return Path(name)


def y4m(fields: str, planes: list[bytes]) -> bytes:
    return f"YUV4MPEG2 {fields}\n".encode() + b"".join(b"FRAME\n" + each for each in planes)


def ffmpeg(words: str) -> bytes:
    arguments = ["ffmpeg", "-v", "error", "-nostdin", *words.split()]
    return subprocess.run(arguments, stdout=subprocess.PIPE, timeout=PATIENCE, check=True).stdout


def files_here() -> set[str]:
    return {path.name for path in Path().iterdir()}
