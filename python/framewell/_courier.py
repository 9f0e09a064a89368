"""One thread takes what the library's threads have posted: log lines, events and answers."""

import logging
import os
import threading

from framewell import _native

logger = logging.getLogger("framewell")
LEVELS = {
    "debug": logging.DEBUG,
    "info": logging.INFO,
    "warning": logging.WARNING,
    "error": logging.ERROR,
}


@_native.define
def log(entry: tuple[str, str]) -> None:
    logger.log(LEVELS[entry[0]], "%s", entry[1])


def log_level() -> str:
    """The lowest that the logger shows."""
    return next((name for name, level in LEVELS.items() if logger.isEnabledFor(level)), "error")


class Courier:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._mailbox = _native.mailbox()
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()

    @property
    def mailbox(self) -> _native.Handle:
        if self._thread is None:
            with self._starting:
                if self._thread is None:
                    thread = threading.Thread(target=self._serve, name="framewell", daemon=True)
                    thread.start()
                    self._thread = thread
        return self._mailbox

    def flush(self) -> None:
        """Waits for what has been posted, but not for a callback that may be waiting for us."""
        if self._thread not in (None, threading.current_thread()):
            reached = threading.Event()
            _native.mailbox_post(self._mailbox, lambda _: reached.set())
            reached.wait(1)

    def _serve(self) -> None:
        while True:
            self._deliver()

    def _deliver(self) -> None:
        callback, argument = _native.mailbox_take(self._mailbox)
        try:
            callback(argument)
        except BaseException:
            logger.exception("a callback raised an exception")


courier = Courier()
os.register_at_fork(after_in_child=courier.reset)
