"""The parts of a pipeline. They are dictionaries, so plain ones do as well. Times are seconds."""

from collections.abc import Sequence
from typing import Literal, Required, TypedDict

from framewell._lens import Correction
from framewell._options import ModelOptions, PathLike, RequestOptions, SourceOptions


class ModelSpec(ModelOptions, total=False):
    """A model's file, with its options."""

    path: Required[PathLike]


class ReplayOptions(TypedDict, total=False):
    """A source's latest frames, kept without loss. The oldest give way at either limit."""

    length: float
    """10."""
    budget_bytes: int
    """All taken at the first frame. 512 MiB."""
    memory: Literal["gpu", "pinned"]
    key_interval: int


class SourceSpec(SourceOptions, total=False):
    """A file or a camera. Without a location, you feed its frames."""

    location: PathLike
    name: str
    """The location, less any password."""
    weight: float
    """Its share under overload, beside the other cameras' weights. 1."""
    max_fps: float | None
    frames: int | None
    """It ends after this many results."""
    correction: Correction | None
    replay: bool | ReplayOptions | None


class TrackOptions(TypedDict, total=False):
    """ByteTrack's."""

    low_score: float
    min_iou: float
    memory: float
    """How long a track that is not seen keeps its id. 1."""


class StageSpec(RequestOptions, total=False):
    """One model's work on each frame, or on each finding of an earlier stage."""

    model: Required[str]
    name: str
    """The model's."""
    from_stage: str
    """An earlier stage, on whose boxes or lines of text it runs."""
    from_classes: str | Sequence[str]
    sources: str | Sequence[str]
    """Only frames of these."""
    track: bool | TrackOptions | None
    once_per_track: bool
    """Runs once for each track of `from_stage`. Later frames repeat that result."""


class ClipOptions(TypedDict, total=False):
    """Which of a replay buffer's frames are saved, and where."""

    name: str
    """What it is of. It goes into the file's name."""
    folder: PathLike
    """Made if it is missing. "clips"."""
    before: float | None
    """All that the buffer holds."""
    after: float
    """5."""
    split: float
    """A longer clip goes on in another file. 60."""


class ClipRule(ClipOptions, total=False):
    """Saves a clip when a stage reports something."""

    stage: Required[str]
    classes: str | Sequence[str]
    min_score: float
    sources: str | Sequence[str]
