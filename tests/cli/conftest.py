import os
import signal
from pathlib import Path

import pytest

import media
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
