import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from packing import FRAME_BYTES, RAW, ffmpeg, frames, pack, saved, through, unpack, y4m
from program import command, run

needs_programs = pytest.mark.skipif(
    not all(shutil.which(program) for program in ("ffmpeg", "lz4", "zstd")),
    reason="needs ffmpeg, lz4 and zstd on PATH, as ./dev test has them",
)


@pytest.mark.parametrize("codec", ["frame", "lz4", "zstd"])
def test_raw_frames_come_back_byte_for_byte(codec: str, device: str) -> None:
    # More than one batch holds.
    raw = saved('-é "1".yuv', b"".join(frames(1100)))
    flags = ["--device", device, "--json", "--"]
    tuning = "--key-interval=300" if codec == "frame" else "--chunk-size=4K"
    packing = pack(*RAW, "--codec", codec, tuning, "--verify", *flags, raw, "new/a.fwp")
    [packed] = packing.succeeded().lines
    [unpacked] = unpack(*flags, "new/a.fwp", "back.yuv").succeeded().lines
    assert Path("back.yuv").read_bytes() == raw.read_bytes()
    size = Path("new/a.fwp").stat().st_size
    expected = {"codec": codec, "frames": 1100, "width": 33, "height": 17, "format": "i420"}
    expected |= {"unpacked_bytes": 1100 * FRAME_BYTES, "packed_bytes": size}
    for report in (packed, unpacked):
        assert report.items() >= expected.items()
        assert report["ratio"] == pytest.approx(1100 * FRAME_BYTES / size, abs=1e-4)
        assert report["codec_ms"] > 0
        assert report["disk_ms"] > 0
        if codec == "frame":
            assert report["device"].startswith(device)
            assert (report["transfer_ms"] > 0) == (device == "cuda")
    assert packed["input"] == raw.name
    assert packed["verify_ms"] > 0


def test_every_device_writes_the_same_file(device: str) -> None:
    raw = saved("a.raw", b"".join(frames(5, 300 * 70 * 2)))
    flags = ("--size=300x70", "--format=bayer_rggb16le", "--bits=12", "--key-interval=3")
    pack(raw, "cpu.fwp", *flags).succeeded()
    pack(raw, "other.fwp", *flags, "--device", device).succeeded()
    assert Path("other.fwp").read_bytes() == Path("cpu.fwp").read_bytes()
    # Words that do not keep to their 12 bits are kept too.
    assert "300x70 bayer_rggb16 (12 bits)" in unpack("other.fwp", "back", "--device", device).out
    assert Path("back").read_bytes() == raw.read_bytes()


@pytest.mark.parametrize(
    ("fields", "size"),
    [
        ("W5 H3", 27),
        ("C420paldv H3 W5 F30000:1001 It A128:117 XCOLORRANGE=FULL XNOTE=é", 27),
        ("W5 H3 F0:0 XYSCSS=422", 33),
        ("W5 H3 C444p10", 90),
        ("W5 H3 C420p12", 54),
        ("W5 H3 Cmono", 15),
    ],
)
def test_y4m_comes_back_byte_for_byte_through_pipes(fields: str, size: int) -> None:
    first, second, third = frames(3, size)
    video = y4m(fields, [first]) + b"FRAME Itpp XA=1\n" + second + b"FRAME\n" + third
    assert through(through(video, "pack", "--key-interval=9"), "unpack") == video


def test_the_name_of_the_output_chooses_its_form() -> None:
    pack(saved("a.y4m", y4m("W33 H17", frames(2))), "a.fwp", "--codec=lz4").succeeded()
    unpack("a.fwp", "a.YUV").succeeded()
    assert Path("a.YUV").read_bytes() == b"".join(frames(2))
    unpack("a.fwp", "a.mp4").assert_one_message(2, ".mp4", ".y4m or .yuv")

    pack("a.YUV", "b.fwp", "--size=33x17", "--fps=30000/1001").succeeded()
    unpack("b.fwp", "b.y4m").succeeded()
    fields = "W33 H17 F30000:1001 Ip A0:0 C420jpeg XCOLORRANGE=LIMITED"
    assert Path("b.y4m").read_bytes() == y4m(fields, frames(2))


def test_a_first_line_that_does_not_fit_the_frames_is_not_believed() -> None:
    def head_of(file: bytes) -> bytes:
        return file[: file.index(b"FWFR")]

    other = through(y4m("W2 H2", [bytes(6)]), "pack")
    raw = through(b"".join(frames(2)), "pack", *RAW)
    records = raw[len(head_of(raw)) : raw.rindex(b"FWIX") - 8]
    unpack(saved("a.fwp", head_of(other) + records), "a.y4m").assert_one_message(1, "index")
    fields = "W33 H17 F25:1 Ip A0:0 C420jpeg XCOLORRANGE=LIMITED"
    assert Path("a.y4m").read_bytes() == y4m(fields, frames(2))


def test_bytes_that_y4m_has_no_place_for_are_not_dropped_in_silence() -> None:
    raw, note = through(frames(1)[0], "pack", *RAW), through(b"a note", "pack", "--codec=lz4")
    records = raw[raw.index(b"FWFR") : raw.rindex(b"FWIX") - 8]
    records += note[note.index(b"\x57\x2a\x4d\x18") : note.rindex(b"FWIX") - 8]
    assert "6 B of other data" in unpack(saved("a.fwp", records), "a.y4m").succeeded().err
    assert Path("a.y4m").read_bytes().endswith(b"FRAME\n" + frames(1)[0])


