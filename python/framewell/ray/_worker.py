"""The actor that runs some of a pipeline's sources."""

import os
import pickle
import socket
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import ray

import framewell as fw
from framewell.ray._cluster import die
from framewell.ray._luggage import Models
from framewell.ray._reports import CameraStatus, FrameResult

MOST_RESULTS = 256
PATIENCE = 0.5


@dataclass(frozen=True)
class Plan:
    """What all the workers of a pipeline have in common."""

    device: str
    runtime: fw.RuntimeOptions
    models: Models
    stages: list[fw.StageSpec]
    clips: list[fw.ClipRule]


@dataclass
class Position:
    """How much of a source the caller has."""

    loops: bool
    live: bool = False
    opened: bool = False
    ended: bool = False
    results: int = 0
    next_index: int = 0

    @property
    def repeatable(self) -> bool:
        return not (self.live or self.loops)


@dataclass
class Reply:
    """The caller hands `positions` back with its next call, which Ray repeats after a restart."""

    number: int
    process: str
    positions: dict[str, Position]
    results: list[FrameResult] = field(default_factory=list)
    errors: list[tuple[str, fw.Error]] = field(default_factory=list)


class Worker:
    """It has no queue: results are taken from its pipeline only when the caller asks for them."""

    def __init__(self) -> None:
        self._process = uuid.uuid4().hex
        self._pipeline: fw.Pipeline | None = None
        self._reply = Reply(-1, self._process, {})
        self._taking = threading.Lock()

    def take(self, number: int, positions: dict[str, Position], work: list[Any]) -> bytes:
        """`work` refers to its plan and sources, which only a new process has to fetch."""
        with self._taking:
            # Ray also repeats a call whose answer the network has lost.
            if number != self._reply.number:
                reply = self._reply = Reply(number, self._process, positions)
                try:
                    if self._pipeline is None:
                        self._pipeline = self._open(*ray.get(work))
                    else:
                        self._fill(reply, self._pipeline)
                except fw.DeviceLostError as error:
                    die(error)
                except (fw.DeviceUnavailableError, fw.OutOfMemoryError) as error:
                    # It has run before, so another GPU or a later try may do.
                    if number > 0:
                        die(error)
                    raise
            # Ray would hand out read-only arrays, each of which pins the whole reply in its store.
            return pickle.dumps(self._reply)

    def status(self) -> tuple[str, dict[str, Any], list[CameraStatus]]:
        place = {
            "node": ray.get_runtime_context().get_node_id(),
            "host": socket.gethostname(),
            "pid": os.getpid(),
            "gpu": next(map(str, ray.get_gpu_ids()), None),
        }
        cameras = self._pipeline.runtime.health().cameras if self._pipeline else ()
        return self._process, place, [status_of(camera) for camera in cameras]

    def stop(self) -> None:
        if self._pipeline:
            self._pipeline.stop()

    def _open(self, plan: Plan, sources: list[dict[str, Any]]) -> fw.Pipeline:
        runtime = fw.Runtime(plan.device, on_event=die_with_the_gpu, **plan.runtime)
        with plan.models.on_disk() as models:
            # It starts with no sources, as its stages may name those of other workers.
            pipeline = fw.Pipeline(
                runtime,
                models,
                stages=plan.stages,
                clips=plan.clips,
                on_open=self._on_open,
                on_error=lambda name, error: self._reply.errors.append((name, error)),
                on_end=self._on_end,
            )
        for source in sources:
            position = self._reply.positions[source["name"]]
            if source.get("frames") and not position.repeatable:
                source["frames"] -= position.results
                position.ended |= source["frames"] == 0
            if position.live and not position.loops:
                # Or else an HTTP camera that is away just now would pass for a missing file.
                source["realtime"] = True
            if not position.ended:
                position.opened = False
                pipeline.add_source(**source)
        return pipeline

    def _on_open(self, name: str, info: fw.SourceInfo) -> None:
        position = self._reply.positions[name]
        position.opened = True
        position.live = info.live

    def _on_end(self, name: str) -> None:
        self._reply.positions[name].ended = True

    def _fill(self, reply: Reply, pipeline: fw.Pipeline) -> None:
        """Waits a while for one result, and adds those that are ready."""
        deadline = time.monotonic() + PATIENCE
        with suppress(fw.DeadlineExceededError):
            while len(reply.results) < MOST_RESULTS and (left := deadline - time.monotonic()) > 0:
                if (result := pipeline.read(0 if reply.results else left)) is None:
                    break
                position = reply.positions[result.source]
                # After a restart a file is run from its start, which also brings its tracks back.
                if not position.repeatable or result.index >= position.next_index:
                    position.next_index = result.index + 1
                    position.results += 1
                    reply.results.append(without_pixels(result))
        if not pipeline.runtime.ready:
            die("its GPU is lost")


def die_with_the_gpu(event: fw.HealthEvent) -> None:
    if event.kind == "device_lost":
        die(event.message)


def without_pixels(result: fw.FrameResult) -> FrameResult:
    return FrameResult(
        source=result.source,
        index=result.index,
        time=result.time,
        stages=result.stages,
        width=result.frame.width,
        height=result.frame.height,
        file=result.file,
        skipped=result.skipped,
        total_ms=result.total_ms,
    )


def status_of(camera: fw.CameraHealth) -> CameraStatus:
    return CameraStatus(
        camera.name,
        camera.state,
        received=camera.received,
        answered=camera.traffic.answered,
        drops=camera.traffic.drops,
        errors=camera.traffic.errors,
        last_error=camera.traffic.last_error,
    )
