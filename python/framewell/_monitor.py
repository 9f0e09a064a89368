"""The machine's GPUs and who uses them. Sizes are bytes, and None means "not available"."""

import time
from collections.abc import Iterator

from framewell import _native
from framewell._errors import InvalidArgumentError
from framewell._records import record
from framewell._resource import Resource


@record
class GpuMemory:
    """The total is the sum of the others. What is reserved is the driver's own."""

    total: int | None
    reserved: int | None
    used: int | None
    free: int | None


@record
class GpuUse:
    """The percentage of the last moment for which each part was busy."""

    cores: int | None
    memory: int | None
    decoder: int | None
    encoder: int | None


@record
class GpuProcess:
    """Unless it is `local`, its id may be that of a container's host."""

    id: int
    local: bool
    user: str | None
    command: tuple[str, ...] | None
    container: str | None
    compute: bool
    graphics: bool
    mig_instance: int | None
    memory: int | None
    use: GpuUse


@record
class MigInstance:
    """One part of a partitioned GPU."""

    id: int | None
    name: str | None
    uuid: str | None
    memory: GpuMemory


@record
class GpuStatus:
    """`index` is nvidia-smi's, and not CUDA's ordinal: match the two by UUID."""

    index: int
    fault: str
    name: str | None
    uuid: str | None
    memory: GpuMemory
    use: GpuUse
    celsius: int | None
    watts: float | None
    watts_limit: float | None
    core_megahertz: int | None
    memory_megahertz: int | None
    slowdowns: tuple[str, ...] | None
    mig: bool
    instances: tuple[MigInstance, ...]
    processes: tuple[GpuProcess, ...] | None


@record
class Snapshot:
    """Every GPU of the machine, at one `time`, which is as in time.time()."""

    time: float
    driver: str | None
    gpus: tuple[GpuStatus, ...]


class Monitor(Resource):
    """Reads NVIDIA's management library. It makes no CUDA context and takes no GPU memory."""

    def __init__(self) -> None:
        super().__init__(_native.monitor())

    def snapshot(self) -> Snapshot:
        """The GPUs now."""
        return _native.monitor_snapshot(self._handle)

    def watch(self, interval: float = 1) -> Iterator[Snapshot]:
        """A snapshot at once, and then at each interval. Turns that a slow loop misses are lost."""
        if not interval > 0:
            raise InvalidArgumentError(f"an interval must be positive, but is {interval}")
        start = time.monotonic()
        while not self.closed:
            yield self.snapshot()
            time.sleep(interval - (time.monotonic() - start) % interval)
