"""A second reader, written from docs/pack-format.md alone, must agree with the program."""

import io
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest

from packing import unpack

VERSION_1 = Path(__file__).parents[1] / "codec/file/version1"
WIDE = {2, 6, 7, 8, 9, 15, 18, 19, 20, 25, 26, 27, 28}


def payload(part: bytes, tag: bytes) -> bytes:
    rest, found, version = struct.unpack_from("<I4sI", part, 4)
    assert (found, version) == (tag, 1)
    assert struct.unpack_from("<II", part, rest) == (rest + 8, zlib.crc32(part[: rest + 4]))
    return part[16:rest]


def planes_of(form: int, width: int, height: int) -> list[tuple[int, int, int]]:
    """The rows, samples in a row and components of each."""
    narrow, low = (width + 1) // 2, (height + 1) // 2
    chroma = {(3, 6, 18): (low, narrow), (4, 7, 19): (height, narrow), (5, 8, 9): (height, width)}
    for forms, size in chroma.items():
        if form in forms:
            return [(height, width, 1), (*size, 1), (*size, 1)]
    if form <= 2:
        return [(height, width, 1), (low, 2 * narrow, 2)]
    samples = {10: 3, 11: 3, 20: 3, 12: 4, 13: 4, 16: 12, 17: 4}.get(form, 1)
    return [(height, width * samples, 2 if form > 20 else min(samples, 4))]


def residuals(bits: io.StringIO, rows: int, depth: int, size: int) -> Iterator[list[int]]:
    activity = 8 if size == 8 else 128
    for _ in range(rows):
        folded = [0] * 4
        if activity >= 6 or bits.read(1) == "1":
            k = min(max(activity + 4, 8).bit_length() - 4, size - 1)
            for i in range(4):
                q = next((q for q in range(7) if bits.read(1) == "1"), 7)
                folded[i] = (
                    int(bits.read(depth), 2) if q == 7 else q << k | int("0" + bits.read(k), 2)
                )
        activity = activity // 2 + sum(folded)
        yield [value // 2 ^ -(value % 2) for value in folded]


def rearranged(words: list[int], rows: int, size: int) -> np.ndarray:
    b, depth = words[0] & 15, words[0] >> 4 & 31
    bits = io.StringIO("".join(f"{word:032b}" for word in words[1:]))
    lengths = [int("0" + bits.read(b), 2) for _ in range(32)]
    strips = [
        list(residuals(io.StringIO(bits.read(n)), rows, depth, size)) if n else [[0] * 4] * rows
        for n in lengths
    ]
    values = [[words[0] >> 32 - depth] * 129 for _ in range(rows + 1)]
    for y, x in np.ndindex(rows, 128):
        left, up, corner = values[y + 1][x], values[y][x + 1], values[y][x]
        guess = sorted([left, up, left + up - corner])[1]
        values[y + 1][x + 1] = (guess + strips[x // 4][y][x % 4]) % 2**depth
    return np.array(values)[1:, 1:] << size - depth


def tiles_of(planes: list[np.ndarray], form: int, layout: list, size: int) -> Iterator[tuple]:
    for plane, (_, _, c) in zip(planes, layout, strict=True):
        for sheet in [plane[::2], plane[1::2]] if form > 20 else [plane]:
            across, down = (120 if c == 3 else 128), 512 // size
            for top in range(0, len(sheet), down):
                for left in range(0, sheet.shape[1], across):
                    yield sheet[top : top + down, left : left + across], c


def frame_in(record: bytes, previous: list[np.ndarray]) -> list[np.ndarray]:
    flags, form, width, height = struct.unpack_from("<BBHH", record, 10)
    size, layout = (16 if form in WIDE else 8), planes_of(form, width, height)
    if flags & 4:
        return [np.frombuffer(record, f"<u{size // 8}", sum(y * x for y, x, _ in layout), 64)]
    planes = [np.zeros((y, x), f"<u{size // 8}") for y, x, _ in layout]
    tiles = list(tiles_of(planes, form, layout, size))
    before = list(tiles_of(previous, form, layout, size)) if flags & 2 else []
    body = np.frombuffer(record, "<u4", offset=64).tolist()
    ends, body, half = [0, *body[: len(tiles)]], body[len(tiles) :], 2 ** (size - 1)
    for number, (tile, c) in enumerate(tiles):
        words = body[ends[number] : ends[number + 1]]
        at = np.arange(tile.shape[1])
        samples = rearranged(words, len(tile), size)[:, at % c * 4 * (32 // c) + at // c]
        if form in (10, 11, 12, 13, 20):
            for k in (0, 2):
                samples[:, k::c] += samples[:, 1::c] - half
        if words[0] >> 9 & 1:
            samples += before[number][0].astype(int) - half
        tile[:] = samples % 2**size
    return planes


@pytest.mark.parametrize("name", ["formats.fwp", "predicted.fwp", "noise.fwp"])
def test_the_specification_is_enough_to_read_a_file(name: str) -> None:
    file = (VERSION_1 / name).read_bytes()
    assert payload(file, b"FWHD")
    start = len(file) - int.from_bytes(file[-8:-4], "little")
    own, count, *entries = np.frombuffer(payload(file[start:], b"FWIX"), "<i8").tolist()
    assert own == start
    planes, contents = [], b""
    for offset in (entry & -16 for entry in entries[:count]):
        record = file[offset : offset + struct.unpack_from("<q", file, offset + 16)[0]]
        sums = (zlib.crc32(record[64:]) * (record[10] & 1), zlib.crc32(record[:60]))
        assert struct.unpack_from("<II", record, 56) == sums
        planes = frame_in(record, planes)
        contents += b"".join(plane.tobytes() for plane in planes)
    unpack(VERSION_1 / name, "frames.raw").succeeded()
    assert Path("frames.raw").read_bytes() == contents
