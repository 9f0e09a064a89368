from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import islice
from typing import Any, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from framewell import _native
from framewell._courier import courier
from framewell._errors import InvalidArgumentError
from framewell._frame import Picture, as_frame, kept_frame
from framewell._lens import Correction
from framewell._model import ModelInfo, Progress, WarmupStep
from framewell._options import ModelOptions, PathLike, Region, RequestOptions
from framewell._records import record
from framewell._resource import Resource
from framewell._result import Result
from framewell._tensor import Array
from framewell._waiting import attempt, wait_for

# How much of a long list may still run after Ctrl-C.
FRAMES_AT_ONCE = 256
# The types of input that the extension takes as they are, with each array's once it is seen.
plain_types: set[type] = {dict}


@record
class EngineStats:
    """Counts since the model's load. `batches` says how many ran of each size."""

    backend: str
    device: str
    max_batch: int
    warmup: tuple[WarmupStep, ...]
    answered: int
    failed: int
    in_flight: int
    batches: dict[int, int]
    compilations: int
    captures: int
    cached_shapes: int
    cached_shape_bytes: int
    float32_layers: tuple[str, ...]


@record
class LayerTime:
    """One step of a compiled network, timed alone, and the least that it could take."""

    name: str
    kind: str
    plan: str
    microseconds: float
    limit_microseconds: float
    bytes: int
    flops: int


def checked(answer: Result | Sequence[Result], keep_errors: bool) -> Any:
    single = isinstance(answer, Result)
    results = [answer] if isinstance(answer, Result) else list(answer)
    for result in results:
        if result.error is not None and not keep_errors:
            try:
                raise result.error
            finally:
                # The traceback holds the result, and a cycle would keep the caller's arrays.
                result.error = None
    return answer if single else results


def split_classes(classes: Any) -> tuple[list[int], list[str]]:
    """The numbers, and the labels."""
    given: list[Any] = [] if classes is None else [classes] if np.isscalar(classes) else [*classes]
    return [c for c in given if not isinstance(c, str)], [c for c in given if isinstance(c, str)]


class Engine(Resource):
    """A loaded, warm model, from Runtime.load. Calls from many threads share its batches.

    Its input is a Frame or an array of pixels, or a dictionary of the model's raw inputs. With
    `regions`, which are boxes or quadrilaterals of a frame, there is a result for each. A failure
    is raised, or with `keep_errors`, left in its own result's `error`.
    """

    def __init__(self, handle: _native.Handle, maker: Resource) -> None:
        super().__init__(handle, maker)
        self._spins = self.stats().backend == "cuda"

    @overload
    def infer(
        self,
        input: Picture | Mapping[str, Array],
        *,
        keep_errors: bool = False,
        **options: Unpack[RequestOptions],
    ) -> Result: ...
    @overload
    def infer(
        self,
        input: Picture,
        regions: Sequence[Region] | ArrayLike,
        *,
        keep_errors: bool = False,
        **options: Unpack[RequestOptions],
    ) -> list[Result]: ...
    def infer(
        self, input: Any, regions: Any = None, *, keep_errors: bool = False, **options: Any
    ) -> Any:
        """Waits for the answer. The input is read in place, after what its stream holds."""
        if type(input) not in plain_types or regions is not None or "classes" in options:
            input = self._complete(input, regions, options)
        answer = _native.engine_infer(self._handle, input, regions, options, self._spins)
        return answer if regions is None and not answer.error else checked(answer, keep_errors)

    def infer_all(
        self,
        frames: Iterable[Picture],
        *,
        keep_errors: bool = False,
        **options: Unpack[RequestOptions],
    ) -> list[Result]:
        """A result for each frame of a list, or of an array's first axis. They share batches."""
        shape = tuple(getattr(frames, "shape", ()))
        if len(shape) == 3 and shape[2] in (1, 3, 4):
            raise InvalidArgumentError(f"an array of {shape} is one picture; give it to infer")
        self._complete(None, None, options)
        # A generator may refill one array, and many are drawn before any is read.
        wrapped = map(as_frame if shape or isinstance(frames, Sequence) else kept_frame, frames)
        # A deadline is for the whole list.
        step = FRAMES_AT_ONCE if options.get("deadline") is None else None
        results: list[Result] = []
        while some := list(islice(wrapped, step)):
            answers = wait_for(_native.engine_infer_all, self._handle, some, options)
            results += checked(answers, keep_errors)
        return results

    @overload
    def submit(
        self,
        input: Picture | Mapping[str, Array],
        *,
        keep_errors: bool = False,
        **options: Unpack[RequestOptions],
    ) -> Future[Result]: ...
    @overload
    def submit(
        self,
        input: Picture,
        regions: Sequence[Region] | ArrayLike,
        *,
        keep_errors: bool = False,
        **options: Unpack[RequestOptions],
    ) -> Future[list[Result]]: ...
    def submit(
        self, input: Any, regions: Any = None, *, keep_errors: bool = False, **options: Any
    ) -> Any:
        """Returns once the request is queued. `asyncio.wrap_future` makes the future awaitable.

        A bare array is copied, so it may be overwritten at once; a Frame or Tensor is not. All
        futures' callbacks run on one thread, so they must not wait for another future.
        """
        input = self._complete(input, regions, options)
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()

        def answer(given: Any) -> None:
            attempt(future, partial(checked, given, keep_errors))()

        _native.engine_submit(self._handle, input, regions, options, courier.mailbox, answer)
        return future

    def _complete(self, input: Any, regions: Any, options: Any) -> Any:
        """Turns labels into numbers, and returns the input as the extension takes it."""
        if "classes" in options:
            numbers, names = split_classes(options["classes"])
            labels = self.info.labels if names else ()
            for name in names:
                if name not in labels:
                    raise InvalidArgumentError(f"{self.info.name} has no label {name!r}")
            options["classes"] = numbers + [n for n, label in enumerate(labels) if label in names]
        if isinstance(input, (list, tuple)):
            raise TypeError("a list of frames goes to infer_all, and a list of planes to Frame")
        if not hasattr(input, "keys"):
            plain_types.add(type(input))
            return input
        if regions is not None:
            raise TypeError("regions are of a frame, and not of raw inputs")
        return dict(input)

    def prepare(
        self, frame: Picture, region: Region | None = None, *, correction: Correction | None = None
    ) -> NDArray[np.float32]:
        """What the network sees of a frame, in the shape of its input for a batch of one."""
        return _native.engine_prepare(self._handle, frame, region, {"correction": correction})

    def reload(self, model: PathLike, **options: Unpack[ModelOptions]) -> None:
        """Replaces the model while the present one serves. If that fails, the present one stays.

        With no keywords it keeps its options. With any, the others are at their defaults.
        """
        Progress().wait_for(_native.reload, self._handle, model, options)
        self._spins = self.stats().backend == "cuda"

    def profile(self, batch: int = 1) -> tuple[LayerTime, ...]:
        """Times each step of the network alone. Only the `cuda` back end can."""
        return wait_for(_native.engine_profile, self._handle, batch)

    @property
    def info(self) -> ModelInfo:
        """Of the present model."""
        return _native.engine_info(self._handle)

    def stats(self) -> EngineStats:
        """Its back end, warm-up and counts."""
        return _native.engine_stats(self._handle)

    def _describe(self) -> str:
        return f"{self.info.name} on {self.stats().device}"
