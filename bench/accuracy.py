"""The rule by which a float16 result agrees with float32 ONNX Runtime's."""

import numpy as np
from numpy.typing import NDArray

TOLERANCE = 1e-2


class WrongResultError(Exception):
    pass


def checked_error(actual: NDArray[np.floating], expected: NDArray[np.floating]) -> float:
    """The worst relative L2 error over the batch's items. Raises if it is above the tolerance.

    A detector's boxes, in pixels, would drown its scores, so the two are measured apart.
    """
    if actual.shape != expected.shape:
        raise WrongResultError(f"the output has shape {actual.shape}, not {expected.shape}")
    is_detector = expected.ndim == 3
    parts = (
        {"boxes": slice(4), "scores": slice(4, None)} if is_detector else {"values": slice(None)}
    )
    worst = 0.0
    for item, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
        for name, part in parts.items():
            reference = theirs[part].astype(np.float64)
            error = float(np.linalg.norm(ours[part] - reference) / np.linalg.norm(reference))
            if not error <= TOLERANCE:
                raise WrongResultError(f"item {item}'s {name} have a relative error of {error:.2g}")
            worst = max(worst, error)
    return worst
