"""Installs conda-forge packages into a folder, so that nobody needs conda itself."""

import argparse
import asyncio
import os
from pathlib import Path

from rattler import Gateway, Platform, VirtualPackage, install, solve

CHANNELS = ["conda-forge"]


async def install_packages(prefix: Path, specs: list[str], with_dependencies: bool) -> None:
    if with_dependencies:
        records = await solve(CHANNELS, specs, virtual_packages=VirtualPackage.detect())
    else:
        found = await Gateway().query(CHANNELS, [Platform.current()], specs, recursive=False)
        newest = {record.name.normalized: record for part in found for record in sorted(part)}
        records = list(newest.values())
        if len(records) != len(specs):
            raise SystemExit(f"conda-forge lacks some of: {', '.join(specs)}")
    await install(records, prefix, show_progress=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("specs", nargs="+", help="such as mediamtx=1.9.3")
    parser.add_argument("--no-deps", action="store_true", help="only the packages named")
    args = parser.parse_args()
    asyncio.run(install_packages(args.prefix.resolve(), args.specs, not args.no_deps))
    # On a busy machine, rattler's threads can outlive the interpreter and crash its exit.
    os._exit(0)


if __name__ == "__main__":
    main()
