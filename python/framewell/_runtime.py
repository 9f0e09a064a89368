from collections.abc import Callable
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from framewell import _cuda, _native
from framewell._courier import courier, log_level
from framewell._engine import Engine
from framewell._frame import Frame, Picture
from framewell._health import Health, HealthEvent
from framewell._memory import MemoryReport
from framewell._model import Progress, WarmupStep
from framewell._options import ModelOptions, PathLike, RuntimeOptions, SourceOptions
from framewell._records import record
from framewell._resource import Resource
from framewell._tensor import HOST
from framewell._video import Source
from framewell._waiting import wait_for


@record
class DeviceInfo:
    """`gpu` is a CUDA ordinal, or -1 for the host."""

    gpu: int
    name: str


class Runtime(Resource):
    """Owns the devices and the memory ledger. Closing it closes all that was made from it.

    `devices` is "auto" (a GPU if one works, else the CPU, with a warning), "cpu", "cuda", "cuda:N"
    or as in "cuda:0,1". It logs to the logger "framewell", from the level that this has now.
    `on_event` gets health events, on a thread of Framewell's.
    """

    def __init__(
        self,
        devices: str = "auto",
        *,
        on_event: Callable[[HealthEvent], object] | None = None,
        **options: Unpack[RuntimeOptions],
    ) -> None:
        self._start(devices, options, on_event, None)

    def _start(
        self,
        devices: str,
        options: RuntimeOptions,
        on_event: Callable[[HealthEvent], object] | None,
        pipeline_file: _native.Handle | None,
    ) -> None:
        keywords = {"devices": _cuda.prepare(str(devices)), "log_level": log_level(), **options}
        super().__init__(
            wait_for(_native.runtime, keywords, courier.mailbox, on_event, pipeline_file)
        )
        if self.devices[0].gpu != HOST:
            _cuda.note_opened()
        courier.flush()

    def load(
        self,
        model: PathLike,
        *,
        on_warmup: Callable[[WarmupStep], object] | None = None,
        **options: Unpack[ModelOptions],
    ) -> Engine:
        """Returns once the ONNX model is compiled and every batch size is warm."""
        return Engine(
            Progress(on_warmup).wait_for(_native.load, self._handle, model, options), self
        )

    def open(self, location: PathLike, **options: Unpack[SourceOptions]) -> Source:
        """Opens a video, an image, a folder of images, a packed file, or an RTSP or HTTP URL."""
        return Source(self, location, options)

    def upload(self, frame: Picture) -> Frame:
        """A copy in the runtime's own memory: on the frame's GPU, or else the least loaded one."""
        return _native.runtime_upload(self._handle, frame)

    def to_rgb(self, frame: Picture) -> NDArray[np.uint8]:
        """The picture as a viewer shows it, in a new array of (height, width, 3)."""
        return _native.runtime_to_rgb(self._handle, frame)

    @property
    def devices(self) -> tuple[DeviceInfo, ...]:
        """Its GPUs, or else the host."""
        return _native.runtime_devices(self._handle)

    @property
    def ready(self) -> bool:
        """False from the moment that a GPU is lost, for good."""
        return _native.runtime_ready(self._handle)

    def memory(self) -> MemoryReport:
        """Its own buffers. own_memory() accounts for all that the process holds on a GPU."""
        return _native.runtime_memory(self._handle)

    def health(self) -> Health:
        """Counts, latencies and alarms of its devices, models and cameras."""
        return _native.runtime_health(self._handle)

    def _free(self, hurried: bool) -> None:
        super()._free(hurried)
        courier.flush()

    def _describe(self) -> str:
        return "on " + ", ".join(device.name for device in self.devices)
