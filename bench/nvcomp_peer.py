"""Times nvCOMP 5's own codecs through its batched C API. Needs CuPy, NumPy and libnvcomp.so.5.

The bytes are already on the GPU, and all memory is allocated beforehand. Chunks stay where nvCOMP
wrote them, with no header, table or checksum, so the figures are nvCOMP's best.

    python nvcomp_peer.py FILE
"""

import ctypes
import importlib
import importlib.util
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import cupy
import numpy as np

CODECS = {"lz4": "LZ4", "zstd": "Zstd", "ans": "ANS", "bitcomp": "Bitcomp"}
UNSIGNED_BYTES = 1
ALIGNMENT = 256


@dataclass(frozen=True)
class Measurement:
    ratio: float
    pack_ms: float
    unpack_ms: float


class Options(ctypes.Structure):
    """Every codec's options take 64 bytes. All zeros are the defaults, but for Bitcomp's type."""

    _fields_ = (("words", ctypes.c_int * 16),)


@cache
def library() -> ctypes.CDLL:
    """From NVIDIA's wheel if that is installed, or else from the loader's path."""
    if importlib.util.find_spec("nvidia") and importlib.util.find_spec("nvidia.libnvcomp"):
        importlib.import_module("nvidia.libnvcomp").load_library()
    return ctypes.CDLL("libnvcomp.so.5")


def call(name: str, *arguments: Any) -> None:
    """Passes whole numbers as size_t, and GPU arrays as their addresses."""
    numbers = (item.data.ptr if isinstance(item, cupy.ndarray) else item for item in arguments)
    passed = (ctypes.c_size_t(item) if isinstance(item, int) else item for item in numbers)
    if status := getattr(library(), f"nvcompBatched{name}")(*passed):
        raise RuntimeError(f"nvcompBatched{name} failed with status {status}")


def temporary(direction: str, count: int, chunk_bytes: int, options: Options) -> Any:
    size = ctypes.c_size_t()
    total = count * chunk_bytes
    call(f"{direction}GetTempSizeAsync", count, chunk_bytes, options, ctypes.byref(size), total)
    return cupy.empty(size.value, np.uint8)


def addresses(memory: Any, count: int, step: int) -> Any:
    return cupy.asarray(memory.data.ptr + step * np.arange(count, dtype=np.int64))


def median_ms(work: Callable[[], None], repeats: int) -> float:
    """By events on the default stream, after one run that is not counted."""
    times = []
    for _ in range(1 + repeats):
        start, end = cupy.cuda.Event(), cupy.cuda.Event()
        start.record(cupy.cuda.Stream.null)
        work()
        end.record(cupy.cuda.Stream.null)
        end.synchronize()
        times.append(float(cupy.cuda.get_elapsed_time(start, end)))
    return statistics.median(times[1:])


def measure(codec: str, data: bytes, chunk_bytes: int = 64 << 10, repeats: int = 9) -> Measurement:
    """For a key of CODECS. Raises RuntimeError unless the round trip is exact."""
    if not data:
        raise ValueError("there are no bytes to measure with")
    pack, unpack = f"{CODECS[codec]}Compress", f"{CODECS[codec]}Decompress"
    packing, unpacking = Options(), Options()
    if codec == "bitcomp":
        packing.words[1] = UNSIGNED_BYTES
    bound = ctypes.c_size_t()
    call(f"{pack}GetMaxOutputChunkSize", chunk_bytes, packing, ctypes.byref(bound))
    slot_bytes = -(-bound.value // ALIGNMENT) * ALIGNMENT

    contents = np.frombuffer(data, np.uint8)
    starts = np.arange(0, contents.size, chunk_bytes)
    count = starts.size
    sizes = cupy.asarray(np.minimum(chunk_bytes, contents.size - starts))
    source, restored = cupy.asarray(contents), cupy.asarray(~contents)
    slots = cupy.empty(count * slot_bytes, np.uint8)
    inputs, outputs = addresses(source, count, chunk_bytes), addresses(restored, count, chunk_bytes)
    chunks = addresses(slots, count, slot_bytes)
    packed_sizes, restored_sizes = cupy.empty_like(sizes), cupy.empty_like(sizes)
    statuses = cupy.empty(count, np.int32)

    def timed(direction: str, options: Options, before: list[Any], after: list[Any]) -> float:
        temp = temporary(direction, count, chunk_bytes, options)
        arguments = [*before, count, temp, temp.size, *after, options, statuses, None]
        return median_ms(lambda: call(f"{direction}Async", *arguments), repeats)

    pack_ms = timed(pack, packing, [inputs, sizes, chunk_bytes], [chunks, packed_sizes])
    unpack_ms = timed(unpack, unpacking, [chunks, packed_sizes, sizes, restored_sizes], [outputs])
    if not np.array_equal(restored.get(), contents):
        raise RuntimeError(f"nvCOMP's {codec} did not give back the bytes")
    return Measurement(contents.size / int(packed_sizes.get().sum()), pack_ms, unpack_ms)


def main(path: str) -> None:
    data = Path(path).read_bytes()
    for codec in CODECS:
        found = measure(codec, data)
        print(
            f"{codec:8} ratio {found.ratio:.2f}, "
            f"pack {found.pack_ms:.3f} ms, unpack {found.unpack_ms:.3f} ms"
        )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
