"""Calls Framewell's warper through warp_calls.cpp, on NumPy's or CuPy's arrays."""

import ctypes
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ORDERS = [0, 1, 3]
MODES = ["constant", "grid-constant", "nearest", "mirror", "reflect", "wrap", "grid-wrap"]


@dataclass(frozen=True)
class Work:
    """A matrix, an elastic step or both, on a float32 array of this shape."""

    shape: tuple[int, ...]
    matrix: NDArray[np.float64] | None = None
    sigma: float = 0
    alpha: float = 0
    order: int = 1
    mode: str = "constant"


class Call(ctypes.Structure):
    _fields_ = (
        ("rank", ctypes.c_int64),
        ("shape", ctypes.c_int64 * 3),
        ("matrix", ctypes.c_void_p),
        ("sigma", ctypes.c_double),
        ("alpha", ctypes.c_double),
        ("seed", ctypes.c_uint64),
        ("interpolation", ctypes.c_int),
        ("border", ctypes.c_int),
        ("gpu", ctypes.c_int),
        ("input", ctypes.c_void_p),
        ("output", ctypes.c_void_p),
    )


def address_of(array: Any) -> int:
    return int(array.ctypes.data if isinstance(array, np.ndarray) else array.data.ptr)


def describe(work: Work, source: Any, target: Any) -> Call:
    """Without a source it asks for coordinates. The arrays must outlive it."""
    return Call(
        len(work.shape),
        (ctypes.c_int64 * 3)(*work.shape),
        None if work.matrix is None else address_of(work.matrix),
        work.sigma,
        work.alpha,
        0,
        ORDERS.index(work.order),
        MODES.index(work.mode),
        -1 if isinstance(target, np.ndarray) else 0,
        None if source is None else address_of(source),
        address_of(target),
    )


def check(message: bytes | None) -> None:
    if message is not None:
        raise SystemExit(message.decode())


class Warper:
    def __init__(self, library: Path, device: str, threads: int = 0) -> None:
        self.library = ctypes.CDLL(str(library))
        for function in (self.library.warp_open, self.library.warp_call, self.library.warp_noise):
            function.restype = ctypes.c_char_p
        self.library.warp_allocations.restype = ctypes.c_int64
        self.session = ctypes.c_void_p()
        check(self.library.warp_open(device.encode(), threads, ctypes.byref(self.session)))

    def close(self) -> None:
        self.library.warp_close(self.session)

    def run(self, call: Call) -> None:
        """Takes a new seed each time, since the warper keeps the last seed's field."""
        call.seed += 1
        check(self.library.warp_call(self.session, ctypes.byref(call)))

    def noise(self, work: Work, seed: int) -> NDArray[np.float32]:
        noise = np.empty((len(work.shape), *work.shape), np.float32)
        call = describe(work, None, noise)
        call.seed = seed
        check(self.library.warp_noise(ctypes.byref(call)))
        return noise

    def allocations(self) -> int:
        return int(self.library.warp_allocations(self.session))
