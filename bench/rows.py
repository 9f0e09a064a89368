"""A benchmark's table of targets."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass
class Row:
    work: str
    measured: str
    target: str
    met: bool


def print_table(rows: Iterable[Row]) -> int:
    """Prints each row as it comes, in Markdown. Returns 1 if any missed its target."""
    print("| work | measured | target | met |\n| --- | --- | --- | --- |", flush=True)
    status = 0
    for row in rows:
        cells = row.work, row.measured, row.target, "yes" if row.met else "NO"
        print("|", " | ".join(cells), "|", flush=True)
        status |= not row.met
    return status
