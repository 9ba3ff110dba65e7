"""Batched dense and band linear algebra for NumPy, PyTorch, JAX and CuPy: see tephra.linalg."""

import importlib
from pathlib import Path
from types import ModuleType

from tephra import _native, linalg

__all__ = ["__version__", "get_include", "has_cuda", "linalg", "precisions"]

__version__: str = _native.VERSION

#: Whether this build has the kernels for GPUs.
has_cuda: bool = _native.HAS_CUDA

#: Those that were built, such as ("s", "d").
precisions: tuple[str, ...] = tuple(_native.PRECISIONS.split())


def get_include() -> str:
    """The folder of tephra.cuh, for nvcc's or NVRTC's -I."""
    return str(Path(__file__).with_name("include"))


def __getattr__(name: str) -> ModuleType:
    """tephra.torch imports PyTorch, so it waits until it is named."""
    if name == "torch":
        return importlib.import_module("tephra.torch")
    raise AttributeError(f"module 'tephra' has no attribute {name!r}")
