"""What is known of a model, with or without running it."""

from collections.abc import Callable, Mapping
from dataclasses import field
from typing import Any, Literal, TypeVar, Unpack

from framewell import _cuda, _native
from framewell._courier import courier, log_level
from framewell._frame import Picture, as_frame
from framewell._options import Fit, Head, ModelOptions, PathLike
from framewell._records import record
from framewell._tensor import Array
from framewell._waiting import wait_for

T = TypeVar("T")


@record
class TensorInfo:
    """An input or output. -1 marks an open axis."""

    name: str
    type: str
    shape: tuple[int, ...]


@record
class InputOptions:
    """How frames are prepared for a model. See ModelOptions."""

    width: int
    height: int
    resize: Fit
    order: Literal["rgb", "bgr"]
    scale: float
    mean: tuple[float, float, float]
    deviation: tuple[float, float, float]
    padding: float


@record
class UnsupportedNode:
    """A node that the `cuda` back end cannot run."""

    name: str
    op: str
    reason: str


@record
class ModelInfo:
    """A model's inputs, outputs and labels, and why it may take no frames or no GPU."""

    name: str
    opset: int
    inputs: tuple[TensorInfo, ...]
    outputs: tuple[TensorInfo, ...]
    metadata: dict[str, str] = field(repr=False)
    head: Head | None
    labels: tuple[str, ...] = field(repr=False)
    input: InputOptions | None
    why_no_frames: str
    unsupported_operators: tuple[str, ...]
    unsupported_nodes: tuple[UnsupportedNode, ...]
    why_not_cuda: str


@record
class WarmupStep:
    """One batch size that a load has warmed up: number `index` of `count` at these shapes."""

    shapes: tuple[tuple[int, ...], ...]
    batch: int
    index: int
    count: int
    first_ms: float
    steady_ms: float


@record
class OutputDifference:
    """How far an output is from ONNX Runtime's, as a relative L2 error."""

    name: str
    part: str
    error: float
    largest_difference: float
    near_zero: bool


@record
class DifferingLayer:
    """The first layer whose results differ."""

    name: str
    op: str
    together_with: tuple[str, ...]
    error: float
    output_error: float


@record
class CheckReport:
    """Whether a GPU agrees with ONNX Runtime, and where it does not."""

    device: str
    tolerance: float
    agrees: bool
    outputs: tuple[OutputDifference, ...]
    first_difference: DifferingLayer | None
    float32_layers: tuple[str, ...]


class Progress:
    """Watches a load. Ctrl-C ends the wait at once, and the load at its next warm-up step."""

    def __init__(self, on_warmup: Callable[[WarmupStep], object] | None = None) -> None:
        self.on_warmup = on_warmup
        self.mailbox = courier.mailbox
        self.cancellation = _native.cancellation()

    def wait_for(self, load: Callable[..., T], *arguments: Any) -> T:
        try:
            loaded = wait_for(load, *arguments, self)
        except BaseException:
            _native.cancel(self.cancellation)
            raise
        courier.flush()
        return loaded


def inspect(model: PathLike, **options: Unpack[ModelOptions]) -> ModelInfo:
    """Reads an ONNX model without running it. It needs no GPU."""
    return wait_for(_native.inspect, model, options)


def check(
    model: PathLike,
    data: Picture | Mapping[str, Array] | None = None,
    *,
    devices: str = "cuda",
    batch: int = 1,
    tolerance: float | None = None,
    **options: Unpack[ModelOptions],
) -> CheckReport:
    """Runs a model on a GPU and on ONNX Runtime's CPU provider, and compares the two.

    `data` is a frame or named inputs, in host memory. The other inputs are random.
    """
    keywords: dict[str, object] = {"batch": batch, "tolerance": tolerance}
    if isinstance(data, Mapping):
        keywords["inputs"] = data
    elif data is not None:
        keywords["frame"] = as_frame(data)
    runtime = {"devices": _cuda.prepare(devices), "log_level": log_level()}
    return Progress().wait_for(_native.check, model, keywords, runtime, options)
