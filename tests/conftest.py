import os
from pathlib import Path

import pytest

import small_models
from program import framewell


@pytest.fixture(autouse=True)
def _programs_find_their_own_onnx_runtime(
    request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch
) -> None:
    """Collecting the Python package's tests imports it, which names that of its environment."""
    if request.path.parent.name != "python":
        monkeypatch.delenv("FRAMEWELL_ONNXRUNTIME", raising=False)


@pytest.fixture(scope="session")
def why_no_gpu(tmp_path_factory: pytest.TempPathFactory) -> str:
    """The device is opened before the model is read, so a missing model shows that it works."""
    missing = tmp_path_factory.mktemp("probe") / "missing.onnx"
    outcome = framewell("run", "--device=cuda", "--model", missing, "none")
    return "" if missing.name in outcome.err else outcome.err.strip() or "framewell crashed"


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request: pytest.FixtureRequest) -> str:
    if request.param == "cuda" and (why := request.getfixturevalue("why_no_gpu")):
        if os.environ.get("FRAMEWELL_REQUIRE_GPU") == "1":
            pytest.fail(f"a GPU is required: {why}")
        pytest.skip(f"no GPU: {why}")
    return str(request.param)


@pytest.fixture
def detector() -> Path:
    return small_models.detector(Path("detector.onnx"))


@pytest.fixture
def meter() -> Path:
    metadata = {"head": "raw", "resize": "stretch", "scale": "1", "mean": "0", "std": "1"}
    return small_models.colour_meter(Path("meter.onnx"), **metadata)
