import math
import os
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self, TypeAlias, TypedDict, Unpack

from framewell import _native
from framewell._courier import logger
from framewell._engine import Engine, split_classes
from framewell._errors import DeadlineExceededError, Error, InvalidArgumentError
from framewell._frame import Picture
from framewell._health import HealthEvent
from framewell._model import Progress
from framewell._options import PathLike
from framewell._records import record
from framewell._resource import Resource
from framewell._result import FrameResult
from framewell._runtime import Runtime
from framewell._specs import ClipOptions, ClipRule, ModelSpec, SourceSpec, StageSpec
from framewell._video import SourceInfo
from framewell._waiting import wait_for

OneSource: TypeAlias = PathLike | SourceSpec | None
Sources: TypeAlias = PathLike | Iterable[OneSource] | Mapping[str, OneSource]


@record
class Clip:
    """A file that was saved from a replay buffer, or with no `path`, lost."""

    source: str
    name: str
    id: int
    part: int
    continues: bool
    path: Path | None
    error: Error | None
    start: float
    end: float
    frames: int
    missed: int
    bytes: int


class PipelineCallbacks(TypedDict, total=False):
    """They run on the thread that takes the results, in order with those."""

    on_open: Callable[[str, SourceInfo], object]
    on_error: Callable[[str, Error], object]
    """For a source's failure to open or read."""
    on_end: Callable[[str], object]
    on_clip: Callable[[Clip], object]


def source_spec(source: OneSource, **more: Any) -> dict[str, Any]:
    spec: dict[str, Any] = dict(source) if isinstance(source, Mapping) else {"location": source}
    return {**spec, "location": os.fsdecode(spec.get("location") or ""), **more}


def source_specs(sources: Sources) -> list[dict[str, Any]]:
    if isinstance(sources, Mapping):
        if "location" in sources:
            raise TypeError("a SourceSpec goes in a list, or under its name")
        return [source_spec(source, name=name) for name, source in sources.items()]
    several = isinstance(sources, Iterable) and not isinstance(sources, str | bytes)
    return [source_spec(source) for source in (sources if several else [sources])]  # type: ignore


def model_spec(model: PathLike | ModelSpec) -> ModelSpec:
    return model if isinstance(model, Mapping) else {"path": model}


def stages_of(models: Mapping[str, object], stages: Iterable[StageSpec] | None) -> list[StageSpec]:
    if not isinstance(models, Mapping):
        raise TypeError('models are given by name, as in {"people": "yolo.onnx"}')
    if isinstance(stages, Mapping):
        raise TypeError("a StageSpec goes in a list")
    return [StageSpec(model=name) for name in models] if stages is None else list(stages)


def stage_spec(stage: StageSpec) -> dict[str, Any]:
    numbers, names = split_classes(stage.get("classes"))
    return {**stage, "classes": numbers, "class_names": names}


