"""Where Framewell's memory has gone, in bytes. None means "not available"."""

from dataclasses import field
from typing import Literal

from framewell import _cuda, _native
from framewell._errors import ForkError
from framewell._records import record
from framewell._waiting import wait_for


@record
class MemoryUse:
    """`allocations` counts all that were ever made, so it stands still in the steady state."""

    bytes: int
    peak_bytes: int
    allocations: int


@record
class MemoryAccount:
    """One owner's buffers for one purpose, in one place."""

    owner: str
    purpose: str
    kind: Literal["host", "pinned", "gpu"]
    gpu: int
    use: MemoryUse


@record
class MemoryReport:
    """The buffers that one runtime has allocated."""

    host: MemoryUse
    pinned: MemoryUse
    gpu: MemoryUse
    accounts: tuple[MemoryAccount, ...]


@record
class OwnMemory:
    """This process's memory on one GPU, whose parts add up to `total`. It prints as a table."""

    gpu: int
    total: int | None
    accounts: tuple[MemoryAccount, ...]
    buffers: int
    idle: int
    decoders: int | None
    context: int | None
    libraries: int | None
    unexplained: int | None
    pinned: int
    pinned_idle: int
    note: str
    _table: str = field(repr=False)

    def __str__(self) -> str:
        return self._table


def own_memory() -> tuple[OwnMemory, ...]:
    """A report for each GPU that Framewell has opened in this process."""
    refuse_inherited_gpus()
    return _native.own_memory()


def trim_memory() -> None:
    """Gives idle GPU and pinned memory back. It may wait for all work on the GPU."""
    refuse_inherited_gpus()
    wait_for(_native.trim_memory)


def release_gpus() -> tuple[OwnMemory, ...]:
    """Destroys the CUDA contexts that no other library uses, and reports what remains.

    Every runtime must be closed first, and every frame and tensor of a GPU dropped.
    """
    refuse_inherited_gpus()
    return wait_for(_native.release_gpus)


def refuse_inherited_gpus() -> None:
    if _cuda.opened_by is not None and _cuda.lost_to_fork():
        raise ForkError(_cuda.AFTER_FORK)
