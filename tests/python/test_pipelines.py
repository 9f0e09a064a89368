import os
from pathlib import Path

import numpy as np
import pytest

import framewell as fw
import media

SQUARE = np.full((32, 32, 3), 50, np.uint8)


def luma(frame):
    return int(np.asarray(frame.planes[0])[0, 0])


def test_pipelines_share_a_loaded_engine(cpu, detector, video):
    engine = cpu.load(detector)
    pipelines = [fw.Pipeline(cpu, {"pets": engine}, video) for _ in range(2)]
    for pipeline in pipelines:
        with pipeline:
            assert [result["pets"].labels for result in pipeline] == [["cat", "dog"]] * 12
    assert engine.stats().answered == 24
    with fw.Runtime("cpu") as other, pytest.raises(ValueError, match="of another runtime"):
        fw.Pipeline(other, {"pets": engine}, video)


def test_a_source_iterates_over_its_frames(cpu, video):
    with cpu.open(video) as source:
        pictures = list(source)
        assert (source.info.frame_rate, source.read()) == (10, None)
    assert [(p.index, luma(p.frame)) for p in pictures] == [(n, 16 + n) for n in range(12)]
    assert (pictures[5].time, repr(pictures[5].frame)) == (0.5, "<Frame 128x64 i420 on cpu>")
    with pytest.raises(TypeError, match="to_rgb"):
        np.asarray(pictures[0].frame)


def test_written_pictures_read_back_under_any_name(cpu):
    odd = os.fsdecode(b"caf\xe9 \xe2\x82\xac.png")
    Path("folder").mkdir()
    fw.write_image(Path("folder", odd), SQUARE)
    [picture] = cpu.open("folder")
    assert picture.file == odd
    assert np.array_equal(cpu.to_rgb(picture.frame), SQUARE)

    with fw.VideoWriter("out.mp4", 5) as writer:
        for _ in range(3):
            writer.write(SQUARE)
    assert [picture.time for picture in cpu.open("out.mp4")] == pytest.approx([0, 0.2, 0.4])


def test_iteration_gives_every_frame_of_each_file_in_order(runtime, detector, video):
    news = []
    sources = {"all": video, "few": fw.SourceSpec(location=video, frames=3)}
    with fw.Pipeline(
        runtime,
        {"pets": {"path": detector, "max_batch": 2}},
        sources,
        on_open=lambda name, info: news.append((name, info.frame_rate)),
        on_end=lambda name: news.append((name, "end")),
    ) as pipeline:
        for result in pipeline:
            news.append((result.source, result.index))
            assert result["pets"].labels == ["cat", "dog"]
        cameras = {camera.name: camera.traffic.answered for camera in runtime.health().cameras}
    for name, count in [("all", 12), ("few", 3)]:
        assert [what for source, what in news if source == name] == [10, *range(count), "end"]
        assert cameras[name] == count


def test_a_cascade_with_tracks_on_fed_frames(cpu, detector, meter):
    stages = [
        fw.StageSpec(model="pets", classes=["cat", 1], track={"memory": 5}),
        fw.StageSpec(model="fur", from_stage="pets", from_classes="dog", once_per_track=True),
    ]
    pipeline = fw.Pipeline(cpu, {"pets": detector, "fur": meter}, {"hand": None}, stages)
    for turn in range(2):
        frame = SQUARE.copy()
        assert pipeline.feed("hand", frame, time=turn)
        frame[:] = 0
        result = pipeline.read()
        pets = result["pets"]
        assert (result.time, pets.tracks.tolist(), pets.parts[0]) == (turn, [1, 2], {})
        assert pets.parts[1]["fur"].outputs["colour"].tolist() == [pytest.approx([50] * 3)]
        assert pets.parts[1]["fur"].repeated == (turn == 1)
    with pytest.raises(TimeoutError):
        pipeline.read(timeout=0.01)
    assert pipeline.engine("pets").stats().answered == 2
    pipeline.stop()
    assert (pipeline.feed("hand", SQUARE), list(pipeline)) == (False, [])


