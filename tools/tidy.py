"""Usage: tidy.py FILE...

Runs clang-tidy on the files that build/ compiles and on the examples, a folder at a time.

Most of clang-tidy's time goes on parsing system headers, so files that share a folder and flags are
joined, and those headers are read once. They are pasted, not included, as some checks see only the
main file. Names in unnamed namespaces must therefore be unique within a folder.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
# Before 21, it also ran every check over the system headers, which took five times as long.
CLANG_TIDY = "clang-tidy-22"

# Any #undef makes readability-duplicate-include forget the includes above it.
SEPARATOR = "#undef FRAMEWELL_NEXT_FILE"

Flags = tuple[str, ...]


def commands() -> Iterator[tuple[Path, list[str]]]:
    """Each file that the build compiles, alone or joined with others, and how."""
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        joined = file.parent.name == "Unity"
        for name in re.findall(r'#include "(.+)"', file.read_text()) if joined else [file]:
            yield Path(name).resolve(), shlex.split(entry["command"])
    # These are projects of their own.
    flags = ["-Wall", "-Wextra", "-Wno-missing-field-initializers", f"-I{ROOT}/include"]
    for file in ROOT.glob("examples/c/*.c"):
        yield file, ["cc", "-std=c99", *flags, "-o"]
    for file in ROOT.glob("examples/cpp/*.cpp"):
        yield file, ["c++", "-std=c++20", "-isystem/usr/include/opencv4", *flags, "-o"]


def group(files: set[Path]) -> list[tuple[Flags, list[Path]]]:
    groups: dict[Flags, list[Path]] = defaultdict(list)
    programs: list[tuple[Flags, list[Path]]] = []  # Two of them cannot be joined.
    for file, command in commands():
        if file in files:
            flags = (*command[1 : command.index("-o")], f"-iquote{file.parent}")
            if "\nint main(" in file.read_text():
                programs.append((flags, [file]))
            else:
                groups[flags].append(file)
    return [*groups.items(), *programs]


def check(flags: Flags, files: list[Path]) -> bool:
    lines, origins = [], []
    for file in files:
        for number, line in enumerate([*file.read_text().split("\n"), SEPARATOR], start=1):
            lines.append(line)
            origins.append(f"{file}:{number}")

    with tempfile.NamedTemporaryFile("w", suffix=files[0].suffix, dir=BUILD) as joined:
        print(*lines, sep="\n", file=joined, flush=True)
        # One file's constant may share a name with another's local. The build checks shadowing,
        # and deprecated calls, which Clang also finds in GCC 12's own std::stable_sort.
        quiet = ["-Wno-shadow", "-Wno-deprecated-declarations", "-Wno-unknown-warning-option"]
        result = subprocess.run(
            [CLANG_TIDY, "--quiet", joined.name, "--", *flags, *quiet],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    report = re.sub(r"(?m)^\d+ warnings? generated\.\n", "", result.stdout)
    report = re.sub(rf"{re.escape(joined.name)}:(\d+)", lambda m: origins[int(m[1]) - 1], report)
    print(report, end="", flush=True)
    return result.returncode == 0


def main() -> None:
    groups = group({Path(name).resolve() for name in sys.argv[1:]})
    if not groups:
        sys.exit("build/ compiles none of these files.")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(check, *zip(*groups, strict=True)))
    print(f"clang-tidy read {sum(len(files) for _, files in groups)} files")
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
