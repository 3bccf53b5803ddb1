"""HPL's system by LAPACK through NumPy, or by `getrf` through PyTorch, which on CUDA is cuSOLVER's.

The arguments are N, the file for x, and `numpy` or PyTorch's device. It prints the least seconds.
With `numpy`, a fourth argument names a file for [A b].
"""

import sys
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

FACTOR = 6364136223846793005
SEED = 100
CALLS = 2


def sequence(first: int, factor: int, addend: int, count: int) -> NDArray[np.int64]:
    states = [first]
    for _ in range(count - 1):
        states.append((factor * states[-1] + addend) % 2**64)
    return np.array(states, np.uint64).view(np.int64)


def columns(n: int, array: Any, to_float: Any) -> Any:
    """Those of [A b]. Each element's state is one jump from that at the top of its column."""
    factors, addends = sequence(1, FACTOR, 0, n + 1), sequence(0, FACTOR, 1, n + 1)
    tops = sequence((FACTOR * SEED + 1) % 2**64, int(factors[n]), int(addends[n]), n + 1)
    states = array(tops)[:, None] * array(factors[:n])
    states += array(addends[:n])
    # Turning the top bit over takes 2^63 from the unsigned state.
    states ^= -(2**63)
    elements = to_float(states)
    elements *= -(2.0**-64)
    return elements


def with_numpy(n: int, system_path: str) -> tuple[float, NDArray[Any]]:
    system = columns(n, np.asarray, lambda states: states.astype(np.float64)).T
    np.save(system_path, system)
    seconds = []
    for _ in range(CALLS):
        start = time.process_time()
        x = np.linalg.solve(system[:, :n], system[:, n])
        seconds.append(time.process_time() - start)
    return min(seconds), x


def with_torch(n: int, device: str) -> tuple[float, NDArray[Any]]:
    """Only the factoring is timed. The matrix lies by columns already, as `getrf` wants it."""
    import torch

    if device == "cuda":
        torch.backends.cuda.preferred_linalg_library("cusolver")
    finish = torch.get_device_module(device).synchronize
    system = columns(n, lambda each: torch.from_numpy(each).to(device), torch.Tensor.double).T
    factors = torch.linalg.lu_factor_ex(system[:, :n])
    seconds = []
    for _ in range(CALLS):
        del factors
        finish()
        start = time.perf_counter()
        factors = torch.linalg.lu_factor_ex(system[:, :n])
        finish()
        seconds.append(time.perf_counter() - start)
    x = torch.linalg.lu_solve(factors.LU, factors.pivots, system[:, n:])
    return min(seconds), x[:, 0].cpu().numpy()


def main() -> None:
    n, path, device = int(sys.argv[1]), sys.argv[2], sys.argv[3]
    seconds, x = with_numpy(n, sys.argv[4]) if device == "numpy" else with_torch(n, device)
    np.save(path, x)
    print(seconds)


main()
