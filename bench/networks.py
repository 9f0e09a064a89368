"""The benchmark networks, with seeded random weights. As a program, exports them to ONNX."""

import argparse
import warnings
from collections.abc import Callable
from pathlib import Path

import torch
import torchvision
from torch import Tensor, nn
from torch.fx.experimental.optimization import fuse


def conv(cin: int, cout: int, k: int = 1, stride: int = 1) -> nn.Module:
    return nn.Sequential(nn.Conv2d(cin, cout, k, stride, k // 2), nn.SiLU())


class SplitBlock(nn.Module):
    """Splits the channels in two, chains bottlenecks on one half, and joins every stage."""

    def __init__(self, cin: int, cout: int, depth: int, residual: bool) -> None:
        super().__init__()
        half = cout // 2
        self.residual = residual
        self.enter = conv(cin, cout)
        self.chain = nn.ModuleList(
            nn.Sequential(conv(half, half, 3), conv(half, half, 3)) for _ in range(depth)
        )
        self.leave = conv((2 + depth) * half, cout)

    def forward(self, x: Tensor) -> Tensor:
        stages = list(self.enter(x).chunk(2, 1))
        for step in self.chain:
            y = step(stages[-1])
            stages.append(stages[-1] + y if self.residual else y)
        return self.leave(torch.cat(stages, 1))


class Detector(nn.Module):
    """The layer shapes of YOLOv8n: 640x640 in, [batch, 84, 8400] out, 3.2 M weights."""

    def __init__(self) -> None:
        super().__init__()
        self.to8 = nn.Sequential(
            conv(3, 16, 3, 2),
            conv(16, 32, 3, 2),
            SplitBlock(32, 32, 1, True),
            conv(32, 64, 3, 2),
            SplitBlock(64, 64, 2, True),
        )
        self.to16 = nn.Sequential(conv(64, 128, 3, 2), SplitBlock(128, 128, 2, True))
        self.to32 = nn.Sequential(
            conv(128, 256, 3, 2), SplitBlock(256, 256, 1, True), conv(256, 128)
        )
        self.pool, self.pooled = nn.MaxPool2d(5, 1, 2), conv(512, 256)
        self.up = nn.Upsample(scale_factor=2)
        self.up16, self.up8 = SplitBlock(384, 128, 1, False), SplitBlock(192, 64, 1, False)
        self.shrink8, self.down16 = conv(64, 64, 3, 2), SplitBlock(192, 128, 1, False)
        self.shrink16, self.down32 = conv(128, 128, 3, 2), SplitBlock(384, 256, 1, False)

        def heads(width: int) -> nn.ModuleList:
            return nn.ModuleList(
                nn.Sequential(conv(c, width, 3), conv(width, width, 3), nn.Conv2d(width, width, 1))
                for c in (64, 128, 256)
            )

        self.box_heads, self.class_heads = heads(64), heads(80)
        cells = [
            (x + 0.5, y + 0.5, s)
            for s in (8, 16, 32)
            for y in range(640 // s)
            for x in range(640 // s)
        ]
        self.register_buffer("cells", torch.tensor(cells).T.contiguous()[None])
        self.register_buffer("bins", torch.arange(16.0).view(1, 1, 16, 1))

    def forward(self, x: Tensor) -> Tensor:
        p8 = self.to8(x)
        p16 = self.to16(p8)
        pyramid = [self.to32(p16)]
        for _ in range(3):
            pyramid.append(self.pool(pyramid[-1]))
        p32 = self.pooled(torch.cat(pyramid, 1))
        n16 = self.up16(torch.cat([self.up(p32), p16], 1))
        n8 = self.up8(torch.cat([self.up(n16), p8], 1))
        n16 = self.down16(torch.cat([self.shrink8(n8), n16], 1))
        n32 = self.down32(torch.cat([self.shrink16(n16), p32], 1))
        levels = (n8, n16, n32)
        boxes = torch.cat([h(p).flatten(2) for h, p in zip(self.box_heads, levels, strict=True)], 2)
        scores = torch.cat(
            [h(p).flatten(2) for h, p in zip(self.class_heads, levels, strict=True)], 2
        )
        reach = (boxes.reshape(-1, 4, 16, 8400).softmax(2) * self.bins).sum(2)
        low, high = self.cells[:, :2] - reach[:, :2], self.cells[:, :2] + reach[:, 2:]
        xywh = torch.cat([(low + high) / 2, high - low], 1) * self.cells[:, 2:]
        return torch.cat([xywh, scores.sigmoid()], 1)


@torch.no_grad()
def enliven(net: nn.Module, side: int) -> nn.Module:
    """Scales each convolution to unit output: default weights let the signal die out."""

    def rescale(layer: nn.Conv2d, _: object, output: Tensor) -> Tensor:
        spread = output.std()
        for values in layer.parameters():
            values /= spread
        return output / spread

    layers = [m for m in net.modules() if isinstance(m, nn.Conv2d)]
    for layer in layers:
        if layer.bias is not None:
            layer.bias *= 0.1
    hooks = [layer.register_forward_hook(rescale) for layer in layers]
    net(nn.functional.interpolate(torch.rand(4, 3, 16, 16), size=side, mode="bilinear"))
    for hook in hooks:
        hook.remove()
    return net


def folded(net: nn.Module) -> nn.Module:
    return fuse(net.eval())


def vit() -> nn.Module:
    import timm

    return timm.create_model("vit_base_patch16_224")


NETWORKS: dict[str, tuple[Callable[[], nn.Module], int]] = {
    "yolov8n": (Detector, 640),
    "resnet50": (lambda: folded(torchvision.models.resnet50()), 224),
    "mobilenetv3": (lambda: folded(torchvision.models.mobilenet_v3_large()), 224),
    "vit_b16": (vit, 224),
}


def make_network(name: str) -> tuple[nn.Module, int]:
    """The network, the same at every call, and the side of its square input."""
    torch.manual_seed(0)
    make, side = NETWORKS[name]
    return enliven(make().eval(), side), side


def export(name: str, folder: Path) -> Path:
    """Writes NAME.onnx: float32, from `images` to `output`, with a dynamic batch axis."""
    net, side = make_network(name)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.onnx"
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            net,
            (torch.rand(2, 3, side, side),),
            str(path),
            input_names=["images"],
            output_names=["output"],
            opset_version=17,
            dynamo=False,
            dynamic_axes={"images": {0: "batch"}, "output": {0: "batch"}},
        )
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--networks", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    args = parser.parse_args()
    for name in args.networks:
        print(export(name, args.folder))


if __name__ == "__main__":
    main()
