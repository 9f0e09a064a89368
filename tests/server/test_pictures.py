"""POST /api/models/NAME/picture."""

import gzip
import random
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import small_models
from program import framewell, run
from serving import eventually, serve

MAX_PIXELS = 9000 * 9000
DETECT = "/api/models/detector/picture"
MEASURE = "/api/models/meter/picture"
NAMES = ["cat", "dog", "tabby, tabby cat"]
TURNED = b"\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6" + bytes(6)


def png(width, height, depth, kind, rows, *chunks):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, depth, kind, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
        for body in [header, *chunks, b"IDAT" + zlib.compress(rows, 1), b"IEND"]
    )


def noise_png(depth, kind, channels, *chunks):
    rows = np.random.default_rng(1).integers(0, 256, (24, 1 + 5 * depth * channels), np.uint8)
    rows[:, 0] = 0
    return png(40, 24, depth, kind, rows.tobytes(), *chunks)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Models, and pictures of several kinds."""
    made = tmp_path_factory.mktemp("pictures")
    small_models.detector(made / "detector.onnx", names=NAMES)
    small_models.colour_meter(made / "meter.onnx", head="raw")
    small_models.unary(made / "relu.onnx", "Relu", ["N", 4])
    pictures = made / "pictures"
    pictures.mkdir()
    (pictures / "rgb.png").write_bytes(noise_png(8, 2, 3))
    (pictures / "deep.png").write_bytes(noise_png(16, 6, 4))
    (pictures / "grey.png").write_bytes(noise_png(1, 0, 1))
    palette = b"PLTE" + bytes(range(100, 148)), b"tRNS\0\x80"
    (pictures / "palette.png").write_bytes(noise_png(4, 3, 1, *palette))
    copy = "--device=cpu", "--matrix=1,0,0,0,1,0"
    framewell("warp", pictures / "rgb.png", pictures / "plain.jpg", *copy).succeeded()
    # Turning a picture keeps its mean colour, so this one has other pixels.
    (made / "other.png").write_bytes(noise_png(8, 0, 1))
    framewell("warp", made / "other.png", pictures / "turned.jpg", *copy).succeeded()
    jpeg = (pictures / "turned.jpg").read_bytes()
    (pictures / "turned.jpg").write_bytes(jpeg[:2] + TURNED + jpeg[2:])
    return made


@pytest.fixture(scope="module")
def jpeg(folder):
    return (folder / "pictures/plain.jpg").read_bytes()


@pytest.fixture(scope="module")
def server(folder):
    models = [f"--model={folder / name}.onnx" for name in ["detector", "meter", "relu"]]
    with serve(*models, f"--max-pixels={MAX_PIXELS}") as started:
        yield started


def answer_in(line):
    return {key: line[key] for key in line.keys() - {"source", "file", "frame", "time"}}


def test_results_equal_those_of_run(folder, device):
    options = [f"--device={device}", "--max-batch=1"]
    lines = run(folder / "meter.onnx", *options, folder / "pictures").succeeded().lines
    colours = np.round([line["outputs"]["colour"]["data"] for line in lines], 4)
    assert len(np.unique(colours, axis=0)) == 6
    with serve("--model", folder / "meter.onnx", *options) as started:
        for line in lines:
            picture = (folder / "pictures" / line["file"]).read_bytes()
            assert started.post(MEASURE, picture).json() == answer_in(line), line["file"]


def test_thresholds_mean_what_the_flags_do(server, folder):
    picture = folder / "pictures/turned.jpg"
    [line] = run(folder / "detector.onnx", "--conf=0.6", "--iou=0.9", picture).succeeded().lines
    assert (line["width"], line["height"], len(line["detections"])) == (24, 40, 2)
    assert server.post(f"{DETECT}?conf=0.6&iou=0.9", picture.read_bytes()).json() == answer_in(line)


def test_the_servers_thresholds_are_the_defaults(folder, jpeg):
    with serve("--model", folder / "detector.onnx", "--conf=0.6") as started:
        assert len(started.post(DETECT, jpeg).json()["detections"]) == 1
        assert len(started.post(f"{DETECT}?conf=0.3", jpeg).json()["detections"]) == 2


@pytest.mark.parametrize(
    ("query", "labels"),
    [
        ("", ["cat", "dog"]),
        ("classes=dog", ["dog"]),
        ("classes=0", ["cat"]),
        ("classes=1,cat", ["cat", "dog"]),
        ("classes=tabby,%20tabby%20cat&classes=dog", ["dog"]),
        ("max_detections=1&priority=-1", ["cat"]),
    ],
)
def test_a_query_picks_what_is_reported(server, jpeg, query, labels):
    found = server.post(f"{DETECT}?{query}", jpeg).json()["detections"]
    assert [each["label"] for each in found] == labels


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        (f"{DETECT}?conf=2", 400, "conf=2"),
        (f"{DETECT}?conf=nan", 400, "conf=nan"),
        (f"{DETECT}?cnof=0.5", 400, "'conf'"),
        (f"{DETECT}?conf=0.5&conf=0.6", 400, "conf is given twice"),
        (f"{DETECT}?priority=1", 400, "at most 0"),
        (f"{DETECT}?class=cat", 400, "use classes"),
        (f"{DETECT}?classes=cow", 400, "no class 'cow'"),
        (f"{DETECT}?classes=3", 400, "from 0 to 2"),
        (f"{DETECT}?classes=", 400, "no class ''"),
        (f"{MEASURE}?classes=0", 400, "no classes"),
        ("/api/models/relu/picture", 400, "not an image"),
        ("/api/models/absent/picture", 404, "absent"),
    ],
)
def test_a_bad_query_or_model_is_named(server, jpeg, path, status, words):
    server.post(path, jpeg).assert_refused(status, words)


def test_only_the_bytes_decide_the_format(server, jpeg):
    expected = server.post(MEASURE, jpeg).json()
    for kind in ["application/x-www-form-urlencoded", "image/png", "multipart/form-data"]:
        assert server.post(MEASURE, jpeg, {"Content-Type": kind}).json() == expected
    packed = gzip.compress(jpeg)
    assert server.post(MEASURE, packed, {"Content-Encoding": "gzip"}).json() == expected


def test_a_wrong_body_is_told_what_to_send(server, jpeg):
    form = b'--edge\r\nContent-Disposition: form-data; name="file"\r\n\r\n' + jpeg
    server.post(DETECT, form).assert_refused(415, "multipart", "--data-binary")
    server.post(DETECT, b"").assert_refused(415, "empty", "--data-binary")
    server.post(DETECT, b"P5 1 1 255 a").assert_refused(415, "neither a JPEG nor a PNG")
    # As `curl --data` sends it.
    server.post(DETECT, jpeg.partition(b"\0")[0]).assert_refused(400, "cut off", "--data-binary")
    server.post(DETECT, jpeg[:-9]).assert_refused(400, "cut off")


def test_a_picture_past_the_limit_is_refused_from_its_header(server):
    server.post(DETECT, png(9000, 9001, 8, 0, b"")).assert_refused(413, "9000x9001", "81000000")
    server.post(DETECT, png(9000, 9000, 8, 0, b"")).assert_refused(400, "damaged")


def test_pictures_in_flight_are_bounded_and_give_their_pixels_back(server):
    """The server has room for one of these."""
    huge = png(9000, 9000, 1, 0, bytes(9000 * (1 + 9000 // 8)))

    def refusals():
        with ThreadPoolExecutor(4) as pool:
            answers = list(pool.map(lambda _: server.post(DETECT, huge), range(4)))
        assert {answer.status for answer in answers} in ({200}, {200, 429})
        return [answer for answer in answers if answer.status == 429]

    eventually(refusals)[0].assert_refused(429, "81000000", "try again")
    server.post(DETECT, huge[:-20]).assert_refused(400, "cut off")
    assert server.post(DETECT, huge).json()["width"] == 9000


def test_changed_pictures_get_an_answer_or_a_refusal(server, folder):
    dice = random.Random(1)
    statuses = set()
    for path in sorted(Path(folder, "pictures").iterdir()):
        for _ in range(30):
            picture = bytearray(path.read_bytes())
            picture[dice.randrange(min(len(picture), 400))] = dice.randrange(256)
            statuses.add(server.post(MEASURE, bytes(picture)).status)
    assert {200, 400} <= statuses <= {200, 400, 413, 415}
