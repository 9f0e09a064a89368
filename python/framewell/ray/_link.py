"""The caller's end of one worker."""

import pickle
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import ray
from ray.exceptions import RayError

from framewell._courier import logger
from framewell._errors import Error
from framewell.ray._cluster import answer_of, seconds_until
from framewell.ray._reports import CameraStatus, FrameResult
from framewell.ray._worker import Position, Reply, Worker

RemoteWorker: Any = ray.remote(Worker)


class Link:
    """Keeps one call under way, so that the worker gathers results while the caller uses others."""

    def __init__(
        self, number: int, plan: Any, sources: list[dict[str, Any]], options: Mapping[str, Any]
    ) -> None:
        self.number = number
        self.unopened: Error | None = None
        self._work = [plan, ray.put(sources)]
        self._positions = {s["name"]: Position(loops=bool(s.get("loop"))) for s in sources}
        self._processes: dict[str, int] = {}
        self._why_lost = ""
        # A thread for each of its methods.
        self._actor = RemoteWorker.options(max_concurrency=3, **options).remote()
        self._ask(0)

    def _ask(self, number: int) -> None:
        take = self._actor.take.options(max_task_retries=-1)
        self.call = take.remote(number, self._positions, self._work)
        self.asked = time.monotonic()

    def collect(self) -> list[FrameResult]:
        """Takes the answer to `call`, and makes the next call unless all has ended."""
        reply: Reply = pickle.loads(answer_of(self.call))
        self._positions = reply.positions
        if all(position.ended for position in reply.positions.values()):
            self.call = None
        else:
            self._ask(reply.number + 1)
        for name, error in reply.errors:
            logger.warning("%s", error)
            if not reply.positions[name].opened:
                self.unopened = self.unopened or error
        restarts = self._restarts_before(reply.process)
        return [replace(r, restarts=restarts) for r in reply.results] if restarts else reply.results

    def _restarts_before(self, process: str) -> int:
        if self._processes and process not in self._processes:
            logger.warning("worker %d was restarted, with %s", self.number, self.unfinished())
        return self._processes.setdefault(process, len(self._processes))

    def unfinished(self) -> str:
        return ", ".join(name for name, position in self._positions.items() if not position.ended)

    def call_once(self, method: str) -> Any:
        """A call that fails while the worker is being replaced, rather than wait."""
        return getattr(self._actor, method).options(max_task_retries=0).remote()

    def status(self, call: Any, deadline: float) -> list[CameraStatus]:
        place: dict[str, Any] = {}
        cameras: list[CameraStatus] = []
        with suppress(RayError):
            process, place, cameras = ray.get(call, timeout=seconds_until(deadline))
            self._restarts_before(process)
        known = {camera.name: camera for camera in cameras}
        restarts = len(self._processes) - 1
        return [
            replace(
                known.get(name) or self._presumed(name, answers=bool(place)),
                worker=self.number,
                restarts=restarts,
                **place,
            )
            for name in self._positions
        ]

    def _presumed(self, name: str, answers: bool) -> CameraStatus:
        if self._positions[name].ended:
            return CameraStatus(name, "ended")
        if self._why_lost:
            return CameraStatus(name, "lost", last_error=self._why_lost)
        return CameraStatus(name, "connecting" if answers else "unreachable")

    def end(self, reason: str) -> None:
        self.call = None
        self._why_lost = reason
        ray.kill(self._actor)
