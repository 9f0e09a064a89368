"""The keywords that calls take. What is left out, or None, keeps its default. Times are seconds."""

import os
from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from framewell._frame import ColorMatrix, ColorRange
from framewell._lens import Correction

PathLike: TypeAlias = str | os.PathLike[str]
Region: TypeAlias = ArrayLike
"""A box's left, top, right and bottom, or four corners clockwise from the top left."""

Head = Literal[
    "yolov5",
    "yolov8",
    "yolo-end-to-end",
    "yolox",
    "detr",
    "classification",
    "embedding",
    "db",
    "ctc",
    "raw",
]
Fit = Literal["letterbox", "letterbox-corner", "stretch", "fit-height", "limit", "crop"]


class HealthOptions(TypedDict, total=False):
    """When a health event fires. `math.inf` turns one off."""

    slow_request: float
    slowdown_ratio: float
    slowdown_time: float
    stall: float
    camera_gap: float
    growth_time: float


class RuntimeOptions(TypedDict, total=False):
    """The keywords of Runtime."""

    pin_threads: bool
    """Keeps the threads that serve a GPU on the CPUs nearest to it. True."""
    batches_in_flight: int
    """On each GPU, of all models together. 3."""
    memory_budget: int | None
    """The bytes of each GPU that Framewell's buffers may take."""
    health: HealthOptions


class ModelOptions(TypedDict, total=False):
    """How a model is loaded. A frame becomes its input as (level * scale - mean) / deviation."""

    name: str
    """In logs and reports. The file's stem."""
    backend: Literal["cuda", "onnxruntime"]
    provider: Literal["cpu", "cuda", "tensorrt"]
    max_batch: int
    """Requests that may run together. 8."""
    max_queue: int
    """Requests that may wait on each GPU. 4096."""
    precision: Literal["float16", "float32"]
    cuda_graphs: bool
    cache: bool
    """Keeps compiled layers in ~/.cache/framewell. True."""
    head: Head | None
    labels: PathLike
    """A file of class names, one a line. Those in the model's metadata."""
    width: int | None
    height: int | None
    resize: Fit | None
    order: Literal["rgb", "bgr"] | None
    scale: float | None
    mean: float | Sequence[float] | None
    deviation: float | Sequence[float] | None
    padding: float | None
    shapes: Mapping[str, Sequence[int]]
    """A shape to warm up, for each input that has open axes."""
    ranges: Mapping[str, tuple[Sequence[int], Sequence[int]]]
    """The least and the most that an input's shape may be."""
    shape_cache_bytes: int


class RequestOptions(TypedDict, total=False):
    """What to report, and how urgently."""

    confidence: float
    """A detection's score must be above it. 0.25. Lines of text have `line_threshold`."""
    iou: float
    """A box that overlaps a better one of its class by more is dropped. 0.45."""
    classes: int | str | Sequence[int | str] | None
    """Only these are reported, by number or label."""
    max_detections: int
    top_k: int
    """Of a classifier's classes. 5."""
    pixel_threshold: float
    """For finding text, as are the next two."""
    line_threshold: float
    unclip_ratio: float
    deadline: float | None
    """Without an answer in this time it fails with DeadlineExceededError."""
    priority: int
    """A higher one goes first, among all the models of its GPU."""
    correction: Correction | None
    gpu_outputs: bool
    """Leaves raw outputs on the GPU, as Tensors."""


class SourceOptions(TypedDict, total=False):
    """How a file or camera is read."""

    gpu_decode: bool
    matrix: ColorMatrix | None
    """Overrides the stream's tag, as does the range."""
    range: ColorRange | None
    timeout: float
    """For a camera to answer or send a frame. 10."""
    realtime: bool
    """Plays a file at its own pace, as a camera."""
    loop: bool
    reconnect: bool
    """Tries a camera again that is absent, stalls or hangs up. True."""
    max_backoff: float
    max_lag: float
