"""What `meson setup` makes of a machine's BLAS, toolkit and compilers. Nothing of ours is built."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from conftest import HERE, ROOT, run

NVCC = shutil.which("nvcc")
needs_nvcc = pytest.mark.skipif(not NVCC, reason="needs the CUDA toolkit")


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("CXX", "CUDAFLAGS", "NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def set_up(tmp_path):
    def set_up(*options, **settings):
        quickly = ["-Dprecisions=d", "-Dtuner=disabled", "-Dgpu_arch=90"]
        return run("meson", "setup", tmp_path / "build", ROOT, *quickly, *options, **settings)

    return set_up


@pytest.fixture
def script(tmp_path, monkeypatch):
    """Makes a program that comes first on the PATH."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)

    def script(name, text):
        path = tmp_path / "bin" / name
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return path

    return script


def small_blas(folder, blas="int", lapack="int"):
    folder.mkdir()
    types = [f"-DBLAS={blas}", f"-DLAPACK={lapack}"]
    run("cc", "-shared", "-fPIC", *types, HERE / "small_blas.c", "-o", folder / "libsmall.so")
    return folder / "libsmall.so"


def package_flags(build):
    asked = ["--cflags", "--libs", "tephra"]
    return shlex.split(run("pkg-config", *asked, PKG_CONFIG_PATH=build / "install").stdout)


def host_compilers(build):
    """Each -ccbin that a kernel is compiled with. nvcc follows the last."""
    entries = json.loads((build / "compile_commands.json").read_text())
    command = next(entry["command"] for entry in entries if entry["file"].endswith(".cu"))
    return re.findall(r"-ccbin[= ](\S+)", command)


def test_a_named_blas_reaches_the_programs_that_link_the_packages(set_up, tmp_path):
    folder = small_blas(tmp_path / "my blas").parent
    libs = f"-m64 -L{folder} -Wl,--no-as-needed -lsmall -pthread".replace("my ", "my\\ ")
    (tmp_path / "vendor.pc").write_text(f"Name: v\nDescription: v\nVersion: 1\nLibs: {libs}\n")
    where = [f"--prefix={tmp_path}", "--libdir=lib"]
    set_up("-Dcuda=disabled", "-Dblas=vendor", *where, PKG_CONFIG_PATH=tmp_path)
    (tmp_path / "vendor.pc").unlink()

    # The packages, around an empty library.
    shutil.copytree(tmp_path / "build/install", tmp_path / "lib/cmake/Tephra")
    (tmp_path / "include/tephra").mkdir(parents=True)
    run("ar", "rc", tmp_path / "lib/libtephra.a")
    (tmp_path / "use.c").write_text(
        "int is_the_small_blas(void);\nint main(void) { return !is_the_small_blas(); }\n"
    )
    flags = package_flags(tmp_path / "build")
    assert not re.search("openblas|-Wl|-pthread|-fopenmp", " ".join(flags))
    run("cc", "use.c", "-Llib", *flags, "-o", "use", cwd=tmp_path)
    run(tmp_path / "use")

    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(use C)\nfind_package(Tephra REQUIRED)\n"
        "add_executable(use use.c)\ntarget_link_libraries(use Tephra::tephra)\n"
    )
    run("cmake", "-GNinja", "-B", "user", f"-DCMAKE_PREFIX_PATH={tmp_path}", cwd=tmp_path)
    run("ninja", "-C", tmp_path / "user")
    run(tmp_path / "user/use")


@pytest.mark.parametrize("wide", ["blas", "lapack"])
def test_64_bit_integers_are_refused(set_up, tmp_path, wide):
    library = small_blas(tmp_path / "wide", **{wide: "long"})
    result = set_up(f"-Dblas={library}", check=False)
    assert result.returncode != 0 and f'"{library}" take 64-bit integers' in result.stdout


def test_a_blas_that_is_not_there_is_not_replaced_by_another(set_up):
    result = set_up("-Dblas=absent", check=False)
    assert result.returncode != 0 and '"absent" cannot be linked' in result.stdout


