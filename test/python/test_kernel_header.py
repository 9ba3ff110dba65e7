"""tephra.cuh as it is installed, under each compiler. Its results are in the suites in_kernel_*."""

import ctypes
import re
import shutil
from pathlib import Path

import pytest
from conftest import HERE, ROOT, STRICT, run, samples

from generator.bundle import Bundle
from generator.source import SourceError

PAGE = "docs/kernels.md"
NVCC = ["nvcc", "-std=c++17", "-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror"]
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs the CUDA toolkit")

SPECTRAL_KERNELS = (HERE / "spectral_kernels.cu").read_text()

LU_IN_A_BLOCK = """#include <tephra.cuh>
template <class T, int N> __global__ void lu(int* info) {
    using Matrix = tephra::block::Matrix<T, N>;
    using Pivots = tephra::block::Pivots<N>;
    struct Shared { typename Matrix::Storage A; typename Pivots::Storage pivots; };
    extern __shared__ double2 memory[];
    Matrix A(reinterpret_cast<Shared*>(memory)->A);
    Pivots pivots(reinterpret_cast<Shared*>(memory)->pivots);
    *info = tephra::block::getrf(A, pivots);
}
"""


@pytest.fixture(scope="module")
def folder(prefix, tmp_path_factory):
    """The header with no other of Tephra's beside it."""
    alone = tmp_path_factory.mktemp("header")
    shutil.copy(prefix / "include/tephra/tephra.cuh", alone)
    return alone


def nvcc(folder, text, *options, check=True):
    (folder / "kernel.cu").write_text(text)
    return run(*NVCC, "-I.", "kernel.cu", *options, cwd=folder, check=check)


def kernels_of_the_manual():
    (python,) = samples(PAGE, "python")
    return [*samples(PAGE, "cuda"), python.split('"""')[1]]


def test_it_leaves_no_macro_and_changes_none(folder, flags, tmp_path):
    def macros(text):
        (tmp_path / "use.cpp").write_text(text)
        command = ["c++", "-std=c++17", "-E", "-dM", "-D__CUDACC__" * ("magma" not in text)]
        return set(run(*filter(None, command), "use.cpp", *flags, cwd=tmp_path).stdout.splitlines())

    standard = "".join(re.findall(r"^#include <.*\n", (folder / "tephra.cuh").read_text(), re.M))
    for before in (standard, f"{standard}#include <magma_v2.h>\n#include <magma_operators.h>\n"):
        assert macros(before + "#include <tephra.cuh>\n") == macros(before)


def test_on_the_host_it_takes_std_complex_beside_the_librarys_headers(flags, tmp_path):
    (tmp_path / "use.cpp").write_text(
        """#include <tephra.cuh>
        #include <magma_operators.h>
        #include <tephra.hpp>
        using namespace std::complex_literals;
        int main() {
            const std::complex<double> upper[] = {4, 0, 2i, 5};
            tephra::thread::Lower<std::complex<double>, 2> A;
            tephra::thread::Vector<std::complex<double>, 2> x;
            tephra::thread::load(A, upper, 2, tephra::Uplo::upper);
            x(0) = 4.0 + 4i;
            x(1) = 10.0 - 2i;
            return tephra::thread::posv(A, x) == 0 && x(0) == 1.0 && x(1) == 2.0 ? 0 : 1;
        }"""
    )
    run("c++", "-std=c++17", *STRICT, "-Wshadow", "use.cpp", *flags, "-o", "use", cwd=tmp_path)
    run(tmp_path / "use")


@needs_nvcc
@pytest.mark.parametrize("number", range(3))
def test_nvcc_compiles_the_manuals_kernels_for_the_oldest_gpu(folder, number):
    nvcc(folder, kernels_of_the_manual()[number], "-arch=sm_75", "-c")


@needs_nvcc
def test_nvcc_takes_the_toolkits_complex_types_and_a_users_operators(folder):
    nvcc(
        folder,
        """#include <cuda/std/complex>
        #include <thrust/complex.h>
        __device__ double2 operator*(double2 a, double2 b) { return {a.x * b.x, a.y * b.y}; }
        #define EVERY_TYPE double2, cuda::std::complex<float>, thrust::complex<double>
        """
        + (HERE / "every_routine.cu").read_text(),
        "-arch=sm_90",
        "-cuda",
    )


@needs_nvcc
def test_eigenvalues_and_the_svd_stay_in_registers(folder):
    log = nvcc(folder, SPECTRAL_KERNELS, "-arch=sm_90", "-cubin", "-Xptxas=-v").stderr
    assert re.findall(r"(\d+) bytes stack frame", log) == ["0"] * 4


@needs_nvcc
def test_std_complex_in_a_kernel_is_an_error_without_the_flag_that_it_needs(folder):
    (folder / "complex.cu").write_text(
        """#include <complex>
        #include <tephra.cuh>
        __global__ void lu(std::complex<double>* a, int* info) {
            tephra::thread::Matrix<std::complex<double>, 2> A;
            tephra::thread::load(A, a);
            *info = tephra::thread::getrf_nopiv(A);
        }"""
    )
    command = ["nvcc", "-std=c++17", "-I.", "-c", "complex.cu"]
    refused = run(*command, cwd=folder, check=False)
    assert refused.returncode != 0 and "--expt-relaxed-constexpr" in refused.stderr
    assert run(*command, "--expt-relaxed-constexpr", cwd=folder).stderr == ""


