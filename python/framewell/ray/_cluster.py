"""What is asked of Ray, and how its failures are told."""

import math
import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NoReturn, TypeAlias

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.placement_group import placement_group, remove_placement_group

from framewell._errors import (
    DeadlineExceededError,
    DeviceUnavailableError,
    Error,
    InvalidArgumentError,
)

Device: TypeAlias = Literal["cuda", "cpu"]

# Ray's own default is without end, which a video that crashes its process would use up.
MOST_RESTARTS = 20


class WorkerLostError(Error, RuntimeError):
    """A worker died and was not replaced: it had used up its restarts, or there was no room."""


def check_count(name: str, count: int | None) -> None:
    if count is not None and not (isinstance(count, int) and count >= 1):
        raise InvalidArgumentError(f"{name} is {count!r}; use a whole number from 1")


def check_timeout(timeout: float) -> None:
    if not timeout > 0:
        raise InvalidArgumentError(f"start_timeout is {timeout}; use a time above 0")


def needs(device: Device, gpu_share: float, given: Mapping[str, Any] | None) -> dict[str, Any]:
    """Ray's options for one worker."""
    if device not in ("cuda", "cpu"):
        raise InvalidArgumentError(f'the device is {device!r}; use "cuda" or "cpu". Ray picks GPUs')
    own = {"num_gpus": gpu_share, "num_cpus": 0} if device == "cuda" else {"num_cpus": 1}
    options = {**own, **(given or {})}
    if device == "cuda" and not options["num_gpus"]:
        raise InvalidArgumentError('a worker on "cuda" needs num_gpus above 0')
    return options


def places(options: Mapping[str, Any]) -> int:
    """The cluster's GPUs, or for workers that need none, its nodes that have CPUs."""
    if not options.get("num_gpus"):
        nodes = ray.nodes()  # type: ignore[no-untyped-call]
        return max(1, sum(node["Alive"] and "CPU" in node["Resources"] for node in nodes))
    if gpus := int(ray.cluster_resources().get("GPU", 0)):
        return gpus
    raise DeviceUnavailableError('the cluster has no GPU; ask for device="cpu" to run without')


def seconds_until(deadline: float) -> float | None:
    return None if math.isinf(deadline) else max(0, deadline - time.monotonic())


def wait_for_start(calls: Sequence[Any], options: Mapping[str, Any], deadline: float) -> None:
    """Raises the first failure, or that the time is up."""
    waiting = list(calls)
    while waiting:
        ready, waiting = ray.wait(waiting, timeout=seconds_until(deadline))
        if not ready:
            kinds = ("num_gpus", "num_cpus", "memory", "resources", "label_selector")
            asked = ", ".join(f"{kind}={options[kind]}" for kind in kinds if options.get(kind))
            total = ray.cluster_resources()
            raise DeadlineExceededError(
                f"the workers did not start within start_timeout. Each needs {asked}, and if "
                f"a GPU, one of its own. The cluster has {total.get('GPU', 0):g} GPUs and "
                f"{total.get('CPU', 0):g} CPUs, of which others may hold some"
            )
        answer_of(ready[0])


def answer_of(call: Any) -> Any:
    """A worker's own exception is raised as itself."""
    try:
        return ray.get(call)
    except RayTaskError as error:
        raise error.cause from None
    except RayError as error:
        raise WorkerLostError(f"a worker died, and Ray has given it up. {error}") from None


@contextmanager
def one_to_a_gpu(workers: int, options: Mapping[str, Any], deadline: float) -> Iterator[None]:
    """Ray packs shares of a GPU together. This fills the rest of each while the workers start."""
    share = options.get("num_gpus") or 0
    if workers == 1 or not 0 < share < 0.5:
        yield
        return
    labels = options.get("label_selector")
    fillers = placement_group(
        [{"GPU": 1 - share}] * workers,
        strategy="SPREAD",
        bundle_label_selector=[labels] * workers if labels else None,
    )
    try:
        wait_for_start([fillers.ready()], options, deadline)
        yield
    finally:
        remove_placement_group(fillers)


def die(reason: object) -> NoReturn:
    """Only a new process can use a lost GPU, and Ray replaces only one that has crashed."""
    print(f"This Framewell worker ends so that Ray replaces it: {reason}", file=sys.stderr)
    sys.stderr.flush()
    os._exit(1)
