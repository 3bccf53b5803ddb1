"""Treadle: one loop for CUDA, OpenCL and SIMD CPUs.

`load` and `compile` give a module whose `pub` functions take numbers and arrays. The standard
library and the applications are here by name, as in `treadle.sort.sorted(keys)`.
"""

import os
from importlib import metadata

from . import _core
from ._array import Array
from ._core import Error
from ._module import Function, Module

__all__ = ["Array", "Error", "Function", "Module", "compile", "devices", "load"]
__version__ = _core.version


def load(path: str | os.PathLike[str], device: str = "auto") -> Module:
    """Reads and checks a program. Each function is compiled when it is first called."""
    return Module(_core.Program.load(os.fspath(path))).on(device)


def compile(text: str, device: str = "auto", name: str = "text.tdl") -> Module:
    """The same for source text, which can import only the library. `name` stands in messages."""
    return Module(_core.Program.compile(text, name)).on(device)


def devices() -> dict[str, str]:
    """The name and description of each device that is available."""
    return {each.name: each.description for each in _core.Device.list() if each.available}


def __getattr__(name: str) -> Module:
    try:
        module = globals()[name] = Module(_core.Program.library(name))
    except Error as error:
        raise AttributeError(str(error)) from None
    return module


def _offer_nvrtc() -> None:
    """Points the runtime to the NVRTC that `treadle[cuda]` brings."""
    for package in metadata.distributions(name="nvidia-cuda-nvrtc-cu12"):
        path = package.locate_file("nvidia/cuda_nvrtc/lib/libnvrtc.so.12")
        os.environ.setdefault("TREADLE_NVRTC", str(path))


_offer_nvrtc()
