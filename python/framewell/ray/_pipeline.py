import math
import time
from collections import Counter, deque
from collections.abc import Iterable, Mapping
from typing import Any, Self

import ray

from framewell import _native
from framewell._errors import ClosedError, DeadlineExceededError, InvalidArgumentError
from framewell._options import PathLike, RuntimeOptions
from framewell._pipeline import Sources, source_specs, stages_of
from framewell._specs import ClipRule, ModelSpec, StageSpec
from framewell.ray import _cluster
from framewell.ray._cluster import Device, WorkerLostError, seconds_until
from framewell.ray._link import Link
from framewell.ray._luggage import Models, portable_clips, portable_sources
from framewell.ray._reports import CameraStatus, FrameResult
from framewell.ray._worker import Plan

# Each GPU keeps room for a second worker, so the cluster may lose half of them.
# Shares of exactly a half could not be kept apart at the start.
GPU_SHARE = 0.49
SHORT_ABSENCE = 1
STOP_TIMEOUT = 10


class Pipeline:
    """A framewell.Pipeline whose sources are dealt out to workers. Iterate over it for the results.

    There is a worker for each GPU, or with device="cpu" for each node, unless `workers` says how
    many. `ray_options` are those of their actors. A worker has `start_timeout` seconds to find
    room and load the models, at first and after each death. It is for one thread at a time.
    """

    def __init__(
        self,
        models: Mapping[str, PathLike | ModelSpec],
        sources: Sources,
        stages: Iterable[StageSpec] | None = None,
        *,
        clips: Iterable[ClipRule] = (),
        runtime: RuntimeOptions | None = None,
        device: Device = "cuda",
        workers: int | None = None,
        start_timeout: float = 300,
        ray_options: Mapping[str, Any] | None = None,
    ) -> None:
        _cluster.check_count("workers", workers)
        _cluster.check_timeout(start_timeout)
        options: dict[str, Any] = {
            "max_restarts": _cluster.MOST_RESTARTS,
            "scheduling_strategy": "SPREAD",
        }
        options |= _cluster.needs(device, GPU_SHARE, ray_options)
        if options.get("num_gpus") == 0.5:
            options["num_gpus"] = GPU_SHARE
        stages, specs = stages_of(models, stages), portable_sources(sources)
        plan = Plan(device, runtime or {}, Models(models), stages, portable_clips(clips))
        self._names = [spec["name"] for spec in specs]
        check_plan(plan, self._names)
        self._timeout = start_timeout
        self._results: deque[FrameResult] = deque()
        self._links: list[Link] = []
        self._closed = False

        shared = ray.put(plan)
        count = min(workers or _cluster.places(options), len(specs))
        deadline = time.monotonic() + start_timeout
        try:
            with _cluster.one_to_a_gpu(count, options, deadline):
                for number in range(count):
                    self._links.append(Link(number, shared, specs[number::count], options))
                _cluster.wait_for_start([link.call for link in self._links], options, deadline)
            for link in self._links:
                link.collect()
        except BaseException:
            self._end_workers()
            raise
        self._last_wait = time.monotonic()

    @classmethod
    def from_file(
        cls,
        path: PathLike,
        sources: Sources = (),
        *,
        device: Device | None = None,
        workers: int | None = None,
        start_timeout: float = 300,
        ray_options: Mapping[str, Any] | None = None,
    ) -> Self:
        """Runs a pipeline file, with more sources if given. Only this process reads the file."""
        runtime, parts, own, defaults = _native.pipeline_keywords(_native.pipeline_file(path)[0])
        del runtime["log_level"]
        its_device: Device = "cpu" if runtime.pop("devices") == "cpu" else "cuda"
        for stage in parts["stages"]:
            stage["classes"] += stage.pop("class_names")
        return cls(
            sources=[*own, *(defaults | source for source in source_specs(sources))],
            runtime=runtime,
            device=device or its_device,
            workers=workers,
            start_timeout=start_timeout,
            ray_options=ray_options,
            **parts,
        )

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> FrameResult:
        if (result := self.read()) is None:
            raise StopIteration
        return result

    def read(self, timeout: float | None = None) -> FrameResult | None:
        """The next result, or None once all sources have ended. It raises a TimeoutError.

        After a WorkerLostError it may be read again, for the other workers' results. Sources'
        errors are logged, and it ends by raising that of one which never opened.
        """
        self._check_open()
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while not self._results:
            if not any(link.call for link in self._links):
                self._raise_unopened()
                return None
            if link := self._next_to_answer(deadline):
                self._collect(link)
            if not self._results and time.monotonic() >= deadline:
                raise DeadlineExceededError(f"there was no result within {timeout} s")
        return self._results.popleft()

    def status(self, timeout: float = 5) -> dict[str, CameraStatus]:
        """Asks the workers about each source. One that takes longer than this is unreachable."""
        self._check_open()
        deadline = time.monotonic() + timeout
        calls = [(link, link.call_once("status")) for link in self._links]
        cameras = {c.name: c for link, call in calls for c in link.status(call, deadline)}
        return {name: cameras[name] for name in self._names}

    def close(self) -> None:
        """Lets the workers finish their clips, and ends them. It may be repeated."""
        try:
            if not self._closed and ray.is_initialized():
                calls = [link.call_once("stop") for link in self._links]
                # Of a call that the kill cuts off, Ray prints that it failed and will be retried.
                calls += [link.call for link in self._links if link.call]
                ray.wait(calls, num_returns=len(calls), timeout=STOP_TIMEOUT, fetch_local=False)
        finally:
            self._end_workers()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _next_to_answer(self, deadline: float) -> Link | None:
        # The oldest call goes first, so that a slow loop starves no worker.
        links = sorted((link for link in self._links if link.call), key=lambda link: link.asked)
        # Ray fetches no answer while the loop is away, so a long absence is not held against them.
        for link in links:
            link.asked += max(0, time.monotonic() - self._last_wait - SHORT_ABSENCE)
        overdue = links[0].asked + self._timeout
        calls = [link.call for link in links]
        ray.wait(calls, timeout=seconds_until(min(deadline, overdue)))
        # Asked for one, Ray prefers a small answer to any in its object store, however old.
        ready, _ = ray.wait(calls, num_returns=len(calls), timeout=0)
        self._last_wait = time.monotonic()
        if calls[0] not in ready and self._last_wait >= overdue:
            self._lose(links[0], "it was not running again within start_timeout")
        return links[calls.index(ready[0])] if ready else None

    def _collect(self, link: Link) -> None:
        try:
            self._results += link.collect()
        except Exception as error:
            self._lose(link, str(error))

    def _lose(self, link: Link, reason: str) -> None:
        link.end(reason)
        raise WorkerLostError(f"worker {link.number} is lost, with {link.unfinished()}: {reason}")

    def _raise_unopened(self) -> None:
        errors = [link.unopened for link in self._links if link.unopened]
        for link in self._links:
            link.unopened = None
        if errors:
            raise errors[0]

    def _check_open(self) -> None:
        if self._closed:
            raise ClosedError("the pipeline is closed")

    def _end_workers(self) -> None:
        self._closed = True
        while self._links and ray.is_initialized():
            self._links.pop().end("the pipeline is closed")


def check_plan(plan: Plan, names: list[str]) -> None:
    """For the mistakes that no single worker can see."""
    for name, count in Counter(names).items():
        if count > 1:
            raise InvalidArgumentError(f"{count} sources are called {name!r}; give each a name")
    parts: list[StageSpec | ClipRule] = [*plan.stages, *plan.clips]
    for part in parts:
        chosen = part.get("sources") or ()
        for name in map(_native.without_passwords, [chosen] if isinstance(chosen, str) else chosen):
            if name not in names:
                raise InvalidArgumentError(f"there is no source {name!r}")
    if any(stage.get("gpu_outputs") for stage in plan.stages):
        raise InvalidArgumentError("gpu_outputs cannot leave their worker")
