"""The references and the peers of every GPU work, in one process, since PyTorch starts slowly.

Each result goes to `WORK.PEER.npy`. The report holds its best seconds, or the text of its error.
"""

import ctypes
import json
import math
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch

JOB = json.loads(sys.argv[1])
DEVICE = JOB["device"]
SIDE = JOB["side"]
COUNT = SIDE * SIDE
DIGEST = 65536

Calls = Iterator[tuple[str, Callable[[], torch.Tensor]]]


def hashes(seed: int) -> torch.Tensor:
    word = torch.arange(COUNT, dtype=torch.int64, device=DEVICE) + (seed << 28)
    word = ((word ^ (word >> 16)) * 0x21F0AAAD) & 0xFFFFFFFF
    word = ((word ^ (word >> 15)) * 0x735A2D97) & 0xFFFFFFFF
    return word >> 8


def noise(seed: int, columns: int = SIDE) -> torch.Tensor:
    return (hashes(seed).float() / 16777216).view(-1, columns)


def digest(x: torch.Tensor) -> torch.Tensor:
    rows = x.reshape(-1, DIGEST).double()
    return (rows * (1 + torch.arange(len(rows), device=DEVICE) % 7)[:, None]).sum(0)


def native(name: str, result: torch.Tensor, *arguments: torch.Tensor | int) -> Calls:
    """A function of cub.cu, if that could be compiled."""
    if JOB["library"] is None:
        return
    function = ctypes.CDLL(JOB["library"])[name]
    words = [
        each if isinstance(each, int) else ctypes.c_void_p(each.data_ptr()) for each in arguments
    ]

    def call() -> torch.Tensor:
        if status := function(*words):
            raise RuntimeError(f"CUDA error {status}")
        return result

    yield "native", call


def copy() -> Calls:
    x = noise(0)
    out = torch.empty_like(x)
    yield "reference", lambda: x
    yield "torch", lambda: out.copy_(x)


def axpy() -> Calls:
    yield "reference", lambda: 2.5 * noise(0).double() + noise(1)


def total() -> Calls:
    yield "reference", lambda: noise(0).double().sum()


def relax() -> Calls:
    u = noise(0)
    for _ in range(JOB["sweeps"]):
        u[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    yield "reference", lambda: u


def blend() -> Calls:
    yield "reference", lambda: 2.5 * noise(0).double() + 0.5 * noise(1).T + noise(2)


def histogram(kinds: int) -> Calls:
    data = ((hashes(0) % kinds + 1) & 255).to(torch.uint8)
    yield "reference", lambda: torch.stack([(data == value).sum() for value in range(256)])
    yield "torch", lambda: torch.bincount(data, minlength=256)
    bins = torch.full((256,), -1, dtype=torch.int32, device=DEVICE)
    room = torch.empty(64 << 20, dtype=torch.uint8, device=DEVICE)
    yield from native("histogram", bins, data, bins, COUNT, room, len(room))


def softmax() -> Calls:
    x = noise(0, 4096)
    powers = x.double().exp()
    yield "reference", lambda: powers / powers.sum(1, keepdim=True)
    yield "torch", lambda: torch.softmax(x, 1)
    out = torch.full_like(x, math.nan)
    yield from native("softmax", out, x, out, len(x))


def launches() -> Calls:
    x, other = torch.empty((2, 256), dtype=torch.int32, device=DEVICE)
    yield "reference", lambda: torch.full((256,), JOB["launches"])
    yield from native("launches", x, x, other, 256, JOB["launches"])


WORKS: dict[str, Callable[[], Calls]] = {
    "uniform": partial(histogram, 256),
    "constant": partial(histogram, 1),
    **{work.__name__: work for work in (copy, axpy, total, relax, blend, softmax, launches)},
}


def measure(call: Callable[[], torch.Tensor], calls: int, output: str) -> float:
    """By the host's clock until the device has finished, as Treadle is timed."""
    finish = torch.get_device_module(DEVICE).synchronize
    result = call()
    seconds = []
    for _ in range(calls):
        del result
        finish()
        start = time.perf_counter()
        result = call()
        finish()
        seconds.append(time.perf_counter() - start)
    np.save(output, (digest(result) if result.numel() == COUNT else result).cpu().numpy())
    return min(seconds, default=0)


def main() -> None:
    report: dict[str, float | str] = {}
    for work in JOB["works"]:
        try:
            for peer, call in WORKS[work]():
                key = f"{work}.{peer}"
                try:
                    calls = 0 if peer == "reference" else JOB["calls"]
                    report[key] = measure(call, calls, f"{key}.npy")
                except Exception as error:
                    report[key] = repr(error)
        except Exception as error:
            report[work] = repr(error)
    print(json.dumps(report))


main()
