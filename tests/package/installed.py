"""Builds and runs programs against an installed Framewell, as its users do."""

import os
import re
import shlex
import subprocess
from pathlib import Path

from program import BINARY, PATIENCE

ROOT = Path(__file__).parents[2]
BUILD = BINARY.parents[1]
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
# Options are structs filled by designated initialisers, which leave most fields out.
WARNINGS += ["-Wno-missing-field-initializers"]
COMPILERS = {".c": ["cc", "-std=c99"], ".cpp": ["c++", "-std=c++20"]}


def run(*command, stdin=b"", **variables):
    """Its standard output. It must succeed."""
    done = subprocess.run(
        command, input=stdin, capture_output=True, timeout=PATIENCE, env=os.environ | variables
    )
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    return done.stdout.decode()


def build_with_cmake(project, prefix, folder):
    flags = " ".join(WARNINGS)
    configure = ["cmake", "-S", project, "-B", folder, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}"]
    run(*configure, CFLAGS=flags, CXXFLAGS=flags)
    run("cmake", "--build", folder)
    return folder


def build_with_pkg_config(source, prefix, *more):
    found = run("pkg-config", "--cflags", "--libs", "framewell", PKG_CONFIG_PATH=pc_folder(prefix))
    program = Path(source.stem).absolute()
    flags = [*WARNINGS, *shlex.split(found), f"-Wl,-rpath,{prefix}/lib", *more]
    run(*COMPILERS[source.suffix], source, "-o", program, *flags)
    return program


def pc_folder(prefix):
    return prefix / "lib/pkgconfig"


def code_blocks(page, language):
    blocks = re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text())
    assert blocks
    return blocks
