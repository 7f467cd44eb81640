"""Installs the sparse library, moves it, and builds the manual's examples against it."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import PROGRAM, ROOT

MANUAL = (ROOT / "docs" / "sparse.md").read_text()
LIBRSB_EXAMPLES = Path("/usr/share/doc/librsb-dev/examples")
BOTH_HEADERS = "#include <rsb.h>\n#include <blas_sparse.h>\n"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def output_of(*words, **options):
    result = subprocess.run(words, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """The folder of the installed shared library."""
    folder = tmp_path_factory.mktemp("install")
    build = Path(PROGRAM).parent
    output_of(
        "cmake", "--install", build, "--component", "quadsparse", "--prefix", folder / "first"
    )
    return next((folder / "first").rename(folder / "moved").rglob("libquadsparse.so")).parent


def test_the_first_example_builds_with_cmake(library, tmp_path):
    (tmp_path / "example.c").write_text(blocks("c")[0])
    (tmp_path / "CMakeLists.txt").write_text(blocks("cmake")[0])
    output_of("cmake", "-B", "build", f"-Dquadsparse_DIR={library}/cmake/quadsparse", cwd=tmp_path)
    output_of("cmake", "--build", "build", cwd=tmp_path)
    assert output_of(tmp_path / "build" / "example") == "A x = 2 4 10\nx = 1 2 3\n"


def flags_of(library, package):
    env = {**os.environ, "PKG_CONFIG_PATH": f"{library}/pkgconfig"}
    return output_of("pkg-config", "--cflags", "--libs", package, env=env).split()


def build_and_run(library, folder, compiler, package, *words):
    output_of(compiler, "-Wall", "-Werror", *words, *flags_of(library, package), cwd=folder)
    env = {**os.environ, "LD_LIBRARY_PATH": str(library)}
    return output_of(folder / "a.out", env=env, cwd=folder)


def test_a_program_with_the_old_names_builds_and_means_the_same(library, tmp_path):
    source = ROOT / "tests" / "library" / "old_names.c"
    printed = build_and_run(library, tmp_path, "cc", "quadsparse", "-fopenmp-simd", source)
    assert printed == "10 4 9 4 6 7 1 32 3\n"


@pytest.mark.parametrize("compiler", ["cc", "c++"])
def test_the_blas_example_builds_with_pkg_config(library, tmp_path, compiler):
    (tmp_path / "example.c").write_text(blocks("c")[1])
    headers = [
        f"-include{path}"
        for path in sorted(next(library.parents[1].rglob("blas_settings.h")).parent.glob("*.h"))
        if "loops" not in path.name
    ]
    printed = build_and_run(library, tmp_path, compiler, "quadsparse-blas", *headers, "example.c")
    assert printed == "2 4 10\n"


@pytest.mark.parametrize(
    ("name", "work"), [("hello", "performed a SPMV"), ("io", "loaded and allocated a matrix")]
)
def test_librsbs_examples_print_what_they_do_with_librsb(library, tmp_path, name, work):
    source = LIBRSB_EXAMPLES / f"{name}-spblas.c"
    (tmp_path / "pd.mtx").symlink_to(LIBRSB_EXAMPLES / "pd.mtx")
    printed = build_and_run(library, tmp_path, "cc", "quadsparse-blas", source)
    assert work in printed
    output_of("cc", source, "-lrsb", "-o", "theirs", cwd=tmp_path)
    assert printed == output_of("./theirs", cwd=tmp_path)


def preprocessed(*flags):
    return output_of("cc", "-E", "-P", *flags, "-", input=BOTH_HEADERS)


def test_each_function_of_librsb_is_offered_or_fails_to_compile(library):
    flags = flags_of(library, "quadsparse-blas")
    theirs, ours = (
        set(re.findall(r"\b((?:rsb_(?!_)|BLAS_)\w+) ?\(", text))
        for text in (preprocessed(), preprocessed(*flags))
    )
    calls = "".join(f"void use_{name}(void) {{ {name}(); }}\n" for name in theirs - ours)
    said = subprocess.run(
        ["cc", "-fsyntax-only", *flags, "-xc", "-"],
        input=BOTH_HEADERS + calls,
        capture_output=True,
        text=True,
    ).stderr
    assert "rsb_spmv" in theirs - ours
    assert set(re.findall(r"error: .*poisoned \W(\w+)", said)) == theirs - ours


def test_the_enums_are_those_of_librsb_in_c_and_in_fortran(library):
    theirs = dict(re.findall(r"\b(blas_(?!rsb)\w+) *= *(\d+)", preprocessed()))
    assert len(theirs) > 60
    checks = "".join(f'_Static_assert({name} == {value}, "");\n' for name, value in theirs.items())
    flags = flags_of(library, "quadsparse-blas")
    output_of("cc", "-fsyntax-only", *flags, "-xc", "-", input=BOTH_HEADERS + checks)
    constants = next(library.parents[1].rglob("blas_namedconstants.h")).read_text()
    assert dict(re.findall(r"\((\w+) = (\d+)", constants)) == theirs


def test_the_fortran_example_builds_with_pkg_config_and_with_cmake(library, tmp_path):
    (tmp_path / "example.f90").write_text(blocks("fortran")[0])
    printed = build_and_run(library, tmp_path, "gfortran", "quadsparse-blas", "example.f90")
    assert printed.split() == ["2.0", "4.0", "10.0"]
    project = blocks("cmake")[0].replace(" C)", " Fortran)").replace("example.c", "example.f90")
    (tmp_path / "CMakeLists.txt").write_text(project.replace("::quadsparse", "::blas"))
    output_of("cmake", "-B", "build", f"-Dquadsparse_DIR={library}/cmake/quadsparse", cwd=tmp_path)
    output_of("cmake", "--build", "build", cwd=tmp_path)
    assert output_of(tmp_path / "build" / "example") == printed


def test_a_c_project_needs_no_fortran(library, tmp_path):
    (tmp_path / "example.c").write_text(blocks("c")[1])
    (tmp_path / "CMakeLists.txt").write_text(blocks("cmake")[0].replace("::quadsparse", "::blas"))
    output_of("cmake", "-B", "build", f"-Dquadsparse_DIR={library}/cmake/quadsparse", cwd=tmp_path)
    output_of("cmake", "--build", "build", cwd=tmp_path)
    assert output_of(tmp_path / "build" / "example") == "2 4 10\n"
    assert "fortran" not in output_of("ldd", tmp_path / "build" / "example")


def test_without_a_fortran_compiler_the_module_is_left_as_source(library, tmp_path):
    env = {**os.environ, "FC": "false"}
    output_of("cmake", "-S", ROOT / "solver", "-B", tmp_path, "-DUSE_CUDA=OFF", env=env)
    assert "fortran" not in (tmp_path / "quadsparse-blas.pc").read_text()
    (tmp_path / "example.f90").write_text(blocks("fortran")[0])
    sources = ("-std=f2008", "fortran/include/blas_sparse.f90", "example.f90")
    printed = build_and_run(library, tmp_path, "gfortran", "quadsparse", *sources)
    assert printed.split() == ["2.0", "4.0", "10.0"]


def test_exactly_the_declared_symbols_are_exported(library):
    listing = output_of("nm", "-D", "--defined-only", library / "libquadsparse.so")
    exported = {line.split()[-1] for line in listing.splitlines()}
    include = ROOT / "solver" / "include"
    source = "".join(f'#include "{path}"\n' for path in include.rglob("*.h"))
    text = output_of("cc", "-E", "-P", f"-I{include}", "-", input=source)
    prototypes = re.findall(r"\b((?:qs|BLAS|blas|rsb)_\w+)\([^(){}]*\)\s*(?:;|__attribute__)", text)
    inline = re.findall(r"static inline [^{;]*?\b((?:qs|rsb)_\w+)\(", text)
    assert exported == set(prototypes) - set(inline)


def test_the_library_imports_nothing_that_prints_or_exits():
    build = Path(PROGRAM).parent
    listing = output_of("nm", "--undefined-only", build / "solver" / "libquadsparse.a")
    imported = {line.split()[-1] for line in listing.splitlines() if line}
    assert "malloc" in imported
    assert not imported & {"stdout", "stderr", "printf", "puts", "perror", "exit", "abort"}
