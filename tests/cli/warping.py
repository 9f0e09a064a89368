import numpy as np

from program import Outcome, framewell


def warp(line: str, device: str = "cpu", **options: object) -> Outcome:
    return framewell("warp", "--device", device, *line.split(), **options)


def noise(shape: tuple[int, ...], dtype: str = "f4") -> np.ndarray:
    most = {"u1": 255, "u2": 65535, "i1": 127, "?": 1}.get(dtype, 1000)
    return np.random.default_rng(0).integers(0, most, shape, endpoint=True).astype(dtype)


def warped(array: np.ndarray, flags: str, device: str = "cpu") -> np.ndarray:
    np.save("in.npy", array)
    warp(f"in.npy out.npy {flags}", device).succeeded()
    return np.load("out.npy")
