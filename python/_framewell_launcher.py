"""Finds the libraries that other wheels bring, and starts the `framewell` command with them.

It stands outside the package so that the command does not wait for NumPy and FFmpeg to load.
"""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

# Each comes after what it needs.
CUDA_LIBRARIES = [
    "cu13/lib/libnvrtc-builtins.so.13.*",
    "cu13/lib/libnvrtc.so.13",
    "cu13/lib/libcublasLt.so.13",
    "cudnn/lib/libcudnn.so.9",
    "libnvcomp/lib64/libnvcomp.so.5",
]


def files_of(package: str, pattern: str) -> list[Path]:
    spec = find_spec(package)
    folders = (spec and spec.submodule_search_locations) or []
    return [path for folder in folders for path in sorted(Path(folder).glob(pattern))]


def cuda_libraries() -> list[Path]:
    """Those of NVIDIA's wheels. PyTorch uses the same, and a process can hold only one of each."""
    return [path for pattern in CUDA_LIBRARIES for path in files_of("nvidia", pattern)[:1]]


def name_onnxruntime() -> None:
    for path in files_of("onnxruntime", "capi/libonnxruntime.so*"):
        os.environ.setdefault("FRAMEWELL_ONNXRUNTIME", str(path))


def main() -> None:
    name_onnxruntime()
    folders = dict.fromkeys(str(path.parent) for path in cuda_libraries())
    # `watch` needs none of them, and runs a program whose libraries are its own affair.
    if folders and sys.argv[1:2] != ["watch"]:
        search = [*folders, os.environ.get("LD_LIBRARY_PATH")]
        os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, search))
    os.execv(Path(__file__).parent / "framewell/native/bin/framewell", ["framewell", *sys.argv[1:]])