@pytest.mark.parametrize(("name", "kind"), [("nv12", np.uint8), ("p010", np.uint16)])
def test_interleaved_chroma_is_parted_for_y4m(name: str, kind: type) -> None:
    samples = (np.arange(12) * 1027).astype(kind)
    packed = through(samples.tobytes(), "pack", "--size=4x2", "--format", name)
    planes = samples[[*range(8), 8, 10, 9, 11]].tobytes()
    assert through(packed, "unpack", "--as=y4m").endswith(b"\nFRAME\n" + planes)


@pytest.mark.parametrize("size", [0, 1, 33, 5 << 20])
def test_any_file_comes_back(size: int, device: str) -> None:
    data = saved("a.ts", np.random.default_rng(size).bytes(size))
    pack(data, "a.fwp", "--codec=lz4", "--verify", "--device", device).succeeded()
    assert Path("a.fwp").stat().st_size <= size * 1.01 + 256
    unpack("a.fwp", "b.ts", "--device", device).succeeded()
    assert Path("b.ts").read_bytes() == data.read_bytes()


@needs_programs
@pytest.mark.parametrize("codec", ["lz4", "zstd"])
def test_the_stock_commands_read_ours_and_we_read_theirs(codec: str, device: str) -> None:
    video = saved("a.y4m", y4m("W33 H17", frames(3)))
    pack(video, "a.fwp", "--codec", codec, "--device", device).succeeded()
    assert subprocess.check_output([codec, "-dc", "a.fwp"]) == video.read_bytes()

    theirs = subprocess.check_output([codec, "-c", video])
    assert through(theirs * 2, "unpack") == video.read_bytes() * 2
    unpack(saved("cut", theirs[:-9]), "b.y4m").assert_one_message(2, "cut: ")
    assert not Path("b.y4m").exists()

    pack(video, "frames.fwp").succeeded()
    assert subprocess.run([codec, "-d", "frames.fwp", "-c"], check=False).returncode != 0


@needs_programs
def test_a_video_gives_the_same_frames_and_results(meter: Path, device: str) -> None:
    tags = "-colorspace bt709 -color_range pc"
    ffmpeg(f"-f lavfi -i testsrc2=size=66x50:rate=7 -frames:v 5 -c:v ffv1 {tags} a.mkv")
    pack("a.mkv", "a.fwp", "--key-interval=3", "--device", device).succeeded()
    unpack("a.fwp", "a.y4m").succeeded()
    assert (
        Path("a.y4m").read_bytes().endswith(ffmpeg("-i a.mkv -f yuv4mpegpipe -").split(b"\n", 1)[1])
    )

    lines = run(meter, "--device", device, "a.mkv", "a.fwp").succeeded().lines
    original, packed = (
        [line | {"source": ""} for line in lines if line["source"] == name]
        for name in ("a.mkv", "a.fwp")
    )
    assert len(original) == 5
    assert packed == original


@needs_programs
def test_a_video_that_would_lose_samples_is_refused() -> None:
    ffmpeg("-f lavfi -i testsrc2=size=32x16 -frames:v 1 -c:v ffv1 -pix_fmt yuva420p a.mkv")
    pack("a.mkv", "a.fwp").assert_one_message(2, "alpha", "--bytes")
    pack("a.mkv", "a.fwp", "--codec=zstd", "--bytes").succeeded()
    unpack("a.fwp", "b.mkv").succeeded()
    assert Path("b.mkv").read_bytes() == Path("a.mkv").read_bytes()


def test_compare_gives_the_ratios_that_packing_gives(device: str) -> None:
    raw = saved("a.yuv", b"".join(frames(40)))
    flags = (*RAW, "--json", "--device", device)
    rows = pack(raw, "--compare", *flags).succeeded().lines[0]["compare"]
    choices = [(row["codec"], row["key_interval"]) for row in rows]
    assert choices == [("frame", 1), ("frame", 30), ("lz4", 1), ("zstd", 1)]
    assert all(row["pack_ms"] > 0 and row["unpack_ms"] > 0 for row in rows)
    assert rows[1]["ratio"] > rows[0]["ratio"] > 1
    [report] = pack(raw, "a.fwp", "--key-interval=30", *flags).succeeded().lines
    head_and_index = 48 + (48 + 8 * 40)
    assert report["packed_bytes"] == rows[1]["packed_bytes"] + head_and_index

    table = pack(saved("notes.txt", b"note " * 99), "--compare").succeeded().out
    assert [line.split()[0] for line in table.splitlines()[2:]] == ["lz4", "zstd"]


def test_memory_does_not_grow_with_the_file() -> None:
    def peaks(mebibytes: int) -> list[int]:
        os.truncate(saved("zeros", b""), mebibytes << 20)
        found = []
        for words in ("pack zeros a.fwp --codec=lz4", "unpack a.fwp /dev/null"):
            arguments = command(*words.split(), "--device=cpu", "-q")
            _, status, usage = os.wait4(os.posix_spawn(arguments[0], arguments, os.environ), 0)
            assert status == 0
            found.append(usage.ru_maxrss >> 10)
        return found

    for small, large in zip(peaks(48), peaks(240), strict=True):
        assert large < small + 48
