"""The installed program, with no checkout near it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import CONFIGS, PROGRAM, ROOT

BUILD = Path(PROGRAM).parent


def call(*words, **options):
    process = subprocess.run([*map(str, words)], capture_output=True, text=True, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def use(prefix, home):
    program, examples = prefix / "bin" / "rsbflow", prefix / "share" / "rsbflow" / "configs"
    home.mkdir()
    assert sorted(os.listdir(examples)) == sorted(os.listdir(CONFIGS))
    call(program, examples / "channel.cfg", "--set", "time.steps=2", cwd=home)
    assert (home / "output" / "channel" / "velocity_000001.png").exists()
    assert call(program, "validate", "cavity-re100", cwd=home).count(" ok ") == 2
    page = call("man", "-M", prefix / "share" / "man", "rsbflow")
    assert set(re.findall("--[a-z]+", call(program, "--help"))) <= set(re.findall("--[a-z]+", page))


def test_cmake_install(tmp_path):
    call("cmake", "--install", BUILD, "--prefix", tmp_path / "prefix")
    use(tmp_path / "prefix", tmp_path / "home")


@pytest.mark.long
def test_the_debian_package(tmp_path):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path, cwd=tmp_path)
    (package,) = tmp_path.glob("rsbflow_*.deb")
    assert "libhdf5" in call("dpkg-deb", "--field", package, "Depends")
    call("dpkg-deb", "--extract", package, tmp_path / "root")
    use(tmp_path / "root" / "usr", tmp_path / "home")


@pytest.mark.long
@pytest.mark.parametrize("way", ["folder", "wheel", "git"])
def test_pip_gives_the_module_and_the_command(tmp_path, way, monkeypatch):
    """The folder's build finds the toolkit, if there is one."""
    monkeypatch.delenv("PYTHONPATH")
    monkeypatch.setenv("CUDAARCHS", "90-real")
    monkeypatch.setenv("CMAKE_ARGS", "" if way == "folder" else "-DUSE_CUDA=OFF")
    checkout, programs = tmp_path / "checkout", tmp_path / "venv" / "bin"
    call("git", "clone", "--depth=1", ROOT.as_uri(), checkout)
    call(sys.executable, "-m", "venv", programs.parent)
    source = f"git+{checkout.as_uri()}" if way == "git" else checkout
    if way == "wheel":
        call(programs / "pip", "wheel", "--no-deps", "-w", tmp_path, checkout)
        (source,) = tmp_path.glob("rsbflow-*.whl")
    call(programs / "pip", "install", source, "gymnasium", "scipy")
    shutil.rmtree(checkout)
    uses = "r.envs.jet_cylinder().simulation.x.size, r.sparse.Matrix([[2]]) @ [3]"
    script = f"import rsbflow as r; print({uses})"
    assert call(programs / "python", "-c", script, cwd=tmp_path) == "441 [6.]\n"
    assert call(programs / "rsbflow", "validate", "cavity-re100", cwd=tmp_path).count(" ok ") == 2
    built_for_gpus = "libcusparse" in call("ldd", programs / "rsbflow")
    assert built_for_gpus == (way == "folder" and shutil.which("nvcc") is not None)


@pytest.mark.long
@pytest.mark.parametrize("cuda", ["OFF", "AUTO"])
def test_a_build_from_a_git_url_outlives_its_checkout(tmp_path, cuda):
    """With the toolkit, this compiles for every default GPU architecture. CI's build has one."""
    checkout = tmp_path / "checkout"
    call("git", "clone", "--depth=1", ROOT.as_uri(), checkout)
    options = (f"-DUSE_CUDA={cuda}", "-DRSBFLOW_WERROR=ON")
    call("cmake", "-S", checkout, "-B", checkout / "build", *options)
    call("cmake", "--build", checkout / "build")
    call("cmake", "--install", checkout / "build", "--prefix", tmp_path / "prefix")
    shutil.rmtree(checkout)
    use(tmp_path / "prefix", tmp_path / "home")
