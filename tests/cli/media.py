"""Pictures, videos and a camera, made without FFmpeg."""

import http.server
import struct
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

WIDTH, HEIGHT = 128, 64
VIDEO_HEADER = f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F10:1 Ip A1:1 C420jpeg\n".encode()


def write_png(path: Path, colour: tuple[int, int, int] = (10, 20, 30), width: int = WIDTH) -> Path:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    rows = (b"\0" + bytes(colour) * width) * HEIGHT
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR" + struct.pack(">IIBBBBB", width, HEIGHT, 8, 2, 0, 0, 0))
        + chunk(b"IDAT" + zlib.compress(rows))
        + chunk(b"IEND")
    )
    return path


def video_frame(luma: int, u: int = 128, v: int = 128) -> bytes:
    planes = np.repeat(np.uint8([luma, u, v]), np.array([4, 1, 1]) * WIDTH * HEIGHT // 4)
    return b"FRAME\n" + planes.tobytes()


def write_video(path: Path, frames: int) -> Path:
    """Grey, at 10 frames/s. Frame N is N levels above black, of the 219 up to white."""
    path.write_bytes(VIDEO_HEADER + b"".join(video_frame(16 + index) for index in range(frames)))
    return path


@contextmanager
def http_server(respond: Callable[[http.server.BaseHTTPRequestHandler], object]) -> Iterator[str]:
    """The HOST:PORT of a server that gives each GET to `respond`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            with suppress(ConnectionError):
                respond(self)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def camera(frames: int | None = None) -> Iterator[str]:
    """An HTTP camera's HOST:PORT. After so many frames it falls silent, with its socket open."""
    closing = threading.Event()

    def respond(request):
        request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + VIDEO_HEADER)
        sent = 0
        while sent != frames and not closing.wait(0.005):
            request.wfile.write(video_frame(16 + sent % 200))
            sent += 1
        closing.wait()

    with http_server(respond) as address:
        try:
            yield address
        finally:
            closing.set()
