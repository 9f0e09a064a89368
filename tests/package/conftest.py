import shutil
from pathlib import Path

import pytest

import media
from installed import BUILD, ROOT, build_with_cmake, run


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """A tree that was installed in one place and moved to another."""
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture(scope="session")
def cpp_examples(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    return build_with_cmake(shutil.copytree(ROOT / "examples/cpp", folder / "cpp"), prefix, folder)


@pytest.fixture
def video():
    return media.write_video(Path("video.y4m"), 3)
