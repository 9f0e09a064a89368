"""Each step acts on the picture that those before it made, about its centre, (N - 1) / 2.

Lists follow the array's spatial axes: (y, x) or (z, y, x). Lengths are in units of spacing.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from framewell import _native
from framewell._lens import Lens
from framewell._records import record
from framewell._tensor import Array

Border = Literal["constant", "grid-constant", "nearest", "mirror", "reflect", "wrap", "grid-wrap"]
"""What lies beyond an array's edge. These are scipy.ndimage's modes."""


@record
class Scale:
    """One factor for all axes, or one for each. Above 1 enlarges."""

    factors: float | Sequence[float]


@record
class Flip:
    """Reverses a spatial axis."""

    axis: int


@record
class Translate:
    """Moves the picture towards higher indices."""

    offsets: Sequence[float]


@record
class Rotate:
    """One angle turns the last two axes as numpy.rot90 does. Three turn about axis 0, 1, then 2."""

    degrees: float | Sequence[float]


@record
class Shear:
    """Moves each point along `axis` by `factor` times its distance from the centre along `by`."""

    factor: float
    axis: int = 1
    by: int = 0


@record
class Matrix:
    """From output to input indices, with the offsets as its last column. It is not centred.

    That is what scipy.ndimage.affine_transform takes. One row more makes it a perspective.
    """

    values: ArrayLike

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", tuple(np.ravel(self.values).tolist()))


@record
class Elastic:
    """Displaces by `alpha * gaussian_filter(elastic_noise(seed, shape)[axis], sigma)`."""

    sigma: float
    alpha: float
    seed: int = 0
    truncate: float = 4
    border: Border = "reflect"


@record
class Displace:
    """Index p takes the value at p + field[:, p]. The field is float32 of (rank, *shape)."""

    field: Array


@record
class Undistort:
    """Straightens the last two axes, as cv2.undistort does."""

    lens: Lens


@record
class Patch:
    """Cuts out a box from `corner`, or else the middle. Later steps still see past its edges."""

    shape: Sequence[int]
    corner: Sequence[int] = ()


@record
class Resize:
    """Stretches to a new shape, edge to edge."""

    shape: Sequence[int]


Step: TypeAlias = (
    Scale
    | Flip
    | Translate
    | Rotate
    | Shear
    | Matrix
    | Elastic
    | Displace
    | Undistort
    | Patch
    | Resize
)


def elastic_noise(seed: int, shape: Sequence[int]) -> NDArray[np.float32]:
    """What an Elastic step blurs: of shape (rank, *shape), and uniform between -1 and 1."""
    return _native.elastic_noise(seed, shape)
