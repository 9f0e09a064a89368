"""Checks that each folder includes only what the project's layout allows it to."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# What each folder of src/ stands on. It may include these, and whatever they may.
LAYERS: dict[str, list[str]] = {
    "core": [],
    "text": [],
    "device": ["core"],
    "graph": ["core"],
    "schedule": ["core"],
    "monitor": ["core"],
    "health": ["monitor"],
    "warp": ["device"],
    "heads": ["warp"],
    "codec": ["device"],
    "video": ["codec"],
    "backend": ["graph", "heads"],
    "cuda": ["backend", "codec"],
    "engine": ["backend", "health", "schedule", "video"],
    "pipeline": ["engine"],
    "json": ["text"],
    "capi": ["text"],
}
ALSO_ALLOWED = {("apps/cli", "src/text"), ("apps/cli", "apps/server"), ("apps/server", "src/text")}
SOURCE_FOLDERS = ["include", "src", "apps", "examples", "bench", "tests", "fuzz", "python"]
SEARCH_PATH = ["include", "src", "tests", "apps", "."]
SUFFIXES = {".cpp", ".hpp", ".h", ".cu", ".cuh"}
CUDA_FOLDERS = {"src/cuda", "tests/cuda"}
NVML_FOLDERS = {"src/monitor", "tests/monitor"}

INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')
CUDA_HEADER = re.compile(
    r"cuda|cub/|cublas|cudnn|cufft|curand|cusolver|cusparse|cuviddec|nv[a-zA-Z]|thrust/|"
    r"cooperative_groups|(driver|vector|library)_types\.h|libavutil/hwcontext_cuda\.h"
)
STANDARD_HEADER = re.compile(r"[a-z_]+|std(bool|def|int)\.h")


def folder_of(path: Path) -> str:
    """The unit that the rules apply to, such as src/core or examples."""
    depth = 2 if path.parts[0] in ("src", "apps", "tests") else 1
    return "/".join(path.parts[:depth])


def layers_below(layer: str) -> set[str]:
    return {f"src/{layer}"}.union(*(layers_below(lower) for lower in LAYERS[layer]))


def may_include(folder: str, other: str) -> bool:
    if other in (folder, "include"):
        return True
    if folder.startswith("src/"):
        return other in layers_below(folder.removeprefix("src/"))
    if folder.startswith("tests/") or folder == "fuzz":
        return other not in CUDA_FOLDERS or folder in CUDA_FOLDERS
    return (folder, other) in ALSO_ALLOWED


def fault_in_include(root: Path, path: Path, header: str) -> str | None:
    folder = folder_of(path)
    if ".." in Path(header).parts or Path(header).is_absolute():
        return "write the path from src/ or include/"
    for base in (path.parent, *map(Path, SEARCH_PATH)):
        if (root / base / header).is_file():
            other = folder_of(base / header)
            return None if may_include(folder, other) else f"{folder} may not include {other}"
    if header == "nvml.h":
        return None if folder in NVML_FOLDERS else "only the monitor may include NVML's header"
    if CUDA_HEADER.match(header) and folder not in CUDA_FOLDERS:
        return "only src/cuda and tests/cuda may include CUDA's headers"
    if folder == "include" and not STANDARD_HEADER.fullmatch(header):
        return "a public header may include only the standard library and other public headers"
    return None


def faults_in_file(root: Path, path: Path) -> Iterator[str]:
    if path.parts[0] == "src" and path.parts[1] not in LAYERS:
        yield f"{path}: give {folder_of(path)} its place in LAYERS, in tools/check_includes.py"
        return
    lines = (root / path).read_text(encoding="utf-8-sig").splitlines()
    for number, line in enumerate(lines, 1):
        if (match := INCLUDE.match(line)) and (fault := fault_in_include(root, path, match[1])):
            yield f"{path}:{number}: {match[1]}: {fault}"


def find_faults(root: Path) -> list[str]:
    paths = (path for folder in SOURCE_FOLDERS for path in (root / folder).rglob("*"))
    sources = sorted(path.relative_to(root) for path in paths if path.suffix in SUFFIXES)
    return [fault for path in sources for fault in faults_in_file(root, path)]


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(Path(__file__).parent.parent)) or None)
