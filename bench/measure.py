"""Running Treadle and its peers, each in a process of its own."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from table import Figure, Missing, Row, derive

BENCH = Path(__file__).resolve().parent
EXAMPLES = BENCH.parent / "examples"
PROGRAMS = BENCH / "programs"
PEERS = BENCH / "peers"

Array = NDArray[Any]
Words = Sequence[object]


class AbsentError(Exception):
    """A device or a program that a figure needs is not on this machine."""


@dataclass(frozen=True)
class Settings:
    binaries: Path
    scratch: Path
    names: frozenset[str]
    threads: int
    is_quick: bool
    timeout: float
    python: str
    ispc: str
    nvcc: str
    mcml: str | None
    gpu_mcml: str | None
    lammps: str | None


@dataclass(frozen=True)
class Benchmark:
    name: str
    device: str
    rows: Callable[[Settings], Iterable[Row]]


def attempt(measure: Callable[..., float], *arguments: object) -> Figure:
    """Any fault becomes a gap in the table, so that the other figures are still taken."""
    try:
        return measure(*arguments)
    except AbsentError as error:
        return Missing(str(error), is_failure=False)
    except Exception as error:
        return Missing(" ".join(f"{type(error).__name__}: {error}".split()), is_failure=True)


def in_turns(
    measures: Mapping[str, Callable[[], float]], rounds: int, is_rate: bool = False, gap: float = 3
) -> dict[str, Figure]:
    """The best figure of each. They take turns, since a shared machine's speed drifts.

    One that takes `gap` times as long as the fastest cannot decide a ratio, and has one turn.
    """
    best = max if is_rate else min
    figures = {name: attempt(measure) for name, measure in measures.items()}
    for _ in range(rounds - 1):
        known = {name: figure for name, figure in figures.items() if isinstance(figure, float)}
        for name, figure in known.items():
            if 1 / gap < figure / best(known.values()) < gap:
                figures[name] = derive(attempt(measures[name]), partial(best, figure))
    return figures


def executable(name: str | Path | None, option: str) -> Path:
    found = name and shutil.which(name)
    if not found:
        raise AbsentError(f"there is no program {name}; see {option}" if name else f"no {option}")
    return Path(found).absolute()


def run(settings: Settings, command: Words, **environment: object) -> str:
    """The standard output of a command that has to succeed. It runs in the scratch folder."""
    done = subprocess.run(
        [str(word) for word in command],
        cwd=settings.scratch,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=settings.timeout,
        check=False,
    )
    if done.returncode != 0:
        message = (done.stderr or done.stdout).strip()
        print(message[-4000:], file=sys.stderr)
        name = Path(str(command[0])).name
        raise RuntimeError(f"{name} ended with status {done.returncode}: {message[-300:]}")
    return done.stdout


def timed_run(settings: Settings, command: Words, **environment: object) -> tuple[float, str]:
    start = time.perf_counter()
    output = run(settings, command, **environment)
    return time.perf_counter() - start, output


@cache
def package_version(settings: Settings, package: str) -> str:
    script = (
        "import sys; from importlib.metadata import distributions; "
        "print(next((each.version for each in distributions(name=sys.argv[1])), ''))"
    )
    version = run(settings, [executable(settings.python, "--python"), "-c", script, package])
    if not version.strip():
        raise AbsentError(f"the package {package} is not installed; see --python")
    return version.strip()


@cache
def devices(settings: Settings) -> dict[str, str]:
    """What `treadle devices` says of each name."""
    lines = run(settings, [settings.binaries / "treadle", "devices"]).splitlines()
    return dict(line.split(maxsplit=1) for line in lines)


def hardware(settings: Settings, device: str) -> list[str]:
    return [
        f"{name}: {description}"
        for name, description in devices(settings).items()
        if name.startswith(device) and not description.startswith("not available")
    ]


def require_device(settings: Settings, device: str) -> None:
    for member in device.split("+"):
        if not hardware(settings, member):
            raise AbsentError(f"this machine has no {member} device")


def cpu_label(threads: int) -> str:
    return f"cpu, {threads} thread{'s' if threads > 1 else ''}"


def assignments(arguments: Mapping[str, object]) -> list[str]:
    return [f"{name}={value}" for name, value in arguments.items()]


def time_treadle(
    settings: Settings, device: str, threads: int, calls: int, words: Words, clock: str = "best"
) -> tuple[float, Array]:
    """The best seconds of a warm call, and its result. `words` and `clock` are `time_call`'s."""
    require_device(settings, device)
    result = settings.scratch / "treadle.npy"
    options = ["--device", device, "--threads", threads, "--calls", calls, "-o", result]
    report = run(settings, [settings.binaries / "time_call", *words, *options])
    return json.loads(report)[clock], np.load(result)


def require_close(result: Array, expected: Array, tolerance: float | Array) -> None:
    """No element may be further from its reference than `tolerance`. NaN never passes."""
    if result.shape != expected.shape:
        raise ValueError(f"wrong result: its shape is {result.shape}, not {expected.shape}")
    wrong = np.flatnonzero(~(np.abs(result.astype(np.float64) - expected) <= tolerance))
    if wrong.size:
        first = wrong[0]
        raise ValueError(
            f"wrong result in {wrong.size} of {result.size} elements: "
            f"number {first} is {result.flat[first]}, not {expected.flat[first]}"
        )
