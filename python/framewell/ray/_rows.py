"""Videos as Arrow rows, in an order that does not depend on timing."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

import framewell as fw

Row: TypeAlias = dict[str, Any]

VIDEOS_AT_ONCE = 8
SCHEMA = pa.schema(
    {
        "source": pa.string(),
        "index": pa.int64(),
        "time": pa.float64(),
        "width": pa.int32(),
        "height": pa.int32(),
        "labels": pa.list_(pa.string()),
        "class_ids": pa.list_(pa.int32()),
        "scores": pa.list_(pa.float32()),
        "boxes": pa.list_(pa.list_(pa.float32())),
        "quads": pa.list_(pa.list_(pa.float32())),
        "tracks": pa.list_(pa.int64()),
        "embedding": pa.list_(pa.float32()),
        "text": pa.string(),
        "error": pa.string(),
    }
)


def printable(text: object) -> str:
    """Arrow takes only UTF-8, which a file's name need not be."""
    return str(text).encode(errors="surrogateescape").decode(errors="backslashreplace")


def row_of(source: str, found: fw.StageResult, error: object, **frame: object) -> Row:
    return {
        "source": printable(source),
        **frame,
        "labels": found.labels,
        "class_ids": found.class_ids,
        "scores": found.scores,
        "boxes": found.boxes.tolist(),
        "quads": np.reshape(found.quads, (-1, 8)).tolist(),
        "tracks": found.tracks,
        "embedding": found.embedding,
        "text": found.text,
        "error": None if error is None else printable(error),
    }


def rows_of(
    runtime: fw.Runtime, engine: fw.Engine, stage: fw.StageSpec, video: fw.SourceSpec
) -> Iterator[Row]:
    """One for each frame, and then one for each failure to read."""
    errors: list[fw.Error] = []

    def refuse_if_live(name: str, info: fw.SourceInfo) -> None:
        if info.live:
            raise fw.UnsupportedError(f"{name}: it is a camera, whose frames cannot be read again")

    with fw.Pipeline(
        runtime,
        {stage["model"]: engine},
        [video],
        [stage],
        on_open=refuse_if_live,
        on_error=lambda _, error: errors.append(error),
    ) as pipeline:
        try:
            for result in pipeline:
                [found] = result.stages.values()
                size = {"width": result.frame.width, "height": result.frame.height}
                place = {"index": result.index, "time": result.time}
                yield row_of(result.source, found, found.error, **place, **size)
        except fw.UnsupportedError as error:
            errors.append(error)
        # Closing tells of more errors, which depend on timing.
        yield from [row_of(video["name"], fw.StageResult(), error) for error in errors]


def in_turns(videos: Iterable[Iterator[Row]]) -> Iterator[Row]:
    """A row of each of several videos in turn. Each decodes ahead, so they share batches."""
    waiting = iter(videos)
    turns = deque(islice(waiting, VIDEOS_AT_ONCE))
    while turns:
        video = turns.popleft()
        if (row := next(video, None)) is None:
            turns.extend(islice(waiting, 1))
        else:
            turns.append(video)
            yield row
