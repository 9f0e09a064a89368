"""A stream that is held up by a spinning kernel shows any access that is not ordered with it."""

from pathlib import Path

import numpy as np
import pytest

import framewell as fw
import small_models
from scripts import Foreign

pytestmark = pytest.mark.gpu
# About 0.1 s, where the work that could overtake it takes well under one.
CYCLES = 200_000_000
STALE = 100
SHAPE = (1, 256, 256)


class Torch:
    def __init__(self, stream):
        self.module = pytest.importorskip("torch")
        cuda = self.module.cuda
        self.stream = cuda.Stream() if stream == "own" else cuda.default_stream()
        self.number = self.stream.cuda_stream

    def current(self):
        return self.module.cuda.stream(self.stream)

    def zeros(self, shape, dtype):
        return self.module.zeros(shape, dtype=getattr(self.module, dtype), device="cuda")

    def stall(self):
        self.module.cuda._sleep(CYCLES)

    def stalled(self):
        return not self.stream.query()

    def address(self, array):
        return array.data_ptr()


class CuPy:
    def __init__(self, stream):
        self.module = pytest.importorskip("cupy")
        streams = self.module.cuda.Stream
        named = {"legacy": streams.null, "per-thread": streams.ptds}
        self.stream = named.get(stream) or streams(non_blocking=True)
        self.number = self.stream.ptr
        self.zeros = self.module.zeros
        spin = f"for (const long long start = clock64(); clock64() - start < {CYCLES};);"
        self.spin = self.module.RawKernel(f'extern "C" __global__ void spin() {{ {spin} }}', "spin")

    def current(self):
        return self.stream

    def stall(self):
        self.spin((1,), (1,), ())

    def stalled(self):
        return not self.stream.done

    def address(self, array):
        return array.data.ptr


@pytest.fixture(
    params=[
        (Torch, "own"),
        (Torch, "legacy"),
        (CuPy, "own"),
        (CuPy, "legacy"),
        (CuPy, "per-thread"),
    ],
    ids=lambda given: f"{given[0].__name__}-{given[1]}",
)
def library(request, gpu):
    made = request.param[0](request.param[1])
    with made.current():
        yield made
        made.stream.synchronize()


@pytest.fixture
def negate(gpu):
    return gpu.load(small_models.unary(Path("neg.onnx"), "Neg", SHAPE), max_batch=1)


def written_late(library, array, value):
    """Loading a kernel waits for the GPU, so the first write comes before the stall."""
    array[...] = STALE
    library.stream.synchronize()
    library.stall()
    array[...] = value
    assert library.stalled()
    return array


def levels(array):
    return pytest.approx((float(array.min()), float(array.max())))


def test_inputs_are_read_after_a_stalled_producer(gpu, library, negate, meter):
    x = library.zeros(SHAPE, "float32")
    assert levels(negate.infer({"x": written_late(library, x, 1)}).outputs["y"]) == (-1, -1)
    future = negate.submit({"x": written_late(library, x, 2)})
    x[...] = 9
    assert levels(future.result().outputs["y"]) == (-2, -2)

    engine, pixels = gpu.load(meter, max_batch=1), library.zeros((8, 8, 3), "uint8")
    assert levels(engine.infer(written_late(library, pixels, 3)).outputs["colour"]) == (3, 3)
    [result] = engine.infer_all([written_late(library, pixels, 4)])
    assert levels(result.outputs["colour"]) == (4, 4)
    packer = fw.Packer(gpu)
    packer.pack(pixels)
    assert levels(gpu.to_rgb(packer.unpack(packer.pack(written_late(library, pixels, 5))))) == (
        5,
        5,
    )


def test_the_stall_would_show_a_race(gpu, negate):
    library, other = Torch("own"), Torch("own")
    with library.current():
        x = library.zeros(SHAPE, "float32")
        with other.current():
            on_the_wrong_stream = fw.Tensor(x)
        negate.infer({"x": on_the_wrong_stream})
        written_late(library, x, 1)
        assert levels(negate.infer({"x": on_the_wrong_stream}).outputs["y"]) == (-STALE, -STALE)
        assert levels(negate.infer({"x": fw.Tensor(x, stream=other.number)}).outputs["y"]) == (
            -1,
            -1,
        )


def test_a_warp_is_only_queued_and_in_order(gpu, library):
    warper, x = fw.Warper(gpu), library.zeros(SHAPE[1:], "float32")
    flip = fw.Transform([fw.Flip(0)])
    warper.warp(flip, x)
    warped = warper.warp(flip, written_late(library, x, 1))
    assert library.stalled()
    x[...] = 9
    assert (type(warped), levels(warped)) == (type(x), (1, 1))


def test_an_output_outlives_a_stalled_consumer(library, negate):
    x, copy = library.zeros(SHAPE, "float32"), library.zeros(SHAPE, "float32")
    nines = np.full(SHAPE, 9, np.float32)
    for level in [1, 2]:
        x[...] = level
        output = negate.infer({"x": x}, gpu_outputs=True).outputs["y"]
        taken = library.module.from_dlpack(output)
        assert library.address(taken) == (address := output.address)
        library.stall()
        copy[...] = taken
        del output, taken
        other = negate.infer({"x": nines}, gpu_outputs=True).outputs["y"].address
        if level == 2:
            assert library.stalled()
            assert other != address
        assert levels(copy) == (-level, -level)


def test_the_ledger_shows_no_copy(gpu, library, negate):
    def used():
        return {(a.owner, a.purpose, a.kind): a.use.allocations for a in gpu.memory().accounts}

    x = library.zeros(SHAPE, "float32")
    assert fw.Tensor(x).address == library.address(x)
    before = used()
    output = negate.infer({"x": x}, gpu_outputs=True).outputs["y"]
    made = {key: count - before.get(key, 0) for key, count in used().items()}
    assert (output.device, sum(made.values())) == ("cuda:0", 1), made
    assert [kind for (_, _, kind), count in made.items() if count] == ["gpu"]


def test_an_uploaded_frame_is_shared(gpu, library):
    frame = gpu.upload(np.full((8, 8, 3), 7, np.uint8))
    taken = library.module.from_dlpack(frame)
    assert (library.address(taken), levels(taken)) == (frame.planes[0].address, (7, 7))


def test_another_librarys_array_outlives_its_queued_copy(gpu, negate, meter):
    library, by_frame = Torch("legacy"), gpu.load(meter, max_batch=1)
    from torch.multiprocessing.reductions import StorageWeakRef

    for shape, dtype, output, level, submit in [
        (SHAPE, "float32", "y", -3, lambda x: negate.submit({"x": Foreign(x)})),
        ((8, 8, 3), "uint8", "colour", 3, lambda x: by_frame.submit(Foreign(x))),
    ]:
        x = library.zeros(shape, dtype)
        submit(x).result()
        memory = StorageWeakRef(x.untyped_storage())
        future = submit(written_late(library, x, 3))
        del x
        assert not (memory.expired() and library.stalled())
        assert levels(future.result().outputs[output]) == (level, level)
