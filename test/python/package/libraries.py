"""Each array library on each device, as a way to and from NumPy."""

import importlib
import importlib.util
import os

import numpy as np
import pytest
import tephra

# ./dev test sets these. What they promise must be there, and is never skipped.
HAS_GPU = "TEPHRA_TEST_GPU" in os.environ
HAS_FRAMEWORKS = "TEPHRA_TEST_ALL" in os.environ

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
os.environ["JAX_ENABLE_X64"] = "true"
os.environ["JAX_NUM_CPU_DEVICES"] = "4"

ALL_DTYPES = dict(zip("sdcz", ["float32", "float64", "complex64", "complex128"], strict=True))
DTYPES = [np.dtype(ALL_DTYPES[letter]) for letter in tephra.precisions]
DOUBLES = [dtype for dtype in DTYPES if np.finfo(dtype).bits == 64]
DEVICES = ["cpu", "cuda"] if HAS_GPU else ["cpu"]

needs_double = pytest.mark.skipif("d" not in tephra.precisions, reason="this build has no d")


def framework(name):
    if HAS_FRAMEWORKS and name in ("torch", "jax"):
        return importlib.import_module(name)
    return pytest.importorskip(name)


class NumPy:
    examples = 60

    def __init__(self, device):
        self.device = device

    def put(self, array):
        """With the same strides, as far as the library has them."""
        return array

    def get(self, array):
        """Fails unless it is this library's, and on its device."""
        assert type(array) is np.ndarray
        return array.copy()


def _whole_and_offset(array):
    """The memory that a view spans, and where in it the view starts."""
    steps = [stride // array.itemsize for stride in array.strides]
    reaches = [(size - 1) * step for size, step in zip(array.shape, steps, strict=True)]
    lowest = array[(..., *(slice(None, None, -1 if step < 0 else 1) for step in steps))]
    length = sum(abs(reach) for reach in reaches) + 1
    whole = np.lib.stride_tricks.as_strided(lowest, (length,), (array.itemsize,))
    return whole.copy(), -sum(reach for reach in reaches if reach < 0), steps


class PyTorch(NumPy):
    def __init__(self, device):
        super().__init__(device)
        self.torch = framework("torch")
        if device == "cuda" and not self.torch.version.cuda:
            pytest.skip("this PyTorch has no CUDA")

    def put(self, array):
        if array.size == 0 or min(array.strides, default=0) < 0:
            return self.torch.tensor(array.copy(), device=self.device)
        whole, _, steps = _whole_and_offset(array)
        return self.torch.tensor(whole, device=self.device).as_strided(array.shape, steps)

    def get(self, array):
        assert isinstance(array, self.torch.Tensor) and array.device.type == self.device
        return array.numpy(force=True).copy()


class CuPy(NumPy):
    def __init__(self, device):
        super().__init__(device)
        self.cupy = framework("cupy")

    def put(self, array):
        if array.size == 0:
            return self.cupy.asarray(array)
        whole, offset, _ = _whole_and_offset(array)
        start = self.cupy.asarray(whole).data + offset * array.itemsize
        return self.cupy.ndarray(array.shape, array.dtype, start, array.strides)

    def get(self, array):
        assert type(array) is self.cupy.ndarray
        return array.get()


class Jax(NumPy):
    examples = 10  # each is compiled

    def __init__(self, device):
        super().__init__(device)
        self.jax = framework("jax")
        if device == "cuda" and self.jax.default_backend() == "cpu":
            assert not importlib.util.find_spec("jax_plugins"), "JAX found no GPU"
            pytest.skip("this JAX has no CUDA")
        self.place = self.jax.devices(device)[0]

    def put(self, array):
        return self.jax.device_put(array, self.place)

    def get(self, array):
        assert isinstance(array, self.jax.Array) and array.devices() == {self.place}
        return np.array(array)


KINDS = {"numpy": NumPy, "torch": PyTorch, "jax": Jax, "cupy": CuPy}
ON_THE_CPU = ["numpy-cpu", "torch-cpu", "jax-cpu"]
ON_A_GPU = ["torch-cuda", "jax-cuda", "cupy-cuda"] if HAS_GPU else []


def library_named(name):
    kind, device = name.split("-")
    return KINDS[kind](device)


def each_library():
    """The fixture `library`, for a module that runs with all of them."""
    fixture = pytest.fixture(scope="module", params=ON_THE_CPU + ON_A_GPU, name="library")
    return fixture(lambda request: library_named(request.param))


def each_device(kind, name):
    """The fixture `name`, which is one library on each device."""
    fixture = pytest.fixture(params=DEVICES, name=name)
    return fixture(lambda request: library_named(f"{kind}-{request.param}"))


class Gradient:
    """That of the sum of a function's result, from and to NumPy."""

    def __init__(self, library, jitted):
        self.library = library
        if hasattr(library, "torch"):
            self.grad, self.own_linalg = library.torch.func.grad, library.torch.linalg
        else:
            jax = library.jax
            self.grad = (lambda f: jax.jit(jax.grad(f))) if jitted else jax.grad
            self.own_linalg = jax.numpy.linalg

    def __call__(self, function, *inputs):
        given = map(self.library.put, inputs)
        return self.library.get(self.grad(lambda *x: function(*x).sum())(*given))


def each_gradient(jitted=False):
    """The fixture `gradient`, for each framework on each device.
    Unless it is `jitted`, JAX compiles each step of a function on its own, which is slow."""
    names = [f"{name}-{device}" for name in ("torch", "jax") for device in DEVICES]
    fixture = pytest.fixture(params=names, name="gradient")
    return fixture(lambda request: Gradient(library_named(request.param), jitted))
