"""Calls the library's Warper, which warp_driver serves from one process."""

import os
import subprocess
from pathlib import Path

import numpy as np

PROGRAM = Path(os.environ.get("FRAMEWELL_BIN", Path(__file__).parents[3] / "build/bin/framewell"))

# Each is in the order of its enumeration.
TYPES = ["f4", "f2", "f8", "i1", "i2", "i4", "i8", "u1", "u2"]
ORDERS = [0, 1, 3, "vote"]
MODES = ["constant", "grid-constant", "nearest", "mirror", "reflect", "wrap", "grid-wrap"]
CHANNELS = [None, "first", "last"]


def encode(value):
    if isinstance(value, np.ndarray):
        return encode(type_code(value.dtype)) + encode(value.shape) + value.tobytes() + b" "
    if isinstance(value, list | tuple):
        return b"".join(map(encode, [len(value), *value]))
    return f"{value} ".encode()


def type_code(dtype):
    return TYPES.index(np.dtype(dtype).str[1:])


def words_of(steps, spacing):
    return [list(spacing), len(steps), *(word for step in steps for word in step)]


class Driver:
    """A step is a tuple: its name, and then its members in their order."""

    def __init__(self, device):
        command = [PROGRAM.absolute().with_name("warp_driver"), device]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.greeting = self.process.stdout.readline().decode().strip()

    def ask(self, dtype, shape, *words):
        self.process.stdin.write(b"".join(map(encode, words)))
        self.process.stdin.flush()
        line = self.process.stdout.readline().decode()
        assert line.strip().isdigit(), line or "warp_driver has ended"
        return np.frombuffer(self.process.stdout.read(int(line)), dtype).reshape(shape)

    def warp(self, steps, array, shape, order, mode, fill=0.0, *, channels=None, dtype="f4"):
        options = ORDERS.index(order), MODES.index(mode), fill, CHANNELS.index(channels)
        output = type_code(dtype), shape
        return self.ask(dtype, shape, "warp", *words_of(steps, []), *output, *options, array)

    def coordinates(self, steps, shape, spacing=(), out=None):
        result = (len(shape), *(out or shape))
        words = *words_of(steps, spacing), type_code("f8"), result, shape
        return self.ask("f8", result, "coordinates", *words)

    def noise(self, seed, shape):
        return self.ask("f4", (len(shape), *shape), "noise", seed, shape)
