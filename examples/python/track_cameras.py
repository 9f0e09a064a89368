"""Says when each object comes into view of several cameras or videos. Ctrl-C ends it.

python track_cameras.py yolo.onnx rtsp://gate/1 street.mp4
"""

import argparse
from contextlib import suppress

import framewell as fw

parser = argparse.ArgumentParser()
parser.add_argument("model", help="a detector, in ONNX")
parser.add_argument("sources", nargs="+")
parser.add_argument("--device", default="auto")
arguments = parser.parse_args()

with fw.Runtime(arguments.device) as runtime:
    stage = fw.StageSpec(model="objects", confidence=0.6, track=True)
    pipeline = fw.Pipeline(runtime, {"objects": arguments.model}, arguments.sources, [stage])

    # A source's track ids only ever rise.
    newest: dict[str, int] = {}
    with suppress(KeyboardInterrupt):
        for result in pipeline:
            found = result["objects"]
            for track, label in sorted(zip(found.tracks.tolist(), found.labels, strict=True)):
                if track > newest.get(result.source, 0):
                    newest[result.source] = track
                    print(f"{result.source}: {label} {track} came at {result.time:.1f} s")

    for camera in runtime.health().cameras:
        slow = camera.traffic.latency.total.percentile(0.99)
        print(f"{camera.name}: {camera.traffic.answered} frames answered, 99% in {slow:.0f} ms")
