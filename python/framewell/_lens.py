from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from framewell import _native
from framewell._records import record

LensModel = Literal["pinhole", "fisheye"]


@record
class Lens:
    """A camera as OpenCV calibrates it. A `zoom` under 1 keeps more of a wide lens's edges."""

    fx: float
    fy: float
    cx: float
    cy: float
    coefficients: Sequence[float] = ()
    model: LensModel = "pinhole"
    zoom: float = 1

    @classmethod
    def from_opencv(
        cls, matrix: ArrayLike, coefficients: ArrayLike, model: LensModel = "pinhole"
    ) -> Self:
        """From the 3x3 camera matrix and the coefficients that a calibration returns."""
        (fx, _, cx), (_, fy, cy), _ = np.reshape(matrix, (3, 3)).tolist()
        return cls(fx, fy, cx, cy, tuple(np.ravel(coefficients).tolist()), model)

    def scaled(self, calibrated: Sequence[int], picture: Sequence[int]) -> "Lens":
        """For pictures of another size. Both sizes are (height, width)."""
        return _native.scaled_lens(self, calibrated, picture)


@record
class Correction:
    """Straightens frames as they are prepared. What is found stays in the frame's own pixels.

    `perspective` is where the frame shows the four corners of a rectangle, and `aspect` that one's
    true width over its height. `width` and `height` are of the frames that these were measured on.
    """

    lens: Lens | None = None
    perspective: ArrayLike | None = None
    aspect: float = 0
    width: int = 0
    height: int = 0
