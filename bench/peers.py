"""Times the peer: `torch.compile` with freezing, float16, replayed as one CUDA graph."""

import statistics
from collections.abc import Callable

import torch
from torch import Tensor, nn

from networks import make_network

WARM_UP_REPLAYS, TIMED_REPLAYS = 10, 50


def median_ms(call: Callable[[], object]) -> float:
    times: list[float] = []
    for _ in range(WARM_UP_REPLAYS + TIMED_REPLAYS):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        call()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    return statistics.median(times[WARM_UP_REPLAYS:])


def compile_warm(module: nn.Module, x: Tensor) -> Callable[[Tensor], Tensor]:
    torch.backends.cudnn.benchmark = True
    torch.compiler.reset()
    compiled: Callable[[Tensor], Tensor] = torch.compile(
        module, dynamic=False, options={"freezing": True}
    )
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.no_grad(), torch.cuda.stream(stream):
        for _ in range(3):
            compiled(x)
    torch.cuda.synchronize()
    return compiled


def compiled_ms(module: nn.Module, x: Tensor) -> float:
    compiled, graph = compile_warm(module, x), torch.cuda.CUDAGraph()
    with torch.no_grad(), torch.cuda.graph(graph):
        compiled(x)
    return median_ms(graph.replay)


def on_gpu(name: str, batch: int) -> tuple[nn.Module, Tensor]:
    net, side = make_network(name)
    x = torch.rand(batch, 3, side, side, device="cuda", dtype=torch.half)
    layout = torch.channels_last
    return net.cuda().half().to(memory_format=layout), x.to(memory_format=layout)


def network_ms(name: str, batch: int) -> float:
    return compiled_ms(*on_gpu(name, batch))


class Letterbox(nn.Module):
    """NV12 frames in limited-range BT.709 to a padded square of RGB in 0..1, channels last."""

    def __init__(self, side: int) -> None:
        super().__init__()
        self.side = side
        self.register_buffer("from_u", torch.tensor([0, -0.2132, 2.1124]).view(1, 3, 1, 1))
        self.register_buffer("from_v", torch.tensor([1.7927, -0.5329, 0]).view(1, 3, 1, 1))

    def forward(self, frames: Tensor) -> Tensor:
        batch, height, width = frames.shape[0], frames.shape[1] * 2 // 3, frames.shape[2]
        y = frames[:, None, :height].float() - 16
        chroma = frames[:, height:].view(batch, height // 2, width // 2, 2).float() - 128
        chroma = chroma.permute(0, 3, 1, 2).repeat_interleave(2, 2).repeat_interleave(2, 3)
        rgb = 1.1644 * y + self.from_u * chroma[:, :1] + self.from_v * chroma[:, 1:]
        rgb = (rgb.clamp(0, 255) / 255).half()

        scale = self.side / max(height, width)
        size = round(height * scale), round(width * scale)
        resized = nn.functional.interpolate(rgb, size=size, mode="bilinear")
        spare_y, spare_x = self.side - size[0], self.side - size[1]
        border = spare_x // 2, spare_x - spare_x // 2, spare_y // 2, spare_y - spare_y // 2
        padded = nn.functional.pad(resized, border, value=114 / 255)
        return padded.contiguous(memory_format=torch.channels_last)


def preparation_ms(batch: int, width: int, height: int, side: int) -> float:
    frames = torch.randint(256, (batch, height * 3 // 2, width), device="cuda", dtype=torch.uint8)
    return compiled_ms(Letterbox(side).cuda().eval(), frames)
