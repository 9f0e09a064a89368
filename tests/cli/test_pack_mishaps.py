import os
import pty
import resource
import signal
import subprocess
from pathlib import Path

import pytest

from packing import FRAME_BYTES, RAW, files_here, frames, pack, saved, unpack, y4m
from program import PATIENCE, command, run


@pytest.fixture
def clip() -> Path:
    """Six frames, of which the first and the fourth are key frames."""
    pack(saved("a.yuv", b"".join(frames(6))), "a.fwp", *RAW, "--key-interval=3").succeeded()
    return Path("a.fwp")


def test_a_length_that_does_not_fit_is_refused_with_the_arithmetic() -> None:
    data = b"".join(frames(3)) + b"12345"
    words = [f"{len(data)} bytes", f"33x17 i420 has {FRAME_BYTES}", "3 frames and 5 bytes over"]
    pack(saved("a.yuv", data), "a.fwp", *RAW).assert_one_message(2, "a.yuv", *words)
    pack("-", "a.fwp", *RAW, input=data).assert_one_message(2, "standard input", *words)
    assert files_here() == {"a.yuv"}


@pytest.mark.parametrize(
    ("name", "data", "flags", "words"),
    [
        ("a.yuv", b"1234", "", "--size and --format"),
        ("a.txt", b"notes", "", "--codec zstd"),
        ("a.mp4", b"", "", "empty"),
        ("a.raw", b"1234", "--size=2x2", "--format"),
        ("a.raw", b"1234", "--size=2x2 --format=yuyv", "gray8"),
        ("a.raw", b"1234", "--size=2x2 --format=gray --bits=12", "12 bits"),
        ("a.raw", b"1234", "--codec=lz4 --chunk-size=1K", "4K to 4M"),
        ("a.y4m", y4m("W4 H1 C411", [b"123456"]), "", "411"),
        ("a.y4m", y4m("W99999 H1", []), "", "16384"),
        ("a.y4m", y4m("W2 H2", [b"123456"]), "--size=4x4", "holds 2x2 i420"),
        ("a.y4m", y4m("W2 H2", [b"123456", b"12"]), "", "after 1 frame: the next has 2 of its 6"),
        ("a.y4m", y4m("W2 H2", [b"1234567"] * 2), "", "byte 28 does not start"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(
    name: str, data: bytes, flags: str, words: str
) -> None:
    old = saved("old.fwp", b"old")
    pack(saved(name, data), old, *flags.split()).assert_one_message(2, words)
    assert old.read_bytes() == b"old"
    assert files_here() == {name, old.name}


def test_bits_at_the_bottom_of_p010_are_questioned() -> None:
    words = (saved("a.raw", bytes(12)), "a.fwp", "--size=2x2", "--format=p010")
    assert "at the top" in pack(*words, "--bits=10").succeeded().err
    assert pack(*words).succeeded().err == ""


def test_the_input_is_never_written_over(clip: Path) -> None:
    Path("link").symlink_to(clip)
    before = clip.read_bytes()
    unpack(clip, "link").assert_one_message(2, "is the input")
    with clip.open("r+b") as file:
        pack("-", clip, "--codec=lz4", stdin=file).assert_one_message(2, "is the input")
        pack(clip, "-", "--codec=lz4", stdout=file).assert_one_message(2, "is the input")
    assert clip.read_bytes() == before


@pytest.mark.parametrize("name", ["b.bin", "b.MP4", "b.y4m", "b.yuv", "b.png"])
def test_a_second_original_is_not_taken_for_the_output(name: str) -> None:
    first, second = saved("a.bin", b"first"), saved(name, b"second")
    pack(first, second, "--codec=lz4").assert_one_message(2, name, "would be lost")
    assert second.read_bytes() == b"second"

    second.unlink()
    for _ in range(2):
        pack(first, second, "--codec=lz4").succeeded()


def test_a_second_packed_file_is_not_taken_for_the_output() -> None:
    for name in ("a.fwp", "b.fwp"):
        pack(saved("notes", name.encode()), name, "--codec=zstd").succeeded()
    for second in (Path("b.fwp"), saved("b.zst", b"theirs"), saved("b.lz4", b"theirs")):
        before = second.read_bytes()
        unpack("a.fwp", second).assert_one_message(2, second.name, "would be lost")
        assert second.read_bytes() == before


def test_a_full_disk_leaves_the_old_file(clip: Path) -> None:
    def fill_the_disk() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    old = saved("old", b"old")
    pack("a.yuv", old, *RAW, preexec_fn=fill_the_disk).assert_one_message(1, "write to old: ")
    unpack(clip, old, preexec_fn=fill_the_disk).assert_one_message(1, "write to old: ")
    pack("a.yuv", "/dev/full", *RAW).assert_one_message(1, "free some space")
    assert old.read_bytes() == b"old"
    assert files_here() == {"a.yuv", "a.fwp", "old"}


def test_progress_shows_on_a_terminal_and_ctrl_c_leaves_the_old_file() -> None:
    old = saved("old", b"old")
    screen, terminal = pty.openpty()
    words = command("pack", "-", old, "--codec=lz4", "--device=cpu")
    with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        assert process.stdin
        process.stdin.write(bytes(17 << 20))
        shown = b""
        while b"Packing: 16" not in shown:
            shown += os.read(screen, 1000)
        assert len(files_here()) == 2
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT
    os.close(screen)
    assert old.read_bytes() == b"old"
    assert files_here() == {"old"}


def test_a_reader_that_leaves_is_no_error(clip: Path) -> None:
    reader, writer = os.pipe()
    os.close(reader)
    assert unpack(clip, "-", "-q", stdout=writer).succeeded().err == ""
    os.close(writer)


def test_a_cut_file_gives_its_whole_frames_and_then_an_error(clip: Path, detector: Path) -> None:
    data = clip.read_bytes()
    cut = saved("cut.fwp", data[: data.rindex(b"FWFR") + 70])
    unpack(cut, "b.yuv").assert_one_message(1, "cut off or damaged after 5 frames")
    assert Path("b.yuv").read_bytes() == b"".join(frames(5))
    unpack("-", "c.yuv", input=cut.read_bytes()).assert_one_message(1, "standard input is cut off")

    unpack(cut, "a.yuv").assert_one_message(2, "a.yuv was left as it is")
    assert Path("a.yuv").read_bytes() == b"".join(frames(6))

    outcome = run(detector, cut)
    assert (outcome.status, len(outcome.lines)) == (1, 5)
    assert "cut off or damaged after 5 frames" in outcome.errors[0]


def test_a_changed_byte_stops_it_unless_the_rest_is_asked_for(clip: Path, device: str) -> None:
    data = bytearray(clip.read_bytes())
    data[data.index(b"FWFR", data.index(b"FWFR") + 1) + 70] ^= 1
    clip.write_bytes(data)
    unpack(clip, "b.yuv", "--device", device).assert_one_message(2, "record 1", "--salvage")
    assert files_here() == {"a.yuv", "a.fwp"}

    outcome = unpack(clip, "b.yuv", "--salvage", "--json", "--device", device)
    assert (outcome.status, len(outcome.errors), outcome.lines[0]["complete"]) == (1, 2, False)
    assert Path("b.yuv").read_bytes() == b"".join(frames(1) + frames(6)[3:])


@pytest.mark.parametrize("data", [b"", b"some notes"])
def test_what_is_not_packed_is_refused(data: bytes) -> None:
    unpack(saved("a.fwp", data), "b").assert_one_message(2, "a.fwp")
    assert files_here() == {"a.fwp"}
