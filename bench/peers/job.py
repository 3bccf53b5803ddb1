"""What the CPU peers share: the job on the command line, and its timing.

A peer's function takes the arguments of its Treadle twin, moves them into its own arrays and
allocates its result. It returns the call to time.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Call = Callable[[], Any]

JOB: dict[str, Any] = json.loads(sys.argv[1])
THREADS: int = JOB["threads"]

# As in programs/fast.tdl.
CELLS, PATH, ABSORBED, G = 64, 1.6, 0.015, 0.82
SOFTENING = 0.01


def serve(*works: Callable[..., Call]) -> None:
    arguments = {
        name: np.load(value) if isinstance(value, str) else value
        for name, value in JOB["arguments"].items()
    }
    call = {work.__name__: work for work in works}[JOB["work"]](**arguments)
    result = call()
    best = math.inf
    wall, processor = time.perf_counter(), time.process_time()
    for _ in range(JOB["calls"]):
        del result
        start = time.perf_counter()
        result = call()
        best = min(best, time.perf_counter() - start)
    busy = (time.process_time() - processor) / (time.perf_counter() - wall)
    if busy > THREADS + 0.5:
        sys.exit(f"it kept {busy:.1f} cores busy, but was given {THREADS}")
    for export in ("to_numpy", "numpy"):
        if hasattr(result, export):
            result = getattr(result, export)()
    np.save(JOB["output"], result)
    print(json.dumps({"best": best}))
