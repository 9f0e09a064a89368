"""Cameras and archives on the GPUs of a Ray cluster. Ray places the workers, and replaces them.

A Pipeline spreads cameras over the cluster, and infer_videos makes a Ray Dataset of an archive.
"""

from importlib.util import find_spec

if not all(map(find_spec, ["ray", "pyarrow"])):
    raise ModuleNotFoundError('framewell.ray needs Ray Data: pip install "framewell[ray]"')

from framewell.ray._archive import infer_videos
from framewell.ray._cluster import WorkerLostError
from framewell.ray._pipeline import Pipeline
from framewell.ray._reports import CameraStatus, FrameResult

__all__ = ["CameraStatus", "FrameResult", "Pipeline", "WorkerLostError", "infer_videos"]

for _name in __all__:
    globals()[_name].__module__ = __name__
