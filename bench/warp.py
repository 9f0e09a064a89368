"""Times Framewell's warps beside CuPy, grid_sample and SciPy, and checks each result first."""

import argparse
import statistics
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from warp_library import ORDERS, Warper, Work, describe

CUBE, SCAN, PICTURE = (256, 256, 256), (48, 240, 240), (1080, 1920)
TOLERANCE = 1e-4
Timer = Callable[[Callable[[], object]], float]


def affine(shape: tuple[int, ...], **options: Any) -> Work:
    """Turns by 10, 20 and 30 degrees (an image by 30), and enlarges by 1.1, about the centre."""
    angles = [10, 20, 30] if len(shape) == 3 else [0, 0, 30]
    linear = Rotation.from_euler("xyz", angles, degrees=True).as_matrix() / 1.1
    linear = linear[: len(shape), : len(shape)]
    centre = (np.array(shape) - 1) / 2
    return Work(shape, np.c_[linear, centre - linear @ centre].copy(), **options)


def elastic(shape: tuple[int, ...]) -> Work:
    return Work(shape, sigma=12, alpha=800, mode="nearest")


def wall_ms(
    call: Callable[[], object], repeats: int = 30, clock: Callable[[], float] = time.perf_counter
) -> float:
    times: list[float] = []
    for _ in range(repeats):
        start = clock()
        call()
        times.append((clock() - start) * 1000)
    return statistics.median(times)


def thread_ms(call: Callable[[], object]) -> float:
    return wall_ms(call, 3, time.thread_time)


def peer_coordinates(xp: Any, filters: Any, work: Work, noise: Any) -> Any:
    grid = xp.indices(work.shape, noise.dtype)
    if work.matrix is not None:
        matrix = xp.asarray(work.matrix, noise.dtype)
        return xp.tensordot(matrix[:, :-1], grid, 1) + matrix[:, -1, None, None, None]
    for axis, plane in enumerate(noise):
        grid[axis] += work.alpha * filters.gaussian_filter(plane, work.sigma, mode="constant")
    return grid


def peer_warp(xp: Any, filters: Any, work: Work, image: Any, noise: Any) -> Any:
    """The same code serves SciPy and CuPy. No image asks for coordinates."""
    if image is None:
        return peer_coordinates(xp, filters, work, noise)
    if work.matrix is not None:
        matrix = xp.asarray(work.matrix)
        return filters.affine_transform(image, matrix, order=work.order, mode=work.mode)
    coordinates = peer_coordinates(xp, filters, work, noise)
    return filters.map_coordinates(image, coordinates, order=work.order, mode=work.mode)


def check_result(xp: Any, work: Work, actual: Any, expected: Any) -> None:
    """Only ties and the constant edge may differ, and few voxels lie that near to one."""
    tolerance = TOLERANCE * (1 if actual.ndim == len(work.shape) else 10)
    wrong = float(xp.mean(~(xp.abs(xp.asarray(actual) - expected) <= tolerance)))
    if wrong > (1e-4 if work.order == 0 or work.mode == "constant" else 0):
        raise SystemExit(f"{wrong:.2%} of the voxels differ from the peer's: {work}")


def measure(
    warper: Warper, work: Work, image: Any, target: Any, timer: Timer, xp: Any, filters: Any
) -> float:
    call = describe(work, image, target)
    warper.run(call)
    noise = xp.asarray(warper.noise(work, call.seed) if work.alpha else [], xp.float64)
    precise = None if image is None else xp.asarray(image, xp.float64)
    check_result(xp, work, target, peer_warp(xp, filters, work, precise, noise))
    before = warper.allocations()
    ms = timer(lambda: warper.run(call))
    if warper.allocations() != before:
        raise SystemExit(f"repeated calls allocated memory: {work}")
    return ms


def report(name: str, ms: float, peer: str, peer_ms: float, target: float | None = None) -> None:
    verdict = f"{target}x: {'met' if peer_ms / ms >= target else 'MISSED'}" if target else ""
    print(f"| {name} | {ms:.3f} ms | {peer} {peer_ms:.3f} ms | {peer_ms / ms:.1f}x | {verdict} |")


def grid_sample_ms(work: Work, image: Any, coordinates: Any) -> tuple[float, float]:
    """With its grid ready, and with affine_grid making one."""
    import torch
    from torch.nn.functional import affine_grid, grid_sample

    from peers import median_ms

    assert work.matrix is not None
    volume = torch.from_dlpack(image)[None, None]
    grid = torch.from_dlpack(coordinates).flip(0).permute(1, 2, 3, 0)[None].contiguous()
    grid = grid / ((work.shape[0] - 1) / 2) - 1
    theta = torch.tensor(np.c_[work.matrix[::-1, 2::-1], np.zeros(3)])[None].float().cuda()

    def make_grid() -> Any:
        return affine_grid(theta, list(volume.shape), align_corners=True)

    torch.testing.assert_close(make_grid(), grid, atol=1e-4, rtol=0)
    return (
        median_ms(lambda: grid_sample(volume, grid, align_corners=True)),
        median_ms(lambda: grid_sample(volume, make_grid(), align_corners=True)),
    )


