"""What the two benchmarks of the profiler share: running commands, and the table of results."""

import argparse
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
PROGRAMS = BENCH / "programs"


@dataclass(frozen=True)
class Result:
    what: str
    figure: str
    target: str = ""
    is_met: bool = True


def output(*words: object) -> str:
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=300)
    if done.returncode != 0:
        raise RuntimeError(f"{words[0]} failed: {done.stderr.strip()} {done.stdout.strip()}")
    return done.stdout


def agreement(what: str, ours: float, theirs: float) -> Result:
    figure = f"{ours * 1e6:.1f} µs against {theirs * 1e6:.1f} µs"
    return Result(what, figure, "within 5%", abs(ours / theirs - 1) <= 0.05)


def overhead(what: str, seconds: float, base: float, bound: float) -> Result:
    share = seconds / base - 1
    return Result(what, f"{share:.2%}", f"under {bound:.1%}", share < bound)


def memory_growth(million: float, tenth: float) -> Result:
    megabytes = (million - tenth) / 1e6
    what = "A million launches: memory beyond that for 100,000"
    return Result(what, f"{megabytes:.0f} MB", "under 20 MB", megabytes < 20)


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    built = BENCH.parent / "build/bin/treadle"
    parser.add_argument("--treadle", type=lambda text: Path(text).resolve(), default=built)
    return parser


def report(*measures: Callable[[Path], Iterable[Result]]) -> int:
    """Gives each measure a scratch folder. The exit status is 1 if a target is missed."""
    print("| What | Figure | Target | Met |\n|---|--:|---|---|")
    are_met = True
    with tempfile.TemporaryDirectory() as folder:
        for result in (result for measure in measures for result in measure(Path(folder))):
            verdict = "" if not result.target else "yes" if result.is_met else "**no**"
            print(f"| {result.what} | {result.figure} | {result.target} | {verdict} |", flush=True)
            are_met &= result.is_met
    return 0 if are_met else 1
