"""Holds a known amount of GPU memory until its standard input closes. Needs only the driver.

It prints one line once it holds the memory.
"""

import argparse
import ctypes
import math
import select
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path


@contextmanager
def holding(*commands: str) -> Iterator[list[int]]:
    """Runs this program once with each list of arguments, and gives their ids."""
    here = Path(__file__)
    with ExitStack() as stack:
        holders = [
            stack.enter_context(
                subprocess.Popen(
                    ["python3", here.name, *command.split()],
                    executable=sys.executable,
                    cwd=here.parent,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                )
            )
            for command in commands
        ]
        if not all(holder.stdout and holder.stdout.readline() for holder in holders):
            raise RuntimeError("a process could not take its GPU memory")
        yield [holder.pid for holder in holders]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mib", type=int, help="MiB to take at once")
    parser.add_argument("--leak", type=int, default=0, help="MiB more each tenth of a second")
    parser.add_argument("--work", action="store_true", help="keep the GPU busy, in waves")
    options = parser.parse_args()
    driver = ctypes.CDLL("libcuda.so.1")

    def call(name: str, *arguments: object) -> None:
        if status := getattr(driver, name)(*arguments):
            sys.exit(f"{name} failed with status {status}")

    def take(mib: int) -> ctypes.c_void_p:
        address = ctypes.c_void_p()
        if mib:
            call("cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(mib << 20))
        return address

    context = ctypes.c_void_p()
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    held = take(options.mib)
    print("holding", flush=True)
    while True:
        start = time.monotonic()
        busy = 0.05 + 0.045 * math.sin(start * 1.5) if options.work else 0
        while time.monotonic() < start + busy:
            call("cuMemsetD8_v2", held, 1, ctypes.c_size_t(options.mib << 20))
            call("cuCtxSynchronize")
        if select.select([sys.stdin], [], [], 0.1 - busy)[0] and not sys.stdin.buffer.read(1):
            return
        take(options.leak)


if __name__ == "__main__":
    main()
