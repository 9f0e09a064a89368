"""The designs that bench/cameras.py sets Framewell beside. Each returns frames a second."""

import subprocess
import threading
import time
from pathlib import Path

import numpy as np
import onnxruntime

RUNNING_AT_ONCE = 6
SIDE, PICTURE_HEIGHT, PADDING = 640, 360, 114


def engine_for_each_camera(cameras: int, seconds: float) -> float:
    """Each has a thread and a compiled graph at batch 1, behind one semaphore.

    The raw output is copied to pinned memory. Nothing is prepared, and no box is decoded.
    """
    import torch

    import peers

    net, image = peers.on_gpu("yolov8n", 1)
    compiled = peers.compile_warm(net, image)
    permits, stop, counts = threading.Semaphore(RUNNING_AT_ONCE), threading.Event(), [0] * cameras

    def start(camera: int) -> threading.Thread:
        stream, graph, own = torch.cuda.Stream(), torch.cuda.CUDAGraph(), image.clone()
        with torch.no_grad():
            host = torch.empty_like(compiled(own), device="cpu", pin_memory=True)
            # With the copy inside the graph, Python's share of a frame is two calls.
            with torch.cuda.graph(graph, stream=stream):
                host.copy_(compiled(own), non_blocking=True)

        def serve() -> None:
            with torch.cuda.stream(stream):
                while not stop.is_set():
                    with permits:
                        graph.replay()
                        stream.synchronize()
                    counts[camera] += 1

        return threading.Thread(target=serve)

    threads = [start(camera) for camera in range(cameras)]
    for thread in threads:
        thread.start()
    time.sleep(0.5)
    before, began = sum(counts), time.perf_counter()
    time.sleep(seconds)
    rate = (sum(counts) - before) / (time.perf_counter() - began)
    stop.set()
    for thread in threads:
        thread.join()
    return rate


def bare_cpu_loop(model: Path, clip: Path) -> float:
    """FFmpeg decodes and scales a 16:9 clip in a process of its own. No box is decoded."""
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    images = np.full((1, 3, SIDE, SIDE), PADDING / 255, np.float32)
    top = (SIDE - PICTURE_HEIGHT) // 2
    for _ in range(3):
        session.run(None, {"images": images})

    command = ["ffmpeg", "-nostdin", "-v", "error", "-i", str(clip), "-sws_flags", "bilinear"]
    command += ["-s", f"{SIDE}x{PICTURE_HEIGHT}", "-pix_fmt", "rgb24", "-f", "rawvideo", "-"]
    frames, began = 0, time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as ffmpeg:
        while ffmpeg.stdout and (pixels := ffmpeg.stdout.read(SIDE * PICTURE_HEIGHT * 3)):
            picture = np.frombuffer(pixels, np.uint8).reshape(PICTURE_HEIGHT, SIDE, 3)
            images[0, :, top : top + PICTURE_HEIGHT] = picture.transpose(2, 0, 1) / np.float32(255)
            session.run(None, {"images": images})
            frames += 1
    if ffmpeg.returncode:
        raise subprocess.CalledProcessError(ffmpeg.returncode, command)
    return frames / (time.perf_counter() - began)
