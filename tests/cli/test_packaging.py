"""Outside projects build against schedc in each way that docs/build.md shows."""

import os
import re
import shutil
from pathlib import Path

import pytest
from support.tools import BUILD, ROOT, run, schedc

pytestmark = pytest.mark.external

PAGE = (ROOT / "docs/build.md").read_text(encoding="utf-8")
RESULT = "2 * 10 + 3 = 23\n"
HAS_IMPORTER = (BUILD / "schedc-tvm").exists()

SECOND_GRAPH = """\
name: second
includes: [second.h]
buffers: [{name: number, size: 4, role: inout}]
ops: [{name: negate, reads: [number], writes: [number]}]
"""
SECOND_HEADER = """\
#include <stdint.h>
static inline int32_t negate(int32_t *number) { *number = -*number; return 0; }
"""
MAIN_OF_BOTH = """\
#include <stdio.h>
#include "sched.gen.h"
#include "second.gen.h"
int main(void) {
    SchedcWorkers workers;
    int32_t x = 10, y = 0;
    int failed = schedc_workers_start(&workers, 2) ||
                 demo_run(&workers, &(demo_io){.input = &x, .output = &y}) ||
                 second_run(&workers, &(second_io){.number = &y});
    schedc_workers_stop(&workers);
    printf("%d", (int)y);
    return failed;
}
"""
SERIAL_MAIN = """\
#include "sched.gen.h"
int main(void) {
    int32_t x = 10, y = 0;
    return demo_run(NULL, &(demo_io){.input = &x, .output = &y}) || y != 23;
}
"""
CORTEX_M4 = """\
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS_INIT "-mthumb -mcpu=cortex-m4 --specs=picolibc.specs")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_FIND_ROOT_PATH /nowhere)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
"""


def example(language, index=0):
    return re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[index]


def files_under(folder):
    return {str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file()}


def has_importer(prefix):
    program = Path(prefix, "bin/schedc-tvm")
    pages = list(Path(prefix, "share/man/man1").glob("schedc-tvm.1*"))
    return program.exists() and len(pages) == 1 and "Usage" in run(program, "--help").stdout


def commit_all(folder):
    identity = ["-c", "user.name=test", "-c", "user.email=test@schedc.invalid"]
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Start"]):
        run("git", "-C", folder, *identity, *command)


def is_for_arm(path):
    return int.from_bytes(Path(path).read_bytes()[18:20], "little") == 40  # ELF's e_machine


def change_the_result():
    """Edits the graph, and returns what the program then prints before it fails."""
    graph = Path("graph.json")
    graph.write_text(graph.read_text().replace('"fn": "sub2"', '"fn": "add1"'))
    return "2 * 10 + 3 = 26\n"


@pytest.fixture
def project(installed):
    """The six-op example as an outside project."""
    shutil.copytree(ROOT / "graphs/demo", ".", dirs_exist_ok=True)


def test_uninstall_removes_all_that_a_staged_install_added(make):
    stage = Path("a stage").resolve()
    variables = [f"DESTDIR={stage}", "PREFIX=/opt/my tools", "LIBDIR=/opt/my tools/lib64"]
    make("install", *variables)
    search = {**os.environ, "PKG_CONFIG_PATH": f"{stage}/opt/my tools/lib64/pkgconfig"}
    assert r"-L/opt/my\ tools/lib64 " in run("pkg-config", "--libs", "schedc", env=search).stdout
    assert has_importer(stage / "opt/my tools") == HAS_IMPORTER
    (stage / "opt/my tools/share/schedc/mine").write_text("")
    make("uninstall", *variables)
    assert files_under(stage) == {"opt/my tools/share/schedc/mine"}


def test_pkg_config(project):
    run("sh", "-ec", example("bash"))
    assert run("./app").stdout == RESULT


def test_make_include(project):
    Path("Makefile").write_text(example("make"))
    run("make")
    assert run("./app").stdout == RESULT
    run("make", "--question")
    changed = change_the_result()
    run("make")
    assert run("./app", status=1).stdout == changed

    os.rename("graph.json", "renamed.json")
    Path("Makefile").write_text(example("make").replace("graph.json", "renamed.json"))
    run("make", "sched.gen.h")


