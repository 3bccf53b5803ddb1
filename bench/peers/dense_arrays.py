"""NumPy's and PyTorch's side of ../dense.py. It answers as ../time_dense.cpp does."""

import importlib
import math
import sys
import time
from collections.abc import Callable
from typing import Any

IS_TORCH = sys.argv[1] == "torch"
library: Any = importlib.import_module(sys.argv[1])
clock = time.perf_counter if IS_TORCH else time.process_time

WORKS: dict[str, Callable[[Any, Any], Any]] = {
    "copy": lambda a, _: a.clone(),
    "add": lambda a, b: a + b,
    "scale": lambda a, _: a * 2.5,
    "transpose": lambda a, _: a.T.contiguous() if IS_TORCH else a.T.copy(),
    "product": lambda a, b: a @ b,
    "inverse": lambda a, _: library.linalg.inv(a),
}


def operand(side: int, kind: Any) -> Any:
    if IS_TORCH:
        a = 2 * library.rand(side, side, dtype=kind, device="cuda") - 1
    else:
        a = 2 * library.random.default_rng().random((side, side), kind) - 1
    rows = library.arange(side)
    a[rows, (rows + side // 3) % side] += 2 * math.sqrt(side)
    return a


def seconds_of(operation: str, a: Any, b: Any) -> float:
    start = clock()
    result = WORKS[operation](a, b)
    if IS_TORCH:
        library.cuda.synchronize()
    seconds = clock() - start
    del result
    return seconds


def best_seconds(operation: str, type_name: str, side: int) -> float:
    kind = library.float32 if type_name == "f32" else library.float64
    a, b = operand(side, kind), operand(side, kind)
    if IS_TORCH:
        seconds_of(operation, a, b)
    times: list[float] = []
    while len(times) < 3 or sum(times) < 0.1:
        times.append(seconds_of(operation, a, b))
    return min(times)


if __name__ == "__main__":
    if IS_TORCH:
        library.backends.cuda.matmul.allow_tf32 = False
    for line in sys.stdin:
        name, type_name, side, _ = line.split()
        print(best_seconds(name, type_name, int(side)), flush=True)
