import sys
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from framewell import _native
from framewell._records import record
from framewell._resource import Resource
from framewell._runtime import Runtime
from framewell._steps import Border, Step
from framewell._tensor import Array, device_name, empty_like
from framewell._waiting import wait_for

Interpolation = Literal["nearest", "linear", "cubic", "vote"]
Channels = Literal["none", "first", "last"]
# From here on, a warp of a NumPy array may take long enough for Ctrl-C to matter.
LARGE = 1 << 22


class WarpOptions(TypedDict, total=False):
    """How an array is sampled."""

    interpolation: Interpolation
    """SciPy's orders 0, 1 and 3, or the label with the most linear weight. "linear"."""
    border: Border
    """"constant"."""
    fill: float
    """SciPy's cval."""
    channels: Channels
    """Where the channel axis lies, if there is one."""


@record
class Transform:
    """Steps in the order that they act on the picture, which is sampled once.

    `spacing` is a voxel's size along each axis. Calling it warps an array where that lies.
    """

    steps: Sequence[Step] = ()
    spacing: Sequence[float] = ()

    def __post_init__(self) -> None:
        # An iterator would be empty from the second call on.
        for name in ["steps", "spacing"]:
            if isinstance(given := getattr(self, name), Iterable):
                object.__setattr__(self, name, tuple(given))

    def output_shape(self, shape: Sequence[int]) -> tuple[int, ...]:
        """The spatial shape that it makes of this one."""
        return _native.output_shape(self, shape)

    def __call__(
        self, array: Array, *, out: Array = None, dtype: Any = None, **options: Unpack[WarpOptions]
    ) -> Array:
        return shared_warper(array).warp(self, array, out=out, dtype=dtype, **options)


class Warper(Resource):
    """Warps images and volumes on a runtime's first device, with SciPy's results.

    Arrays are uint8, int16, uint16, int32, float16 or float32, of any strides, in host or GPU
    memory. The result is `out`, or a new array of the input's library and device. With one on a GPU
    the work is only queued, on that library's current stream.
    """

    def __init__(self, runtime: Runtime, *, threads: int = 0) -> None:
        super().__init__(_native.warper(runtime._handle, threads), runtime)

    def warp(
        self,
        transform: Transform,
        array: Array,
        *,
        out: Array = None,
        dtype: Any = None,
        **options: Unpack[WarpOptions],
    ) -> Array:
        """Integers are rounded and clamped, where `dtype` or `out` is of another type."""
        return self._warp((transform,), array, out, dtype, options, False)

    def warp_batch(
        self,
        transforms: Transform | Iterable[Transform],
        batch: Array,
        *,
        out: Array = None,
        dtype: Any = None,
        **options: Unpack[WarpOptions],
    ) -> Array:
        """The first axis is a batch, with one transform for all its items or one for each."""
        return self._warp(transforms, batch, out, dtype, options, True)

    def _warp(
        self, transforms: Any, array: Array, out: Array, dtype: Any, options: Any, batch: bool
    ) -> Array:
        if out is not None and dtype is not None:
            raise TypeError("`out` has a type of its own; give either that or `dtype`")

        def allocate(shape: tuple[int, ...]) -> Array:
            return empty_like(array, shape, dtype) if out is None else out

        if out is None and isinstance(array, np.ndarray) and array.size >= LARGE:
            return wait_for(_native.warp, self._handle, transforms, array, allocate, options, batch)
        return _native.warp(self._handle, transforms, array, allocate, options, batch)

    def coordinates(
        self,
        transform: Transform,
        shape: Sequence[int],
        *,
        out: Array = None,
        centered: bool = False,
    ) -> Array:
        """Where each output voxel is read from, as scipy.ndimage.map_coordinates takes it."""
        if out is None:
            out = np.empty((len(shape), *transform.output_shape(shape)), np.float32)
        _native.coordinates(self._handle, transform, shape, out, centered)
        return out


warpers: dict[int, Warper] = {}


def loader_worker() -> Any:
    """PyTorch's account of this process, if it is a DataLoader's worker."""
    data = sys.modules.get("torch.utils.data")
    return data and data.get_worker_info()


def shared_warper(array: Array) -> Warper:
    """This process's own, for the array's device. A child of fork() finds its parent's closed."""
    gpu = _native.array(array).gpu()
    warper = warpers.get(gpu)
    if warper is None or warper.closed:
        # The workers are the parallelism, as PyTorch's own one thread in each assumes.
        threads = 1 if loader_worker() else 0
        warper = warpers[gpu] = Warper(Runtime(device_name(gpu)), threads=threads)
    return warper