class Pipeline(Resource):
    """Takes many sources through models. Iterate over it for the results, until all have ended.

    `models` and `sources` map names to paths or specs; sources may also be a list, and None is one
    that you feed. A model may also be an Engine of this runtime, whose batches it then shares.
    Without `stages`, each model runs on whole frames. Every frame of a file is answered, so a slow
    loop holds it back. Of a camera the newest is, in fair shares.

    Without `on_error`, a source's errors are logged, and the iteration ends by raising that of one
    which never opened. A stage's failure is in its result's `error`.
    """

    runtime: Runtime

    def __init__(
        self,
        runtime: Runtime,
        models: Mapping[str, PathLike | ModelSpec | Engine],
        sources: Sources = (),
        stages: Iterable[StageSpec] | None = None,
        *,
        clips: Iterable[ClipRule] = (),
        **callbacks: Unpack[PipelineCallbacks],
    ) -> None:
        stages = stages_of(models, stages)
        engines = {n: m._handle for n, m in models.items() if isinstance(m, Engine)}
        for name, model in models.items():
            if isinstance(model, Engine) and runtime._number not in model._makers:
                raise InvalidArgumentError(f"the engine {name!r} is of another runtime")
        parts = {
            "models": {n: model_spec(m) for n, m in models.items() if not isinstance(m, Engine)},
            "stages": [stage_spec(stage) for stage in stages],
            "clips": list(clips),
        }
        self._start(runtime, None, parts, engines, sources, callbacks)

    @classmethod
    def from_file(
        cls,
        path: PathLike,
        sources: Sources = (),
        *,
        devices: str | None = None,
        on_event: Callable[[HealthEvent], object] | None = None,
        **callbacks: Unpack[PipelineCallbacks],
    ) -> Self:
        """Runs a pipeline file, with more sources if given, on a `runtime` of its own."""
        file, its_devices = _native.pipeline_file(path)
        runtime = Runtime.__new__(Runtime)
        runtime._start(devices or its_devices, {}, on_event, file)
        pipeline = cls.__new__(cls)
        pipeline._start(runtime, file, {}, {}, sources, callbacks)
        pipeline._owns_runtime = True
        return pipeline

    def _start(
        self,
        runtime: Runtime,
        file: _native.Handle | None,
        parts: dict[str, Any],
        engines: dict[str, _native.Handle],
        sources: Sources,
        callbacks: PipelineCallbacks,
    ) -> None:
        for name in callbacks.keys() - PipelineCallbacks.__optional_keys__:
            raise TypeError(f"there is no option {name!r}")
        specs = source_specs(sources)
        handle = Progress().wait_for(_native.pipeline, runtime._handle, file, parts, engines, specs)
        super().__init__(handle, runtime)
        self.runtime = runtime
        self._owns_runtime = False
        self._callbacks = callbacks
        self._opened: set[str] = set()
        self._unopened: Error | None = None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> FrameResult:
        if (result := self.read()) is None:
            raise StopIteration
        return result

    def read(self, timeout: float | None = None) -> FrameResult | None:
        """The next result, or None once all sources have ended. It raises a TimeoutError."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        patience, ended = 0.0, False
        while True:
            news = _native.pipeline_take(self._handle, min(patience, deadline - time.monotonic()))
            if news is not None:
                if news[0] == "result":
                    return news[1]  # type: ignore[no-any-return]
                self._tell(*news)
                patience = 0
            elif ended:
                if error := self._unopened:
                    self._unopened = None
                    raise error
                return None
            elif not (ended := _native.pipeline_ended(self._handle)):
                if time.monotonic() >= deadline:
                    raise DeadlineExceededError(f"there was no result within {timeout} s")
                # A source counts as ended only just after its last news.
                patience = min(4 * patience + 0.002, 0.1)

    def _tell(self, kind: str, news: Any) -> None:
        if kind == "open":
            self._opened.add(news[0])
        elif kind == "end":
            self._opened.discard(news)
        if callback := self._callbacks.get(f"on_{kind}"):
            callback(*(news if isinstance(news, tuple) else [news]))  # type: ignore[operator]
        elif kind == "error":
            logger.warning("%s", news[1])
            if news[0] not in self._opened:
                self._unopened = self._unopened or news[1]

    def add_source(self, location: PathLike | None = None, **options: Any) -> None:
        """Starts a source at once. The keywords are those of SourceSpec."""
        _native.pipeline_add(self._handle, source_spec(location, **options))

    def remove_source(self, name: str) -> None:
        """Ends a source. The results of the frames that it has given are still to be read."""
        wait_for(_native.pipeline_remove, self._handle, name)

    def feed(self, source: str, frame: Picture, time: float | None = None) -> bool:
        """Hands a frame to a source that has no location. Returns False if that has ended.

        A bare array is copied, so it may be overwritten at once; a Frame is not.
        """
        return _native.pipeline_feed(self._handle, source, frame, time)

    def save_clip(
        self, source: str, time: float | None = None, **options: Unpack[ClipOptions]
    ) -> int | None:
        """Starts to save the frames round a result's `time`, from a source that has `replay`.

        Returns the id that `on_clip` will get, or None if the source has ended.
        """
        return _native.pipeline_save_clip(self._handle, source, options, time)

    def engine(self, model: str) -> Engine:
        """One of its models, to reload it or to send it requests of your own."""
        return Engine(_native.pipeline_engine(self._handle, model), self)

    def stop(self) -> None:
        """Ends every source, and waits for their clips. Their last results are still to be read."""
        wait_for(_native.pipeline_stop, self._handle)

    def _finish(self) -> None:
        self.stop()
        while news := _native.pipeline_take(self._handle, 0):
            if news[0] != "result":
                self._tell(*news)

    def _close(self, hurried: bool) -> None:
        try:
            super()._close(hurried)
        finally:
            if self._owns_runtime:
                self._owns_runtime = False
                self.runtime._close(hurried)