def test_make_include_from_the_source_tree(project):
    include = f"include {ROOT}/packaging/make/schedc.mk\n"
    Path("Makefile").write_text(include + example("make").split("\n", 1)[1])
    run("make")
    assert run("./app").stdout == RESULT


@pytest.mark.parametrize("port", ["none", "baremetal"])
def test_make_include_cross_compiles(project, port):
    Path("main.c").write_text(SERIAL_MAIN)
    Path("Makefile").write_text(example("make"))
    flags = "-mthumb -mcpu=cortex-m0 --specs=picolibc.specs"
    run("make", "schedc-runtime/libschedc-pthreads.a")  # a host build leaves its objects
    run("make", "CC=arm-none-eabi-gcc", f"CFLAGS={flags}", f"SCHEDC_PORT={port}")
    assert is_for_arm("app")


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_cmake_package(project, generator):
    Path("CMakeLists.txt").write_text(example("cmake"))
    run("cmake", "-G", generator, "-B", "out dir")
    run("cmake", "--build", "out dir")
    assert run("out dir/app").stdout == RESULT
    assert "Planning" not in run("cmake", "--build", "out dir").stdout
    changed = change_the_result()
    run("cmake", "--build", "out dir")
    assert run("out dir/app", status=1).stdout == changed


def test_two_schedules_share_a_pool_of_workers(project):
    Path("second.yaml").write_text(SECOND_GRAPH)
    Path("second.h").write_text(SECOND_HEADER)
    Path("main.c").write_text(MAIN_OF_BOTH)
    second = "schedc_generate(TARGET app GRAPH second.yaml REPORT a/b.json OPTIONS --mode levels)"
    Path("CMakeLists.txt").write_text(example("cmake") + second)
    run("cmake", "-G", "Ninja", "-B", "out")
    run("cmake", "--build", "out")
    assert run("out/app").stdout == "-23"
    assert Path("out/a/b.json").exists()


def cross_compile(*options):
    Path("main.c").write_text(SERIAL_MAIN)
    Path("arm.cmake").write_text(CORTEX_M4)
    run("cmake", "-G", "Ninja", "-B", "out", "--toolchain", Path("arm.cmake").resolve(), *options)
    run("cmake", "--build", "out", timeout=600)
    assert is_for_arm("out/app")


def test_cross_compiling_against_the_package(project, prefix):
    Path("CMakeLists.txt").write_text(example("cmake"))
    cross_compile(f"-Dschedc_DIR={prefix}/share/schedc/cmake")


def test_a_release_is_fetched_from_git_and_cross_compiled(project):
    ignored = shutil.ignore_patterns(".git", "build", "build-*", "__pycache__")
    shutil.copytree(ROOT, "checkout", ignore=ignored)
    commit_all("checkout")
    run("make", "-C", "checkout", "dist")
    version = schedc("--version").stdout.split()[1]
    run("tar", "xf", f"checkout/build/schedc-{version}.tar.gz")
    release = Path(f"schedc-{version}").resolve()
    commit_all(release)

    text = example("cmake").replace("find_package(schedc REQUIRED)", example("cmake", 1))
    Path("CMakeLists.txt").write_text(text)
    cross_compile(f"-DSCHEDC_URL={release.as_uri()}", "-DSCHEDC_HOST_CFLAGS=-O0")
    assert "Planning" not in run("cmake", "--build", "out").stdout


def test_debian_package(project, make):
    make("deb")
    [package] = BUILD.glob(f"schedc_{schedc('--version').stdout.split()[1]}_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert "libcjson1" in depends and "libyaml" in depends
    run("dpkg-deb", "--extract", package, "root")
    assert has_importer("root/usr") == ("libclang" in depends) == HAS_IMPORTER
    run("root/usr/bin/schedc", "graph.json", "-o", "sched.c")
    flags = ["-Iroot/usr/include/schedc", "root/usr/lib/libschedc.a", "-pthread"]
    run("cc", "-o", "app", "sched.c", "kernels.c", "main.c", *flags)
    assert run("./app").stdout == RESULT
