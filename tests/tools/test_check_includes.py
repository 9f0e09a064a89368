from pathlib import Path

import pytest

from check_includes import LAYERS, find_faults

HEADERS = [
    "include/framewell/frame.hpp",
    "apps/cli/options.hpp",
    "tests/support/files.hpp",
    *(f"src/{layer}/{layer}.hpp" for layer in LAYERS),
]


def faults(root: Path, path: str, text: str) -> list[str]:
    for name, content in {**dict.fromkeys(HEADERS, ""), path: text}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    return find_faults(root)


@pytest.mark.parametrize(
    ("path", "header"),
    [
        ("src/core/a.cpp", "<framewell/frame.hpp>"),
        ("src/core/a.cpp", "<fmt/format.h>"),
        ("src/backend/a.cpp", '"core/core.hpp"'),
        ("src/engine/a.cpp", '"video/video.hpp"'),
        ("src/cuda/ops/a.cu", "<cub/cub.cuh>"),
        ("src/cuda/ops/a.cu", '"warp/warp.hpp"'),
        ("include/framewell/a.hpp", "<string_view>"),
        ("apps/cli/a.cpp", '"options.hpp"'),
        ("tests/graph/a.cpp", '"backend/backend.hpp"'),
        ("tests/cuda/ops/a.cpp", '"cuda/cuda.hpp"'),
    ],
)
def test_allowed(tmp_path: Path, path: str, header: str) -> None:
    assert faults(tmp_path, path, f"#include {header}\n") == []


@pytest.mark.parametrize(
    ("path", "header", "reason"),
    [
        ("src/core/a.cpp", '"device/device.hpp"', "src/core may not include src/device"),
        ("src/graph/a.hpp", "<device/device.hpp>", "src/graph may not include src/device"),
        ("src/engine/a.cpp", '"cuda/cuda.hpp"', "src/engine may not include src/cuda"),
        ("src/core/a.cpp", '"support/files.hpp"', "src/core may not include tests/support"),
        ("src/core/a.cpp", '"../device/device.hpp"', "write the path from src/"),
        ("src/warp/a.hpp", "<cuda_fp16.h>", "CUDA's headers"),
        ("src/video/a.cpp", "<libavutil/hwcontext_cuda.h>", "CUDA's headers"),
        ("tests/warp/a.cpp", "<nvrtc.h>", "CUDA's headers"),
        ("tests/warp/a.cpp", '"cuda/cuda.hpp"', "tests/warp may not include src/cuda"),
        ("include/framewell/a.hpp", "<fmt/format.h>", "a public header"),
        ("include/framewell/a.hpp", '"core/core.hpp"', "include may not include src/core"),
        ("apps/cli/a.cpp", '"core/core.hpp"', "apps/cli may not include src/core"),
        ("examples/a.cpp", '"cli/options.hpp"', "examples may not include apps/cli"),
    ],
)
def test_refused(tmp_path: Path, path: str, header: str, reason: str) -> None:
    [fault] = faults(tmp_path, path, f"// A comment.\n#include {header}\n")
    assert fault.startswith(f"{path}:2: ")
    assert reason in fault


def test_spacing_and_line_ends_hide_nothing(tmp_path: Path) -> None:
    assert len(faults(tmp_path, "src/core/a.cpp", "\ufeff  #  include<cudnn.h>\r\n")) == 1


def test_a_new_folder_needs_a_rule(tmp_path: Path) -> None:
    [fault] = faults(tmp_path, "src/extra/a.cpp", "")
    assert "src/extra" in fault
