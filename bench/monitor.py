"""Times the monitor beside nvidia-smi on an idle GPU, and while three processes hold memory."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Generator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from hold_memory import holding

BINARY = os.environ.get("FRAMEWELL_BIN", str(Path(__file__).parents[1] / "build/bin/framewell"))
RUNS = 15
SAMPLES = 20


def milliseconds(*command: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return (time.perf_counter() - start) * 1000


def smi_used_mib() -> int:
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return sum(map(int, subprocess.check_output(query).split()))


def samples() -> Generator[Any, None, None]:
    command = [BINARY, "gpus", "--watch", "--json", "--interval=0.1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        yield from map(json.loads, process.stdout or [])


def timing_line(when: str) -> str:
    runs = [(milliseconds("nvidia-smi"), milliseconds(BINARY, "gpus")) for _ in range(RUNS)]
    peer, ours = map(statistics.median, zip(*runs, strict=True))
    return f"{when:18}{ours:6.1f} ms, {ours / peer:.2f} of nvidia-smi's {peer:.1f}"


def main() -> None:
    idle = timing_line("gpus, when idle")
    with holding("256", "1024", "3072") as holders:
        before = smi_used_mib()
        with closing(samples()) as stream:
            _, *further = islice(stream, SAMPLES + 1)
            taken = smi_used_mib() - before
        gpus = further[-1]["gpus"]
        if not set(holders) <= {process["id"] for gpu in gpus for process in gpu["processes"]}:
            raise SystemExit("The monitor does not list the three processes.")
        in_use = timing_line("gpus, when in use")

    times = [sample["sample_ms"] for sample in further]
    print(f"{len(gpus)} x {gpus[0]['name']}, driver {further[-1]['driver']}")
    print(idle, in_use, sep="\n")
    print(f"a further sample  {statistics.median(times):6.1f} ms, at most {max(times):.1f}")
    print(f"GPU memory taken  {taken:6} MiB")


if __name__ == "__main__":
    main()
