"""What a process must know before it opens a GPU."""

import ctypes
import os
from functools import cache

from _framewell_launcher import cuda_libraries
from framewell._courier import logger
from framewell._errors import ForkError

NOT_INITIALIZED = 3
AFTER_FORK = (
    "CUDA cannot be used in a forked process whose parent had started it; keep this process's "
    'work on the CPU, or start it with "spawn", as in DataLoader(multiprocessing_context="spawn")'
)

# The process that opened a GPU, which a child of fork() inherits.
opened_by: int | None = None


def note_opened() -> None:
    global opened_by
    opened_by = os.getpid()


def lost_to_fork() -> bool:
    if opened_by is not None:
        return opened_by != os.getpid()
    # Another library may have started it. The driver refuses to start again only after a fork.
    try:
        driver = ctypes.CDLL("libcuda.so.1", os.RTLD_NOLOAD)
    except OSError:
        return False
    return bool(driver.cuInit(0) == NOT_INITIALIZED)


@cache
def load_libraries() -> None:
    for path in cuda_libraries():
        try:
            ctypes.CDLL(str(path))
        except OSError as error:
            logger.info("%s; looking for the system's instead", error)


def prepare(devices: str) -> str:
    """Returns the devices to open."""
    if devices == "cpu":
        return devices
    if not lost_to_fork():
        load_libraries()
        return devices
    if devices != "auto":
        raise ForkError(AFTER_FORK)
    logger.warning("running on the CPU: %s", AFTER_FORK)
    return "cpu"