@needs_nvcc
@pytest.mark.parametrize("number", range(5))
def test_nvrtc_needs_no_other_header(folder, number):
    toolkit = Path(shutil.which("nvcc")).resolve().parents[1]
    libraries = sorted(toolkit.glob("lib*/libnvrtc.so*"))
    if not libraries:
        pytest.skip("this toolkit has no NVRTC")
    nvrtc = ctypes.CDLL(str(libraries[0]))
    every_routine = "#define EVERY_TYPE float, double2\n" + (HERE / "every_routine.cu").read_text()
    source = [*kernels_of_the_manual(), every_routine, SPECTRAL_KERNELS][number].encode()
    program = ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"kernel.cu", 0, None, None)
    options = [b"-std=c++17", b"-arch=compute_90", f"-I{folder}".encode()]
    status = nvrtc.nvrtcCompileProgram(program, 3, (ctypes.c_char_p * 3)(*options))
    size = ctypes.c_size_t()
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    assert (status, log.value.decode()) == (0, "")


@needs_nvcc
@pytest.mark.parametrize("row", range(4))
def test_the_largest_orders_are_those_of_the_manual_and_of_the_error(folder, row):
    table = re.findall(
        r"^\| (sm_\d+).*?\| (\d+) \| (\d+) \| (\d+) \|", (ROOT / PAGE).read_text(), re.M
    )
    gpu, s, d, z = table[row]

    sizes = [("float", s), ("double", d), ("float2", d), ("double2", z)]

    def compile_with(extra, some):
        lines = [f"template __global__ void lu<{t}, {int(n) + extra}>(int*);\n" for t, n in some]
        options = [f"-arch={gpu}", "-ptx", "-G"]
        return nvcc(folder, LU_IN_A_BLOCK + "".join(lines), *options, check=extra == 0)

    compile_with(0, sizes)
    # d and c want as many bytes, and nvcc reports each number once.
    errors = compile_with(1, sizes[:2]).stderr + compile_with(1, sizes[2:]).stderr
    assert f"{s}, {d}, {d}, {z} on {gpu}" in errors
    for scalar in ("float", "double", "float2", "double2"):
        assert f"lu<T,N>(int *) [with T={scalar}, " in errors


@pytest.mark.parametrize(
    ("declaration", "words"),
    [
        ("Matrix<double, 12> A", "11 in d and c"),
        ("Matrix<int, 2> A; (void)tephra::thread::getrf_nopiv(A)", "takes float, double"),
        ("Matrix<double, 2> A; (void)tephra::thread::potrf(A)", "Cholesky a Lower"),
        ("Matrix<double, 2, 3> A; (void)tephra::thread::getrf_nopiv(A)", "must be square"),
        ("Matrix<double, 2, 1> A, taus; tephra::thread::geqrf(A, taus)", "a Vector of min"),
        ("Matrix<double, 1, 2> A, B; (void)tephra::thread::gels(A, B)", "B has max"),
        ("Matrix<double, 1> A, w; (void)tephra::thread::heev(A, w)", "heev takes a Lower"),
        ("Matrix<double, 5, 1> A, s; (void)tephra::thread::gesvd(A, s)", "up to 4 rows"),
        ("Matrix<double, 2> A, s; (void)tephra::thread::gesvd(A, s)", "a real Vector of min"),
        ("Matrix<double, 1, 2> A; (void)tephra::thread::gesvd(A, one, A, A)", "U is a Matrix"),
        ("Matrix<double, 2, 1> A; (void)tephra::thread::gesvd(A, one, A, A)", "VH is a Matrix"),
        ("Lower<double, 1> A; (void)tephra::thread::heev(A, one, A)", "Z is a Matrix"),
    ],
)
def test_a_misuse_is_explained_at_compile_time(folder, tmp_path, declaration, words):
    text = "#include <tephra.cuh>\ntephra::thread::Vector<double, 1> one;\n"
    text += f"void use() {{ tephra::thread::{declaration}; }}\n"
    (tmp_path / "use.cpp").write_text(text)
    command = ["c++", "-std=c++17", "-fsyntax-only", f"-I{folder}", tmp_path / "use.cpp"]
    assert re.search(f"static assertion failed.*{words}", run(*command, check=False).stderr)


def test_a_bundle_names_the_include_that_it_cannot_find(tmp_path):
    (tmp_path / "frame").write_text("{{ code }}")
    (tmp_path / "top.hpp").write_text('#pragma once\n#include "absent.hpp"\n')
    with pytest.raises(SourceError, match=r"top.hpp:2: error: cannot bundle 'absent.hpp'"):
        Bundle([tmp_path], []).text(tmp_path / "frame", tmp_path / "top.hpp")
