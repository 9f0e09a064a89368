"""Seeded cases of the Warper against scipy.ndimage, which works in float64."""

import os
import zlib

import numpy as np
import pytest
from scipy import ndimage

from warp_driver import MODES, Driver

TOLERANCE = 1e-4
NEAR = 1e-3

every_order = pytest.mark.parametrize("order", [0, 1, 3])
every_mode = pytest.mark.parametrize("mode", MODES)
every_rank = pytest.mark.parametrize("rank", [2, 3])


@pytest.fixture(scope="module", params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def driver(request):
    driver = Driver(request.param)
    with driver.process:
        if driver.greeting != "ready":
            if request.param == "cpu" or os.environ.get("FRAMEWELL_REQUIRE_GPU") == "1":
                pytest.fail(f"warp_driver did not start: {driver.greeting}")
            pytest.skip(f"no GPU: {driver.greeting}")
        yield driver
    assert driver.process.returncode == 0


@pytest.fixture
def rng(request):
    """Each test has its own cases, which are the same on both devices."""
    name = request.node.name.replace("cuda", "cpu")
    return np.random.default_rng(zlib.crc32(name.encode()))


def shapes(rng, rank):
    """Sides of 1 and 2 on every axis, short ones, and one longer than any tile or filter."""
    yield from [(1,) * rank, (2,) * rank]
    for axis in range(rank):
        for side in (1, 2, 3, int(rng.integers(70, 150))):
            yield tuple(side if i == axis else int(rng.integers(3, 14)) for i in range(rank))


def noise(rng, shape, dtype="f4"):
    if np.dtype(dtype).kind == "f":
        return rng.uniform(-1, 3, shape).astype(dtype)
    limits = np.iinfo(dtype)
    return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)


def scattered(rng, shape):
    """A step that reads inside, just outside and several periods away, and its coordinates."""
    sides = np.reshape(shape, (-1,) + (1,) * len(shape))
    index = np.indices(shape)
    reach = rng.choice([0, 2, 40], shape)
    field = (rng.uniform(-reach, sides - 1 + reach, index.shape) - index).astype("f4")
    return ("displace", field), index + field.astype("f8")


def is_decided(at, shape, order, mode):
    """Away from the places where a rounding error picks another value."""
    doubtful = np.zeros(at.shape, bool)
    if order == 0:
        doubtful |= np.abs(at % 1 - 0.5) < NEAR
    if mode == "constant":
        last = np.reshape(shape, (-1,) + (1,) * len(shape)) - 1
        doubtful |= (np.abs(at) < NEAR) | (np.abs(at - last) < NEAR)
    return ~doubtful.any(axis=0)


class Comparison:
    """Fails at its end too, if the exemptions left little to compare."""

    def __init__(self, order, mode):
        self.order, self.mode = order, mode
        self.compared = self.total = 0

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        assert kind or self.compared > 0.6 * self.total

    def check(self, actual, expected, array, at, fill, rounding=0.0):
        values = np.append(array.astype("f8"), fill)
        decided = is_decided(at, array.shape, self.order, self.mode)
        errors = np.where(decided, np.abs(actual - expected.astype("f8")), 0)
        worst = np.unravel_index(np.argmax(errors), errors.shape)
        assert errors[worst] <= TOLERANCE * np.ptp(values) + rounding, (
            f"{array.dtype} {array.shape} at {at[:, *worst]}: {actual[worst]}, "
            f"and SciPy has {expected[worst]}"
        )
        self.compared += decided.sum()
        self.total += decided.size


