import io
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from onnx import helper

import small_models
from program import Outcome, framewell
from small_models import node, tensor

TYPES = "float16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64 bool"


def infer(model: Path, *arguments: object) -> Outcome:
    return framewell("infer", model, "--out=out", *arguments)


def npy_bytes(array: np.ndarray, version: tuple[int, int] = (1, 0)) -> bytes:
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def with_shape(shape: str) -> bytes:
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header


@pytest.mark.parametrize("kind", TYPES.split())
def test_every_type_in_every_layout_comes_back_the_same(kind: str) -> None:
    array = np.random.default_rng(1).uniform(0, 100, (2, 3, 5)).round(-1).astype(kind)
    element = helper.np_dtype_to_tensor_dtype(array.dtype)
    model = small_models.unary(Path("m.onnx"), "Identity", ["N", 3, "w"], element)
    big_endian = array.astype(array.dtype.newbyteorder(">"))
    for major, stored in enumerate([array, big_endian, np.asfortranarray(big_endian)], 1):
        Path("x.npy").write_bytes(npy_bytes(stored, (major, 0)))
        assert infer(model, "--input=x.npy").succeeded().out == f"y: {kind} 2x3x5 in out/y.npy\n"
        np.testing.assert_array_equal(np.load("out/y.npy"), array, strict=True)


@pytest.mark.parametrize("shape", [(), (1,), (4,)])
def test_scalars_and_vectors(shape: tuple[int, ...]) -> None:
    np.save("x.npy", np.full(shape, 4, np.float32))
    infer(small_models.unary(Path("m.onnx"), "Sqrt", shape), "--input=x=x.npy").succeeded()
    np.testing.assert_array_equal(np.load("out/y.npy"), np.full(shape, 2, np.float32), strict=True)


def test_rows_go_through_a_batch_1_export(device: str) -> None:
    rows = np.random.default_rng(2).normal(size=(3, 8, 4, 4)).astype(np.float32)
    np.save("x.npy", rows)
    model = small_models.unary(Path("m.onnx"), "Relu", [1, 8, 4, 4])
    infer(model, "--input=x.npy", f"--device={device}", "--max-batch=2").succeeded()
    np.testing.assert_allclose(np.load("out/y.npy"), rows.clip(0), rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize(("rows", "max_batch"), [(1, 1), (3, 3), (100, 32)])
def test_the_data_sets_the_largest_batch(rows: int, max_batch: int) -> None:
    np.save("x.npy", np.ones((rows, 4), np.float32))
    model = small_models.unary(Path("m.onnx"), "Relu", ["N", 4])
    [report] = infer(model, "--input=x.npy", "--json").succeeded().lines
    assert report["max_batch"] == max_batch
    assert report["outputs"][0]["shape"] == [rows, 4]


def test_outputs_get_safe_names_and_replace_neither_each_other_nor_an_input() -> None:
    names = ["../up", "a/b", "a_b", "in", "z" * 300, "new\nline"]
    nodes = [node("Sub", "a=1 b", names[0])]
    nodes += [helper.make_node("Add", [old, "b"], [new]) for old, new in pairwise(names)]
    inputs = [tensor("a=1", [1]), tensor("b", [1])]
    model = small_models.save(Path("m.onnx"), nodes, inputs, [tensor(n, [1]) for n in names])
    Path("out").mkdir()
    np.save("a=.npy", np.float32([11]))
    np.save("out/in.npy", np.float32([1]))

    outcome = infer(model, "--input=a=1=a=.npy", "--input", "b=out/in.npy", "--json")
    files = {output["name"]: output["file"] for output in outcome.succeeded().lines[0]["outputs"]}
    assert [np.load(files[name]).item() for name in names] == [10, 11, 12, 13, 14, 15]
    assert all(Path(file).parent == Path("out") and file.isprintable() for file in files.values())
    assert (files["a_b"], files["a/b"]) == ("out/a_b.npy", "out/a_b-2.npy")
    assert np.load("out/in.npy") == 1


GOOD = npy_bytes(np.ones((1, 4), np.float32))
BAD_FILES = {
    "not a .npy file": b"",
    ".npz archive": b"PK\3\4" + bytes(40),
    "cut off within its header": GOOD[:40],
    "should be 16 bytes, and is 15": GOOD[:-1],
    "version 4": GOOD[:6] + b"\4" + GOOD[7:],
    "claims 4294967295 bytes": b"\x93NUMPY\2\0\xff\xff\xff\xff",
    "limit of 2 GiB": with_shape("(1000000, 1000000)"),
    "too many elements": with_shape(f"({2**62}, {2**62})"),
    "9 axes": with_shape(str((1,) * 9)),
    "header is damaged": with_shape("(-1, 4)"),
    "save it again": with_shape("(1, 4"),
    "'<c8' is not supported": npy_bytes(np.ones((1, 4), np.complex64)),
    "'|O' is not supported": npy_bytes(np.array([None])),
    "records": npy_bytes(np.ones(1, [("a", "f4")])),
    "astype('float32')": npy_bytes(np.ones((1, 4))),
    "shape ?x4, not 1x5": npy_bytes(np.ones((1, 5), np.float32)),
    "shape ?x4, not 4": npy_bytes(np.ones(4, np.float32)),
    "[0,4]": npy_bytes(np.ones((0, 4), np.float32)),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_array(cause: str) -> None:
    Path("x.npy").write_bytes(BAD_FILES[cause])
    model = small_models.unary(Path("m.onnx"), "Relu", ["N", 4])
    infer(model, "--input=x.npy").assert_one_message(2, cause)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ([], "add --input x=FILE.npy"),
        (["z=x.npy"], "no input 'z'; it takes 'x'"),
        (["x.npy", "x=x.npy"], "given twice"),
        (["x=none.npy"], "none.npy: No such file"),
        (["x=."], "Is a directory"),
    ],
)
def test_a_bad_list_of_inputs(inputs: list[str], cause: str) -> None:
    Path("x.npy").write_bytes(GOOD)
    model = small_models.unary(Path("m.onnx"), "Relu", ["N", 4])
    infer(model, *(f"--input={text}" for text in inputs)).assert_one_message(2, cause)
