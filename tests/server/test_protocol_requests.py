"""Requests that no client would write: odd ones, and malformed ones."""

import json
import random
import re
from pathlib import Path

import numpy as np
import pytest

import protocol_models
from protocol_models import TYPES, arrays, as_binary, as_json, infer, send, solid
from serving import serve

X = np.array([[1, 2], [3, 4]], np.float32)
ABSENT = object()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    models = protocol_models.write_all(tmp_path_factory.mktemp("models"))
    with serve(*(f"--model={path}" for path in models)) as running:
        yield running


def request_with(**changes):
    members = as_json("x", X) | changes
    return {"inputs": [{key: value for key, value in members.items() if value is not ABSENT}]}


def with_data(text):
    return json.dumps(request_with(data="@")).replace('"@"', text).encode()


def mirrored(server, datatype, text):
    inputs = [as_json(name, np.zeros((1, 1), kind)) for name, kind in TYPES.items()]
    inputs[list(TYPES).index(datatype)]["data"] = ["@"]
    return infer(server, "mirror", json.dumps({"inputs": inputs}).replace('"@"', text).encode())


def test_the_servers_metadata_is_also_where_the_specification_has_it(server):
    assert server.get("/v2/").json() == server.get("/v2").json()


def test_data_may_be_flat_or_nested_and_members_in_any_order(server):
    x = np.arange(12, dtype=np.float32).reshape(2, 3, 2)
    for data in (x, x.reshape(2, 6), x.flatten()):
        request = {
            "unknown": [{"data": ["]", {}]}],
            "inputs": [{"data": data.tolist(), "shape": x.shape, "datatype": "FP32", "name": "x"}],
            "id": '"data":[[[[',
            "parameters": {"content_type": "np", "sequence_id": 0},
            "outputs": None,
        }
        answer = infer(server, "cube", json.dumps(request, indent="\t").encode())
        assert answer.headers["Content-Type"] == "application/json"
        assert answer.json()["id"] == request["id"]
        assert arrays(answer)["y"].tolist() == (-x).tolist()


@pytest.mark.parametrize(
    ("datatype", "text", "value"),
    [
        ("FP32", "NaN", "NaN"),
        ("FP32", '"-Infinity"', "-Infinity"),
        ("FP32", "1e-60", 0),
        ("FP64", "1e-999", 0),
        ("FP32", "0.1", 0.1),
        ("FP16", "2049", 2048),
        ("FP16", "2051", 2052),
        ("FP16", "65519", 65504),
    ],
)
def test_numbers_are_rounded_and_the_answer_is_strict_json(server, datatype, text, value):
    outputs = {each["name"]: each for each in mirrored(server, datatype, text).json()["outputs"]}
    assert outputs[f"out_{datatype}"]["data"] == [value]


@pytest.mark.parametrize(
    ("datatype", "text"),
    [
        ("UINT8", "256"),
        ("INT8", "-129"),
        ("UINT64", "-1"),
        ("UINT64", str(2**64)),
        ("INT64", str(2**63)),
        ("INT32", "1.5"),
        ("INT32", "true"),
        ("BOOL", "2"),
        ("FP16", "65520"),
        ("FP32", "1e39"),
        ("FP64", "-1e999"),
        ("FP32", "null"),
        ("FP32", '"1"'),
    ],
)
def test_a_value_that_its_type_cannot_hold(server, datatype, text):
    mirrored(server, datatype, text).assert_refused(400, f"input '{datatype}'", f"'{text}'")