def for_scipy(array, order, mode):
    """Up to 1.17, its prefilter for `reflect` is off on short axes. These reflect alike."""
    if (order, mode) == (3, "reflect"):
        array = np.pad(array, [(0, 12 // side * side) for side in array.shape], "symmetric")
    return array.astype("f8")


def sampled(array, at, order, mode, fill):
    return ndimage.map_coordinates(for_scipy(array, order, mode), at, None, order, mode, fill)


@every_rank
@every_mode
@every_order
def test_any_coordinates_agree_with_map_coordinates(driver, rng, order, mode, rank):
    with Comparison(order, mode) as comparison:
        for shape in shapes(rng, rank):
            array, fill = noise(rng, shape), rng.uniform(-2, 4)
            step, at = scattered(rng, shape)
            actual = driver.warp([step], array, shape, order, mode, fill)
            comparison.check(actual, sampled(array, at, order, mode, fill), array, at, fill)


@every_rank
@every_mode
@every_order
def test_a_matrix_agrees_with_affine_transform(driver, rng, order, mode, rank):
    with Comparison(order, mode) as comparison:
        for shape in shapes(rng, rank):
            array, fill = noise(rng, shape), rng.uniform(-2, 4)
            out = tuple(int(side + rng.integers(1, 9)) for side in shape)
            linear = np.eye(rank) + rng.normal(0, 0.3, (rank, rank))
            offset = (np.array(shape) - linear @ out) / 2 + rng.normal(0, 1, rank)
            matrix = np.column_stack([linear, offset])
            steps = [("matrix", list(matrix.flat)), ("patch", out, [0] * rank)]
            actual = driver.warp(steps, array, out, order, mode, fill)
            source = for_scipy(array, order, mode)
            expected = ndimage.affine_transform(source, matrix, 0, out, "f8", order, mode, fill)
            at = np.tensordot(matrix, [*np.indices(out), np.ones(out)], 1)
            comparison.check(actual, expected, array, at, fill)


@every_mode
@every_order
def test_named_steps_agree_with_rotate_shift_and_zoom(driver, rng, order, mode):
    def check(step, function, out, **arguments):
        expected = function(array, output="f8", order=order, mode=mode, cval=0.5, **arguments)
        actual = driver.warp([step], array, out, order, mode, 0.5)
        comparison.check(actual, expected, array, driver.coordinates([step], shape, out=out), 0.5)

    with Comparison(order, mode) as comparison:
        for shape in [(17, 12), (5, 9, 8)]:
            array, angle = noise(rng, shape), rng.uniform(-180, 180)
            check(
                ("rotate", [angle]),
                ndimage.rotate,
                shape,
                angle=angle,
                axes=(-2, -1),
                reshape=False,
            )
            # Whole voxels land exactly on the seams of the modes that repeat.
            for shift in (rng.uniform(-4, 4, len(shape)), rng.integers(-30, 30, len(shape))):
                check(("translate", list(shift)), ndimage.shift, shape, shift=shift)
            # SciPy warns against the other two modes on a grid.
            if mode not in ("constant", "wrap"):
                out = tuple(int(side) for side in rng.integers(1, 30, len(shape)))
                check(
                    ("resize", out), ndimage.zoom, out, zoom=np.divide(out, shape), grid_mode=True
                )


@pytest.mark.parametrize("dtype", ["u1", "i2", "u2", "i4", "f2"])
@every_order
def test_every_type_and_channel_agrees(driver, rng, order, dtype):
    for mode in MODES:
        with Comparison(order, mode) as comparison:
            for shape, axis in [((9, 14), -1), ((11, 6), 0), ((4, 7, 6), -1), ((5, 3, 8), 0)]:
                planes = noise(rng, (rng.integers(1, 6), *shape), dtype)
                array = np.moveaxis(planes, 0, axis)
                step, at = scattered(rng, shape)
                arguments = [step], array, array.shape, order, mode, 2
                channels = "last" if axis else "first"
                exact = driver.warp(*arguments, channels=channels)
                rounded = driver.warp(*arguments, channels=channels, dtype=dtype)
                for index, plane in enumerate(planes):
                    expected = sampled(plane, at, order, mode, 2)
                    comparison.check(exact.take(index, axis), expected, plane, at, 2)
                    if dtype != "f2":
                        expected = expected.clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
                    half_step = 2**-9 if dtype == "f2" else 0.5
                    comparison.check(rounded.take(index, axis), expected, plane, at, 2, half_step)


@every_rank
@every_mode
def test_a_vote_goes_to_the_label_with_the_most_linear_weight(driver, rng, mode, rank):
    labels, fill = np.array([-7, 0, 10, 2**24 + 1], "i4"), 10
    compared = 0
    for shape in shapes(rng, rank):
        array = rng.choice(labels, shape)
        step, at = scattered(rng, shape)
        weights = np.array(
            [sampled(array == label, at, 1, mode, label == fill) for label in labels]
        )
        second, first = np.sort(weights, axis=0)[-2:]
        decided = is_decided(at, shape, 1, mode) & (first - second > TOLERANCE)
        actual = driver.warp([step], array, shape, "vote", mode, fill, dtype="i4")
        assert np.array_equal(actual[decided], labels[weights.argmax(axis=0)][decided]), shape
        compared += decided.sum()
    assert compared > 500


def blurred(driver, shape, sigma, alpha, seed, truncate, border, spacing):
    """An elastic step's displacements in voxels, as its header defines them."""
    sigmas = sigma / np.array(spacing)
    return np.array(
        [
            alpha / size * ndimage.gaussian_filter(x, sigmas, 0, "f8", border, truncate=truncate)
            for x, size in zip(driver.noise(seed, shape), spacing, strict=True)
        ]
    )


@every_rank
@every_mode
def test_the_elastic_field_is_gaussian_filter_of_its_noise(driver, rng, mode, rank):
    for shape in [*shapes(rng, rank), (90, 131) if rank == 2 else (30, 41, 52)]:
        for sigma in (0, rng.uniform(0.1, 1), rng.uniform(1, 5), 12):
            alpha, seed = rng.uniform(5, 500), int(rng.integers(2**64, dtype="u8"))
            truncate = rng.choice([4, rng.uniform(1, 6)])
            spacing = list(rng.uniform(0.5, 3, rank)) if rng.random() < 0.5 else [1] * rank
            step = ("elastic", sigma, alpha, seed, truncate, MODES.index(mode))
            actual = driver.coordinates([step], shape, spacing) - np.indices(shape)
            expected = blurred(driver, shape, sigma, alpha, seed, truncate, mode, spacing)
            error = np.abs(actual - expected).max()
            assert error <= TOLERANCE * np.ptp(np.append(expected, 0)), (shape, step, spacing)


@every_rank
@every_order
def test_an_elastic_warp_is_scipys_from_end_to_end(driver, rng, order, rank):
    shape = (45, 70) if rank == 2 else (12, 21, 34)
    array = noise(rng, shape)
    at = np.indices(shape) + blurred(driver, shape, 4, 60, 5, 4, "reflect", [1] * rank)
    step = ("elastic", 4, 60, 5, 4, MODES.index("reflect"))
    with Comparison(order, "mirror") as comparison:
        actual = driver.warp([step], array, shape, order, "mirror")
        comparison.check(actual, sampled(array, at, order, "mirror", 0), array, at, 0)
