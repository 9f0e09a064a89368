"""Many cameras through ONNX vision models on shared NVIDIA GPUs.

Start with a Runtime, which loads models and opens sources, or with a Pipeline. An Augmentation and
a Monitor need neither. Times are in seconds unless their names end in `_ms`, and sizes in bytes.
"""

import _framewell_launcher

try:
    from framewell import _native
except ImportError as error:
    raise ImportError(
        f"{error}. Framewell uses the system's FFmpeg and other libraries, in the versions that it "
        "was built with. Install them, or build it on this system; docs/python.md says how."
    ) from error

from framewell._augment import Augmentation, Draw, Random
from framewell._engine import Engine, EngineStats, LayerTime
from framewell._errors import (
    CancelledError,
    ClosedError,
    DamagedDataError,
    DeadlineExceededError,
    DeviceLostError,
    DeviceUnavailableError,
    Error,
    ForkError,
    InputOutputError,
    InternalError,
    InvalidArgumentError,
    InvalidModelError,
    LimitExceededError,
    ModelNotFoundError,
    OutOfMemoryError,
    QueueFullError,
    SourceNotFoundError,
    UnreadableSourceError,
    UnsupportedError,
)
from framewell._frame import Frame, FrameInfo, FrameOptions
from framewell._health import (
    CameraHealth,
    DeviceHealth,
    Health,
    HealthEvent,
    Latency,
    ModelHealth,
    ReplayHealth,
    Traffic,
)
from framewell._lens import Correction, Lens
from framewell._memory import (
    MemoryAccount,
    MemoryReport,
    MemoryUse,
    OwnMemory,
    own_memory,
    release_gpus,
    trim_memory,
)
from framewell._model import (
    CheckReport,
    DifferingLayer,
    InputOptions,
    ModelInfo,
    OutputDifference,
    TensorInfo,
    UnsupportedNode,
    WarmupStep,
    check,
    inspect,
)
from framewell._monitor import (
    GpuMemory,
    GpuProcess,
    GpuStatus,
    GpuUse,
    MigInstance,
    Monitor,
    Snapshot,
)
from framewell._native import Histogram
from framewell._options import (
    HealthOptions,
    ModelOptions,
    RequestOptions,
    RuntimeOptions,
    SourceOptions,
)
from framewell._pack import (
    Packer,
    PackItem,
    PackJob,
    PackOptions,
    PackOutcome,
    PackResult,
    RecordInfo,
    UnpackItem,
    packed_bound,
)
from framewell._pack_file import PackMetadata, PackReader, PackTotals, PackWriter, is_packed_file
from framewell._pipeline import Clip, Pipeline, PipelineCallbacks
from framewell._result import Detection, FrameResult, Result, StageResult, Timing
from framewell._runtime import DeviceInfo, Runtime
from framewell._specs import (
    ClipOptions,
    ClipRule,
    ModelSpec,
    ReplayOptions,
    SourceSpec,
    StageSpec,
    TrackOptions,
)
from framewell._steps import (
    Displace,
    Elastic,
    Flip,
    Matrix,
    Patch,
    Resize,
    Rotate,
    Scale,
    Shear,
    Step,
    Translate,
    Undistort,
    elastic_noise,
)
from framewell._tensor import Tensor
from framewell._video import Source, SourceFrame, SourceInfo, VideoWriter, write_image
from framewell._warp import Transform, Warper, WarpOptions

__version__: str = _native.version()
__all__ = [
    "Augmentation",
    "CameraHealth",
    "CancelledError",
    "CheckReport",
    "Clip",
    "ClipOptions",
    "ClipRule",
    "ClosedError",
    "Correction",
    "DamagedDataError",
    "DeadlineExceededError",
    "Detection",
    "DeviceHealth",
    "DeviceInfo",
    "DeviceLostError",
    "DeviceUnavailableError",
    "DifferingLayer",
    "Displace",
    "Draw",
    "Elastic",
    "Engine",
    "EngineStats",
    "Error",
    "Flip",
    "ForkError",
    "Frame",
    "FrameInfo",
    "FrameOptions",
    "FrameResult",
    "GpuMemory",
    "GpuProcess",
    "GpuStatus",
    "GpuUse",
    "Health",
    "HealthEvent",
    "HealthOptions",
    "Histogram",
    "InputOptions",
    "InputOutputError",
    "InternalError",
    "InvalidArgumentError",
    "InvalidModelError",
    "Latency",
    "LayerTime",
    "Lens",
    "LimitExceededError",
    "Matrix",
    "MemoryAccount",
    "MemoryReport",
    "MemoryUse",
    "MigInstance",
    "ModelHealth",
    "ModelInfo",
    "ModelNotFoundError",
    "ModelOptions",
    "ModelSpec",
    "Monitor",
    "OutOfMemoryError",
    "OutputDifference",
    "OwnMemory",
    "PackItem",
    "PackJob",
    "PackMetadata",
    "PackOptions",
    "PackOutcome",
    "PackReader",
    "PackResult",
    "PackTotals",
    "PackWriter",
    "Packer",
    "Patch",
    "Pipeline",
    "PipelineCallbacks",
    "QueueFullError",
    "Random",
    "RecordInfo",
    "ReplayHealth",
    "ReplayOptions",
    "RequestOptions",
    "Resize",
    "Result",
    "Rotate",
    "Runtime",
    "RuntimeOptions",
    "Scale",
    "Shear",
    "Snapshot",
    "Source",
    "SourceFrame",
    "SourceInfo",
    "SourceNotFoundError",
    "SourceOptions",
    "SourceSpec",
    "StageResult",
    "StageSpec",
    "Step",
    "Tensor",
    "TensorInfo",
    "Timing",
    "TrackOptions",
    "Traffic",
    "Transform",
    "Translate",
    "Undistort",
    "UnpackItem",
    "UnreadableSourceError",
    "UnsupportedError",
    "UnsupportedNode",
    "VideoWriter",
    "WarmupStep",
    "WarpOptions",
    "Warper",
    "check",
    "elastic_noise",
    "inspect",
    "is_packed_file",
    "own_memory",
    "packed_bound",
    "release_gpus",
    "trim_memory",
    "write_image",
]

_framewell_launcher.name_onnxruntime()

# So that tracebacks and pickles name the package, and not its private files.
for _name in __all__:
    if _name != "Step":
        globals()[_name].__module__ = __name__
