import os
from collections.abc import Iterator
from pathlib import Path

import pytest

import framewell as fw
import small_models


@pytest.fixture(autouse=True)
def _scripts_find_the_package(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PYTHONPATH", str(Path(fw.__file__).parents[1]), ":")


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
