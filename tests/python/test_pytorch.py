"""These skip without PyTorch, which is too large to be among the test dependencies."""

from pathlib import Path

import numpy as np
import pytest

import framewell as fw
from scripts import manual, output_of, run_script
from small_models import node, save, tensor
from stand_in import StandIn

torch = pytest.importorskip("torch")

IMAGE = np.arange(24, dtype=np.float32).reshape(4, 6)
FLIP = fw.Transform([fw.Flip(1)])


def device_of(runtime):
    return "cpu" if runtime.devices[0].gpu < 0 else "cuda"


class Proxy:
    """A tensor as an older PyTorch or another library gives it."""

    def __init__(self, tensor):
        self.__dlpack__, self.__dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__


@pytest.mark.parametrize("wrap", [lambda tensor: tensor, Proxy])
def test_tensors_pass_both_ways_with_no_copy(runtime, wrap):
    tensor = torch.tensor(IMAGE, device=device_of(runtime)).T[1:]
    back = torch.from_dlpack(fw.Tensor(wrap(tensor)))
    assert (back.data_ptr(), back.stride(), back.device) == (
        tensor.data_ptr(),
        (1, 6),
        tensor.device,
    )
    pixels = tensor.contiguous()
    assert torch.from_dlpack(fw.Frame(wrap(pixels))).data_ptr() == pixels.data_ptr()
    with pytest.raises(TypeError, match="float16"):
        fw.Tensor(wrap(tensor.bfloat16()))


def test_results_are_tensors_on_the_same_device(runtime, meter):
    image = torch.tensor(IMAGE, device=device_of(runtime))
    warped, labels = fw.Augmentation([fw.Flip(1)])(image, image.long())
    assert torch.equal(warped, image.flip(1))
    assert (labels.dtype, labels.tolist()) == (torch.int64, warped.tolist())
    assert FLIP(image, dtype=np.uint8).dtype == FLIP(image, dtype=torch.uint8).dtype == torch.uint8

    planar = torch.tensor([10, 20, 30], dtype=torch.uint8).view(3, 1, 1).repeat(1, 8, 8)
    colour = runtime.load(meter, max_batch=1).infer(planar.to(image.device)).outputs["colour"]
    assert colour.tolist() == [pytest.approx([10, 20, 30])]


def test_the_manuals_tensors(runtime, detector, video, monkeypatch):
    if device_of(runtime) == "cpu":
        StandIn(monkeypatch)
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    done = run_script(
        manual(detector, video, with_torch=True) + "print(scores.device, flipped.device)"
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("cuda:0" if device_of(runtime) == "cuda" else "cpu") >= 2


@pytest.mark.parametrize("first", ["torch", "framewell"])
def test_either_library_may_come_first(runtime, first):
    """Each runs a convolution before the other is imported, and again after it."""
    script = """
        import sys, numpy as np
        device = sys.argv[2]

        def with_torch():
            import torch
            ones = torch.ones(1, 8, 16, 16, device=device)
            return float(torch.conv2d(ones, ones[..., :3, :3]).max() + (ones @ ones).max())

        def with_framewell():
            import framewell as fw
            kept.append(fw.Runtime(device).load("conv.onnx", max_batch=1, precision="float32"))
            return kept[-1].infer(inputs).outputs["y"].max() + 16

        def with_onnxruntime():
            import onnx, onnxruntime
            session = onnxruntime.InferenceSession(onnx.load("conv.onnx").SerializeToString())
            return session.run(None, inputs)[0].max() + 16

        kept, inputs = [], {"x": np.ones((1, 8, 16, 16), "f4")}
        order = [with_torch, with_framewell][:: 1 if sys.argv[1] == "torch" else -1]
        print(*(round(run()) for run in [*order, with_onnxruntime, *order]))
    """
    x, y = tensor("x", [1, 8, 16, 16]), tensor("y", [1, 8, 14, 14])
    weights = {"w": np.ones((8, 8, 3, 3), np.float32)}
    save(Path("conv.onnx"), [node("Conv", "x w", "y")], [x], [y], weights)
    done = run_script(script, first, device_of(runtime))
    assert (done.returncode, done.stdout.split()) == (0, ["88"] * 5), done.stderr


def test_a_data_loader_draws_anew_for_each_worker_and_epoch_and_a_seed_repeats_it():
    script = """
        import torch, framewell as fw
        from torch.utils.data import DataLoader, Dataset

        class Images(Dataset):
            def __init__(self):
                self.augment = fw.Augmentation([fw.Random(fw.Rotate(-30), fw.Rotate(30))], seed=1)
            def __len__(self):
                return 4
            def __getitem__(self, index):
                return self.augment(torch.arange(81.0).view(9, 9))

        def epochs(method, count):
            torch.manual_seed(0)
            loader = DataLoader(images, num_workers=2, multiprocessing_context=method)
            return [item.numpy().tobytes() for _ in range(count) for item in loader]

        if __name__ == "__main__":
            images = Images()
            images[0]
            forked = epochs("fork", 2)
            print(len(set(forked)), epochs("spawn", 1) == forked[:4])
    """
    assert output_of(run_script(script)).split() == ["8", "True"]


@pytest.mark.gpu
@pytest.mark.parametrize("opened_by", ["torch", "framewell", "nobody"])
def test_a_gpu_after_a_fork(gpu, opened_by):
    script = """
        import os, sys, numpy as np, framewell as fw
        kept = []
        if sys.argv[1] == "torch":
            import torch
            kept.append(torch.ones(4, 4, device="cuda"))
        if sys.argv[1] == "framewell":
            runtime = fw.Runtime("cuda")
            kept.append(runtime.upload(np.ones((4, 4), "u1")))
        if os.fork():
            sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
        for call in [lambda: fw.Runtime("cuda"), *[lambda: fw.Transform()(kept[0])] * len(kept)]:
            try:
                print(bool(call()))
            except fw.ForkError:
                print("refused")
        print(fw.Transform([fw.Flip(1)])(np.eye(2, dtype="f4"))[0, 1], flush=True)
        if sys.argv[1] == "torch":
            os._exit(0)
    """
    expected = ["True", "1.0"] if opened_by == "nobody" else ["refused", "refused", "1.0"]
    assert output_of(run_script(script, opened_by)).split() == expected
