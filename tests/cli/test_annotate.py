import os
from pathlib import Path

import numpy as np
import pytest

import media
import small_models
from program import read_until, run, started


def files_in(folder: str) -> list[str]:
    return sorted(str(p.relative_to(folder)) for p in Path(folder).rglob("*") if p.is_file())


def pixels(picture: str) -> np.ndarray:
    model = small_models.colour_meter(Path("reader.onnx"), side="side")
    options = (
        "--head raw --size 128x64 --resize stretch --scale 1 --mean 0 --std 1 --save-input read"
    )
    run(model, *options.split(), picture).succeeded()
    return np.load(f"read/{Path(picture).stem}.npy")[0].transpose(1, 2, 0).round()


def test_a_box_and_its_label_are_drawn_where_they_belong(
    detector: Path, photo: Path, device: str
) -> None:
    options = [f"--device={device}", "--max-batch=1", "--conf=0.6", "--annotate=drawn"]
    run(detector, *options, photo).succeeded()
    picture = pixels("drawn/photo.png")
    expected = np.zeros((64, 128), bool)
    expected[16:48, 16:48] = True
    expected[17:47, 17:47] = False
    tag = np.s_[6:16, 16 : 16 + len("cat 0.90") * 6 + 1]
    expected[tag] = True
    assert np.array_equal((picture != [10, 20, 30]).any(axis=2), expected)
    assert 0.1 < (picture[tag] == 0).all(axis=2).mean() < 0.4


def test_each_source_gets_files_of_its_own(detector: Path, video: Path, photo: Path) -> None:
    for name in ("album/a.png", "album/a.PNG", "other/photo.png"):
        media.write_png(Path(name))
    sources = [video, video, photo, "other/photo.png", "album/"]
    run(detector, "--annotate=new/drawn", "--save-input=seen", "--frames=2", *sources).succeeded()
    stills = ["album/a-2", "album/a", "photo-2", "photo"]
    assert files_in("new/drawn") == [f"{s}.png" for s in stills] + ["video-2.mp4", "video.mp4"]
    frames = ["video-2/000000", "video-2/000001", "video/000000", "video/000001"]
    assert files_in("seen") == [f"{name}.npy" for name in stills + frames]


def test_a_folder_that_loops_writes_the_same_files_again(detector: Path) -> None:
    for name in ("album/a.png", "album/a.PNG"):
        media.write_png(Path(name))
    run(detector, "--annotate=drawn", "--loop", "--frames=5", "album/").succeeded()
    assert files_in("drawn") == ["album/a-2.png", "album/a.png"]


def test_the_video_has_every_frame_at_its_time(detector: Path, video: Path) -> None:
    run(detector, "--annotate=drawn", video).succeeded()
    lines = run(detector, "drawn/video.mp4").succeeded().lines
    assert [line["time"] for line in lines] == pytest.approx(np.arange(12) / 10)
    assert {(line["width"], line["height"]) for line in lines} == {(128, 64)}


@pytest.mark.parametrize("folder", [".", "album", "linked"])
def test_an_input_is_never_written_over(detector: Path, photo: Path, folder: str) -> None:
    inputs = [photo, media.write_png(Path("album/photo.png"))]
    Path("linked/album").mkdir(parents=True)
    Path("linked/photo.png").hardlink_to(photo)
    Path("linked/album/photo.png").symlink_to(photo.absolute())
    before, known = photo.read_bytes(), files_in(".")
    run(detector, "--annotate", folder, photo, "album").succeeded()
    assert [path.read_bytes() for path in inputs] == [before, before]
    assert len(files_in(".")) == len(known) + 2


def many_copies(photo: Path) -> list[Path]:
    """Enough sources that the first has its result before a later one opens."""
    return [photo] * 400


def test_a_folder_does_not_gain_the_files_of_its_own_run(detector: Path, photo: Path) -> None:
    media.write_png(Path("album/own.png"))
    copies = many_copies(photo)
    lines = run(detector, "--annotate=album", *copies, "album").succeeded().lines
    assert len(lines) == len(copies) + 1
    assert files_in("album/album") == ["own.png"]


@pytest.mark.parametrize("missing", ["drawn/photo.png", "drawn"])
def test_a_missing_source_is_not_made_by_its_own_run(
    detector: Path, photo: Path, missing: str
) -> None:
    copies = many_copies(photo)
    outcome = run(detector, "--annotate=drawn", *copies, missing)
    assert outcome.status == 1
    assert [f"{missing}: " in error for error in outcome.errors] == [True]
    assert len(outcome.lines) == len(files_in("drawn")) == len(copies)


def test_files_do_not_wait_for_a_pipe_to_open(detector: Path, photo: Path) -> None:
    os.mkfifo("pipe")
    with started("--model", detector, "--annotate=drawn", "pipe", photo) as process:
        read_until(process.stdout, "photo.png")
        assert files_in("drawn") == ["photo.png"]
