import ctypes
import pickle
import weakref

import numpy as np
import pytest

import framewell as fw
from framewell._layouts import LAYOUTS
from scripts import Foreign

RANDOM = np.random.default_rng(1)
RGB = RANDOM.integers(0, 256, (6, 10, 3), np.uint8)
TYPES = ["bool", "float16", "float32", "float64"]
TYPES += [f"{sign}int{bits}" for sign in ["", "u"] for bits in [8, 16, 32, 64]]


class BeforeVersions(Foreign):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


def address(array):
    return array.__array_interface__["data"][0]


@pytest.mark.parametrize("wrap", [np.asarray, memoryview, Foreign, BeforeVersions])
def test_arrays_pass_both_ways_with_no_copy(wrap):
    for dtype in TYPES:
        whole = RANDOM.integers(0, 2, (4, 6, 8)).astype(dtype)
        for array in [whole, whole.T, whole[::-1, 1::2], whole[0, 0, 0, ...]]:
            tensor = fw.Tensor(wrap(array))
            assert (tensor.dtype, tensor.shape, tensor.device) == (dtype, array.shape, "cpu")
            consumers = [tensor, BeforeVersions(tensor)]
            for back in [np.asarray(tensor), *map(np.from_dlpack, consumers)]:
                assert (address(back), back.strides) == (address(array), array.strides)
                assert back.dtype == dtype


@pytest.mark.parametrize("wrap", [np.asarray, Foreign])
def test_read_only_arrays_stay_so(cpu, wrap):
    array = np.ones((2, 2), np.float32)
    array.flags.writeable = False
    tensor = fw.Tensor(wrap(array))
    assert not np.from_dlpack(tensor).flags.writeable
    assert not np.asarray(tensor).flags.writeable
    assert np.from_dlpack(tensor, copy=True).flags.writeable
    with pytest.raises(ValueError, match="writable"):
        fw.Warper(cpu).warp(fw.Transform(), array.copy(), out=wrap(array))


def test_the_capsule_is_of_the_version_that_was_asked_for():
    name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
        ("PyCapsule_GetName", ctypes.pythonapi)
    )
    tensor = fw.Tensor(RGB)
    assert name(tensor.__dlpack__()) == name(tensor.__dlpack__(max_version=(0, 8))) == b"dltensor"
    assert name(tensor.__dlpack__(max_version=(2, 0))) == b"dltensor_versioned"
    with pytest.raises(BufferError, match="lies on cpu"):
        tensor.__dlpack__(dl_device=(2, 0))


@pytest.mark.parametrize("wrap", [np.asarray, Foreign, BeforeVersions])
def test_the_last_holder_frees_the_array(wrap):
    array = RGB.copy()
    alive = weakref.ref(array)
    tensor = fw.Tensor(wrap(array))
    holders = [tensor.__dlpack__(), np.from_dlpack(tensor), fw.Frame(tensor)]
    del array, tensor
    while holders:
        assert alive() is not None
        del holders[0]
    assert alive() is None


def test_awkward_arrays_are_the_same_as_plain_ones(cpu):
    plain = RANDOM.random((5, 7), np.float32)
    in_records = np.zeros((5, 7), [("tag", "u1"), ("value", "f4")])
    in_records["value"] = plain
    warper, flip = fw.Warper(cpu), fw.Transform([fw.Flip(1)])
    for array in [plain.astype(">f4"), np.asfortranarray(plain), in_records["value"]]:
        assert np.array_equal(warper.warp(flip, array), plain[:, ::-1])
    with pytest.raises(ValueError, match="byte order"):
        warper.warp(flip, plain, out=plain.astype(">f4"))


@pytest.mark.parametrize("wrong", [[1, 2], "a.png", np.zeros(2, complex), np.array(["a"])])
def test_what_is_no_array_is_refused(wrong):
    with pytest.raises(TypeError, match="array"):
        fw.Tensor(wrong)


def test_a_frame_shares_rows_with_any_pitch():
    for pixels in [RGB, RGB[::-1], RGB[1:5:2, 2:7]]:
        back = np.asarray(fw.Frame(pixels))
        assert (address(back), back.strides) == (address(pixels), pixels.strides)
        assert not back.flags.writeable


