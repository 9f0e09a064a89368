"""Lets Ctrl-C end the wait for a call that cannot itself be interrupted."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
Inbox = SimpleQueue[tuple[Future[Any], Callable[[], Any]]]

idle: list[Inbox] = []
os.register_at_fork(after_in_child=idle.clear)


def attempt(future: Future[T], work: Callable[[], T]) -> Callable[[], None]:
    """Returns what tells the future."""
    try:
        return partial(future.set_result, work())
    except BaseException as error:
        return partial(future.set_exception, error)


def serve(inbox: Inbox) -> None:
    while True:
        tell = attempt(*inbox.get())
        idle.append(inbox)
        tell()
        del tell


def start(work: Callable[[], T]) -> Future[T]:
    """Only the main thread gets signals, so any other does the work itself.

    ThreadPoolExecutor would not do: the exit waits for its threads.
    """
    future: Future[T] = Future()
    if threading.current_thread() is threading.main_thread():
        try:
            inbox = idle.pop() if idle else hire()
        except RuntimeError:
            pass  # No thread can start while Python exits.
        else:
            inbox.put((future, work))
            return future
    attempt(future, work)()
    return future


def hire() -> Inbox:
    inbox = Inbox()
    threading.Thread(target=serve, args=[inbox], name="framewell-waiter", daemon=True).start()
    return inbox


def result_of(future: Future[T]) -> T:
    try:
        # A signal that lands on one of the library's threads does not wake this one.
        while not future.done():
            try:
                future.exception(0.1)
            except TimeoutError:
                continue
        return future.result()
    finally:
        del future  # An error's traceback holds this frame, which would make a cycle.


def wait_for(function: Callable[..., T], *arguments: Any) -> T:
    return result_of(start(partial(function, *arguments)))
