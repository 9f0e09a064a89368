"""Networks whose makers publish no package, in the form that their exports have."""

from itertools import pairwise

import torch
from torch import nn
from torch.nn import functional


def unit(cin, cout, kernel=3, stride=1, groups=1, axes=2):
    conv, norm = (nn.Conv2d, nn.BatchNorm2d) if axes == 2 else (nn.Conv3d, nn.InstanceNorm3d)
    return nn.Sequential(
        conv(cin, cout, kernel, stride, kernel // 2, groups=groups), norm(cout), nn.ReLU()
    )


class UNet(nn.Module):
    """Widens by transposed convolutions, and pads them to fit an input of odd size."""

    def __init__(self, axes=2, widths=(16, 32, 64, 128)):
        super().__init__()
        widen = nn.ConvTranspose2d if axes == 2 else nn.ConvTranspose3d
        self.pool = nn.MaxPool2d(2) if axes == 2 else nn.MaxPool3d(2)

        def block(cin, cout):
            return nn.Sequential(unit(cin, cout, axes=axes), unit(cout, cout, axes=axes))

        self.down = nn.ModuleList(map(block, (3, *widths), widths))
        self.widen = nn.ModuleList(widen(2 * w, w, 2, 2) for w in widths[-2::-1])
        self.up = nn.ModuleList(block(2 * w, w) for w in widths[-2::-1])
        self.classify = unit(widths[0], 2, 1, axes=axes)[0]

    def forward(self, x):
        skips = []
        for block in self.down:
            skips.append(x := block(self.pool(x) if skips else x))
        for widen, block, skip in zip(self.widen, self.up, skips[-2::-1], strict=True):
            x = widen(x)
            lacking = [skip.shape[axis] - x.shape[axis] for axis in range(x.dim() - 1, 1, -1)]
            x = functional.pad(x, [side for n in lacking for side in (n // 2, n - n // 2)])
            x = block(torch.cat([skip, x], 1))
        return self.classify(x)


class FaceBlock(nn.Module):
    def __init__(self, cin, cout, stride):
        super().__init__()
        self.body = nn.Sequential(
            nn.BatchNorm2d(cin),
            *unit(cin, cout)[:2],
            nn.PReLU(cout),
            *unit(cout, cout, stride=stride)[:2],
        )
        self.shortcut = unit(cin, cout, 1, stride)[:2] if stride > 1 else nn.Identity()

    def forward(self, x):
        return self.body(x) + self.shortcut(x)


class ArcFace(nn.Sequential):
    """The 18-layer improved ResNet, from a face of 112x112 to a unit vector."""

    def __init__(self):
        stages = [(64, 64), (64, 128), (128, 256), (256, 512)]
        super().__init__(
            *unit(3, 64)[:2],
            nn.PReLU(64),
            *(block for a, b in stages for block in (FaceBlock(a, b, 2), FaceBlock(b, b, 1))),
            nn.BatchNorm2d(512),
            nn.Flatten(),
            nn.Linear(512 * 7 * 7, 512),
            nn.BatchNorm1d(512),
        )

    def forward(self, x):
        return functional.normalize(super().forward(x))


class Scrfd(nn.Module):
    """Scores, boxes and landmarks at three strides, with the batch folded into the anchors."""

    def __init__(self):
        super().__init__()

        def separable(cin, cout, stride=1):
            return nn.Sequential(unit(cin, cin, 3, stride, cin), unit(cin, cout, 1))

        widths = (40, 72, 152, 288)
        self.stem = nn.Sequential(unit(3, 16, 3, 2), separable(16, 40, 2))
        self.stages = nn.ModuleList(
            nn.Sequential(separable(a, b, 2), separable(b, b)) for a, b in pairwise(widths)
        )
        self.lateral = nn.ModuleList(nn.Conv2d(width, 16, 1) for width in widths[1:])
        self.shrink = nn.ModuleList(nn.Conv2d(16, 16, 3, 2, 1) for _ in range(2))
        self.tower = nn.Sequential(nn.Conv2d(16, 64, 3, 1, 1), nn.GroupNorm(16, 64), nn.ReLU())
        self.heads = nn.ModuleList(nn.Conv2d(64, 2 * size, 3, 1, 1) for size in (1, 4, 10))

    def forward(self, x):
        x = self.stem(x)
        maps = []
        for stage, lateral in zip(self.stages, self.lateral, strict=True):
            maps.append(lateral(x := stage(x)))
        for i in (1, 0):
            maps[i] = maps[i] + functional.interpolate(maps[i + 1], size=maps[i].shape[2:])
        for i in (0, 1):
            maps[i + 1] = maps[i + 1] + self.shrink[i](maps[i])
        towers = [self.tower(level) for level in maps]
        rows = [
            head(tower).permute(2, 3, 0, 1).reshape(-1, head.out_channels // 2)
            for head in self.heads
            for tower in towers
        ]
        return (*(scores.sigmoid() for scores in rows[:3]), *rows[3:])


class Crnn(nn.Module):
    """A text recogniser of the kind before transformers: two bidirectional LSTMs."""

    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(unit(3, 32, 3, 2), unit(32, 64, 3, 2))
        self.reader = nn.LSTM(64, 48, 2, batch_first=True, bidirectional=True)
        self.classify = nn.Linear(96, 97)

    def forward(self, x):
        return self.classify(self.reader(self.features(x).mean(2).transpose(1, 2))[0])


class Fields(nn.Module):
    """Returns some fields of a transformers model's result."""

    def __init__(self, model, *names):
        super().__init__()
        self.model, self.names = model, names

    def forward(self, *inputs):
        result = self.model(*inputs)
        return tuple(result[name] for name in self.names)


class RankedBoxes(nn.Module):
    """RT-DETR as its authors deploy it: labels, boxes in `orig_target_sizes`, and scores."""

    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, images, orig_target_sizes):
        result = self.model(images)
        centre, size = result.pred_boxes.split(2, -1)
        boxes = torch.cat([centre - size / 2, centre + size / 2], -1)
        boxes = boxes * orig_target_sizes.repeat(1, 2).unsqueeze(1)
        scores, index = result.logits.sigmoid().flatten(1).topk(boxes.shape[1])
        classes = result.logits.shape[2]
        query = index // classes
        return index - query * classes, boxes.gather(1, query[..., None].repeat(1, 1, 4)), scores


class FromBytes(nn.Module):
    """Takes an image as a decoder gives it: uint8, with its channels last."""

    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, image):
        return self.model((image.permute(0, 3, 1, 2).float() / 255 - 0.45) / 0.225)
