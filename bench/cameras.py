"""Measures Framewell with many cameras on one GPU, each row beside its peer or limit.

It prints a Markdown table, and exits with 1 if a row misses its target. docs/performance.md has
the method.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rows import Row, print_table

CALLERS, REPLAY_CAMERAS, CAMERA_RATE, SOAK_FRAMES = 64, 64, 30, 1_000_000
MEBIBYTE = 1 << 20
# Libraries fill their caches in the first rounds.
SETTLING_ROUNDS = 3


class Bench:
    def __init__(self, programs: Path, model: Path, clips: Path, seconds: float) -> None:
        self.programs, self.model, self.clips, self.seconds = programs, model, clips, seconds
        self.capacity = 0

    def report(self, program: str, *arguments: object) -> Any:
        line = subprocess.check_output([self.programs / program, *map(str, arguments)], text=True)
        print(program, *arguments[:1], line, end="", file=sys.stderr)
        return json.loads(line)

    def clip(self, codec: str) -> Path:
        return self.clips / f"camera_{codec}.mp4"

    def ours(self, mode: str, amount: int, codec: str = "hevc") -> Any:
        clip = self.clip(codec)
        return self.report("bench_cameras", mode, self.model, clip, amount, self.seconds)

    def measure_capacity(self) -> int:
        self.capacity = self.capacity or self.ours("callers", CALLERS)["frames_per_second"]
        return self.capacity

    def callers(self) -> Row:
        import camera_peers

        ours = self.measure_capacity()
        peer = camera_peers.engine_for_each_camera(CALLERS, self.seconds)
        measured = f"{ours:,} frames/s, against {peer:,.0f}: {ours / peer:.2f}x"
        return Row(f"GPU frames to boxes, {CALLERS} threads", measured, "3x", ours >= 3 * peer)

    def live(self, codec: str) -> Row:
        limit = self.report("bench_nvdec_limit", self.clip(codec))["frames_per_second"]
        cameras = math.ceil(0.9 * limit / CAMERA_RATE)
        run = self.ours("live", cameras, codec)
        # A camera that falls behind has dropped nothing yet, but does not keep its rate.
        kept_up = run["frames_per_second"] >= 0.995 * cameras * CAMERA_RATE
        return Row(
            f"{cameras} {codec} cameras, NVDEC's limit being {limit:,} frames/s",
            f"{run['frames_per_second']:,} frames/s, {run['dropped']} dropped, "
            f"p99 {run['p99_ms']:.1f} ms, {run['mebibytes_each']} MiB each",
            "90% of the limit, none dropped, p99 under 33 ms",
            kept_up and run["dropped"] == 0 and run["p99_ms"] < 33,
        )

    def replay(self) -> Row:
        run = self.ours("replay", REPLAY_CAMERAS, "h264")
        kept_up = run["frames_per_second"] >= 0.995 * REPLAY_CAMERAS * CAMERA_RATE
        whole = run["dropped"] == run["missed"] == run["allocations"] == 0
        return Row(
            f"{REPLAY_CAMERAS} h264 cameras with replay buffers, one saving a clip",
            f"{run['gpu_share']:.1%} of the GPU's time, {run['frames_per_second']:,} frames/s, "
            f"{run['dropped']} dropped, {run['missed']} missed, p99 {run['p99_ms']:.1f} ms, "
            f"packed {run['ratio']} to 1",
            "under 5% of the GPU's time, none dropped or missed",
            kept_up and whole and 0 < run["gpu_share"] < 0.05,
        )

    def overload(self) -> Row:
        # A pipeline keeps batches fuller than waiting callers do, and takes up to a fifth more.
        run = self.ours("overload", math.ceil(2.5 * self.measure_capacity()))
        spread = run["most"] / max(run["fewest"], 1) - 1
        doubled = run["offered"] >= 2 * run["frames_per_second"]
        kept_up = run["frames_per_second"] >= 0.9 * self.capacity
        return Row(
            f"{run['cameras']} cameras that offer {run['offered']:,} frames/s",
            f"{run['frames_per_second']:,} frames/s, p99 {run['p99_ms']:.1f} ms, "
            f"shares within {spread:.1%}",
            "twice the load or more, p99 under 100 ms, shares within 5%",
            doubled and kept_up and run["p99_ms"] < 100 and spread <= 0.05,
        )

    def soak(self) -> Row:
        rounds = self.ours("soak", SOAK_FRAMES)
        settled, last = rounds[SETTLING_ROUNDS - 1], rounds[-1]
        grown = {name: last[name] - settled[name] for name in last}
        ledger = max(each["ledger"] for each in rounds)
        return Row(
            f"A soak of {last['frames']:,} frames",
            f"ledger {ledger}, heap {grown['heap'] / MEBIBYTE:+.2f} MiB, resident "
            f"{grown['resident'] / MEBIBYTE:+.1f} of {last['resident'] / MEBIBYTE:.0f} MiB, "
            f"GPU {grown['gpu'] / MEBIBYTE:+.0f} MiB, threads {grown['threads']:+}, "
            f"files {grown['files']:+}",
            "ledger 0, heap within 1 MiB, resident within 1%, nothing else grown",
            ledger == 0
            and grown["heap"] < MEBIBYTE
            and grown["resident"] < 0.01 * last["resident"]
            and max(grown["gpu"], grown["threads"], grown["files"]) <= 0,
        )

    def cpu(self) -> Row:
        import camera_peers

        clip = self.clip("h264")
        command = [str(self.programs / "framewell"), "run", "--device=cpu", "--json", str(clip)]
        command += [f"--model={self.model}", f"--out={os.devnull}"]
        # As in bench_cameras, so that the scores of random weights do not all saturate.
        command += ["--mean=-1.5", "--std=4", "--conf=0.7"]
        summary = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        ours = json.loads(summary.splitlines()[-1])["frames_per_second"]
        peer = camera_peers.bare_cpu_loop(self.model, clip)
        measured = f"{ours:.1f} frames/s, against {peer:.1f}: {ours / peer:.2f}x"
        return Row("A whole run on the CPU", measured, "0.9x", ours >= 0.9 * peer)


ROWS: dict[str, Callable[[Bench], Row]] = {
    "h264": lambda bench: bench.live("h264"),
    "hevc": lambda bench: bench.live("hevc"),
    "replay": Bench.replay,
    "overload": Bench.overload,
    "soak": Bench.soak,
    "cpu": Bench.cpu,
    # Last, as PyTorch then keeps a context on the GPU.
    "callers": Bench.callers,
}


def parse_arguments() -> argparse.Namespace:
    built = Path(__file__).parent.parent / "build/bin/framewell"
    programs = Path(os.environ.get("FRAMEWELL_BIN", built)).parent
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("clips", type=Path, help="the folder that bench/camera_clips filled")
    add("--rows", nargs="+", choices=ROWS, default=list(ROWS), help="what to measure")
    add("--model", type=Path, help="yolov8n.onnx from networks.py; without it, it is exported")
    add("--seconds", type=float, default=10, help="of each measurement")
    add("--programs", type=Path, default=programs, help="the folder of Framewell's programs")
    return parser.parse_args()


def measure(bench: Bench, name: str) -> Row:
    try:
        return ROWS[name](bench)
    except subprocess.CalledProcessError as failure:
        return Row(name, f"failed with status {failure.returncode}", "", met=False)


def main() -> int:
    args = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        if args.model is None:
            import networks

            args.model = networks.export("yolov8n", Path(scratch))
        bench = Bench(args.programs, args.model, args.clips, args.seconds)
        return print_table(measure(bench, name) for name in args.rows)


if __name__ == "__main__":
    sys.exit(main())
