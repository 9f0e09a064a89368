"""Ctrl-C, the GIL, forks and the exit."""

import os
import signal
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import framewell as fw
import media
from scripts import counter, output_of, run_script


@contextmanager
def interrupted(is_waiting=lambda: True):
    """The signal comes from a Python thread, so the wait must also have released the GIL."""

    def interrupt():
        while not is_waiting():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    timer = threading.Timer(0.05, interrupt)
    timer.daemon = True
    with pytest.raises(KeyboardInterrupt):  # noqa: PT012
        timer.start()
        yield
    timer.join()


def test_ctrl_c_ends_the_wait_for_a_result(cpu, detector):
    pipeline = fw.Pipeline(cpu, {"pets": detector}, {"hand": None})
    with interrupted():
        next(pipeline)


def test_ctrl_c_loses_no_frame_of_a_source(cpu):
    os.mkfifo("pipe.y4m")
    pipe = os.open("pipe.y4m", os.O_RDWR)
    os.write(pipe, media.VIDEO_HEADER + media.video_frame(16))
    with cpu.open("pipe.y4m") as source:
        try:
            assert source.read().index == 0
            with interrupted():
                source.read()
            os.write(pipe, media.video_frame(17))
            assert source.read().index == 1
        finally:
            os.close(pipe)


def test_closing_ends_a_read_that_ctrl_c_left_behind(cpu):
    with media.camera(frames=3) as address, cpu.open(f"http://{address}/", timeout=1e6) as source:
        assert [source.read().index for _ in range(3)] == [0, 1, 2]
        with interrupted(lambda: source._reading is not None):
            source.read()
        reading = source._reading
        source.close()
        assert isinstance(reading.exception(), fw.CancelledError)


def test_ctrl_c_ends_a_program_whose_model_never_answers():
    script = """
        import os, signal, threading, numpy as np, framewell as fw

        def interrupt():
            while not engine.stats().in_flight:
                pass
            os.kill(os.getpid(), signal.SIGINT)

        with fw.Runtime("cpu") as runtime:
            engine = runtime.load("counter.onnx")
            print(engine.infer({"n": np.array([3])}).outputs["total"])
            threading.Thread(target=interrupt).start()
            engine.infer({"n": np.array([1 << 60])})
    """
    counter(Path("counter.onnx"))
    done = run_script(script)
    assert (done.returncode, done.stdout) == (-signal.SIGINT, "[3.]\n")
    assert done.stderr.endswith("KeyboardInterrupt\n")


BUSY = """
    import sys, threading, numpy as np, framewell as fw

    def repeat(work):
        started = threading.Event()
        def loop():
            while True:
                work()
                started.set()
        threading.Thread(target=loop, daemon=True).start()
        started.wait()

    runtime = fw.Runtime(sys.argv[1])
    engine = runtime.load("detector.onnx", max_batch=2)
    pipeline = fw.Pipeline(runtime, {"pets": {"path": "detector.onnx", "max_batch": 2}},
                           [{"location": "video.y4m", "loop": True, "gpu_decode": False}])
    image = np.zeros((64, 64, 3), np.uint8)
    kept = next(pipeline), runtime.open("video.y4m", gpu_decode=False)
    capsule = fw.Tensor(image).__dlpack__()
    writer = fw.VideoWriter("unclosed.mp4")
    writer.write(image)
    repeat(lambda: engine.infer(image))
    repeat(lambda: engine.submit(fw.Frame(image.copy())).result())
    repeat(lambda: next(pipeline, None))
    repeat(lambda: fw.Transform([fw.Rotate(5)])(image, channels="last"))
    repeat(lambda: fw.elastic_noise(0, (64, 64)))
    sys.exit(7)
"""


def test_the_exit_is_clean_with_everything_still_running(runtime, detector, video):
    done = run_script(BUSY, "cpu" if runtime.devices[0].gpu < 0 else "cuda")
    assert (done.returncode, done.stderr) == (7, "")
    assert len(list(runtime.open("unclosed.mp4"))) == 1


def test_a_forked_child_is_told_what_it_lost_and_can_start_afresh(detector, video):
    script = """
        import os, sys, numpy as np, framewell as fw

        runtime = fw.Runtime("cpu")
        engine = runtime.load("detector.onnx")
        pipeline = fw.Pipeline(runtime, {"pets": "detector.onnx"},
                               [{"location": "video.y4m", "loop": True}])
        frame = next(pipeline).frame
        writer = fw.VideoWriter("parents.mp4")
        writer.write(runtime.to_rgb(frame))
        fw._cuda.note_opened()
        if os.fork():
            status = os.wait()[1]
            writer.close()
            print(status, len(list(runtime.open("parents.mp4"))), next(pipeline).index)
            sys.exit()

        for call in [lambda: engine.infer(frame), pipeline.read, runtime.health,
                     lambda: fw.Runtime("cuda"), fw.own_memory]:
            try:
                call()
            except fw.ForkError as error:
                print("fork" in str(error))
        del engine, pipeline
        print(*fw.Runtime("cpu").load("detector.onnx").submit(frame).result().labels)
    """
    assert output_of(run_script(script)).split() == [*["True"] * 5, "cat", "dog", "0", "1", "1"]
