import os
import signal
from collections.abc import Iterator
from pathlib import Path

import pytest

import framewell as fw
import media
import small_models


@pytest.fixture(autouse=True)
def _work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(fw.__file__).parents[1]), ":")
    # A background job ignores Ctrl-C, and so would the programs that it starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def gpu_runtime() -> Iterator[fw.Runtime]:
    try:
        runtime = fw.Runtime("cuda")
    except fw.DeviceUnavailableError as why:
        if os.environ.get("FRAMEWELL_REQUIRE_GPU") == "1":
            raise
        pytest.skip(f"no GPU: {why}")
    with runtime:
        yield runtime


@pytest.fixture
def cpu() -> Iterator[fw.Runtime]:
    with fw.Runtime("cpu") as runtime:
        yield runtime


@pytest.fixture
def gpu(gpu_runtime: fw.Runtime) -> Iterator[fw.Runtime]:
    with fw.Runtime("cuda") as runtime:
        yield runtime


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def runtime(request: pytest.FixtureRequest) -> fw.Runtime:
    return request.getfixturevalue(request.param)


@pytest.fixture
def negator() -> Path:
    return small_models.unary(Path("negator.onnx"), "Neg", ["N", 4])


@pytest.fixture
def video() -> Path:
    return media.write_video(Path("video.y4m"), 12)
