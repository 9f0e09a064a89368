import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from framewell import _native

Array: TypeAlias = Any
"""An array of NumPy, PyTorch or CuPy, or anything else with DLPack or the buffer protocol."""

HOST = -1
DLPACK_CPU, DLPACK_CUDA, DLPACK_MANAGED = 1, 2, 13
LEGACY_STREAM, PER_THREAD_STREAM = 1, 2


def device_name(gpu: int) -> str:
    return "cpu" if gpu == HOST else f"cuda:{gpu}"


def instance_of(array: Array, library: str, kind: str) -> bool:
    """Imports nothing: there are no arrays of a library that is not loaded."""
    return isinstance(array, getattr(sys.modules.get(library), kind, ()))


def current_stream(array: Array, gpu: int) -> int | None:
    if instance_of(array, "cupy", "ndarray"):
        return int(sys.modules["cupy"].cuda.get_current_stream(gpu).ptr)
    if instance_of(array, "torch", "Tensor"):
        return int(sys.modules["torch"].cuda.current_stream(gpu).cuda_stream)
    return None


@_native.define
def adopt(array: Array, stream: int | None = None) -> _native.Array:
    """For what neither the buffer protocol nor DLPack's C interface gives."""
    if isinstance(array, np.ndarray):
        if array.dtype.kind not in "biuf" or array.itemsize > 8:
            raise TypeError(f"an array must hold integers, booleans or floats, not {array.dtype}")
        plain = array.astype(array.dtype.newbyteorder("="), order="C")
        plain.flags.writeable = False
        return _native.array(plain)
    if not hasattr(array, "__dlpack__"):
        raise TypeError(f"expected an array, but got {type(array).__name__}")

    kind, gpu = array.__dlpack_device__()
    current = None
    if kind in (DLPACK_CUDA, DLPACK_MANAGED):
        if stream is None:
            stream = current = current_stream(array, gpu)
        # The legacy stream is ordered with each thread's default one, and all producers take it.
        stream = stream if stream and stream > PER_THREAD_STREAM else LEGACY_STREAM
    else:
        stream = None
    try:
        capsule = array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        capsule = array.__dlpack__(stream=stream)
    return _native.array_of_capsule(capsule, stream or 0, current is not None)


@_native.define
class Tensor:
    """An array in host or GPU memory, shared with no copy.

    `torch.from_dlpack`, `cupy.from_dlpack` and `numpy.asarray` take it. The consumer's stream is
    ordered after its writing, and must live as long as the consumer's array.

    Calls take other libraries' arrays as they are. Wrap one to promise that it will not change
    while Framewell holds it, or to name the CUDA `stream` on which Framewell is to use it.
    """

    __slots__ = ("_array",)

    def __init__(self, array: Array, *, stream: int | None = None) -> None:
        named = stream is not None and hasattr(array, "__dlpack__")
        on_gpu = named and array.__dlpack_device__()[0] != DLPACK_CPU
        self._array = adopt(array, stream) if on_gpu else _native.array(array)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of its elements."""
        return np.dtype(self._array.layout()[0])

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return self._array.layout()[1]

    @property
    def device(self) -> str:
        """Where it lies: "cpu", or as in "cuda:0"."""
        return device_name(self._array.gpu())

    @property
    def address(self) -> int:
        """Of its first element."""
        return self._array.layout()[4]

    __dlpack__ = _native.dlpack
    __dlpack_device__ = _native.dlpack_device

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        shared = self._array.numpy()
        if copy is False and dtype is not None and np.dtype(dtype) != shared.dtype:
            raise ValueError(f"it is {shared.dtype}, so another type needs a copy")
        return np.array(shared, dtype) if copy else np.asarray(shared, dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tensor, (np.asarray(self),)

    def __repr__(self) -> str:
        return f"<Tensor {self.dtype} {self.shape} on {self.device}>"


def empty_like(array: Array, shape: tuple[int, ...], dtype: Any = None) -> Array:
    """Of the array's library and device. `dtype` may be NumPy's, or that library's."""
    if instance_of(array, "torch", "Tensor"):
        torch = sys.modules["torch"]
        if dtype is not None and not isinstance(dtype, torch.dtype):
            dtype = getattr(torch, np.dtype(dtype).name)
        return array.new_empty(shape, dtype=dtype)
    if instance_of(array, "cupy", "ndarray"):
        with array.device:
            return sys.modules["cupy"].empty(shape, dtype or array.dtype)
    own_type, _, _, gpu, _ = _native.array(array).layout()
    if gpu != HOST:
        raise TypeError(f"a {type(array).__name__} on a GPU needs an array to write to, as `out`")
    return np.empty(shape, dtype or own_type)


def contiguous(array: Array) -> Array:
    """A dense copy on the same device, unless it is dense."""
    if instance_of(array, "torch", "Tensor"):
        return array.contiguous()
    if instance_of(array, "cupy", "ndarray"):
        return sys.modules["cupy"].ascontiguousarray(array)
    return np.ascontiguousarray(Tensor(array))


def converted(array: Array, dtype: str) -> Array:
    if instance_of(array, "torch", "Tensor"):
        return array.to(getattr(sys.modules["torch"], dtype))
    return array.astype(dtype)
