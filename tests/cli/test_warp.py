import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import png_files
from program import PATIENCE, command
from warping import noise, warp, warped


def test_a_matrix_order_mode_and_size_are_scipys(device):
    volume = noise((7, 9, 11))
    matrix = np.array([[0.9, 0.1, -0.2, 1.3], [-0.1, 1.1, 0, -2.2], [0.3, 0, 0.8, 0.4]])
    flags = f"--matrix {','.join(map(str, matrix.flat))} --size 8,6,13 --fill -50"
    expected = ndimage.affine_transform(
        volume, matrix, 0, (8, 6, 13), None, 3, "grid-constant", -50
    )
    actual = warped(volume, f"{flags} --order 3 --mode grid-constant", device)
    assert_allclose(actual, expected, atol=0.1)


def test_steps_act_in_the_order_typed():
    image = noise((8, 8), "i2")
    actual = warped(image, "--translate 1,0 --rotate 90 --flip 1 --translate -2,0 --mode grid-wrap")
    assert_array_equal(actual, np.roll(np.rot90(np.roll(image, 1, 0))[:, ::-1], -2, 0))
    assert_array_equal(warped(image, "--translate 1 --size 4"), image[1:5, 1:5])
    assert_array_equal(warped(image, "--size 3,8"), image[2:5])
    assert_array_equal(warped(image, "--size 4,2+3,1"), image[3:7, 1:3])
    assert_array_equal(warped(image, "--translate 0,6 --spacing 1,3")[:, 2:], image[:, :-2])
    assert_array_equal(warped(image, "--translate 0,6 --spacing 3")[:, 2:], image[:, :-2])
    assert_array_equal(warped(np.full((4, 4), 9, "u1"), "--resize 9,7"), np.full((9, 7), 9))
    np.save("field.npy", np.stack([np.zeros((8, 8)), np.ones((8, 8))]))
    assert_array_equal(warped(image, "--displace field.npy")[:, :-1], image[:, 1:])


@pytest.mark.parametrize("dtype", ["?", "i1", ">u2", "u4", ">i8", "f2", ">f4", "f8"])
def test_any_type_in_either_byte_and_axis_order_comes_back_as_it_was(dtype):
    volume = np.asfortranarray(noise((3, 4, 5), dtype))
    actual = warped(volume, "--flip 1")
    assert actual.dtype == volume.dtype.newbyteorder("=")
    assert_array_equal(actual, volume[:, ::-1])


def test_a_flip_changes_no_value():
    for array in (np.array([[1, np.nan, 2], [np.inf, 3, 4]], "f4"), noise((4, 5), "i4") + 2**30):
        assert_array_equal(warped(array, "--flip 1"), array[:, ::-1])


def test_channels_stay_apart_and_a_doubtful_axis_is_pointed_out():
    image = noise((16, 20, 3), "u1")
    assert_array_equal(warped(image, "--flip 1 --channels last"), image[:, ::-1])
    assert_array_equal(warped(image, "--flip 1 --channels first"), image[..., ::-1])
    assert "--channels last" in warp("in.npy out.npy").succeeded().err


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("channels", [(), (2,), (3,), (4,)])
def test_a_png_keeps_its_depth_and_channels(dtype, channels):
    image = noise((6, 9, *channels), dtype)
    png_files.save("in.png", image)
    warp("in.png OUT.PNG --rotate 90 --size 6x9").succeeded()
    actual = png_files.load("OUT.PNG")
    assert actual.dtype == image.dtype
    assert_array_equal(actual, np.rot90(image))


def test_a_jpeg_is_written_and_then_read_as_a_viewer_shows_it():
    image = np.add.outer(np.arange(16) * 8, np.arange(24) * 4).astype("u1")
    png_files.save("in.png", image)
    warp("in.png plain.jpg").succeeded()
    turned = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"
    jpeg = Path("plain.jpg").read_bytes()
    Path("in.jpg").write_bytes(
        jpeg[:2] + b"\xff\xe1\0" + bytes([len(turned) + 2]) + turned + jpeg[2:]
    )
    warp("in.jpg out.npy").succeeded()
    assert_allclose(np.load("out.npy")[..., 1].astype(int), np.rot90(image, -1), atol=3)


