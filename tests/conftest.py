import os
import signal
from pathlib import Path

import pytest

import media
import small_models
from program import framewell
from stand_in import StandIn


def pytest_configure() -> None:
    # A background job ignores Ctrl-C, and so would the programs that it starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def nvml(monkeypatch: pytest.MonkeyPatch) -> StandIn:
    return StandIn(monkeypatch)


@pytest.fixture
def photo() -> Path:
    return media.write_png(Path("photo.png"))


@pytest.fixture
def video() -> Path:
    return media.write_video(Path("video.y4m"), 12)


@pytest.fixture(scope="session")
def data(pytestconfig: pytest.Config) -> Path:
    if not os.environ.get("FRAMEWELL_TEST_DATA"):
        pytest.skip("FRAMEWELL_TEST_DATA does not name the folder of real models and footage")
    return pytestconfig.invocation_params.dir / os.environ["FRAMEWELL_TEST_DATA"]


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
