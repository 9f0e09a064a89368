"""The Ray Data stage.

When a task dies, Ray runs it again and skips as many blocks as it had given. So each frame comes
exactly once only if every run has the same rows in the same blocks: videos take turns in a fixed
order, and blocks are cut by rows, never by bytes.
"""

import math
import pickle
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, Unpack, cast

import pyarrow as pa
import ray

import framewell as fw
from framewell._options import PathLike
from framewell._pipeline import Sources
from framewell.ray import _cluster
from framewell.ray._cluster import Device, die
from framewell.ray._luggage import Models, portable_sources
from framewell.ray._rows import SCHEMA, in_turns, rows_of

if TYPE_CHECKING:
    from ray.data import Dataset

BLOCK_ROWS = 4096
TABLE_ROWS = 256
MOST_VIDEOS_PER_TASK = 64


@dataclass(frozen=True)
class Job:
    device: Device
    models: Models
    stage: fw.StageSpec

    @contextmanager
    def loaded(self, *fatal: type[fw.Error]) -> Iterator[tuple[fw.Runtime, fw.Engine]]:
        try:
            with fw.Runtime(self.device) as runtime:
                with self.models.on_disk() as models:
                    engine = runtime.load(models["model"].pop("path"), **models["model"])
                yield runtime, engine
        except fatal as error:
            die(error)


class Trial:
    """Raises what would fail every task. An actor, since cancelling a task can crash its caller."""

    def run(self, job: Job) -> None:
        with job.loaded(fw.DeviceLostError) as (runtime, engine):
            if engine.info.head == "raw":
                raise fw.UnsupportedError("raw outputs have no column; give the model a head")
            fw.Pipeline(runtime, {"model": engine}, stages=[job.stage]).close()


def try_out(job: Any, options: Mapping[str, Any], timeout: float) -> None:
    needs = {key: options[key] for key in options.keys() - {"max_retries", "max_calls"}}
    trial: Any = ray.remote(Trial).options(max_restarts=1, max_task_retries=1, **needs).remote()
    try:
        _cluster.wait_for_start([trial.run.remote(job)], options, time.monotonic() + timeout)
    finally:
        ray.kill(trial)


def infer(tasks: pa.Table, job_id: list[Any]) -> Iterator[pa.Table]:
    job: Job = ray.get(job_id[0])
    videos = [video for task in tasks["videos"].to_pylist() for video in pickle.loads(task)]
    # The trial has passed, so another GPU or a later try may do.
    fatal = fw.DeviceLostError, fw.DeviceUnavailableError, fw.OutOfMemoryError
    with job.loaded(*fatal) as (runtime, engine):
        rows = in_turns(rows_of(runtime, engine, job.stage, video) for video in videos)
        while some := list(islice(rows, TABLE_ROWS)):
            if not runtime.ready:
                die("its GPU is lost")
            yield pa.Table.from_pylist(some, SCHEMA)


def cut_by_rows(rows: "Dataset") -> "Dataset":
    """The cut must be made inside the task that gives the rows."""
    cut: Any = rows.repartition(target_num_rows_per_block=BLOCK_ROWS)
    # Ray joins two steps only if they have the same options, and repartition takes none.
    step = cut._logical_plan.dag
    step.ray_remote_args.update(step.input_dependencies[0].ray_remote_args)
    # Otherwise a later filter would be moved between the two, and a repartition replace the cut.
    sealed: Dataset = cut.map_batches(unchanged, batch_size=None, batch_format="pyarrow")
    return sealed


def unchanged(table: pa.Table) -> pa.Table:
    return table


def infer_videos(
    model: PathLike | fw.ModelSpec,
    videos: Sources,
    *,
    track: bool | fw.TrackOptions = False,
    device: Device = "cuda",
    videos_per_task: int | None = None,
    start_timeout: float = 300,
    ray_options: Mapping[str, Any] | None = None,
    **request: Unpack[fw.RequestOptions],
) -> "Dataset":
    """A lazy Dataset with a row for each frame, and one with an `error` for each damaged video.

    A task takes a whole GPU, or with device="cpu" one CPU, and loads the model once for its videos.
    By default those are divided evenly, up to 64 to a task. `ray_options` are those of the tasks.
    The model is tried on the cluster before this returns, which may take `start_timeout` seconds.
    """
    _cluster.check_count("videos_per_task", videos_per_task)
    _cluster.check_timeout(start_timeout)
    # A process keeps its CUDA context, and so must not outlive its claim to the GPU.
    options: dict[str, Any] = {
        "max_retries": _cluster.MOST_RESTARTS,
        "max_calls": int(device == "cuda"),
    }
    options |= _cluster.needs(device, 1, ray_options)
    specs = portable_sources(videos)
    for spec in specs:
        if spec.get("loop") or spec.get("realtime"):
            raise fw.InvalidArgumentError(f"{spec['name']}: an archive has no loop or realtime")
    stage = cast(fw.StageSpec, {"model": "model", "track": track, **request})
    job = ray.put(Job(device, Models({"model": model}), stage))

    if videos_per_task is None:
        videos_per_task = math.ceil(len(specs) / _cluster.places(options))
        videos_per_task = min(videos_per_task, MOST_VIDEOS_PER_TASK)
    try_out(job, options, start_timeout)

    count = math.ceil(len(specs) / videos_per_task)
    tasks = [{"videos": pickle.dumps(specs[number::count])} for number in range(count)]
    inputs: Any = ray.data.from_items(tasks, override_num_blocks=count)
    with warnings.catch_warnings():
        # Nothing has taken the place of max_retries.
        warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
        rows: Dataset = inputs.map_batches(
            infer, batch_size=1, batch_format="pyarrow", fn_args=[[job]], **options
        )
    return cut_by_rows(rows)
