"""Times the frame codec beside nvCOMP on a GPU, or beside FFV1 on one CPU thread."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

PHOTO_COPIES = 340
CPU_COPIES = 100


@dataclass(frozen=True)
class Footage:
    """Raw I420 frames."""

    name: str
    path: Path
    width: int
    height: int
    least_ratio: float

    @property
    def frame_bytes(self) -> int:
        return self.width * self.height * 3 // 2


def ffmpeg_ms(*arguments: object) -> float:
    """Runs FFmpeg, and returns its time in user mode, which leaves out reading and writing."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    subprocess.run(["ffmpeg", "-v", "error", "-nostdin", "-y", *map(str, arguments)], check=True)
    return (resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before) * 1000


def decoded(source: Path, folder: Path, name: str, copies: int, least_ratio: float) -> Footage:
    path = folder / f"{name}.yuv"
    plain = ["-noautorotate", "-i", source.resolve(), "-an", "-pix_fmt", "yuv420p"]
    ffmpeg_ms(*plain, "-frames:v", 1, path.with_suffix(".y4m"))
    _, width, height, *_ = path.with_suffix(".y4m").read_bytes().split(b" ", 3)
    ffmpeg_ms(*plain, "-fps_mode", "passthrough", "-f", "rawvideo", path)
    path.write_bytes(path.read_bytes() * copies)
    return Footage(name, path, int(width[1:]), int(height[1:]), least_ratio)


def own_figures(program: Path, device: str, footage: Footage, *more: str) -> dict[str, float]:
    command = [program, device, footage.path, footage.width, footage.height, *more]
    output = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout
    figures: dict[str, float] = json.loads(output)
    return figures | {"ratio": figures["bytes"] / figures["packed_bytes"]}


def report(footage: Footage, codec: str, ratio: float, pack_ms: float, unpack_ms: float) -> None:
    pack, unpack = (footage.path.stat().st_size / ms / 1e6 for ms in (pack_ms, unpack_ms))
    print(f"{footage.name:6}{codec:28} ratio {ratio:5.2f} {pack:8.3f} + {unpack:8.3f} GB/s")


def judge(name: str, value: float, least: float) -> bool:
    print(f"  {'met' if value >= least else 'MISSED':7}{name}: {value:.2f}, for {least} or more")
    return value >= least


def beside_nvcomp(program: Path, footage: Footage) -> list[bool]:
    import nvcomp_peer

    data = footage.path.read_bytes()
    peers = {codec: nvcomp_peer.measure(codec, data) for codec in nvcomp_peer.CODECS}
    for codec, peer in peers.items():
        report(footage, f"nvCOMP {codec}", peer.ratio, peer.pack_ms, peer.unpack_ms)
        one = nvcomp_peer.measure(codec, data[: footage.frame_bytes])
        print(f"{'':8}one frame: {one.pack_ms:.3f} + {one.unpack_ms:.3f} ms")
    own = own_figures(program, "cuda", footage)
    report(footage, "Framewell", own["ratio"], own["pack_ms"], own["unpack_ms"])
    print(f"{'':8}one frame: {own['pack_one_ms']:.3f} + {own['unpack_one_ms']:.3f} ms")
    report(
        footage, "  by the caller's clock", own["ratio"], own["pack_wall_ms"], own["unpack_wall_ms"]
    )
    print(f"{'':8}one frame: {own['pack_one_wall_ms']:.3f} + {own['unpack_one_wall_ms']:.3f} ms")
    ratio = judge("ratio", own["ratio"], footage.least_ratio)
    if footage.name == "photo":
        return [
            ratio,
            judge("packing over Zstandard's", peers["zstd"].pack_ms / own["pack_ms"], 25),
            judge("unpacking over Zstandard's", peers["zstd"].unpack_ms / own["unpack_ms"], 6),
        ]
    predicted = own_figures(program, "cuda", footage, "predict")
    report(footage, "  predicted", predicted["ratio"], predicted["pack_ms"], predicted["unpack_ms"])
    return [
        ratio,
        judge("0.1 ms over one frame's packing", 0.1 / own["pack_one_ms"], 1),
        judge("0.1 ms over one frame's unpacking", 0.1 / own["unpack_one_ms"], 1),
    ]


def beside_ffv1(program: Path, footage: Footage) -> list[bool]:
    packed, back = footage.path.with_suffix(".mkv"), footage.path.with_suffix(".back")
    raw = ["-f", "rawvideo", "-s", f"{footage.width}x{footage.height}", "-i", footage.path]
    pack_ms = ffmpeg_ms(*raw, "-threads", 1, "-c:v", "ffv1", "-g", 1, packed)
    unpack_ms = ffmpeg_ms("-threads", 1, "-i", packed, "-f", "rawvideo", back)
    if back.read_bytes() != footage.path.read_bytes():
        raise RuntimeError("FFV1 did not give back the frames")
    report(footage, "FFV1", back.stat().st_size / packed.stat().st_size, pack_ms, unpack_ms)
    own = own_figures(program, "cpu", footage)
    report(footage, "Framewell", own["ratio"], own["pack_ms"], own["unpack_ms"])
    return [
        judge("ratio", own["ratio"], footage.least_ratio),
        judge("packing over FFV1's", pack_ms / own["pack_ms"], 1),
        judge("unpacking over FFV1's", unpack_ms / own["unpack_ms"], 1),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cuda", "cpu"])
    parser.add_argument("photo", type=Path, help="Kodak's kodim03")
    parser.add_argument("phone", type=Path, help="the 1080p video of forensics-samples-files")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="the build's programs")
    arguments = parser.parse_args()
    on_gpu = arguments.device == "cuda"
    compare = beside_nvcomp if on_gpu else beside_ffv1
    program = arguments.bin.resolve() / "bench_codec"
    with tempfile.TemporaryDirectory() as name:
        copies = PHOTO_COPIES if on_gpu else CPU_COPIES
        photo = decoded(arguments.photo, Path(name), "photo", copies, 2.4)
        phone = decoded(arguments.phone, Path(name), "phone", 1, 6.0)
        met = compare(program, photo) + compare(program, phone)
    sys.exit(0 if all(met) else "a target was missed")


if __name__ == "__main__":
    main()
