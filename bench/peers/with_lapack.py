"""The peers of programs/dense.tdl: NumPy on the CPU, and PyTorch and cuBLAS on CUDA.

The argument lists jobs, since PyTorch starts slowly. Each names its files of inputs and of output.
The report is the best seconds of each.
"""

import ctypes
import json
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

Call = Callable[[], Any]


def operation(library: Any, function: str) -> Callable[..., Any]:
    linalg = library.linalg
    operations: dict[str, Callable[..., Any]] = {
        "product": library.matmul,
        "inverse": linalg.inv,
        "solve": linalg.solve,
    }
    return operations[function.removesuffix("_batched")]


def matinv(torch: Any, a: Any) -> Call:
    """Its result and its lists of pointers are made before the timing."""
    cublas = ctypes.CDLL(f"libcublas.so.{torch.version.cuda.split('.')[0]}")
    handle = ctypes.c_void_p(torch.cuda.current_blas_handle())
    count, n, _ = a.shape
    x = torch.full_like(a, torch.nan)
    offsets = torch.arange(count, device="cuda") * n * n * a.element_size()
    status = torch.empty(count, dtype=torch.int32, device="cuda")
    arrays = [a.data_ptr() + offsets, x.data_ptr() + offsets, status]

    def call() -> Any:
        given, made, info = (ctypes.c_void_p(array.data_ptr()) for array in arrays)
        if fault := cublas.cublasSmatinvBatched(handle, n, given, n, made, n, info, count):
            raise RuntimeError(f"cuBLAS status {fault}")
        return x

    return call


def best_seconds(call: Call, calls: int, finish: Call) -> tuple[float, Any]:
    """By the host's clock until the device has finished, as Treadle is timed."""
    result = call()
    seconds = []
    for _ in range(calls):
        del result
        finish()
        start = time.perf_counter()
        result = call()
        finish()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def measure(job: dict[str, Any]) -> float:
    arrays = [np.load(path) for path in job["inputs"]]
    call: Call
    if job["peer"] == "NumPy":
        call = partial(operation(np, job["function"]), *arrays)
        seconds, result = best_seconds(call, job["calls"], lambda: None)
    else:
        import torch

        torch.backends.cuda.matmul.allow_tf32 = False
        tensors = [torch.from_numpy(array).cuda() for array in arrays]
        if job["peer"] == "PyTorch":
            call = partial(operation(torch, job["function"]), *tensors)
        else:
            call = matinv(torch, *tensors)
        seconds, result = best_seconds(call, job["calls"], torch.cuda.synchronize)
        result = result.cpu().numpy()
    np.save(job["output"], result)
    return seconds


print(json.dumps([measure(job) for job in json.loads(sys.argv[1])]))
