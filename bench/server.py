"""Measures `framewell serve` on one GPU: clients beside calls in process, a flood, and cameras.

It prints a Markdown table, and exits with 1 if a row misses its target. docs/performance.md has
the method.
"""

import argparse
import json
import math
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import urlopen

from rows import Row, print_table

BUILT = Path(__file__).parents[1] / "build/bin/framewell"
PROGRAMS = Path(os.environ.get("FRAMEWELL_BIN", BUILT)).parent
CONNECTIONS, CAMERA_RATE, VIEWED_CAMERAS, SETTLING_SECONDS = 64, 30, 12, 5
# The server's defaults: 256 requests, in buffers of 1.25 MiB, and as much again on the way.
MOST_FLOOD_MEBIBYTES = 2 * 256 * 1.25


class Server:
    def __init__(self, pid: int, port: int) -> None:
        self.pid, self.port = pid, port

    def open(self, path: str) -> Any:
        return urlopen(f"http://127.0.0.1:{self.port}{path}")

    def cameras(self) -> Any:
        return json.load(self.open("/api/cameras"))["cameras"]

    def mebibytes(self) -> float:
        pages = int(Path(f"/proc/{self.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGESIZE") / 2**20

    def peak_gpu_mebibytes(self) -> float:
        return float(json.load(self.open("/api/status"))["memory"]["gpu"]["peak_bytes"]) / 2**20

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().split()[13:15]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@contextmanager
def serve(model: Path, device: str, *arguments: object) -> Iterator[Server]:
    command = [PROGRAMS / "framewell", "serve", "--port=0", "--max-batch=32", f"--device={device}"]
    words = list(map(str, [*command, f"--model={model}", *arguments]))
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        relay = threading.Thread(target=shutil.copyfileobj, args=(process.stderr, sys.stderr))
        try:
            log = ""
            while not log.endswith("Ready\n"):
                log += process.stderr.readline() or sys.exit(log)
            relay.start()
            yield Server(process.pid, int(re.findall(r"Listening on .*:(\d+)", log)[0]))
        finally:
            process.terminate()
            if relay.is_alive():
                relay.join()


def report(*arguments: object) -> Any:
    line = subprocess.check_output([PROGRAMS / "bench_server", *map(str, arguments)], text=True)
    print(*arguments, line, end="", file=sys.stderr)
    return json.loads(line)


def children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def load(server: Server, model: Path, connections: int, seconds: float) -> tuple[Any, float]:
    """The client's report, and the server's peak memory. The kernel's would be the compiler's."""
    start, server_cpu, client_cpu = time.monotonic(), server.cpu_seconds(), children_cpu_seconds()
    with ThreadPoolExecutor() as threads:
        run = threads.submit(report, "client", server.port, model.stem, connections, seconds)
        peak = 0.0
        while not run.done():
            peak = max(peak, server.mebibytes())
            time.sleep(0.01)
    elapsed = time.monotonic() - start
    cores = (
        f"{(server.cpu_seconds() - server_cpu) / elapsed:.1f} cores serving and "
        f"{(children_cpu_seconds() - client_cpu) / elapsed:.1f} sending"
    )
    return run.result() | {"cores": cores}, peak


def is_sound(run: Any, scores: list[list[float]]) -> bool:
    """Every request was answered or refused, and each score is one that its frame gets alone."""
    pairs = zip(run["scores"], scores, strict=True)
    agrees = all(seen and set(seen) <= set(own) for seen, own in pairs)
    return agrees and set(run["statuses"]) <= {"200", "429", "503"}


def clients(model: Path, device: str, seconds: float) -> Iterator[Row]:
    direct = report("direct", model, device, seconds)
    limit = max(direct["frames_per_second"].values())
    with serve(model, device) as server:
        run, usual = load(server, model, CONNECTIONS, seconds)
        rate = run["frames_per_second"]
        yield Row(
            f"{CONNECTIONS} connections, on {direct['device']}",
            f"{rate:,} frames/s, against {limit:,} in process: {rate / limit:.2f}x; "
            f"p50 {run['p50_ms']} ms, p99 {run['p99_ms']} ms; {run['cores']}",
            "0.5x, none refused",
            rate >= limit / 2 and is_sound(run, direct["scores"]) and len(run["statuses"]) == 1,
        )
        usual_on_gpu = server.peak_gpu_mebibytes()
        # The last is past the server's limit on connections as well.
        for connections in (10 * CONNECTIONS, 30 * CONNECTIONS):
            run, peak = load(server, model, connections, seconds)
            grown, grown_on_gpu = peak - usual, server.peak_gpu_mebibytes() - usual_on_gpu
            yield Row(
                f"{connections} connections",
                f"{run['frames_per_second']:,} frames/s, statuses {run['statuses']}, refusals' p99 "
                f"{run['refusal_p99_ms']} ms, peak memory {grown:+.0f} over {usual:.0f} MiB, "
                f"and on the GPU {grown_on_gpu:+.0f} over {usual_on_gpu:.0f} MiB; {run['cores']}",
                f"all answered or refused, under {MOST_FLOOD_MEBIBYTES:.0f} MiB more",
                is_sound(run, direct["scores"]) and max(grown, grown_on_gpu) < MOST_FLOOD_MEBIBYTES,
            )


def count_events(stream: Any, counts: Counter[bytes]) -> None:
    for line in stream:
        if line.startswith(b"event: "):
            counts[line.split()[1]] += 1


def cameras(model: Path, clip: Path, count: int, device: str, seconds: float) -> Iterator[Row]:
    # As in bench_cameras, so that the scores of random weights do not all saturate.
    flags = ["--mean=-1.5", "--std=4", "--conf=0.7", "--max-detections=20", "--realtime", "--loop"]
    with serve(model, device, *flags, *[clip] * count) as server:
        while not all(camera["answered"] or camera["last_error"] for camera in server.cameras()):
            time.sleep(0.5)
        viewed = [("camera", camera["name"]) for camera in server.cameras()[:VIEWED_CAMERAS]]
        events: Counter[bytes] = Counter()
        for query in ("", "?" + urlencode([("kinds", "preview"), *viewed])):
            stream = server.open("/api/events" + query)
            threading.Thread(target=count_events, args=(stream, events), daemon=True).start()
        time.sleep(SETTLING_SECONDS)

        def totals() -> dict[str, float]:
            now = server.cameras()
            return {
                "answered": sum(camera["answered"] for camera in now),
                "dropped": sum(sum(camera["drops"].values()) for camera in now),
                "results": events[b"result"],
                "previews": events[b"preview"],
                "losses": events[b"dropped"],
                "seconds": time.monotonic(),
                "cpu": server.cpu_seconds(),
            }

        before = totals()
        for _ in range(math.ceil(seconds)):
            server.open("/metrics").read()
            status = json.load(server.open("/api/status"))
            time.sleep(1)
        done = {name: total - before[name] for name, total in totals().items()}
    rate = done["answered"] / done["seconds"]
    heard = done["results"] >= 0.99 * done["answered"] and done["previews"] > 0
    p99 = max(camera["recent"]["latency_ms"]["p99"] for camera in status["cameras"])
    yield Row(
        f"{count} cameras, with a listener, {len(viewed)} previews and a scrape each second",
        f"{rate:,.0f} frames/s, {done['dropped']} dropped, the worst camera's p99 {p99:.1f} ms, "
        f"{done['results'] / done['seconds']:,.0f} results/s heard, "
        f"{done['previews'] / done['seconds']:.0f} previews/s, "
        f"{done['cpu'] / done['seconds']:.1f} cores",
        "none dropped or unheard",
        rate >= 0.99 * count * CAMERA_RATE and heard and done["dropped"] == done["losses"] == 0,
    )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("models", type=Path, help="the folder that bench/networks.py filled")
    add("--clip", type=Path, help="one of bench/camera_clips; measures cameras, and not clients")
    add("--cameras", type=int, default=150, help="how many play the clip")
    add("--seconds", type=float, default=5, help="of each measurement")
    add("--device", default="cuda")
    args = parser.parse_args()
    if args.clip:
        model = args.models / "yolov8n.onnx"
        return print_table(cameras(model, args.clip, args.cameras, args.device, args.seconds))
    return print_table(clients(args.models / "resnet50.onnx", args.device, args.seconds))


if __name__ == "__main__":
    sys.exit(main())
