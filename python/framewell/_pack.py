from collections.abc import Iterable
from math import prod
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import numpy as np

from framewell import _native
from framewell._errors import Error
from framewell._frame import Frame, FrameInfo, Picture, as_frame
from framewell._records import record
from framewell._resource import Resource
from framewell._runtime import Runtime
from framewell._tensor import Array, Tensor
from framewell._waiting import wait_for

Codec = Literal["frame", "lz4", "zstd"]
Packable: TypeAlias = Picture | bytes
"""A frame, an array of pixels, or bytes: anything with one axis."""
# From here on, packing may take long enough for Ctrl-C to matter.
LARGE = 16 << 20


class PackOptions(TypedDict, total=False):
    """The stock lz4 and zstd commands read those codecs' records."""

    codec: Codec | None
    """"frame" for frames, and "lz4" for bytes."""
    checksum: bool
    chunk_bytes: int
    """What LZ4 and Zstandard pack alone: 4 KiB to 4 MiB. 64 KiB."""


@record
class PackItem:
    """What to pack, and an array of packed_bound() bytes for its record. See Packer.pack."""

    data: Packable
    out: Array
    previous: Picture | None = None
    time: float = 0
    index: int = 0


@record
class UnpackItem:
    """A record, and a contiguous array for its contents. A frame's planes follow one another."""

    record: Array
    out: Array
    previous: Picture | None = None


@record
class RecordInfo:
    """What a record says of itself. A `predicted` one needs the frame before it."""

    version: int
    codec: Codec
    checksum: bool
    predicted: bool
    packed_bytes: int
    unpacked_bytes: int
    frame: FrameInfo | None
    time: float
    index: int


@record
class PackOutcome:
    """How many bytes were written, or why the record is damaged."""

    bytes: int
    error: Error | None


@record
class PackResult:
    """A batch's outcomes. On a GPU, its times come from events."""

    items: tuple[PackOutcome, ...]
    on_gpu: bool
    codec_ms: float
    transfer_ms: float


class PackJob:
    """A batch that a GPU may still be working on. It keeps the arrays, so dropping it waits."""

    def __init__(self, handle: _native.Handle) -> None:
        self._handle = handle

    def done(self) -> bool:
        """Whether wait() would return at once."""
        return _native.job_done(self._handle)

    def wait(self) -> PackResult:
        """It may be called again."""
        return _native.job_wait(self._handle)


def contents(data: Packable) -> dict[str, Any]:
    """As the extension takes it, wrapped on this thread for the sake of its stream."""
    if not isinstance(data, Frame | list | tuple) and len((run := Tensor(data)).shape) < 2:
        return {"bytes": run}
    return {"frame": as_frame(data)}


def size_of(array: Tensor) -> int:
    return prod(array.shape) * array.dtype.itemsize


def packed_bound(data: Packable | int, **options: Unpack[PackOptions]) -> int:
    """The most that a record can take, of this frame, these bytes or this many."""
    if isinstance(data, int | np.integer):
        return _native.packed_bound(int(data), options)
    given = contents(data)
    return _native.packed_bound(given.get("frame") or size_of(given["bytes"]), options)


class Packer(Resource):
    """Lossless compression of frames and of any bytes, into records that describe themselves.

    It works on the runtime's first device, or on `gpu`, where -1 is the host. Its arrays may lie in
    host memory or that GPU's.
    """

    def __init__(
        self, runtime: Runtime, *, name: str = "codec", gpu: int | None = None, threads: int = 0
    ) -> None:
        options = {"name": name, "gpu": gpu, "threads": threads}
        super().__init__(_native.packer(runtime._handle, options), runtime)

    def pack(
        self,
        data: Packable,
        *,
        previous: Picture | None = None,
        time: float = 0,
        index: int = 0,
        **options: Unpack[PackOptions],
    ) -> bytes:
        """One record. A frame is predicted from `previous`, which unpacking then needs too."""
        item = contents(data)
        out = np.empty(packed_bound(*item.values(), **options), np.uint8)
        item.update(out=out, previous=optional_frame(previous), time=time, index=index)
        arguments = self._handle, [item], options, True
        job = wait_for(_native.job, *arguments) if out.size > LARGE else _native.job(*arguments)
        return out[: PackJob(job).wait().items[0].bytes].tobytes()

    def unpack(self, record: Array, *, previous: Picture | None = None) -> Frame | bytes:
        """A frame on the packer's device, or bytes. It also reads others' LZ4 and Zstandard."""
        packed = Tensor(record)
        item = {"bytes": packed, "previous": optional_frame(previous)}
        if size_of(packed) > LARGE // 16:
            return wait_for(_native.packer_unpack, self._handle, item)
        return _native.packer_unpack(self._handle, item)

    def describe(self, record: Array) -> RecordInfo:
        """Reads a record's header."""
        return _native.packer_describe(self._handle, record)

    def pack_into(self, items: Iterable[PackItem], **options: Unpack[PackOptions]) -> PackJob:
        """A batch, into your own arrays. With those on a GPU it is only queued, on their stream."""
        given = [
            {
                **contents(i.data),
                "out": i.out,
                "previous": i.previous,
                "time": i.time,
                "index": i.index,
            }
            for i in items
        ]
        return PackJob(_native.job(self._handle, given, options, True))

    def unpack_into(self, items: Iterable[UnpackItem], *, codec: Codec | None = None) -> PackJob:
        """The reverse. Saying that the codec is "frame" spares a wait for headers on a GPU."""
        given = [{"bytes": i.record, "out": i.out, "previous": i.previous} for i in items]
        return PackJob(_native.job(self._handle, given, {"codec": codec}, False))


def optional_frame(picture: Picture | None) -> Frame | None:
    return None if picture is None else as_frame(picture)
