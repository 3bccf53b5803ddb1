"""Cutting and hashing a batch, beside a serial FastCDC with OpenSSL, and the copy to the GPU."""

import hashlib
import itertools
import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
from measure import PEERS, Array, Benchmark, Settings, attempt, hardware, require_close, run
from table import Row, Unit, derive

from applications._rows import best_seconds, call, paces, time_peer

RATE = Unit("GB/s", 1e9, is_rate=True)
GEARS = np.frombuffer(
    b"".join(hashlib.md5(bytes([i]) * 64).digest()[:8] for i in range(256)), ">u8"
)


def rows(device: str, settings: Settings) -> Iterator[Row]:
    is_large = device == "cuda" and hardware(settings, device)
    size = (1 if settings.is_quick else 768 if is_large else 32) << 20  # the command's batches
    data = np.frombuffer(np.random.default_rng(0).bytes(size + 512), np.uint8)
    ends = np.zeros(size // 4096 + 1, np.uint32)
    seconds = time_peer(settings, "dedup.cpp", "cut", ends, data, size, GEARS.astype(np.uint64))
    ends = np.trim_zeros(ends)
    digests: list[bytes] = []

    def hash_all() -> None:
        spans = itertools.pairwise([0, *ends.tolist()])
        digests[:] = [hashlib.sha256(data.data[start:end]).digest() for start, end in spans]

    serial = {"serial C++ with OpenSSL's SHA-256": size / (seconds + best_seconds(hash_all))}
    expected = np.c_[ends, np.frombuffer(b"".join(digests), ">u4").reshape(-1, 8)]

    def check(result: Array) -> None:
        require_close(result, expected, 0)

    def copy_rate() -> float:
        return size / float(run(settings, [sys.executable, PEERS / "pinned_copy.py", size]))

    words = call(settings, "dedup", "chunks", words=data.view(np.uint32), first=0, file_ends=[size])
    for pace in paces(settings, device, words, check):
        rate = derive(pace.seconds, lambda each: size / each)
        row = partial(Row, f"`dedup`, {size >> 20} MiB", pace.label, RATE, rate)
        if pace.has_transfers:
            yield row({"PyTorch's copy from pinned memory": attempt(copy_rate)}, 0.7)
        else:
            yield row(serial)


BENCHMARKS = [Benchmark("dedup", device, partial(rows, device)) for device in ("cuda", "cpu")]
