import atexit
import itertools
import sys
from concurrent.futures import wait
from contextlib import ExitStack
from typing import NoReturn, Self
from weakref import WeakValueDictionary

from framewell import _errors, _native
from framewell._courier import courier
from framewell._waiting import start, wait_for

alive: WeakValueDictionary[int, "Resource"] = WeakValueDictionary()
numbers = itertools.count()


class Resource:
    """Something with threads, memory or a file. `with` closes it, as does dropping it."""

    def __init__(self, handle: _native.Handle, maker: "Resource | None" = None) -> None:
        self._handle = handle
        self._number = next(numbers)
        self._makers: frozenset[int] = maker._makers | {maker._number} if maker else frozenset()
        alive[self._number] = self

    def __bool__(self) -> bool:
        return True

    @property
    def closed(self) -> bool:
        """Whether it can no longer be used, which is also so in a child of fork()."""
        return not self._handle.usable

    def close(self) -> None:
        """Finishes its work and frees it, after all that was made from it. It may be repeated."""
        self._close(hurried=False)

    def _close(self, hurried: bool) -> None:
        if self.closed:
            return
        with ExitStack() as steps:
            steps.callback(self._free, hurried)
            steps.callback(self._finish)
            for resource in all_alive():
                if self._number in resource._makers:
                    steps.callback(resource._close, hurried)

    def _free(self, hurried: bool) -> None:
        """After Ctrl-C, files are still finished, but nobody waits for requests in a queue."""
        if hurried:
            wait([start(self._handle.close)], timeout=0.1)
        else:
            wait_for(self._handle.close)

    def _finish(self) -> None:
        """What must come before the freeing, and may fail."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: object, _traceback: object) -> None:
        self._close(hurried=isinstance(error, KeyboardInterrupt))

    def __repr__(self) -> str:
        words = [type(self).__name__, "closed" if self.closed else self._describe()]
        return f"<{' '.join(filter(None, words))}>"

    def _describe(self) -> str:
        return ""

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be pickled; make one in each process")


def all_alive() -> list[Resource]:
    """Oldest first. The copy is taken in one step, as other threads may be adding."""
    return [resource for weak in alive.valuerefs() if (resource := weak()) is not None]


@atexit.register
def close_all() -> None:
    _errors.exiting.set()
    hurried = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)
    with ExitStack() as steps:
        steps.callback(_native.prepare_exit)
        steps.callback(courier.flush)
        for resource in all_alive():
            steps.callback(resource._close, hurried)
