"""The replay buffer and its clips, through `framewell run`."""

import resource
import signal
from pathlib import Path

import numpy as np
import pytest

import media
from program import finish, framewell, read_until, run, started

SITE = """
[models]
animals = "../detector.onnx"

[sources."../door.1"]
location = "../video.y4m"
replay = 3
replay_key_interval = 1

[stages.animals]

[clips.dogs]
classes = ["dog"]
conf = 0.4
"""


def without_source(lines):
    return {line["frame"]: line | {"source": None} for line in lines}


@pytest.mark.parametrize("memory", ["gpu", "pinned"])
def test_a_clip_gives_the_detections_of_the_live_run(data: Path, device: str, memory: str) -> None:
    model = data / "models/coco_detector.onnx"
    flags = [f"--device={device}", "--max-batch=1", "--json"]
    live = run(
        model, data / "media/people.mp4", *flags, "--max-fps=6",
        "--replay=4", f"--replay-memory={memory}", "--replay-key-interval=4",
        "--clip-classes=person", "--clip-conf=0.6", "--clip-before=1", "--clip-after=1",
        "--frames=45",
    ).succeeded()  # fmt: skip
    [clip] = live.summary["clips"]
    seen = without_source(live.lines)
    again = without_source(run(model, clip["path"], *flags).succeeded().lines)
    assert again == {frame: line for frame, line in seen.items() if line["time"] >= clip["start"]}

    def sees_person(line) -> bool:
        return any(box["label"] == "person" and box["score"] > 0.6 for box in line["detections"])

    alarm = next(line["time"] for line in live.lines if sees_person(line))
    assert alarm - 1.7 < clip["start"] <= alarm - 0.8
    replay = live.summary["sources"][0]["replay"]
    assert (replay["packed"], replay["missed"], replay["clips_saved"]) == (45, 0, 1)
    assert (replay["gpu_ms"] > 0) == (device == "cuda")
    [kind] = [a["kind"] for a in live.summary["memory"]["accounts"] if a["purpose"] == "replay"]
    assert kind == (memory if device == "cuda" else "host")


def test_a_clip_of_a_bayer_camera_does_too(data: Path, device: str) -> None:
    model = data / "models/coco_detector.onnx"
    flags = [f"--device={device}", "--max-batch=1"]
    run(
        model, data / "media/astronaut.png", "--save-input=.", "--scale=1", "--order=rgb"
    ).succeeded()
    rgb = np.load("astronaut.npy")[0]
    rows, columns = np.indices(rgb.shape[1:])
    mosaic = (rgb[rows % 2 + columns % 2, rows, columns] * 16).astype("<u2")
    Path("raw").write_bytes(b"".join(np.roll(mosaic, 2 * i, 1).tobytes() for i in range(8)))
    layout = [f"--size={rgb.shape[2]}x{rgb.shape[1]}", "--format=bayer_rggb16", "--bits=12"]
    framewell("pack", "raw", "sensor.fwp", *layout, "--device=cpu").succeeded()

    camera = ["sensor.fwp", "--realtime", "--loop", "--frames=10"]
    live = run(model, *camera, "--replay=600", "--clip-classes=person", *flags).succeeded()
    assert all(line["detections"][0]["label"] == "person" for line in live.lines)
    [clip] = Path("clips").iterdir()
    assert without_source(run(model, clip, *flags).lines) == without_source(live.lines)


def test_a_rule_in_a_file_saves_beside_that_file(detector: Path, video: Path) -> None:
    Path("site").mkdir()
    Path("site/site.toml").write_text(SITE)
    outcome = framewell("run", "site/site.toml").succeeded()
    [clip] = Path("site/clips").iterdir()
    assert clip.name.startswith("door-1_dogs_")
    assert f"saved {clip}: 12 frames from 0.00 to 1.10 s" in outcome.err
    assert "12 frames packed" in outcome.err
    assert "1 clip saved" in outcome.err

    framewell("run", "site/site.toml", "--clips=other", "--clip-split=0.5").succeeded()
    assert [len(run(detector, part).lines) for part in sorted(Path("other").iterdir())] == [5, 5, 2]


def test_a_signal_saves_a_cameras_clip_without_its_password(detector: Path) -> None:
    with media.camera() as address:
        camera = f"http://admin:secret@{address}/live"
        flags = ["--replay=2", "--clip-after=0.5", "--out=-"]
        with started("--model", detector, camera, *flags) as process:
            first = read_until(process.stdout, "frame")
            process.send_signal(signal.SIGUSR1)
            while not list(Path().glob("clips/*.fwp")):
                first += process.stdout.readline()
            process.terminate()
            outcome = finish(process, first).succeeded()
    [clip] = Path("clips").iterdir()
    assert b"secret" not in clip.name.encode() + clip.read_bytes() + outcome.err.encode()
    again = without_source(run(detector, clip).succeeded().lines)
    assert again
    assert again.items() <= without_source(outcome.lines).items()


def test_a_budget_that_holds_less_than_the_length_says_so_once(detector: Path) -> None:
    noise = np.random.default_rng(1).bytes
    frames = b"".join(b"FRAME\n" + noise(64 * 64) for _ in range(40))
    Path("noise.y4m").write_bytes(b"YUV4MPEG2 W64 H64 F10:1 Cmono\n" + frames)
    for seconds, warnings in [(3, 1), (0.5, 0)]:
        outcome = run(detector, "noise.y4m", f"--replay={seconds}", "--replay-budget=64KiB")
        assert outcome.succeeded().err.count("noise.y4m: the replay budget holds 1.") == warnings


def test_a_full_disk_loses_only_the_clip(detector: Path, video: Path) -> None:
    def fill_disk() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))

    outcome = run(detector, video, "--clip-conf=0.5", "--json", preexec_fn=fill_disk)
    assert (outcome.status, len(outcome.lines), list(Path("clips").iterdir())) == (1, 12, [])
    [message] = outcome.errors
    assert "video.y4m: clip 1 is lost" in message
    assert outcome.summary["sources"][0]["replay"]["clips_lost"] == 1


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--clips=here"], "--clips needs a replay buffer"),
        (["--clip-classes=cow"], "--clip-classes: the model has no class 'cow'"),
        (["--replay=2", "--clip-before=3"], "raise --replay"),
        (["--replay-budget=512"], "with its unit"),
    ],
)
def test_mistakes_are_refused(detector: Path, video: Path, flags: list[str], words: str) -> None:
    run(detector, video, *flags).assert_one_message(2, words)