def test_labels_follow_their_image_through_every_variant(device):
    labels = 10 * (noise((5, 6, 7)) > 500).repeat(3, 0).repeat(3, 1).repeat(3, 2).astype("i8")
    np.save("in.npy", labels.astype("f4"))
    np.save("seg.npy", labels)
    line = "in.npy out/v.npy --labels seg.npy --rotate -30:30,0,-9:9 --flip 2@0.5 --elastic 3,20:90"
    (report,) = warp(f"{line} --count 12 --seed 7 --order 0 --json", device).succeeded().lines
    assert report["device"].startswith(device)
    variants = report["variants"]
    assert (variants[3]["file"], variants[3]["labels"]) == ("out/v-03.npy", "out/v-labels-03.npy")
    results = [np.load(variant["labels"]) for variant in variants]
    for variant, result in zip(variants, results, strict=True):
        assert set(np.unique(result)) == {0, 10}
        assert_array_equal(np.load(variant["file"]), result)
        first, second, third = variant["steps"][0]["values"]
        assert (abs(first) <= 30, second, abs(third) <= 9) == (True, 0, True)
    assert len({result.tobytes() for result in results}) == 12
    assert {variant["steps"][1]["fired"] for variant in variants} == {False, True}

    warp(f"{line} --seed 7").succeeded()
    assert np.mean(np.load("out/v-labels.npy") == results[0]) > 0.999
    assert len(np.unique(np.load("out/v.npy"))) > 100
    warp(f"{line} --seed 8").succeeded()
    assert np.mean(np.load("out/v-labels.npy") == results[0]) < 0.9


def test_labels_keep_their_palette():
    indices, palette = noise((6, 9), "u1") % 3, bytes(range(9))
    png_files.save("in.png", noise((6, 9, 3), "u1"))
    png_files.save("seg.png", indices, palette)
    warp(
        "in.png a.jpg --labels seg.png --labels-order vote --labels-fill 255 --translate 0,1.2"
    ).succeeded()
    assert png_files.chunks("a-labels.png")[b"PLTE"][:9] == palette
    expected = np.pad(indices[:, 1:-1], [(0, 0), (2, 0)], constant_values=255)
    assert_array_equal(png_files.load("a-labels.png"), expected)


def test_a_lens_reads_where_opencv_does_at_any_size():
    line = "--channels first --camera [[520,0,322.5],[0,515,176.25],[0,0,1]]"
    line += " --lens -0.3,0.1,0.002,-0.003,-0.015"
    origins = warped(np.indices((360, 640), "f4"), line)
    # From initUndistortRectifyMap in OpenCV 5.1.
    assert_allclose(origins[:, 300, 100], [292.436, 113.670], atol=2e-3)
    third = warped(np.indices((120, 213), "f4"), f"{line} --calibrated 639x360")
    assert_allclose(third[:, 20, 30] * 3 + 1, origins[:, 61, 91], atol=2e-3)


