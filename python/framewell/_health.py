"""What a runtime knows of its own models, cameras and GPUs. Counts run from each one's start."""

from typing import Literal

from framewell._native import Histogram
from framewell._records import record


@record
class Latency:
    """Over every request or frame that was answered."""

    queue: Histogram
    gpu: Histogram
    total: Histogram


@record
class Traffic:
    """What models and cameras both count. Drops are by their reason, and errors by their code."""

    answered: int
    drops: dict[str, int]
    errors: dict[str, int]
    last_error: str
    latency: Latency
    batches: dict[int, int]


@record
class ModelHealth:
    """One loaded model."""

    name: str
    traffic: Traffic


@record
class ReplayHealth:
    """One source's replay buffer."""

    held_seconds: float
    held_frames: int
    held_bytes: int
    packed: int
    missed: int
    raw_bytes: int
    packed_bytes: int
    clips_saved: int
    clips_lost: int
    gpu_ms: float
    last_error: str


@record
class CameraHealth:
    """Any source of a pipeline. `gpu` is where its frames are decoded, and -1 the host."""

    name: str
    state: Literal["connecting", "streaming", "reconnecting", "ended"]
    gpu: int
    received: int
    reconnections: int
    traffic: Traffic
    replay: ReplayHealth | None


@record
class DeviceHealth:
    """`lost` says why it can never be used again, if so."""

    gpu: int
    name: str
    lost: str
    batches_in_flight: int
    uuid: str


@record
class HealthEvent:
    """Something that a person should know of. `time` is as in time.time()."""

    kind: Literal["slow_request", "slowdown", "stall", "camera_gap", "growth", "device_lost"]
    subject: str
    gpu: int
    cleared: bool
    time: float
    message: str
    evidence: dict[str, float]
    slowdowns: tuple[str, ...]


@record
class Health:
    """`alarms` are the events that have not cleared, and `events` the latest, oldest first."""

    ready: bool
    devices: tuple[DeviceHealth, ...]
    models: tuple[ModelHealth, ...]
    cameras: tuple[CameraHealth, ...]
    alarms: tuple[HealthEvent, ...]
    events: tuple[HealthEvent, ...]
