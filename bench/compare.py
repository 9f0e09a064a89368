"""Times Framewell beside compiled PyTorch on one GPU, and prints a Markdown table.

A network's time is given only if its output agrees with float32 ONNX Runtime's, and input
preparation's only if it agrees with the peer's. Each network row starts from an empty cache,
and gives the seconds that loading every batch size up to its own took, then and again.
"""

import argparse
import functools
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
import torch

import networks
import peers
from accuracy import WrongResultError, checked_error

FRAMES, FRAME_WIDTH, FRAME_HEIGHT = 32, 1920, 1080
COLUMNS = (
    "work",
    "batch",
    "error",
    "Framewell",
    "compiled PyTorch",
    "speed-up",
    "first load",
    "cached",
)


@dataclass
class Measurement:
    framewell_ms: float
    time_peer: Callable[[], float]
    error: float
    load_seconds: tuple[float, ...] = ()


class Bench:
    def __init__(self, program: str, options: list[str], folder: Path, cache: Path) -> None:
        self.program, self.options, self.folder = program, options, folder
        self.cache = cache

    def framewell(self, *arguments: str | Path) -> str:
        command = [self.program, *map(str, arguments), *self.options]
        # The driver keeps what NVRTC compiles too, which would flatter a first load.
        caches = {"XDG_CACHE_HOME": str(self.cache), "CUDA_CACHE_PATH": str(self.cache / "driver")}
        return subprocess.check_output(command, env=os.environ | caches, text=True)

    def model(self, name: str) -> Path:
        path = self.folder / f"{name}.onnx"
        return path if path.exists() else networks.export(name, self.folder)

    def time(self, name: str, batch: int, *options: str) -> dict[str, float]:
        report = self.framewell("bench", self.model(name), f"--batch={batch}", "--json", *options)
        return dict(json.loads(report))

    def check(self, name: str, batch: int) -> float:
        model, (_, side) = self.model(name), networks.NETWORKS[name]
        # Coarse blocks, since the networks average plain noise into nearly the same output.
        blocks = np.random.default_rng(0).random((batch, 3, 16, 16), np.float32)
        images = blocks.repeat(side // 16, axis=2).repeat(side // 16, axis=3)
        session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
        [expected] = session.run(None, {"images": images})
        with tempfile.TemporaryDirectory() as folder:
            np.save(f"{folder}/images.npy", images)
            self.framewell("infer", model, f"--input=images={folder}/images.npy", f"--out={folder}")
            return checked_error(np.load(f"{folder}/output.npy"), expected)

    def check_preparation(self, side: int) -> float:
        nv12 = np.random.default_rng(0).integers(
            256, size=(FRAME_HEIGHT * 3 // 2, FRAME_WIDTH), dtype=np.uint8
        )
        expected = peers.Letterbox(side)(torch.from_numpy(nv12)[None]).float().numpy()
        chroma = nv12[FRAME_HEIGHT:]
        planes = nv12[:FRAME_HEIGHT], chroma[:, ::2], chroma[:, 1::2]
        header = f"YUV4MPEG2 W{FRAME_WIDTH} H{FRAME_HEIGHT} F30:1 C420\nFRAME\n".encode()
        with tempfile.TemporaryDirectory() as folder:
            video = Path(folder, "frame.y4m")
            video.write_bytes(header + b"".join(plane.tobytes() for plane in planes))
            options = (
                f"--max-batch={FRAMES}",
                "--color-matrix=bt709",
                f"--save-input={folder}",
                "--quiet",
            )
            self.framewell("run", f"--model={self.model('yolov8n')}", *options, video)
            [saved] = Path(folder).rglob("*.npy")
            return checked_error(np.load(saved), expected)

    def network(self, name: str, batch: int) -> Measurement:
        shutil.rmtree(self.cache, ignore_errors=True)
        first = self.time(name, batch)
        error = self.check(name, batch)
        again = self.time(name, batch)
        loads = first["load_seconds"], again["load_seconds"]
        return Measurement(again["gpu_ms"], lambda: peers.network_ms(name, batch), error, loads)

    def preparation(self) -> Measurement:
        _, side = networks.NETWORKS["yolov8n"]
        error = self.check_preparation(side)
        ours = self.time("yolov8n", FRAMES, f"--frames={FRAME_WIDTH}x{FRAME_HEIGHT}")["prepare_ms"]
        return Measurement(
            ours, lambda: peers.preparation_ms(FRAMES, FRAME_WIDTH, FRAME_HEIGHT, side), error
        )


def cells(measurement: Measurement, with_peer: bool) -> list[str]:
    ours, error = measurement.framewell_ms, measurement.error
    row = [f"{error:.1e}", f"{ours:.3f} ms"]
    loads = [f"{seconds:.1f} s" for seconds in measurement.load_seconds] or ["", ""]
    if not with_peer:
        return [*row, "", "", *loads]
    peer = measurement.time_peer()
    return [*row, f"{peer:.3f} ms", f"{peer / ours:.2f}x", *loads]


def print_row(*row: object) -> None:
    print("|", " | ".join(map(str, row)), "|", flush=True)


def parse_arguments() -> argparse.Namespace:
    built = Path(__file__).parent.parent / "build/bin/framewell"
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add(
        "--networks",
        nargs="*",
        choices=networks.NETWORKS,
        default=list(networks.NETWORKS),
        help="networks to time; give none to time only --prepare",
    )
    add("--batches", nargs="+", type=int, default=[1, 32], help="batch sizes")
    add("--prepare", action="store_true", help="also time 32 NV12 1080p frames to 640x640 input")
    add("--no-peer", action="store_true", help="check and time Framewell alone")
    add("--models", type=Path, help="folder that keeps the exported networks between runs")
    add("--framewell", default=os.environ.get("FRAMEWELL_BIN", str(built)), help="the program")
    add("--options", default="--device cuda", help="options for each Framewell command")
    args = parser.parse_args()
    if not args.no_peer and not torch.cuda.is_available():
        parser.error("PyTorch sees no GPU. Install its CUDA build, or pass --no-peer")
    return args


def main() -> int:
    args = parse_arguments()
    if not args.no_peer:
        print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    print_row(*COLUMNS)
    print_row(*["---"] * len(COLUMNS))

    status = 0
    with tempfile.TemporaryDirectory() as scratch:
        models, cache = args.models or Path(scratch), Path(scratch, "cache")
        bench = Bench(args.framewell, shlex.split(args.options), models, cache)
        rows: list[tuple[str, int, Callable[[], Measurement]]] = [
            (name, batch, functools.partial(bench.network, name, batch))
            for name in args.networks
            for batch in args.batches
        ]
        if args.prepare:
            rows.append(("input preparation", FRAMES, bench.preparation))
        for work, batch, measure in rows:
            try:
                print_row(work, batch, *cells(measure(), not args.no_peer))
            except (WrongResultError, subprocess.CalledProcessError) as failure:
                print(f"{work} at batch {batch} failed: {failure}", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
