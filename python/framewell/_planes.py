"""Finds a frame's planes in arrays, and checks that they lie within them."""

from collections.abc import Mapping
from math import prod

from framewell import _native
from framewell._errors import InvalidArgumentError
from framewell._layouts import Layout, Shape, layout_of, usual_format
from framewell._tensor import Array, contiguous, instance_of

# An array, and the offset and pitch of the plane in it, in bytes.
Plane = tuple[_native.Array, int, int]


def picture_of(pixels: Array, format: str | None, options: Mapping[str, object]) -> _native.Picture:
    if "width" in options or "height" in options:
        raise TypeError("a frame's size is that of its array")
    given = list(pixels) if isinstance(pixels, list | tuple) else [pixels]
    if not given:
        raise InvalidArgumentError("a frame needs at least one plane")
    first = _native.array(given[0])
    dtype, shape, *_ = first.layout()
    if len(shape) == 3 and shape[0] in (1, 3, 4) and shape[2] not in (1, 3, 4):
        given[0] = channels_last(given[0])
        first, shape = _native.array(given[0]), (*shape[1:], shape[0])
    format = format or usual_format(dtype, shape)
    layout = layout_of(format)
    if len(shape) not in (2, 3):
        raise InvalidArgumentError(f"an array of shape {shape} is no plane of {format}")

    height, width = shape[:2]
    if len(given) == layout.planes:
        arrays = [first, *map(_native.array, given[1:])]
        each = zip(given, arrays, layout.shapes(height, width), strict=True)
        planes = [plane_of(*plane, layout, format) for plane in each]
    elif len(given) == 1:
        height, planes = stacked_planes(given[0], shape, layout, format)
    else:
        raise InvalidArgumentError(f"{format} has {layout.planes} planes, not {len(given)}")
    info = {"format": format, "width": width, "height": height, **options}
    return _native.picture(info, planes)


def channels_last(array: Array) -> Array:
    if instance_of(array, "torch", "Tensor"):
        return array.permute(1, 2, 0)
    return (array if hasattr(array, "transpose") else contiguous(array)).transpose(1, 2, 0)


def plane_of(given: Array, array: _native.Array, wanted: Shape, layout: Layout, name: str) -> Plane:
    dtype, shape, strides, _, _ = array.layout()
    row = prod(wanted[1:])
    if dtype != layout.dtype or shape not in (wanted, (*wanted, 1), (wanted[0], row)):
        raise InvalidArgumentError(
            f"a plane of {name} must be {layout.dtype} of shape {wanted}, not {dtype} of {shape}"
        )
    samples = shape[2] if len(shape) == 3 else 1
    packed = (shape[1] == 1 or strides[1] == samples) and (samples == 1 or strides[2] == 1)
    if packed and abs(strides[0]) >= row:
        return array, 0, strides[0] * layout.sample_bytes
    return _native.array(contiguous(given)), 0, 0


def stacked_planes(
    given: Array, shape: Shape, layout: Layout, name: str
) -> tuple[int, list[Plane]]:
    """The height, and the planes that follow one another in one array."""
    rows, width = shape[:2]
    share = prod(layout.chroma_step)
    height = rows * share // (share + 2)
    sizes = [prod(plane) for plane in layout.shapes(height, width)]
    if sum(sizes) != rows * width:
        raise InvalidArgumentError(
            f"{rows} rows of {width} do not divide into planes of {name}; give a list of planes"
        )
    # Chroma rows of another length leave no room for padding.
    whole = contiguous(given) if layout.planes == 3 else given
    array, _, pitch = plane_of(whole, _native.array(whole), (rows, width), layout, name)
    if layout.planes == 2 and pitch and width % 2 == 0:
        return height, [(array, 0, pitch), (array, height * pitch, pitch)]
    array = _native.array(contiguous(given))
    return height, [(array, sum(sizes[:n]) * layout.sample_bytes, 0) for n in range(len(sizes))]
