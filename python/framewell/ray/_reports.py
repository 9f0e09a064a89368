from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from framewell._result import StageResult


@dataclass(frozen=True, slots=True)
class FrameResult:
    """As framewell.FrameResult, with the frame's size in place of its pixels. It pickles.

    When `restarts` rises, a live source's `index`, `time` and track ids have started again.
    """

    source: str
    index: int
    time: float
    stages: Mapping[str, StageResult]
    width: int
    height: int
    file: str
    skipped: int
    total_ms: float
    restarts: int = 0

    def __getitem__(self, stage: str) -> StageResult:
        return self.stages[stage]

    def __iter__(self) -> Iterator[str]:
        return iter(self.stages)


@dataclass(frozen=True, slots=True)
class CameraStatus:
    """Where a source runs, and how it fares. The counts are those of its present process.

    It is "unreachable" while its worker does not answer, as when Ray is replacing it, and "lost"
    once that was given up. `node` is Ray's id, and `gpu` Ray's name for the GPU on that node.
    """

    name: str
    state: Literal["connecting", "streaming", "reconnecting", "ended", "unreachable", "lost"]
    worker: int = 0
    restarts: int = 0
    node: str | None = None
    host: str | None = None
    pid: int | None = None
    gpu: str | None = None
    received: int = 0
    answered: int = 0
    drops: dict[str, int] = field(default_factory=dict)
    errors: dict[str, int] = field(default_factory=dict)
    last_error: str = ""
