"""The works of programs/sparse_works.tdl, with SciPy on the CPU or CuPy's cuSPARSE on a GPU.

Each result goes to `peer-DEVICE-NUMBER.npy`, and the best seconds of each are printed as a list.
"""

import importlib
import json
import math
import sys
import time
from typing import Any

import numpy as np

JOB = json.loads(sys.argv[1])
IS_GPU = JOB["device"] != "cpu"
PACKAGE = "cupyx.scipy.sparse" if IS_GPU else "scipy.sparse"
xp = importlib.import_module("cupy" if IS_GPU else "numpy")
sparse = importlib.import_module(PACKAGE)
linalg = importlib.import_module(f"{PACKAGE}.linalg")
BAND, GRID, REACH = 0, 1, 16


def hashes(count: int) -> Any:
    return xp.arange(count, dtype=np.uint32) * np.uint32(2654435761) >> 8


def grid(side: int, dtype: str) -> Any:
    y, x = np.divmod(np.arange(side * side, dtype=np.int32), side)
    is_inside = np.stack([y > 0, x > 0, x >= 0, x < side - 1, y < side - 1], 1)
    columns = (y * side + x)[:, None] + np.array([-side, -1, 0, 1, side], np.int32)
    values = np.broadcast_to(np.array([-1, -1, 4, -1, -1], dtype), is_inside.shape)
    starts = np.concatenate([[0], np.cumsum(is_inside.sum(1))]).astype(np.int32)
    arrays = (values[is_inside], columns[is_inside], starts)
    return sparse.csr_matrix(tuple(map(xp.asarray, arrays)), (side * side, side * side))


def matrix(kind: int, n: int, dtype: str) -> Any:
    if kind == GRID:
        return grid(math.isqrt(n), dtype)
    rows = xp.arange(n)
    if kind == BAND:
        lengths = xp.minimum(rows, REACH) + 1 + xp.minimum(n - 1 - rows, REACH)
        first, stride = xp.maximum(rows - REACH, 0), xp.ones_like(rows)
    else:
        lengths = 2 + n // 4 // (1 + rows * 7919 % n)
        first, stride = hashes(n) % (n // lengths), n // lengths
    starts = xp.concatenate([xp.zeros(1, np.int64), xp.cumsum(lengths)])
    entries = xp.arange(int(starts[-1]))
    row = xp.searchsorted(starts, entries, "right") - 1
    columns = first[row] + (entries - starts[row]) * stride[row]
    values = 2 * hashes(len(entries)).astype(dtype) / 16777216 / lengths[row].astype(dtype)
    return sparse.csr_matrix((values, columns.astype(np.int32), starts.astype(np.int32)), (n, n))


def compute(function: str, a: Any, x: Any, count: int) -> Any:
    if function == "gradients":
        x = linalg.cg(a, x, rtol=0, maxiter=count)[0]
    else:
        for _ in range(count):
            x = a @ x
    if IS_GPU:
        xp.cuda.Device().synchronize()
    return x


def measure(number: int, function: str, kind: int, n: int, dtype: str, count: int) -> float:
    a, x = matrix(kind, n, dtype), hashes(n).astype(dtype) / 16777216
    result = compute(function, a, x, count)
    np.save(f"peer-{JOB['device']}-{number}.npy", result.get() if IS_GPU else result)
    best = math.inf
    for _ in range(JOB["calls"]):
        start = time.perf_counter()
        compute(function, a, x, count)
        best = min(best, time.perf_counter() - start)
    return best


print(json.dumps([measure(number, *work) for number, work in enumerate(JOB["works"])]))