MALFORMED = [
    (b"", "not JSON"),
    (b"[]", "JSON object"),
    (b'{"inputs":[]} x', "not JSON at byte 14"),
    (b'{"inputs":[{"data":[1,2,3,4,5,6]x', "not JSON at byte 32"),
    (b'{"inputs":[]}\0', "NUL"),
    (b'{"id":"\xff"}', "UTF-8"),
    (b'{"id":1e999}', "too large"),
    (b'{"inputs":[{"data":[1,2', "ends within the array"),
    (b"[" * 1_000_000, "nested over 16 deep"),
    (with_data("[" * 100_000 + "]" * 100_000), "nested over 16 deep"),
    (with_data("[1,2,3,4}"), "not JSON"),
    (with_data("[1,2,,4]"), "lacks a value"),
    (with_data("[1,2,3 4]"), "lacks a comma before '4'"),
    ({}, "has no 'inputs'"),
    ({"inputs": {}}, "'inputs' in the request must be an array"),
    ({"inputs": [[1]]}, "an input must be a JSON object"),
    ({"inputs": []}, "'x' is missing"),
    ({"inputs": [as_json("x", X)] * 2}, "input 'x' twice"),
    (request_with(name="z\0"), r"no input 'z\u0000'; it takes 'x' FP32 [-1,2]"),
    (request_with(name=ABSENT), "has no 'name'"),
    (request_with(name=1), "'name' in an input must be a string"),
    (request_with(datatype=ABSENT), "has no 'datatype'"),
    (request_with(datatype="BYTES"), "datatype 'BYTES'"),
    (request_with(datatype="FP64"), "datatype FP32, but FP64"),
    (request_with(shape=ABSENT), "has no 'shape'"),
    (request_with(shape=4), "'shape' in the input 'x' must be an array"),
    (request_with(shape=[[2, 2]]), "flat array"),
    (request_with(shape=[2, 2.5]), "shape of the input 'x' holds '2.5'"),
    (request_with(shape=[-2, -2]), "negative side -2"),
    (request_with(shape=[2**32, 2**32]), "too large"),
    (request_with(shape=[0, 2**62, 2**62]), "too large"),
    (request_with(shape=[2**64, 2]), f"holds '{2**64}'"),
    (request_with(shape=[1] * 9), "9 axes"),
    (request_with(shape=[1, 4]), "[1,4] was given"),
    (request_with(shape=[0, 2], data=[]), "at least 1"),
    (request_with(shape=[2**27, 2]), f"needs {2**28}"),
    (request_with(data=ABSENT), "either 'data' or"),
    (request_with(parameters={"binary_data_size": 16}), "either 'data' or"),
    (request_with(data=1), "'data' in the input 'x' must be an array"),
    (request_with(data=[1.0, 2.0, 3.0]), "3 values, where the shape [2,2] needs 4"),
    (request_with(data=[1, 2, 3, 4, 5]), "more than 4 values"),
    (request_with(data=[[1, 2, 3], [4]]), "more than 2 values"),
    (request_with(data=[[1, 2]] * 3), "more than 2 arrays"),
    (request_with(data=[[1, 2], 3, 4]), "mixes arrays and values"),
    (request_with(data=[1, 2, [3, 4]]), "mixes arrays and values"),
    (request_with(data=[[[1, 2]], [[3, 4]]]), "deeper than its shape"),
    (request_with() | {"id": 1}, "'id' in the request must be a string"),
    (request_with() | {"outputs": [{"name": "z"}]}, "no output 'z'; it gives 'y'"),
    (request_with() | {"outputs": [{"name": "y"}] * 2}, "output 'y' twice"),
    (request_with() | {"outputs": ["y"]}, "an output must be a JSON object"),
    (request_with() | {"parameters": []}, "parameters of the request must be a JSON object"),
    (request_with() | {"parameters": {"priority": -1}}, "'priority'"),
    (request_with() | {"parameters": {"timeout": 0.5}}, "'timeout'"),
    (request_with() | {"parameters": {"binary_data_output": 1}}, "true or false"),
    (request_with() | {"parameters": {"conf": 2}}, "conf"),
    (request_with() | {"parameters": {"top_k": [1]}}, "'top_k'"),
]


@pytest.mark.parametrize(("body", "fault"), MALFORMED, ids=range(len(MALFORMED)))
def test_a_malformed_request_is_told_its_fault(server, body, fault):
    infer(server, "adder", body).assert_refused(400, fault)


