"""Runs a program in a pseudo-terminal, and shows what a user would see."""

import fcntl
import os
import select
import subprocess
import termios
import time
from collections.abc import Callable
from typing import Any

import pyte


class Terminal:
    def __init__(self, command: list[str], columns: int, rows: int) -> None:
        self.screen = pyte.Screen(columns, rows)
        self.stream = pyte.ByteStream(self.screen)
        self.received = b""
        self.near, self.far = os.openpty()
        self.resize(columns, rows)
        self.process = subprocess.Popen(
            command,
            stdin=self.far,
            stdout=self.far,
            stderr=self.far,
            env={name: value for name, value in os.environ.items() if name != "NO_COLOR"}
            | {"TERM": "xterm"},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: Any) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.near)
        os.close(self.far)

    def resize(self, columns: int, rows: int) -> None:
        self.screen.resize(rows, columns)
        termios.tcsetwinsize(self.near, (rows, columns))

    def press(self, keys: str) -> None:
        os.write(self.near, keys.encode())

    def until(self, condition: Callable[[str], object], patience: float = 60) -> str:
        """Reads until the text on the screen meets the condition, and returns that text."""
        deadline = time.monotonic() + patience
        while not condition(text := "\n".join(self.screen.display)):
            if time.monotonic() > deadline:
                raise TimeoutError(f"the screen shows:\n{text}")
            if select.select([self.near], [], [], 0.02)[0]:
                data = os.read(self.near, 1 << 16)
                self.received += data
                self.stream.feed(data)
        return text
