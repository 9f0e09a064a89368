from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

from numpy.typing import DTypeLike, NDArray

from framewell import _native
from framewell._layouts import layout_of
from framewell._planes import picture_of
from framewell._records import record
from framewell._tensor import Array, Tensor, device_name

ColorMatrix = Literal["bt601", "bt709", "bt2020"]
ColorRange = Literal["limited", "full"]


class FrameOptions(TypedDict, total=False):
    """How a frame's samples are to be read."""

    matrix: ColorMatrix
    """For YUV formats, as is the range. They are "bt601" and "limited" unless given."""
    range: ColorRange
    rotation: int
    """Degrees clockwise that a viewer turns it: 0, 90, 180 or 270."""
    mirrored: bool
    """A viewer flips it left to right, before turning it."""
    bits: int
    """How many low bits of 16-bit words hold the samples, such as 12."""


@record
class FrameInfo:
    """A frame as it is stored, before any rotation. See FrameOptions."""

    format: str
    width: int
    height: int
    matrix: ColorMatrix
    range: ColorRange
    rotation: int
    mirrored: bool
    bits: int


@_native.define
class Frame:
    """A picture in host or GPU memory, which shares its arrays and expects them not to change.

    `pixels` is (height, width), (height, width, channels) or (channels, height, width). Without a
    `format` it is grey, RGB or RGBA; OpenCV's is "bgr". YUV, such as "nv12" or "i420", is a list of
    planes, or one array with the chroma's rows below the luma's. Only an array whose samples do not
    lie side by side in their rows is copied.

    Any call that takes a frame also takes a bare array. `numpy.asarray` and `from_dlpack` give a
    frame of one plane back, read-only.
    """

    __slots__ = ("_frame",)

    def __init__(
        self,
        pixels: Array | Sequence[Array],
        format: str | None = None,
        **options: Unpack[FrameOptions],
    ) -> None:
        usual = format in (None, "rgb", "bgr") and not options
        quick = _native.colour_picture(pixels, format == "bgr") if usual else None
        self._frame = quick or picture_of(pixels, format, options)

    @property
    def info(self) -> FrameInfo:
        """Its format, stored size, colour tags and rotation."""
        return self._frame.info()

    @property
    def width(self) -> int:
        """As a viewer shows it, which is the space of all boxes."""
        return self.info.height if self.info.rotation % 180 else self.info.width

    @property
    def height(self) -> int:
        """As a viewer shows it."""
        return self.info.width if self.info.rotation % 180 else self.info.height

    @property
    def device(self) -> str:
        """Where it lies: "cpu", or as in "cuda:0"."""
        return device_name(self._frame.gpu())

    @property
    def planes(self) -> tuple[Tensor, ...]:
        """Its samples as they are stored, with no copy. Do not write to them."""
        info = self.info
        layout = layout_of(info.format)
        shapes = enumerate(layout.shapes(info.height, info.width))
        return tuple(self._frame.plane(index, layout.dtype, shape) for index, shape in shapes)

    def _only_plane(self) -> Tensor:
        planes = self.planes
        if len(planes) > 1:
            raise TypeError(f"{self} is not one array; use its planes, or Runtime.to_rgb")
        return planes[0]

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._only_plane().__dlpack_device__()

    def __dlpack__(self, **request: Any) -> Any:
        return self._only_plane().__dlpack__(**request)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self._only_plane().__array__(dtype, copy)

    def __reduce__(self) -> tuple[Any, ...]:
        options = asdict(self.info)
        del options["width"], options["height"]
        return restore, (self.planes, options)

    def __repr__(self) -> str:
        return f"<Frame {self.width}x{self.height} {self.info.format} on {self.device}>"


Picture: TypeAlias = Frame | Array
"""A Frame, or an array that makes one."""


def as_frame(picture: Picture) -> Frame:
    """An array's stream is that of the thread which wraps it."""
    return picture if isinstance(picture, Frame) else Frame(picture)


def kept_frame(picture: Picture) -> Frame:
    """The same, but of a bare array's copy."""
    copy = getattr(picture, "clone", None) or getattr(picture, "copy", None)
    return as_frame(copy() if copy else picture)


def restore(planes: Sequence[Tensor], options: dict[str, Any]) -> Frame:
    return Frame(planes, **options)