def test_the_usual_ways_to_hold_a_picture_agree(cpu):
    with_alpha = np.dstack([RGB, RGB[..., :1]])
    for picture in [
        RGB,
        np.asfortranarray(RGB),
        np.ascontiguousarray(RGB.transpose(2, 0, 1)),
        with_alpha,
        with_alpha[..., :3],
        np.float32(RGB) / 255,
        np.uint16(RGB) * 257,
        fw.Frame(RGB[..., ::-1], "bgr"),
        fw.Frame(np.rot90(RGB), rotation=90),
        fw.Frame(RGB[:, ::-1], mirrored=True),
        pickle.loads(pickle.dumps(fw.Frame(np.rot90(RGB), rotation=90))),
    ]:
        shown = cpu.to_rgb(picture)
        assert np.array_equal(shown, RGB)
        assert shown.flags.writeable
        assert not np.shares_memory(shown, RGB)
    assert repr(fw.Frame(RGB, rotation=90)) == "<Frame 6x10 rgb on cpu>"


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_is_the_librarys(cpu, name):
    layout = LAYOUTS[name]
    shapes = layout.shapes(5, 7)
    planes = [RANDOM.integers(0, 256, shape).astype(layout.dtype) for shape in shapes]
    packer = fw.Packer(cpu, threads=1)
    record = packer.pack(fw.Frame(planes, name), codec="lz4")
    assert packer.describe(record).unpacked_bytes == sum(plane.nbytes for plane in planes)
    assert all(map(np.array_equal, packer.unpack(record).planes, planes))


@pytest.mark.parametrize(("name", "rows"), [("nv12", 9), ("i420", 9), ("i422", 12), ("i444", 18)])
def test_yuv_may_be_one_array_as_in_opencv(name, rows):
    padded = RANDOM.integers(0, 256, (rows, 16), np.uint8)
    for pixels in [padded, padded[:, :10], padded[::-1], padded[:, ::2]]:
        frame = fw.Frame(pixels, name)
        assert (frame.height, frame.width) == (6, pixels.shape[1])
        assert np.array_equal(np.hstack([np.ravel(p) for p in frame.planes]), pixels.ravel())


@pytest.mark.parametrize(
    ("pixels", "name", "words"),
    [
        (np.zeros((2, 3, 8, 8), np.float32), None, "infer_all"),
        (np.zeros((8, 8, 3)), None, "float64"),
        (np.zeros((0, 8), np.uint8), None, "no pixels"),
        (RGB, "rgba", r"\(6, 10, 4\)"),
        (RGB, "yuv", "no format 'yuv'"),
        (RGB[..., 0], "rgb", r"\(6, 10, 3\)"),
        (np.zeros((7, 4), np.uint8), "nv12", "do not divide"),
        ([RGB[..., 0], RGB[:2, :5, :2]], "nv12", r"\(3, 5, 2\)"),
        ([RGB[..., 0]] * 2, "i420", "3 planes, not 2"),
    ],
)
def test_an_array_that_does_not_fit_its_format_is_refused(pixels, name, words):
    with pytest.raises(fw.InvalidArgumentError, match=words):
        fw.Frame(pixels, name)


def test_a_frame_cannot_be_made_larger_than_its_array():
    with pytest.raises(TypeError, match="size"):
        fw.Frame(RGB, height=1000)


def test_a_call_lets_go_of_its_buffers_when_it_returns(cpu):
    packer = fw.Packer(cpu, threads=1)
    record = packer.pack(RGB)
    with fw.PackWriter(packer, "a.fwp") as writer:
        for call, contents in [
            (packer.describe, record),
            (packer.unpack, record),
            (writer.write_record, record),
            (packer.pack, b"bytes"),
        ]:
            buffer = bytearray(contents)
            call(buffer)
            buffer.clear()  # It raises while anything holds the memory.
    for call in [cpu.to_rgb, cpu.upload, lambda pixels: fw.write_image("a.png", pixels)]:
        pixels = RGB.copy()
        alive = weakref.ref(pixels)
        call(pixels)
        del pixels
        assert alive() is None


def test_no_copy_is_made_where_none_is_allowed():
    tensor = fw.Tensor(RGB)
    assert address(tensor.__array__(np.uint8, copy=False)) == address(RGB)
    with pytest.raises(ValueError, match="needs a copy"):
        tensor.__array__(np.float32, copy=False)
