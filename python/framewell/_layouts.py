"""How each pixel format lies in arrays."""

from typing import NamedTuple

from framewell._errors import InvalidArgumentError

Shape = tuple[int, ...]


class Layout(NamedTuple):
    dtype: str
    channels: int = 1
    planes: int = 1
    chroma_step: tuple[int, int] = (1, 1)

    @property
    def sample_bytes(self) -> int:
        return {"uint8": 1, "uint16": 2, "float32": 4}[self.dtype]

    def shapes(self, height: int, width: int) -> list[Shape]:
        if self.planes == 1:
            return [(height, width, self.channels) if self.channels > 1 else (height, width)]
        chroma = (-(-height // self.chroma_step[0]), -(-width // self.chroma_step[1]))
        return [(height, width), *([(*chroma, 2)] if self.planes == 2 else [chroma, chroma])]


LAYOUTS = {
    "rgb": Layout("uint8", 3),
    "bgr": Layout("uint8", 3),
    "rgba": Layout("uint8", 4),
    "bgra": Layout("uint8", 4),
    "gray8": Layout("uint8"),
    "gray16": Layout("uint16"),
    "rgb16": Layout("uint16", 3),
    "rgb_float32": Layout("float32", 3),
    "gray_float32": Layout("float32"),
    "nv12": Layout("uint8", 1, 2, (2, 2)),
    "p010": Layout("uint16", 1, 2, (2, 2)),
    **{
        name + depth: Layout("uint16" if depth else "uint8", 1, 3, step)
        for name, step in [("i420", (2, 2)), ("i422", (1, 2)), ("i444", (1, 1))]
        for depth in ["", "_10", "_16"]
    },
    **{
        f"bayer_{mosaic}{bits}": Layout(f"uint{bits}")
        for mosaic in ["rggb", "bggr", "grbg", "gbrg"]
        for bits in [8, 16]
    },
}
# The first format of each type and channel count.
USUAL = {(layout.dtype, layout.channels): name for name, layout in reversed(LAYOUTS.items())}


def layout_of(name: str) -> Layout:
    if name not in LAYOUTS:
        raise InvalidArgumentError(f"there is no format {name!r}; choose from {', '.join(LAYOUTS)}")
    return LAYOUTS[name]


def usual_format(dtype: str, shape: Shape) -> str:
    channels = {2: 1, 3: shape[-1] if shape else 0}.get(len(shape), 0)
    if (dtype, channels) not in USUAL:
        raise InvalidArgumentError(
            f"a {dtype} array of shape {shape} is no picture: that is (height, width) with 1, 3 or "
            "4 channels, of uint8, uint16 or float32. Several pictures go to infer_all, and a "
            "model's raw inputs are {name: array}"
        )
    return USUAL[dtype, channels]
