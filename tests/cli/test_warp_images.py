"""Images in the formats that FFmpeg reads for the command."""

import struct
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import png_files
from warping import noise, warp


def save_tiff(name, pages, order="<"):
    data = bytearray({"<": b"II*\0", ">": b"MM\0*"}[order])
    for page in pages:
        height, width, channels = np.atleast_3d(page).shape
        start = len(data) + 4
        data += struct.pack(f"{order}I", start + page.nbytes)
        data += page.astype(page.dtype.newbyteorder(order)).tobytes()
        tags = {256: width, 257: height, 258: 8 * page.itemsize, 262: 2 if channels > 2 else 1}
        tags |= {273: start, 277: channels, 278: height, 279: page.nbytes}
        tags[339] = " uif".index(page.dtype.kind)
        data += struct.pack(f"{order}H", len(tags))
        for tag, value in tags.items():
            data += struct.pack(f"{order}HHIH2x", tag, 3, 1, value)
    Path(name).write_bytes(data + bytes(4))


@pytest.mark.parametrize("order", "<>")
def test_a_tiff_is_read_exactly_or_with_a_word_on_what_is_lost(order):
    def read(*pages):
        save_tiff("100%d.tif", pages, order)
        return warp("100%d.tif out.npy")

    for whole in (noise((6, 8), "u2"), noise((6, 8, 3), "u1"), noise((6, 8, 4), "u1")):
        assert read(whole).succeeded().err == ""
        assert_array_equal(np.load("out.npy"), whole)
    assert "16 bits are cut to 8" in read(noise((6, 8, 3), "u2")).succeeded().err
    assert "alpha is dropped" in read(noise((6, 8, 2), "u1")).succeeded().err
    assert "first page" in read(*noise((3, 6, 8), "u1")).succeeded().err
    read(noise((6, 8), "i2") - 500).assert_one_message(2, "100%d.tif", "signed")
    read(noise((6, 8), "f2")).assert_one_message(2, "floats")


def test_white_stays_white_in_a_tiff_of_12_bits():
    tags = {256: 2, 257: 1, 258: 12, 259: 1, 262: 1, 273: 8, 277: 1, 278: 1, 279: 3}
    data = b"II*\0\x0c\0\0\0" + b"\xff\xf3\x33\0" + struct.pack("<H", len(tags))
    data += b"".join(struct.pack("<HHIH2x", tag, 3, 1, value) for tag, value in tags.items())
    Path("in.tif").write_bytes(data + bytes(4))
    warp("in.tif out.npy").succeeded()
    assert_array_equal(np.load("out.npy"), [[65535, 65535 // 5]])


def test_the_padding_of_a_bitmap_is_not_taken_for_alpha():
    image = noise((6, 8, 3), "u1")
    pixels = np.pad(image[::-1, :, ::-1], [(0, 0), (0, 0), (0, 1)]).tobytes()
    header = struct.pack("<2sI4xIIiiHH24x", b"BM", 54 + len(pixels), 54, 40, 8, 6, 1, 32)
    Path("in.bmp").write_bytes(header + pixels)
    warp("in.bmp out.png").succeeded()
    assert_array_equal(png_files.load("out.png"), image)


def test_a_progressive_jpeg_that_lacks_its_last_scans_is_refused():
    def segment(marker, body):
        return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body

    def scan(first, last):
        return segment(0xDA, bytes([1, 1, 0, first, last, 0])) + b"\x7f"

    # One grey block, whose coefficients are all 0 and take a bit in each scan.
    start = b"\xff\xd8" + segment(0xFE, b"a thumbnail's end: \xff\xd9")
    start += segment(0xDB, b"\0" + b"\1" * 64) + segment(0xC2, b"\x08\0\x08\0\x08\1\1\x11\0")
    start += segment(0xC4, b"\0\1" + bytes(16)) + segment(0xC4, b"\x10\1" + bytes(16))
    start += scan(0, 0) + scan(1, 5)
    Path("whole.jpg").write_bytes(start + scan(6, 63) + b"\xff\xd9 and a trailer")
    Path("cut.jpg").write_bytes(start)
    warp("whole.jpg out.npy").succeeded()
    assert_array_equal(np.load("out.npy"), np.full((8, 8), 128))
    warp("cut.jpg out.npy").assert_one_message(2, "cut off")


@pytest.mark.parametrize(
    ("one_pixel", "alpha"),
    [
        ("5249464620000000574542505650384c140000002f00000000075081540820000a9afec78888fe07", []),
        ("5249464620000000574542505650384c140000002f00000010075081540820000a9a26c48888fe07", [9]),
    ],
)
def test_a_lossless_webp_keeps_the_alpha_that_it_has(one_pixel, alpha):
    Path("in.webp").write_bytes(bytes.fromhex(one_pixel))
    assert warp("in.webp out.png").succeeded().err == ""
    assert_array_equal(png_files.load("out.png"), [[[1, 2, 3, *alpha]]])
