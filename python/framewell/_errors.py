import errno
import os
import threading

from framewell import _native

exiting = threading.Event()


class Error(Exception):
    """The base of Framewell's errors. Each also derives from the built-in one that fits it."""


class InvalidArgumentError(Error, ValueError):
    """An option, frame or tensor is wrong."""


class ClosedError(Error, ValueError):
    """The object was closed, or its runtime was."""


class InvalidModelError(Error, ValueError):
    """The model is damaged or not ONNX, or cannot be read."""


class ModelNotFoundError(InvalidModelError, FileNotFoundError):
    """There is no such model file."""


class UnreadableSourceError(Error, OSError):
    """A file or camera cannot be opened as pictures."""


class SourceNotFoundError(UnreadableSourceError, FileNotFoundError):
    """There is no such file or folder."""


class UnsupportedError(Error, NotImplementedError):
    """It is valid, but this device or build cannot do it."""


class LimitExceededError(Error, ValueError):
    """An input is past one of Framewell's fixed limits."""


class InputOutputError(Error, OSError):
    """Reading or writing failed part-way, as on a full disk."""


class OutOfMemoryError(Error, MemoryError):
    """Host, pinned or GPU memory ran out."""


class QueueFullError(Error, RuntimeError):
    """The model has `max_queue` requests waiting."""


class DeadlineExceededError(Error, TimeoutError):
    """The request or wait ran out of time."""


class CancelledError(Error, RuntimeError):
    """The engine or source was closed first."""


class DeviceUnavailableError(Error, RuntimeError):
    """The GPU, its driver or a library that it needs is absent."""


class ForkError(DeviceUnavailableError):
    """A child of fork() asked for its parent's GPU or threads."""


class DeviceLostError(Error, RuntimeError):
    """The GPU failed for good. Only a new process can use it again."""


class InternalError(Error, RuntimeError):
    """A library call failed, or a check of Framewell's own."""


class DamagedDataError(Error, ValueError):
    """Packed bytes were changed or cut short, or are not packed at all."""


BY_CODE: dict[str, type[Error]] = {
    "invalid_argument": InvalidArgumentError,
    "invalid_model": InvalidModelError,
    "unreadable_source": UnreadableSourceError,
    "unsupported": UnsupportedError,
    "limit_exceeded": LimitExceededError,
    "io": InputOutputError,
    "out_of_memory": OutOfMemoryError,
    "queue_full": QueueFullError,
    "deadline_exceeded": DeadlineExceededError,
    "cancelled": CancelledError,
    "device_unavailable": DeviceUnavailableError,
    "device_lost": DeviceLostError,
    "internal": InternalError,
    "damaged_data": DamagedDataError,
    "closed": ClosedError,
    "forked": ForkError,
}
NOT_FOUND = {"invalid_model": ModelNotFoundError, "unreadable_source": SourceNotFoundError}


@_native.define
def exception_of(code: str, message: str) -> BaseException:
    # A daemon thread whose objects the exit has closed ends without a traceback.
    if code in ("closed", "cancelled") and exiting.is_set():
        thread = threading.current_thread()
        if thread.daemon and not thread.name.startswith("framewell"):
            return SystemExit()
    if code in NOT_FOUND and os.strerror(errno.ENOENT) in message:
        return NOT_FOUND[code](message)
    return BY_CODE.get(code, Error)(message)
