"""Writes and reads PNG of any depth and kind, without the library that the program uses."""

import struct
import zlib
from pathlib import Path

import numpy as np

KINDS = {1: 0, 2: 4, 3: 2, 4: 6}
PALETTE = 3


def chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def save(path: str, pixels: np.ndarray, palette: bytes = b"") -> None:
    height, width, channels = np.atleast_3d(pixels).shape
    kind = PALETTE if palette else KINDS[channels]
    rows = pixels.astype(pixels.dtype.newbyteorder(">"))
    Path(path).write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8 * rows.itemsize, kind, 0, 0, 0))
        + (chunk(b"PLTE", palette) if palette else b"")
        + chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows)))
        + chunk(b"IEND", b"")
    )


def chunks(path: str) -> dict[bytes, bytes]:
    found: dict[bytes, bytes] = {}
    rest = Path(path).read_bytes()[8:]
    while rest:
        length, name = struct.unpack_from(">I4s", rest)
        found[name] = found.get(name, b"") + rest[8 : 8 + length]
        rest = rest[12 + length :]
    return found


def load(path: str) -> np.ndarray:
    parts = chunks(path)
    width, height, bits, kind = struct.unpack_from(">IIBB", parts[b"IHDR"])
    channels = next((count for count, own in KINDS.items() if own == kind), 1)
    step = channels * bits // 8
    stored = np.frombuffer(zlib.decompress(parts[b"IDAT"]), "u1").reshape(height, -1)
    # Each pixel is predicted from those above and to its left, so a diagonal goes at once.
    known = np.zeros((height + 1, width + 1, step), int)
    for diagonal in range(height + width - 1):
        y = np.arange(max(0, diagonal - width + 1), min(height, diagonal + 1))
        x = diagonal - y
        near = left, up, corner = np.array([known[y + 1, x], known[y, x + 1], known[y, x]])
        paeth = np.choose(np.abs(near - (left + up - corner)).argmin(axis=0), near)
        guess = np.choose(stored[y, :1], [0, left, up, (left + up) // 2, paeth])
        known[y + 1, x + 1] = (stored[:, 1:].reshape(height, width, step)[y, x] + guess) % 256
    pixels = known[1:, 1:].astype("u1").view(f">u{bits // 8}").astype(f"u{bits // 8}")
    return pixels[..., 0] if channels == 1 else pixels
