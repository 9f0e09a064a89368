import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from warping import noise, warp

nibabel = pytest.importorskip("nibabel")

OBLIQUE = nibabel.affines.from_matvec(
    nibabel.eulerangles.euler2mat(0.3, 0.1, -0.2) * [-1, 2, 4], [10, 20, 30]
)


def save(name, array, kind=nibabel.Nifti1Image, order="<", scaling=(None, None)):
    header = kind.header_class(endianness=order)
    header.set_data_dtype(array.dtype)
    header["descrip"] = b"kept"
    header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"this too"))
    image = kind(array, OBLIQUE, header)
    image.set_qform(OBLIQUE, "scanner")
    image.header.set_slope_inter(*scaling)
    nibabel.save(image, name)


def values(name):
    return nibabel.load(name, mmap=False).get_fdata()


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize("order", "<>")
def test_the_identity_gives_the_same_file(kind, order):
    array = noise((4, 5, 6))
    array[1, 2, 3] = np.nan
    save("in.nii", array, kind, order)
    warp("in.nii out.nii.gz --order 0").succeeded()
    assert gzip.decompress(Path("out.nii.gz").read_bytes()) == Path("in.nii").read_bytes()


def test_a_real_big_endian_scan_keeps_its_header(data, device):
    Path("in.nii").write_bytes((data / "media/anatomical.nii").read_bytes())
    warp("in.nii out.nii --flip 0 --translate 0,4,0", device).succeeded()
    assert Path("out.nii").read_bytes()[:352] == Path("in.nii").read_bytes()[:352]
    assert_array_equal(values("out.nii")[:, 2:], values("in.nii")[::-1, :-2])


def test_one_angle_turns_each_slice_rigidly_in_every_volume():
    series = noise((9, 9, 3, 2, 2), "i2")
    save("in.nii.gz", series)
    warp("in.nii.gz out.nii --rotate 90").succeeded()
    # Voxels are twice as long along j, so every second one along i comes from a whole voxel.
    assert_array_equal(values("out.nii")[::2, 2:7], np.rot90(series[::2, 2:7]))


def test_a_single_slice_is_an_image():
    save("in.nii", np.ones((20, 20, 1), "u1"))
    warp("in.nii out.nii --elastic 4,10").succeeded()
    assert_array_equal(values("out.nii")[3:-3, 3:-3], np.ones((14, 14, 1)))


@pytest.mark.parametrize("out", ["out.nii", "out.nii --float", "out.npy"])
def test_scaled_values_and_their_fill_mean_what_they_did(out):
    save("in.nii", noise((4, 5, 6), "i2"), scaling=(0.5, -1024))
    warp(f"in.nii {out} --translate 1,0,0 --fill -1000").succeeded()
    actual = np.load(out) if out == "out.npy" else values("out.nii")
    expected = np.pad(values("in.nii")[:-1], [(1, 0), (0, 0), (0, 0)], constant_values=-1000)
    assert_array_equal(actual, expected)


def test_cutting_and_stretching_leave_things_where_they_are_in_the_scanner():
    def world_x(affine, shape):
        return np.tensordot(affine[0], [*np.indices(shape), np.ones(shape)], 1)

    save("in.nii", world_x(OBLIQUE, (13, 12, 11)))
    save("seg.nii.gz", noise((13, 12, 11), "u1"))
    warp(
        "in.nii out.nii --labels seg.nii.gz --size 8,9,6 --resize 5,20,6 --size 3,9,4+1,2,0"
    ).succeeded()
    for name in ("out.nii", "out-labels.nii.gz"):
        image = nibabel.load(name)
        for affine in (image.get_sform(), image.get_qform()):
            assert_allclose(world_x(affine, (3, 9, 4)), values("out.nii"), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "spoil", "words"),
    [
        ("a.nii", lambda good: good[:-1], "cut off"),
        ("a.nii", lambda good: good[:200], "cut off"),
        ("a.nii", lambda good: b"text" + good, "not a NIfTI"),
        ("a.nii.gz", lambda good: gzip.compress(good)[:-4], "cut off"),
        ("a.nii.gz", lambda good: gzip.compress(good)[:-8] + bytes(8), "damaged"),
        ("a.nii", lambda good: good[:40] + struct.pack("<h", 9) + good[42:], "9 axes"),
        ("a.nii", lambda good: good[:42] + struct.pack("<h", -4) + good[44:], "side of -4"),
        ("a.nii", lambda good: good[:40] + b"\7\0" + b"\xff\x7f" * 7 + good[56:], "memory"),
        ("a.nii", lambda good: good[:70] + struct.pack("<h", 32) + good[72:], "COMPLEX64"),
        ("a.nii", lambda good: good[:108] + struct.pack("<f", np.nan) + good[112:], "at nan"),
    ],
)
def test_a_damaged_file_is_refused(name, spoil, words):
    save("good.nii", noise((4, 5, 6)))
    Path(name).write_bytes(spoil(Path("good.nii").read_bytes()))
    warp(f"{name} out.nii").assert_one_message(2, name, words)
    assert not Path("out.nii").exists()


def test_labels_that_lie_elsewhere_than_their_image_are_pointed_out():
    labels = noise((4, 5, 6), "u1")
    save("in.nii", labels)
    for affine, warned in ((OBLIQUE, False), (OBLIQUE * [-1, 1, 1, 1], True)):
        nibabel.save(nibabel.Nifti2Image(labels, affine), "seg.nii")
        assert ("elsewhere" in warp("in.nii out.nii --labels seg.nii").succeeded().err) == warned