def test_the_loop_may_change_the_sources_or_leave(cpu, detector, video):
    with fw.Pipeline(cpu, {"pets": detector}) as pipeline:
        pipeline.add_source(video, name="first", loop=True)
        seen = []
        for result in pipeline:
            seen.append((result.source, result.index))
            if seen[-1] == ("first", 20):
                pipeline.add_source(video, name="second")
                pipeline.remove_source("first")
        for name in ["first", "second"]:
            indices = [index for source, index in seen if source == name]
            assert indices == list(range(max(12, len(indices))))
        pipeline.add_source(video, name="third", loop=True)
        assert next(pipeline).source == "third"
    assert (
        next(fw.Pipeline(cpu, {"pets": detector}, [{"location": video, "loop": True}])).index == 0
    )


def test_a_source_that_never_opens_does_not_pass_silently(cpu, detector, video):
    pipeline = fw.Pipeline(cpu, {"pets": detector}, ["none.mp4", video])
    assert [next(pipeline).index for _ in range(12)] == list(range(12))
    with pytest.raises(FileNotFoundError, match=r"none\.mp4"):
        next(pipeline)

    errors = {}
    assert not list(fw.Pipeline(cpu, {"pets": detector}, "none.mp4", on_error=errors.__setitem__))
    assert isinstance(errors["none.mp4"], fw.SourceNotFoundError)


def test_mistakes_in_a_spec_are_named(cpu, detector):
    with pytest.raises(ValueError, match="did you mean 'pets'"):
        fw.Pipeline(cpu, {"pets": detector}, stages=[{"model": "pest"}])
    with pytest.raises(TypeError, match="no option 'fps'"):
        fw.Pipeline(cpu, {"pets": detector}, [{"location": "a.mp4", "fps": 5}])
    with pytest.raises(TypeError, match="no option 'on_result'"):
        fw.Pipeline(cpu, {"pets": detector}, on_result=print)


def test_a_pipeline_file_gives_its_defaults_to_more_sources(detector, video):
    Path("site.toml").write_text(
        '[runtime]\ndevice = "cpu"\n[models]\npets = "detector.onnx"\n'
        '[source_defaults]\nframes = 2\n[stages.pets]\nclasses = ["dog"]\n'
    )
    with fw.Pipeline.from_file("site.toml", video) as pipeline:
        assert [result["pets"].labels for result in pipeline] == [["dog"]] * 2
    assert pipeline.runtime.closed


def test_a_clip_holds_the_frames_that_the_model_saw(runtime, detector):
    video = media.write_video(Path("video.y4m"), 6)
    clips = []
    source = fw.SourceSpec(location=video, name="door", replay={"budget_bytes": 8 << 20})
    rule = fw.ClipRule(stage="pets", classes="dog", folder="clips", after=10)
    models = {"pets": fw.ModelSpec(path=detector, max_batch=2)}
    list(fw.Pipeline(runtime, models, [source], clips=[rule], on_clip=clips.append))
    [clip] = clips
    assert (clip.source, clip.error, clip.frames, clip.path.parent.name) == (
        "door",
        None,
        6,
        "clips",
    )
    saved = fw.PackReader(fw.Packer(runtime, gpu=-1), clip.path)
    assert [luma(picture.frame) for picture in saved] == list(range(16, 22))


def test_closing_writes_a_clip_that_was_asked_for(cpu, detector):
    clips = []
    sources = {"hand": fw.SourceSpec(replay={"budget_bytes": 8 << 20})}
    with fw.Pipeline(cpu, {"pets": detector}, sources, on_clip=clips.append) as pipeline:
        pipeline.feed("hand", SQUARE)
        number = pipeline.save_clip("hand", pipeline.read().time, name="alarm")
        assert cpu.health().cameras[0].replay.clips_lost == 0
    assert [(clip.id, clip.name, clip.frames) for clip in clips] == [(number, "alarm", 1)]
    assert np.array_equal(next(cpu.open(clips[0].path)).frame, SQUARE)


def test_a_spec_outside_a_list_is_named(cpu, detector, video):
    with pytest.raises(TypeError, match="SourceSpec goes in a list"):
        fw.Pipeline(cpu, {"pets": detector}, fw.SourceSpec(location=video, name="door"))
    with pytest.raises(TypeError, match="StageSpec goes in a list"):
        fw.Pipeline(cpu, {"pets": detector}, video, fw.StageSpec(model="pets"))


def test_a_result_tells_which_stages_it_has(cpu, detector, video):
    result = next(fw.Pipeline(cpu, {"pets": detector}, video))
    assert (list(result), "pets" in result, "cars" in result) == (["pets"], True, False)
