from concurrent.futures import Future
from functools import partial
from typing import Self

from framewell import _native
from framewell._frame import Frame, Picture, as_frame
from framewell._options import PathLike, SourceOptions
from framewell._records import record
from framewell._resource import Resource
from framewell._waiting import result_of, start, wait_for


@record
class SourceFrame:
    """A frame with its place in its source.

    `time` is in seconds from the first frame, and `file` an image's name in its folder. `skipped`
    frames before it were not decoded, so as to catch up. `decoded` is as in time.monotonic().
    """

    frame: Frame
    index: int
    time: float
    file: str
    skipped: int
    decoded: float


@record
class SourceInfo:
    """The rate and count are 0 where unknown. `gpu` is where it decodes, and -1 the host."""

    name: str
    still: bool
    live: bool
    frame_rate: float
    frame_count: int
    gpu: int
    reconnecting: bool
    skipped_at_end: int
    conversion_loss: str


class Source(Resource):
    """A file or camera, from Runtime.open, for one thread at a time. It iterates over its frames.

    After an error or Ctrl-C it may be read again: a folder goes on with its next image, a camera
    is tried again, and no frame is lost.
    """

    info: SourceInfo
    """As of the last read."""

    def __init__(self, runtime: Resource, location: PathLike, options: SourceOptions) -> None:
        self._cancellation = _native.cancellation()
        self._reading: Future[SourceFrame | None] | None = None
        try:
            handle = wait_for(
                _native.source, runtime._handle, location, options, self._cancellation
            )
        except BaseException:
            self._finish()
            raise
        super().__init__(handle, runtime)
        self.info = _native.source_info(handle)

    def read(self) -> SourceFrame | None:
        """The next frame, or None at the end."""
        if self._reading is None:
            self._reading = start(partial(_native.source_read, self._handle))
        try:
            return result_of(self._reading)
        finally:
            if self._reading.done():
                self._reading = None
                if not self.closed:
                    self.info = _native.source_info(self._handle)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> SourceFrame:
        if (picture := self.read()) is None:
            raise StopIteration
        return picture

    def _finish(self) -> None:
        _native.cancel(self._cancellation)

    def __del__(self) -> None:
        # A read that Ctrl-C left behind would wait for its camera for ever.
        if self._reading is not None and not self.closed:
            self._finish()

    def _describe(self) -> str:
        return self.info.name


class VideoWriter(Resource):
    """Encodes RGB frames in host memory into the kind of video that the file's extension names."""

    def __init__(self, path: PathLike, frame_rate: float = 25) -> None:
        super().__init__(wait_for(_native.video_writer, path, frame_rate))
        self._frame_rate = frame_rate
        self._next_time = 0.0

    def write(self, frame: Picture, time: float | None = None) -> None:
        """`time` is in seconds. Without it, frames follow each other at the writer's rate."""
        time = self._next_time if time is None else time
        wait_for(_native.video_write, self._handle, as_frame(frame), time)
        self._next_time = time + 1 / self._frame_rate

    def _finish(self) -> None:
        wait_for(_native.video_finish, self._handle)


def write_image(path: PathLike, frame: Picture) -> None:
    """Writes an RGB frame in host memory as PNG or JPEG, by the file's extension."""
    _native.write_image(path, frame)
