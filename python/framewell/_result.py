import struct
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from framewell import _native
from framewell._errors import Error
from framewell._frame import Frame
from framewell._model import ModelInfo
from framewell._records import record


def nothing(dtype: type[Any], *row: int) -> NDArray[Any]:
    return np.empty((0, *row), dtype)


@record
class Timing:
    """Where a request's time went. The three middle stages are those of its whole batch."""

    queue_ms: float
    prepare_ms: float
    network_ms: float
    head_ms: float
    total_ms: float
    batch: int


@record
class Detection:
    """One row of a Result. The box is left, top, right and bottom."""

    label: str
    class_id: int
    score: float
    box: tuple[float, float, float, float]


@_native.define
class Result:
    """What a model found. Its head decides which members are filled, and the others are empty.

    Findings come best first, in the pixels of the frame as a viewer shows it.
    """

    boxes: NDArray[np.float32] = nothing(np.float32, 4)
    """A detector's, as rows of left, top, right and bottom."""
    quads: NDArray[np.float32] = nothing(np.float32, 4, 2)
    """The corners of each line of text, in reading order."""
    class_ids: NDArray[np.int32] = nothing(np.int32)
    """For each box, or a classifier's best."""
    scores: NDArray[np.float32] = nothing(np.float32)
    """For each box, class or line."""
    embedding: NDArray[np.float32] = nothing(np.float32)
    """Of unit length."""
    text: str = ""
    text_score: float = 0.0
    outputs: Mapping[str, Any]
    """Raw outputs: NumPy arrays, or with `gpu_outputs`, Tensors."""
    model: ModelInfo | None = None
    """The one that answered, which a reload may change."""
    error: Error | None = None
    """Only in a pipeline's results, and with `keep_errors`."""
    _timing: bytes

    @property
    def timing(self) -> Timing:
        """Where the request's time went."""
        queue, prepare, network, head, total, batch = struct.unpack("6d", self._timing)
        return Timing(queue, prepare, network, head, total, int(batch))

    @property
    def labels(self) -> list[str]:
        """The name of each of `class_ids`, or its number where the model has none."""
        names = self.model.labels if self.model else ()
        return [names[n] if 0 <= n < len(names) else str(n) for n in self.class_ids.tolist()]

    @property
    def detections(self) -> list[Detection]:
        """The boxes with their labels and scores, as plain Python values."""
        columns = self.labels, self.class_ids.tolist(), self.scores.tolist(), self.boxes.tolist()
        return [Detection(*row[:3], tuple(row[3])) for row in zip(*columns, strict=False)]

    def __repr__(self) -> str:
        found = [f"{n} {s:.2f}" for n, s in zip(self.labels, self.scores, strict=False)]
        if len(found) > 5:
            found[5:] = [f"and {len(found) - 5} more"]
        found += [f"{name} {output.shape}" for name, output in self.outputs.items()]
        others = {
            f"{len(self.quads)} lines": len(self.quads),
            f"an embedding of {len(self.embedding)}": len(self.embedding),
            repr(self.text): self.text,
            repr(self.error): self.error,
        }
        found += [words for words, present in others.items() if present]
        return f"<{type(self).__name__}: {', '.join(found) or 'nothing'}>"


@_native.define
class StageResult(Result):
    """What one stage of a pipeline found in a frame, or in one finding of an earlier stage."""

    tracks: NDArray[np.int64] = nothing(np.int64)
    """With tracking, each box's id."""
    parts: tuple[Mapping[str, "StageResult"], ...]
    """For each box or line, what the stages that read this one made of it."""
    repeated: bool
    """It was worked out in an earlier frame of the same track."""


@record
class FrameResult:
    """A frame, with all that its stages found. `result[name]` is one stage's. See SourceFrame."""

    source: str
    index: int
    time: float
    stages: Mapping[str, StageResult]
    frame: Frame
    file: str
    skipped: int
    decoded: float
    total_ms: float

    def __getitem__(self, stage: str) -> StageResult:
        return self.stages[stage]

    def __iter__(self) -> Iterator[str]:
        return iter(self.stages)