@needs_nvcc
def test_nvcc_gets_cxx_and_host_files_get_the_folders_that_it_reports(set_up, script, tmp_path):
    # As in a conda environment, the folders beside nvcc's own are not the toolkit's.
    for decoy in ("include/cuda_runtime_api.h", "lib/libcudart.so"):
        (tmp_path / decoy).parent.mkdir()
        (tmp_path / decoy).write_text("#error\n")
    moved = f"sed 's|_HERE_=.*|_HERE_={tmp_path}/bin|' >&2"
    script("nvcc", f'case "$*" in *-dryrun*) {NVCC} "$@" 2>&1 | {moved};; *) {NVCC} "$@";; esac')
    compiler = script("my-g++", f'exec {shutil.which("g++")} "$@"')
    script("gcc", "exit 1")  # as one that is too new for nvcc
    set_up(CXX="my-g++ -pipe")
    assert host_compilers(tmp_path / "build") == [str(compiler)]

    flags = package_flags(tmp_path / "build")
    taken = run("c++", "-M", "-include", "cublas_v2.h", "-xc++", "/dev/null", *flags).stdout
    own = run(NVCC, "-ccbin", compiler, "-M", "-x", "cu", "/dev/null").stdout
    headers = [re.search(r"\S+/cuda_runtime_api.h|\S+/driver_types.h", t)[0] for t in (taken, own)]
    assert Path(headers[0]).resolve().parent == Path(headers[1]).resolve().parent
    assert not {f"{tmp_path}/include", f"-L{tmp_path}/lib"} & set(flags)
    assert "stubs" not in " ".join(flags)


@needs_nvcc
def test_nvcc_gets_the_compiler_of_a_machine_file_and_keeps_its_release(set_up, script, tmp_path):
    compiler = script("my-g++", f'exec {shutil.which("g++")} "$@"')
    (tmp_path / "machine.ini").write_text("[binaries]\ncpp = ['env', 'my-g++', '-pipe']\n")
    set_up("--native-file", tmp_path / "machine.ini")
    assert host_compilers(tmp_path / "build") == [str(compiler)]

    # Another release of nvcc comes first on the PATH after set-up.
    assert "same_toolkit.h" in (tmp_path / "build/compile_commands.json").read_text()
    guard = ["-E", "-xc++", tmp_path / "build/runtime/cuda/same_toolkit.h"]
    run(NVCC, "-E", "-x", "cu", guard[-1])
    other = run("c++", "-D__CUDACC_VER_MAJOR__=11", *guard, check=False)
    assert "put that nvcc first on the PATH" in other.stderr


@needs_nvcc
def test_no_kernels_command_names_a_folder_that_would_defeat_ccache(set_up, tmp_path):
    set_up()
    entries = json.loads((tmp_path / "build/compile_commands.json").read_text())
    commands = [entry["command"] for entry in entries if entry["file"].endswith(".cu")]
    assert commands and [command for command in commands if str(tmp_path) in command] == []


@needs_nvcc
def test_the_users_own_ccbin_holds(set_up, script, tmp_path):
    compiler = script("my-g++", f'exec {shutil.which("g++")} "$@"')
    set_up(f"-Dcuda_args=-ccbin={compiler}", CXX="g++")
    assert host_compilers(tmp_path / "build") == [str(compiler)]


@needs_nvcc
def test_a_compiler_that_nvcc_refuses_does_not_give_a_cpu_build_in_silence(set_up, script):
    script("new-g++", f'case "$*" in *__CUDACC__*) exit 1;; esac\nexec {shutil.which("g++")} "$@"')
    result = set_up(CXX="new-g++", check=False)
    assert result.returncode != 0 and "Set CXX to a compiler that nvcc supports" in result.stdout


@pytest.mark.parametrize(
    ("settings", "wanted"),
    [
        ({}, "c++"),
        ({"CXX": "ccache g++ -m64"}, "g++"),
        ({"CXX": "g++", "NVCC_PREPEND_FLAGS": "-ccbin=clang++"}, None),
    ],
)
def test_devs_probe_gives_nvcc_the_same_compiler(script, tmp_path, settings, wanted):
    script("nvidia-smi", "echo 9.0")
    script("nvcc", f'echo "$@" > {tmp_path}/arguments')
    run("bash", "-c", "source tools/setup.sh; can_build_for_gpu", cwd=ROOT, **settings)
    given = re.findall(r"-ccbin=(\S+)", (tmp_path / "arguments").read_text())
    assert given == ([shutil.which(wanted)] if wanted else [])
