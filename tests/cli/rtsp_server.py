"""An RTSP server on loopback that asks for a password, and cameras to publish on it."""

import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from program import read_until

SERVER = """
rtspAddress: {address}
rtspTransports: [tcp]
rtmp: false
hls: false
webrtc: false
srt: false
authInternalUsers:
- {{user: any, permissions: [{{action: publish}}]}}
- {{user: viewer, pass: hunter2, permissions: [{{action: read}}]}}
paths: {{door: {{}}, yard: {{}}}}
"""


@contextmanager
def running(words: str) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(
        words.split(), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def rtsp_server() -> Iterator[str]:
    """The HOST:PORT of an RTSP server on which no camera publishes yet."""
    if not all(shutil.which(program) for program in ("mediamtx", "ffmpeg")):
        pytest.skip("needs mediamtx and ffmpeg on PATH, as ./dev test has them")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    Path("mediamtx.yml").write_text(SERVER.format(address=address))
    with running("mediamtx mediamtx.yml") as process:
        read_until(process.stdout, address)
        yield address


def publisher(url: str, size: str) -> str:
    encoder = "-c:v libx264 -preset ultrafast -tune zerolatency -g 5 -pix_fmt yuv420p"
    pictures = f"-re -f lavfi -i testsrc=s={size}:r=25"
    return f"ffmpeg -v quiet {pictures} {encoder} -rtsp_transport tcp -f rtsp {url}"
