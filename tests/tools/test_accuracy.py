import numpy as np
import pytest

from accuracy import WrongResultError, checked_error


@pytest.fixture
def detections() -> np.ndarray:
    values = np.random.default_rng(0).random((32, 84, 100), np.float32)
    values[:, :4] *= 640
    return values


def test_the_error_is_relative(detections: np.ndarray) -> None:
    assert checked_error(detections * 1.002, detections) == pytest.approx(0.002, rel=0.01)


def test_float16_rounding_passes(detections: np.ndarray) -> None:
    assert 0 < checked_error(detections.astype(np.float16), detections) < 1e-3


@pytest.mark.parametrize("factor", [1.02, np.nan])
def test_one_items_scores_do_not_hide_behind_the_rest(
    detections: np.ndarray, factor: float
) -> None:
    wrong = detections.copy()
    wrong[31, 4:] *= factor
    with pytest.raises(WrongResultError, match="item 31's scores"):
        checked_error(wrong, detections)


def test_shapes_are_not_broadcast(detections: np.ndarray) -> None:
    with pytest.raises(WrongResultError, match="shape"):
        checked_error(detections[:, :, :1], detections)
