import re
from pathlib import Path

import pytest

from installed import (
    BUILD,
    COMPILERS,
    ROOT,
    WARNINGS,
    build_with_cmake,
    build_with_pkg_config,
    pc_folder,
    run,
)


def loaded_by(*command):
    """Its output, and each library that it loaded."""
    output = run(*command, LD_DEBUG="files", LD_DEBUG_OUTPUT="loads")
    log = "".join(file.read_text() for file in Path().glob("loads.*"))
    return output, {Path(name).resolve() for name in re.findall(r"calling init: (.+)", log)}


def assert_runs_on_its_own_libraries(prefix, detector, video):
    output, loaded = loaded_by(prefix / "bin/framewell", "run", "--model", detector, video)
    assert output.count('"label":"cat"') == 3
    ours = {path for path in loaded if re.match(r"libframewell|libonnxruntime\.", path.name)}
    modules = {*prefix.glob("lib/framewell/libframewell_*"), (prefix / "lib/libframewell.so")}
    assert {path.resolve() for path in modules} <= ours
    assert all(path.is_relative_to(prefix) for path in ours)


def test_the_moved_command_finds_its_modules(prefix, detector, video):
    built = {path.name for path in BUILD.glob("lib/framewell/libframewell_*")}
    assert {path.name for path in prefix.glob("lib/framewell/libframewell_*")} == built
    assert_runs_on_its_own_libraries(prefix, detector, video)


def test_its_onnx_runtime_neither_takes_nor_gives_way_to_another(
    prefix, detector, video, monkeypatch
):
    assert [path.name for path in prefix.glob("lib/*.so")] == ["libframewell.so"]
    Path("libonnxruntime.so").write_text("no library")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path.cwd()), ":")
    _, loaded = loaded_by(
        prefix / "bin/framewell", "run", "--device=cpu", "--model", detector, video
    )
    assert prefix / "lib/framewell/libonnxruntime.so" in loaded


def test_the_versions_agree(prefix):
    version = run("pkg-config", "--modversion", "framewell", PKG_CONFIG_PATH=pc_folder(prefix))
    assert version.strip() in run(prefix / "bin/framewell", "--version")
    soname = f"libframewell.so.{version.split('.')[0]}"
    assert f"soname: [{soname}]" in run("readelf", "-d", prefix / "lib/libframewell.so", LC_ALL="C")


def test_a_later_release_takes_a_program_in_c_and_refuses_one_in_cpp(prefix):
    programs = {}
    for source, header, call in [
        (Path("old_c.c"), "framewell.h", "fw_version()"),
        (Path("old_cpp.cpp"), "memory.hpp", "to_string(framewell::MemoryKind::gpu).size()"),
    ]:
        source.write_text(f"#include <framewell/{header}>\nint main(void) {{ return !{call}; }}")
        programs[source.suffix] = build_with_pkg_config(source, prefix)
        run(programs[source.suffix])
    # The same functions under the next release's versions.
    versions = (BUILD / "exports.map").read_text()
    Path("later.map").write_text(re.sub(r"CXX_[\d.]+", r"\g<0>1", versions))
    later = """extern "C" const char* fw_version() { return ""; }"""
    flags = ["-shared", "-fPIC", "-Wl,--version-script=later.map", "-o", "libframewell.so.0"]
    run("c++", *flags, "-xc++", "-", stdin=later.encode())
    run(programs[".c"], LD_LIBRARY_PATH=".")
    with pytest.raises(AssertionError, match=r"version `FRAMEWELL_CXX_[\d.]+' not found"):
        run(programs[".cpp"], LD_LIBRARY_PATH=".")


def test_a_host_that_unloads_the_library_keeps_its_threads_and_handles(prefix):
    assert "NODELETE" in run("readelf", "-d", prefix / "lib/libframewell.so")


def write_project(request):
    project = Path("project")
    project.mkdir()
    (project / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.24)
        project(user NONE)
        find_package(framewell {request} REQUIRED)
        get_target_property(headers framewell::framewell INTERFACE_INCLUDE_DIRECTORIES)
        file(WRITE "${{CMAKE_BINARY_DIR}}/headers" "${{headers}}")""")
    return project


def test_cmake_refuses_a_version_that_is_too_old(prefix):
    with pytest.raises(AssertionError, match=r'requested\s+version\s+"99"'):
        build_with_cmake(write_project("99"), prefix, "build")


def test_cmake_sees_through_a_link_such_as_lib_to_usr_lib(prefix):
    Path("root").mkdir()
    Path("root/lib").symlink_to(prefix / "lib")
    build_with_cmake(write_project("0.1"), Path("root").absolute(), "build")
    assert Path("build/headers").read_text() == str(prefix / "include")


def test_each_public_header_stands_alone(prefix):
    headers = sorted(path.name for path in (prefix / "include/framewell").iterdir())
    assert headers == sorted(path.name for path in (ROOT / "include/framewell").iterdir())
    for header in headers:
        source = f"#include <framewell/{header}>\nint some_declaration;".encode()
        flags = [*WARNINGS, "-I", prefix / "include", "-fsyntax-only"]
        run(*COMPILERS[".cpp"], *flags, "-xc++", "-", stdin=source)


def test_debian_packages(tmp_path, detector, video):
    quickly = ["-D", "CPACK_DEBIAN_COMPRESSION_TYPE=gzip"]
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path, *quickly)
    for package in tmp_path.glob("*.deb"):
        run("dpkg-deb", "--extract", package, "root")
    usr = tmp_path / "root/usr"
    assert_runs_on_its_own_libraries(usr, detector, video)
    for licence in ("copyright", "LICENSE", "onnxruntime/LICENSE", "CLI11/copyright"):
        assert (usr / "share/doc/framewell" / licence).stat().st_size > 0

    [main] = tmp_path.glob("framewell_*.deb")
    needs = run("dpkg-deb", "--field", main, "Depends").strip()
    assert all(name in needs for name in ("libavcodec", "libnifti", "libprotobuf", "libstdc++"))
    assert not re.search("cuda|cudnn|cublas|nvidia|onnx", needs)