def bench_gpu(warper: Warper) -> None:
    import cupy
    from cupyx.profiler import benchmark
    from cupyx.scipy import ndimage as filters

    def gpu_ms(call: Callable[[], object]) -> float:
        return float(np.median(benchmark(call, n_repeat=50, n_warmup=10).gpu_times)) * 1000

    def compare(name: str, work: Work, image: Any, target: Any, goal: float | None = None) -> float:
        on_host = isinstance(target, np.ndarray)
        timer: Timer = wall_ms if on_host else gpu_ms
        ms = measure(warper, work, image, target, timer, cupy, filters)

        def peer() -> None:
            shape = (3, *work.shape) if work.alpha else 0
            noise = random.random(shape, cupy.float32) * 2 - 1
            source = None if image is None else cupy.asarray(image)
            result = peer_warp(cupy, filters, work, source, noise)
            if on_host:
                result.get(out=target)

        def plain() -> None:
            filters.affine_transform(image, matrix, output=target, order=work.order, mode=work.mode)

        matrix = None if work.matrix is None else cupy.asarray(work.matrix)
        direct = matrix is not None and image is not None and not on_host
        report(name, ms, "CuPy", timer(plain if direct else peer), goal)
        return ms

    print(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode())
    random = cupy.random.default_rng(0)
    cube, scan = random.random(CUBE, cupy.float32), random.random(SCAN, cupy.float32)
    result, grid = cupy.empty_like(cube), cupy.empty((3, *CUBE), cupy.float32)
    linear_ms = compare("256³ affine, linear", affine(CUBE), cube, result, 3)
    compare("256³ affine, linear, mirror", affine(CUBE, mode="mirror"), cube, result)
    compare("256³ affine, nearest", affine(CUBE, order=0), cube, result)
    compare("256³ affine, cubic with prefilter", affine(CUBE, order=3), cube, result, 3)
    compare("256³ elastic, linear", elastic(CUBE), cube, result, 10)
    compare("48x240x240 elastic, linear", elastic(SCAN), scan, cupy.empty_like(scan), 10)
    compare("256³ elastic coordinates", elastic(CUBE), None, grid)
    compare("256³ affine coordinates", affine(CUBE), None, grid)
    ready_ms, whole_ms = grid_sample_ms(affine(CUBE), cube, grid)
    report("256³ affine, linear", linear_ms, "grid_sample", ready_ms)
    report("256³ affine, linear", linear_ms, "grid_sample with its grid", whole_ms)

    host, reused = scan.get(), np.empty(SCAN, np.float32)
    for name, work in (("elastic", elastic(SCAN)), ("affine", affine(SCAN))):
        ms = compare(f"48x240x240 {name}, host to host", work, host, reused)
        report(f"48x240x240 {name}, host to host", ms, "the limit of", 2, 1)
    host_grid = np.empty((3, *SCAN), np.float32)
    compare("48x240x240 elastic coordinates, to the host", elastic(SCAN), None, host_grid)


def bench_cpu(warper: Warper) -> None:
    def compare(name: str, work: Work) -> None:
        image = random.random(work.shape, np.float32)
        target = np.empty_like(image)
        ms = measure(warper, work, image, target, thread_ms, np, ndimage)

        def peer() -> None:
            noise = random.random((3, *work.shape) if work.alpha else 0, np.float32) * 2 - 1
            peer_warp(np, ndimage, work, image, noise)

        report(f"{name}, order {work.order}, one thread", ms, "SciPy", thread_ms(peer), 3)

    random = np.random.default_rng(0)
    for order in ORDERS:
        compare("48x240x240 affine", affine(SCAN, order=order))
        compare("1080x1920 affine", affine(PICTURE, order=order))
    compare("48x240x240 elastic", elastic(SCAN))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cuda", "cpu"])
    parser.add_argument("--lib", type=Path, default=Path("build/lib"), help="the build's libraries")
    arguments = parser.parse_args()
    library = arguments.lib.resolve() / "libframewell_bench_warp.so"
    on_cpu = arguments.device == "cpu"
    with closing(Warper(library, arguments.device, threads=int(on_cpu))) as warper:
        (bench_cpu if on_cpu else bench_gpu)(warper)


if __name__ == "__main__":
    main()