def test_the_preview_shows_the_grid_where_the_transform_took_it(device):
    def lines(flags):
        np.save("in.npy", np.full((5, 32, 64), 200, "u1"))
        warp(f"in.npy out.npy --preview grid.png {flags}", device).succeeded()
        pixels = png_files.load("grid.png")
        assert pixels.shape == (256, 512, 3)
        assert_array_equal(pixels[128, 256], [200] * 3)
        return np.flatnonzero(pixels[128, :, 2] == 255)

    assert_array_equal(lines(""), np.arange(16, 512, 32))
    assert_array_equal(lines("--scale 2 --translate 0,0,1"), np.arange(40, 512, 64))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("a.npy o.npy --rotate nan", "finite"),
        ("a.npy o.npy --rotate 1,2", "--rotate '1,2'"),
        ("a.npy o.npy --rotate 9:1", "LOW:HIGH"),
        ("a.npy o.npy --flip 2@0.001", "--flip"),
        ("a.npy o.npy --flip 0@2", "probability"),
        ("a.npy o.npy --elastic -1,5", "sigma"),
        ("a.npy o.npy --matrix 1,0,0,1", "--matrix"),
        ("a.npy o.npy --size 4x5", "commas"),
        ("a.npy o.npy --size 900000,900000", "memory"),
        ("a.npy o.npy --fill 256", "uint8"),
        ("a.npy o.npy --lens 0.1", "--camera"),
        ("a.npy o.npy --camera 9,9,2,2 --calibrated 640x100", "another shape"),
        ("a.npy o.npy --labels wide.npy", "4x6"),
        ("a.npy o.npy --labels-out l.npy", "--labels-out needs --labels"),
        ("a.npy o.npy --labels-order 0", "--labels-order needs --labels"),
        ("a.npy o.npy --labels-fill 0", "--labels-fill needs --labels"),
        ("a.npy o.npy --rotate 5 --elastic-mode wrap", "--elastic-mode needs --elastic"),
        ("a.npy o.png --float", "name it .npy"),
        ("a.npy o.nii", "NIfTI input"),
        ("a.npy o.tif", "name it .png"),
        ("a.npy link.npy", "is an input"),
        ("a.npy wide.npy --labels wide.npy", "is an input"),
        ("a.npy o.png --preview o.png", "twice"),
        ("rgb.png o.png --order vote", "mix the colours"),
        ("a.npy o.npy --labels rgb.png --labels-order vote", "mix the colours"),
        ("wide.npy o.npy", "--float"),
        ("empty.npy o.npy", "empty"),
        ("line.npy o.npy", "2 or 3 axes"),
        ("cut.npy o.npy", "cut off"),
        ("cut.png o.npy", "cut off"),
        ("spoilt.png o.npy", "damaged"),
        ("missing.png o.npy", "missing.png"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(line, words):
    np.save("a.npy", noise((4, 6), "u1"))
    np.save("wide.npy", np.full((6, 4), 2**40))
    np.save("empty.npy", np.zeros((0, 4)))
    np.save("line.npy", np.zeros(4))
    png_files.save("rgb.png", noise((4, 6, 3), "u1"))
    os.link("a.npy", "link.npy")
    Path("cut.npy").write_bytes(Path("a.npy").read_bytes()[:-1])
    png_files.save("cut.png", noise((9, 9), "u1"))
    png = Path("cut.png").read_bytes()
    Path("cut.png").write_bytes(png[:-30])
    Path("spoilt.png").write_bytes(png[:60] + b"spoilt" + png[66:])
    before = {path: path.read_bytes() for path in Path().iterdir()}
    warp(line).assert_one_message(2, words)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("extension", ["npy", "png"])
def test_a_failed_write_leaves_the_old_files_as_they_were(extension):
    np.save("in.npy", np.zeros((90, 90), "u1"))
    np.save("seg.npy", noise((90, 90), "u2"))
    Path("out.npy").write_text("old")
    outcome = warp(
        f"in.npy out.npy --labels seg.npy --labels-out labels.{extension}",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)),
    )
    outcome.assert_one_message(1, f"labels.{extension}", "too large")
    assert sorted(map(str, Path().iterdir())) == ["in.npy", "out.npy", "seg.npy"]
    assert Path("out.npy").read_text() == "old"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_write_leaves_no_draft(number):
    def drafts():
        return list(Path("out").glob(".*"))

    np.save("in.npy", noise((500, 500), "u2"))
    line = command("warp", "--device=cpu", "-q", "in.npy", "out/a.png", "--count=1000")
    with subprocess.Popen(line, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as run:
        while run.poll() is None and not drafts():
            pass
        run.send_signal(number)
        assert run.wait(PATIENCE) == -number
    assert drafts() == []