def test_malformed_binary_data(server):
    request = {"inputs": [as_binary("x", X)]}
    infer(server, "adder", request, bytes(15)).assert_refused(400, "needs 16 bytes", "15 are left")
    infer(server, "adder", request, bytes(19)).assert_refused(400, "3 bytes", "left over")
    infer(server, "adder", request_with(), b"1").assert_refused(400, "left over")
    for size, fault in [(12, "is 16 bytes"), (2**64 - 1, "is 16 bytes"), (-16, "whole number")]:
        wrong = request_with(data=ABSENT, parameters={"binary_data_size": size})
        infer(server, "adder", wrong, bytes(16)).assert_refused(400, "binary_data_size", fault)

    body = json.dumps(request).encode() + X.tobytes()
    for length in (None, "", "0", "-1", "12x", str(len(body) + 1), str(2**64)):
        headers = {} if length is None else {"Inference-Header-Content-Length": length}
        answer = server.post("/v2/models/adder/infer", body, headers)
        answer.assert_refused(400, "Inference-Header-Content-Length")

    inputs = [as_binary(name, np.zeros((1, 1), kind)) for name, kind in TYPES.items()]
    size = sum(np.dtype(kind).itemsize for kind in TYPES.values())
    infer(server, "mirror", {"inputs": inputs}, b"\2" * size).assert_refused(400, "neither 0 nor 1")


def test_limits_on_what_a_request_may_grow_into(server):
    infer(server, "adder", request_with() | {"id": "a" * 300_000}).assert_refused(413, "256 KiB")
    for shape, fault in [((10**8, 0, 1), "100000000 rows"), ((1, 0, 10**8), "is empty")]:
        send(server, "cube", "x", np.zeros(shape, np.float32)).assert_refused(413, fault)
    send(server, "bytes", "x", np.zeros((2**20 + 1, 1), np.uint8)).assert_refused(413, "rows")
    x = np.zeros((1, 2**20 + 1), np.uint8)
    outputs = [{"name": "y", "parameters": {"classification": x.size}}]
    answer = infer(
        server, "bytes", {"inputs": [as_binary("x", x)], "outputs": outputs}, x.tobytes()
    )
    answer.assert_refused(413, "classification")
    x = np.zeros((1, 2**24 + 1), np.uint8)
    send(server, "bytes", "x", x).assert_refused(413, "JSON", "binary_data_output")
    assert send(server, "bytes", "x", x, binary_data_output=True).body.endswith(x.tobytes())


def test_json_data_takes_little_more_memory_than_its_text(server):
    def peak():
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024

    count = 8_000_000
    request = request_with(datatype="UINT8", shape=[1, count], data="@")
    # Refused at its last value, so that the model's own memory does not count.
    body = json.dumps(request).replace('"@"', "[" + "7," * (count - 1) + "256]").encode()
    before = peak()
    infer(server, "bytes", body).assert_refused(400, "'256'")
    assert peak() - before < 4 * len(body)  # A parser's tree would take 8 times, or more.


def mutated(text, chance):
    pieces = [*(bytes([c]) for c in b'[]{}",:\\-.e0 \0\xff'), b"null", b"1e999", b"9" * 19, b"[]"]
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(text) + 1)
        source = chance.randrange(len(text) + 1)
        piece = chance.choice([b"", chance.choice(pieces), text[source : source + 12]])
        text = text[:at] + piece + text[at + chance.choice([0, 0, 1, 1, 5]) :]
    return text


def test_mutated_requests_are_answered_or_refused(server):
    frames = solid((1, 2, 3), height=2, width=2)
    extras = {
        "id": "a",
        "parameters": {"priority": 2, "conf": 0.5, "classes": "cat,1"},
        "outputs": [{"name": "output0", "parameters": {"classification": 2}}, {"name": "boxes"}],
    }
    seeds = [
        ("adder", request_with(data=X.tolist()), None),
        ("adder", {"inputs": [as_binary("x", X)]}, X.tobytes()),
        ("detector", {"inputs": [as_binary("frames", frames)]} | extras, frames.tobytes()),
    ]
    chance = random.Random(5)
    statuses = set()
    for model, request, binary in seeds * 400:
        text = mutated(json.dumps(request).encode(), chance)
        answer = infer(server, model, text, binary)
        assert answer.status in (200, 400), (text, answer.body)
        assert answer.json(answer.status).keys() & {"outputs", "error"}
        statuses.add(answer.status)
    assert statuses == {200, 400}
    assert arrays(send(server, "adder", "x", X))["y"].tolist() == (X + 1).tolist()
