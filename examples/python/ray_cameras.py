"""Spreads cameras over the GPUs of a Ray cluster, and says what they see. Ctrl-C ends it.

RAY_ADDRESS=auto python ray_cameras.py yolo.onnx rtsp://gate/1 rtsp://yard/1
"""

import argparse
from contextlib import suppress

import framewell.ray

parser = argparse.ArgumentParser()
parser.add_argument("model", help="a detector, in ONNX")
parser.add_argument("sources", nargs="+")
parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
arguments = parser.parse_args()

models = {"objects": arguments.model}
with framewell.ray.Pipeline(models, arguments.sources, device=arguments.device) as pipeline:
    with suppress(KeyboardInterrupt):
        for result in pipeline:
            print(f"{result.source} at {result.time:.1f} s:", *result["objects"].labels)

    for name, camera in pipeline.status().items():
        print(f"{name}: {camera.answered} frames answered on {camera.host}", end=", ")
        print(f"after {camera.restarts} restarts")
