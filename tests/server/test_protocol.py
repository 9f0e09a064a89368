"""The protocol's tensors, as NVIDIA's client sends them."""

import json
from pathlib import Path

import numpy as np
import pytest

import protocol_models
from program import framewell
from protocol_models import TYPES, datatype_of, solid
from serving import serve

triton = pytest.importorskip("tritonclient.http")
Failure = triton.InferenceServerException
either_form = pytest.mark.parametrize("binary", [False, True], ids=["json", "binary"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="module")
def client(folder):
    models = [f"--model={path}" for path in protocol_models.write_all(folder)]
    with serve(*models) as server, triton.InferenceServerClient(server.address, concurrency=4) as c:
        yield c


def given(name, array, binary=True):
    made = triton.InferInput(name, list(array.shape), datatype_of(array))
    return made.set_data_from_numpy(array, binary)


def call(client, model, inputs, outputs, binary=True, **options):
    result = client.infer(
        model,
        [given(name, array, binary) for name, array in inputs.items()],
        outputs=[triton.InferRequestedOutput(name, binary) for name in outputs],
        **options,
    )
    for output in result.get_response()["outputs"]:
        assert ("data" in output) != binary
    return [result.as_numpy(name) for name in outputs]


def assert_identical(ours, theirs):
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    assert ours.tobytes() == theirs.tobytes()


def awkward(kind):
    """An odd number of values, so that the binary data after them is not aligned."""
    random = np.random.default_rng(1)
    if kind is np.bool_:
        return random.random((1, 7)) < 0.5
    noise = np.frombuffer(random.bytes(8 * 2001), kind)[:2001]
    if np.issubdtype(kind, np.integer):
        limits = np.iinfo(kind)
        return np.concatenate([noise, np.array([limits.min, limits.max], kind)])[None]
    if kind is np.float16:
        noise = np.arange(65536, dtype=np.uint16).view(kind)
    limits = np.finfo(kind)
    edges = [-0.0, np.nan, np.inf, -np.inf, limits.max, limits.smallest_subnormal, 1e4]
    # Its shortest spelling, read as a double, rounds to another float32.
    twice_rounded = np.array([0x15AE43FD], np.uint32).view(np.float32).astype(kind)
    return np.concatenate([noise[~np.isnan(noise)], np.array(edges, kind), twice_rounded])[None]


def test_the_server_describes_itself(client):
    assert client.is_server_live()
    assert client.is_server_ready()
    metadata = client.get_server_metadata()
    assert metadata["name"] == "framewell"
    assert metadata["version"] in framewell("--version").out
    assert {"binary_tensor_data", "model_repository"} <= set(metadata["extensions"])


@pytest.mark.parametrize("version", ["", "1"])
def test_a_model_describes_itself(client, version):
    assert client.is_model_ready("adder", version)
    assert client.get_model_metadata("adder", version) == {
        "name": "adder",
        "versions": ["1"],
        "platform": "onnx_onnxv1",
        "inputs": [{"name": "x", "datatype": "FP32", "shape": [-1, 2]}],
        "outputs": [{"name": "y", "datatype": "FP32", "shape": [-1, 2]}],
    }
    x = np.ones((1, 2), np.float32)
    response = client.infer("adder", [given("x", x)], version, request_id='a "é"').get_response()
    assert [response[key] for key in ("model_name", "model_version", "id")] == [
        "adder",
        "1",
        'a "é"',
    ]


@pytest.mark.parametrize(("name", "version"), [("absent", ""), ("adder", "2")])
def test_other_models_and_versions_are_not_found(client, name, version):
    assert not client.is_model_ready(name, version)
    for ask in (client.get_model_metadata, client.get_model_config):
        with pytest.raises(Failure, match=rf"\[404\].*'{version or name}'"):
            ask(name, version)


def test_the_config_has_what_an_image_client_reads(client):
    config = client.get_model_config("detector")
    [image], [output] = config["input"], config["output"]
    assert config["max_batch_size"] == 1
    assert client.get_model_config("meter")["max_batch_size"] == 8
    assert (image["format"], image["dims"]) == ("FORMAT_NCHW", [3, 32, 32])
    assert (output["data_type"], output["dims"]) == ("TYPE_FP32", [7, 21])
    assert client.get_model_config("meter8")["input"][0]["format"] == "FORMAT_NHWC"
    assert client.get_model_config("scalar")["max_batch_size"] == 0


def test_the_outputs_are_those_of_the_infer_command(meter, device):
    where = f"--device={device}"
    images = np.random.default_rng(2).normal(size=(11, 3, 32, 32)).astype(np.float32)
    np.save("images.npy", images)
    framewell("infer", meter, where, "--input=images=images.npy", "--out=.").succeeded()
    with (
        serve("-m", meter, where) as server,
        triton.InferenceServerClient(server.address) as client,
    ):
        for binary in (False, True):
            [colour] = call(client, "meter", {"images": images}, ["colour"], binary)
            assert_identical(colour, np.load("colour.npy"))


@either_form
def test_a_trained_model_agrees_with_the_infer_command(data, binary):
    model = data / "models/ppocr_cls.onnx"
    x = np.random.default_rng(3).normal(size=(2, 3, 48, 192)).astype(np.float32)
    np.save("x.npy", x)
    arguments = ("infer", model, "--input=x=x.npy", "--out=.", "--json")
    [output] = framewell(*arguments).succeeded().lines[0]["outputs"]
    with serve("--model", model) as server, triton.InferenceServerClient(server.address) as client:
        [ours] = call(client, model.stem, {"x": x}, [output["name"]], binary)
    assert_identical(ours, np.load(Path(output["file"])))


@pytest.mark.parametrize("form", ["json", "binary", "mixed"])
def test_every_value_of_every_type_comes_back(client, form):
    sent = {name: awkward(kind) for name, kind in TYPES.items()}
    binary = {
        name: form == "binary" or (form == "mixed" and i % 2 == 0) for i, name in enumerate(sent)
    }
    inputs = [given(name, sent[name], binary[name]) for name in reversed(sent)]
    flipped = form == "mixed"
    outputs = [triton.InferRequestedOutput(f"out_{n}", binary[n] != flipped) for n in sent]
    result = client.infer("mirror", inputs, outputs=outputs)
    for name, array in sent.items():
        assert_identical(result.as_numpy(f"out_{name}"), array)


@either_form
def test_scalars_and_empty_and_open_shapes(client, binary):
    cubes = [("cube", shape) for shape in [(2, 3, 4), (1, 5, 1), (2, 0, 3)]]
    for model, shape in [("scalar", ()), *cubes]:
        x = np.array(np.random.default_rng(4).normal(size=shape), np.float32)
        [y] = call(client, model, {"x": x}, ["y"], binary)
        assert_identical(y, np.array(-x))


def test_outputs_come_as_they_were_asked_for(client):
    inputs = [given(name, np.ones((1, 2), kind)) for name, kind in TYPES.items()]
    everything = client.infer("mirror", inputs).get_response()["outputs"]
    assert [each["name"] for each in everything] == [f"out_{name}" for name in TYPES]
    assert all("binary_data_size" in each["parameters"] for each in everything)
    wanted = [triton.InferRequestedOutput(name) for name in ("out_INT8", "out_BOOL")]
    some = client.infer("mirror", inputs, outputs=wanted).get_response()["outputs"]
    assert [each["name"] for each in some] == ["out_INT8", "out_BOOL"]


@either_form
@pytest.mark.parametrize("coding", ["gzip", "deflate"])
def test_compressed_requests(client, binary, coding):
    x = np.arange(400, dtype=np.float32).reshape(-1, 2)
    codings = {"request_compression_algorithm": coding, "response_compression_algorithm": coding}
    assert_identical(*call(client, "adder", {"x": x}, ["y"], binary, **codings), x + 1)


def test_requests_in_flight_together_each_get_their_own_answer(client):
    sent = [np.full((rows, 2), rows, np.float32) for rows in range(1, 13)]
    pending = [client.async_infer("adder", [given("x", x)]) for x in sent]
    for x, request in zip(sent, pending, strict=True):
        assert_identical(request.get_result().as_numpy("y"), x + 1)


@either_form
def test_classification(client, binary):
    def classes(model, name, array, output, count):
        wanted = [triton.InferRequestedOutput(output, binary, count)]
        strings = client.infer(model, [given(name, array)], outputs=wanted).as_numpy(output)
        return strings.astype(str).tolist()

    frames = solid((1, 4, 2), (8, 8, 0))
    best = [["4:1:green", "2:2:blue"], ["8:0:red", "8:1:green"]]
    images = frames.transpose(0, 3, 1, 2).astype(np.float32)
    assert classes("classifier", "images", images, "colour", 2) == best
    assert classes("classifier", "frames", frames, "colour", 2) == best
    x = np.array([[np.nan, -2.5]], np.float32)
    assert classes("adder", "x", x, "y", 2**63) == [["-1.5:1", "nan:0"]]
    assert classes("scalar", "x", np.array(2, np.float32), "y", 1) == ["-2:0"]


@either_form
def test_frames_give_labels_as_bytes(client, binary):
    frames = {"frames": solid((1, 3, 2), (9, 8, 0))}
    options = {"parameters": {"top_k": 1}}
    labels, classes = call(client, "classifier", frames, ["labels", "classes"], binary, **options)
    assert labels.astype(str).tolist() == [["green"], ["red"]]
    assert classes.tolist() == [[1], [0]]


def test_any_priority_and_timeout_are_taken(client):
    x = np.ones((1, 2), np.float32)
    for options in [
        {"priority": 1},
        {"priority": 2**64 - 1},
        {"timeout": 2**64 - 1},
        {"timeout": 0},
    ]:
        assert_identical(*call(client, "adder", {"x": x}, ["y"], **options), x + 1)
    with pytest.raises(Failure, match=r"\[504\].*deadline"):
        call(client, "adder", {"x": np.ones((100_000, 2), np.float32)}, ["y"], timeout=1)


def test_what_is_not_supported_says_so(client):
    x = given("x", np.ones((1, 2), np.float32))
    shared_input = triton.InferInput("x", [1, 2], "FP32").set_shared_memory("region", 8)
    shared_output = triton.InferRequestedOutput("y")
    shared_output.set_shared_memory("region", 8)
    for words, attempt in [
        ("sequences", lambda: client.infer("adder", [x], sequence_id=7, sequence_start=True)),
        ("shared memory", lambda: client.infer("adder", [shared_input])),
        ("shared memory", lambda: client.infer("adder", [x], outputs=[shared_output])),
        ("shared memory", lambda: client.register_system_shared_memory("region", "/key", 8)),
        ("shared memory", client.get_cuda_shared_memory_status),
        ("override 'config'", lambda: client.load_model("adder", config=json.dumps({}))),
        ("override 'file:1/a'", lambda: client.load_model("adder", files={"file:1/a": b"a"})),
    ]:
        with pytest.raises(Failure, match=rf"\[400\].*{words}"):
            attempt()


def test_the_repository(client):
    def state():
        return {each["name"]: each["state"] for each in client.get_model_repository_index()}["cube"]

    client.unload_model("cube")
    assert state() == "UNAVAILABLE"
    assert not client.is_model_ready("cube")
    client.load_model("cube")
    assert state() == "READY"
    assert client.is_model_ready("cube")
