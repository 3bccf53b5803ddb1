"""Both counts of a cube of 16-bit samples with the size of an AVIRIS scene."""

import json
import sys
from collections.abc import Iterator

import numpy as np
from measure import PEERS, Array, Settings, require_close, run
from references import within

from applications._rows import Work, benchmarks, call, time_peer

BANDS = 224
MATERIALS = 20
RATES = [0.4, 0.3, 0.2, 0.1, 1e-2, 1e-3, 1e-4, 1e-5]


def scene(lines: int, samples: int) -> Array:
    random = np.random.default_rng(0)
    spectra = random.random((MATERIALS, BANDS), np.float32) * 1000
    spectra *= 0.8 ** np.arange(MATERIALS, dtype=np.float32)[:, None]
    noise = np.linspace(5, 40, BANDS, dtype=np.float32)
    image = np.empty((lines, samples, BANDS), np.int16)
    for line in image:
        line[:] = random.random((samples, MATERIALS), np.float32) @ spectra + noise * (
            random.random(line.shape, np.float32) - 0.5
        )
    return image


def works(settings: Settings, _: str) -> Iterator[Work]:
    lines, samples = 8 if settings.is_quick else 512, 614
    image, path = scene(lines, samples), settings.scratch / "vd.npy"
    np.save(path, image)
    # With these set, OpenBLAS would not choose its best kernel.
    command = ["env", "-u", "OPENBLAS_CORETYPE", "-u", "OPENBLAS_L2_SIZE", sys.executable]
    report = json.loads(
        run(settings, [*command, PEERS / "vd_numpy.py", path, RATES], OPENBLAS_NUM_THREADS=1)
    )
    expected = np.array(report["counts"])

    def serial() -> float:
        counts = np.empty_like(expected)
        sizes = (lines * samples, BANDS, np.array(RATES), len(RATES))
        seconds = time_peer(settings, "vd.cpp", "count", counts, image, *sizes)
        require_close(counts, expected, 0)
        return seconds

    yield Work(
        f"`vd`, {samples} x {lines} pixels of {BANDS} bands",
        call(settings, "vd", "count", image=path, false_alarms=RATES),
        within(expected, 0),
        serial,
        others={"NumPy": lambda: float(report["seconds"])},
    )


BENCHMARKS = benchmarks("vd", works)
