import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import Unpack

from framewell import _native
from framewell._errors import Error
from framewell._options import PathLike
from framewell._pack import Packable, Packer, PackOptions, RecordInfo, contents
from framewell._records import record
from framewell._resource import Resource
from framewell._tensor import Array
from framewell._video import SourceFrame
from framewell._waiting import wait_for

BATCH = 16


@record
class PackMetadata:
    """What a packed file says of itself. The rate is 0 where unknown."""

    frame_rate: float
    source: str
    tags: dict[str, str]


@record
class PackTotals:
    """What a writer or a reader has done so far."""

    records: int
    packed_bytes: int
    unpacked_bytes: int
    on_gpu: bool
    codec_ms: float
    transfer_ms: float
    disk_ms: float


class PackWriter(Resource):
    """Writes a packed file, named *.fwp. A record is in the file when its call returns.

    With the frame codec, every `key_interval`th frame stands alone, and the others are predicted.
    """

    def __init__(
        self,
        packer: Packer,
        path: PathLike,
        *,
        key_interval: int = 1,
        frame_rate: float = 0,
        source: str = "",
        tags: Mapping[str, str] | None = None,
        **options: Unpack[PackOptions],
    ) -> None:
        metadata = {"frame_rate": frame_rate, "source": source, "tags": tags}
        keywords = {"key_interval": key_interval, **metadata, **options}
        super().__init__(wait_for(_native.pack_writer, packer._handle, path, keywords), packer)
        self._final: PackTotals | None = None

    def write(self, data: Packable, time: float | None = None, index: int | None = None) -> None:
        """The index defaults to one more than the last frame's, and the time to follow the rate."""
        wait_for(_native.pack_write, self._handle, contents(data), time, index)

    def write_all(self, pictures: Iterable[SourceFrame]) -> None:
        """Frames with their times and indices. It packs them in batches, which suits a GPU."""
        batch: list[object] = []
        try:
            for picture in pictures:
                batch.append({"frame": picture.frame, "time": picture.time, "index": picture.index})
                if len(batch) == BATCH:
                    full, batch = batch, []
                    wait_for(_native.pack_write_all, self._handle, full)
        finally:
            # The frames before a source's error are not lost.
            if batch:
                wait_for(_native.pack_write_all, self._handle, batch)

    def write_record(self, record: Array) -> None:
        """Copies a record in host memory as it is."""
        wait_for(_native.pack_write_record, self._handle, record)

    def totals(self) -> PackTotals:
        """Also once it is closed."""
        return self._final or _native.pack_written(self._handle)

    def _finish(self) -> None:
        self._final = wait_for(_native.pack_finish, self._handle)


class PackReader(Resource):
    """A packed file as a sequence of SourceFrames, on the packer's device, and of bytes.

    A damaged record raises DamagedDataError, and the others can still be read. Iterating over a
    file that is cut off gives its whole records, and then raises its `damage`.
    """

    def __init__(self, packer: Packer, path: PathLike) -> None:
        super().__init__(wait_for(_native.pack_reader, packer._handle, path), packer)
        self.metadata: PackMetadata = _native.pack_metadata(self._handle)
        self.frame_count: int = _native.pack_frame_count(self._handle)
        self.damage: Error | None = _native.pack_damage(self._handle)
        self._count = _native.pack_count(self._handle)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, position: int) -> SourceFrame | bytes:
        if self.info(position).frame is None:
            return self.read_bytes(position)
        return wait_for(_native.pack_frame, self._handle, self._place(position))

    def __iter__(self) -> Iterator[SourceFrame | bytes]:
        yield from (self[position] for position in range(len(self)))
        if self.damage:
            raise self.damage

    def info(self, position: int) -> RecordInfo:
        """Reads a record's header."""
        return _native.pack_info(self._handle, self._place(position))

    def read_bytes(self, position: int) -> bytes:
        """A record's contents in host memory. A frame's planes follow one another."""
        return wait_for(_native.pack_bytes, self._handle, self._place(position))

    def totals(self) -> PackTotals:
        """What it has read so far."""
        return _native.pack_read(self._handle)

    def _place(self, position: int) -> int:
        if not -len(self) <= operator.index(position) < len(self):
            raise IndexError(f"there is no record {position} among {len(self)}")
        return int(position) % len(self)

    def _describe(self) -> str:
        return f"of {len(self)} records"


def is_packed_file(path: PathLike) -> bool:
    """By its contents, whatever its name."""
    return _native.is_packed_file(path)
