"""Usage: PYTHONPATH=bench python tools/picture_top.py docs/top.svg

Runs `framewell top` beside three processes that use the GPU, one of which leaks, and draws its
screen. Needs a GPU with 60 GiB free.
"""

import itertools
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

import pyte

from hold_memory import holding
from monitor import BINARY
from terminal import Terminal

COLUMNS, ROWS = 100, 21
WIDTH, HEIGHT, MARGIN = 8, 17, 12
PAPER = "#14171c"
INKS = {"red": "#ff7b72", "green": "#56d364", "brown": "#e3b341", "cyan": "#58c4dc"}
BLOCKS = " ▁▂▃▄▅▆▇█"


def box(x: float, y: float, width: float, height: float, ink: str) -> str:
    return f'<rect x="{x}" y="{y:g}" width="{width}" height="{height:g}" fill="{ink}"/>'


def shapes(screen: pyte.Screen) -> Iterator[str]:
    """Blocks are drawn as boxes, since fonts leave gaps between them."""
    for row in range(ROWS):
        x, y = MARGIN, MARGIN + row * HEIGHT
        cells = (screen.buffer[row][column] for column in range(COLUMNS))
        runs = itertools.groupby(
            cells,
            lambda cell: (
                cell.fg,
                cell.bold,
                cell.reverse,
                cell.data in BLOCKS + "░" and cell.data,
            ),
        )
        for (colour, bold, inverse, block), run in runs:
            text = "".join(cell.data for cell in run)
            width, ink = len(text) * WIDTH, INKS.get(colour, "#d5dae1")
            if inverse:
                yield box(x, y, width, HEIGHT, ink)
                ink = PAPER
            if not block:
                weight = ' font-weight="bold"' if bold else ""
                place = f'x="{x}" y="{y + 13}" textLength="{width}"'
                yield f'<text {place} fill="{ink}"{weight}>{escape(text)}</text>'
            elif block == "░":
                yield box(x, y, width, HEIGHT, "#30363d")
            elif height := BLOCKS.index(block) * HEIGHT / 8:
                yield box(x, y + HEIGHT - height, width, height, ink)
            x += width


def main() -> None:
    with (
        holding("20480 --work", "6144", "2048 --leak 256"),
        Terminal([BINARY, "top", "--interval=0.15"], COLUMNS, ROWS) as terminal,
    ):
        full_graphs = time.monotonic() + 7.2
        print(terminal.until(lambda text: time.monotonic() > full_graphs and "full in" in text, 10))
        width, height = COLUMNS * WIDTH + 2 * MARGIN, ROWS * HEIGHT + 2 * MARGIN
        lines = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="13.3" '
            'shape-rendering="crispEdges">',
            box(0, 0, width, height, PAPER),
            *shapes(terminal.screen),
            "</svg>\n",
        ]
    Path(sys.argv[1]).write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
