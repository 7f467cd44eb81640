"""Sparse BLAS programs in C and Fortran, each built once with librsb and once with quadsparse."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import PROGRAM

FOLDER = Path(PROGRAM).parent / "tests" / "library"


def run_with(library, backend, program="blas"):
    return subprocess.run(
        [FOLDER / f"{program}_with_{library}"],
        env={**os.environ, "QUADSPARSE_BACKEND": backend},
        capture_output=True,
        text=True,
        timeout=60,
    )


def test_both_libraries_print_the_same(run):
    theirs, ours = run_with("librsb", run.backend), run_with("quadsparse", run.backend)
    assert (theirs.returncode, ours.returncode, ours.stderr) == (0, 0, "")
    assert len(theirs.stdout.splitlines()) > 800
    assert ours.stdout.splitlines() == theirs.stdout.splitlines()


def words_of(result):
    """A zero may have either sign."""
    return [re.sub(r"-(0\.0+)\b", r"\1", line).split() for line in result.stdout.splitlines()]


@pytest.mark.parametrize(("program", "lines"), [("fortran_77", 16), ("librsb_module", 6)])
def test_both_libraries_print_the_same_in_fortran(run, program, lines):
    theirs, ours = (run_with(name, run.backend, program) for name in ("librsb", "quadsparse"))
    assert (theirs.returncode, ours.returncode, ours.stderr) == (0, 0, "")
    assert len(words_of(ours)) == lines
    assert words_of(ours) == words_of(theirs)


def test_the_module_takes_the_standards_argument_lists(run):
    result = run_with("quadsparse", run.backend, "standard_module")
    assert (result.stdout, result.stderr) == ("all as expected\n", "")


def test_an_unknown_back_end_is_refused():
    result = run_with("quadsparse", "gpu")
    assert result.returncode == 1
    assert result.stdout.endswith("failed\n")
