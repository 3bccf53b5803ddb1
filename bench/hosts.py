"""What it costs to call Treadle from Java and from Python."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from measure import (
    BENCH,
    EXAMPLES,
    AbsentError,
    Benchmark,
    Settings,
    Words,
    attempt,
    executable,
    run,
)
from table import MICROSECONDS, MILLISECONDS, Row

JAVA = BENCH / "java"
JAVA_FORMS = ["plain", "parallel", "copied", "kept"]


def matrix_size(settings: Settings) -> int:
    return 64 if settings.is_quick else 1024


@cache
def comparison(settings: Settings) -> dict[tuple[str, str], float]:
    """The seconds of each work in each form."""
    javac, java = executable("javac", "a JDK"), executable("java", "a JDK")
    prefix, export, built = (settings.scratch / name for name in ("prefix", "export", "built"))
    run(settings, ["cmake", "--install", settings.binaries.parent, "--prefix", prefix])
    run(settings, [prefix / "bin/treadle", "export", JAVA / "works.tdl", "--to=java", "-o", export])
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DJAVA_EXPORT={export}"]
    run(settings, ["cmake", "-S", JAVA, "-B", built, *options])
    run(settings, ["cmake", "--build", built, "--parallel", 2])
    jar = built / "java/works.jar"
    run(settings, [javac, "-Xlint:all", "-Werror", "-cp", jar, "-d", built, *JAVA.glob("*.java")])
    seconds: dict[tuple[str, str], float] = {}
    size = matrix_size(settings)
    turns: list[tuple[Words, list[str]]] = [
        ([java, "-cp", f"{built}:{jar}", "Compare", size], JAVA_FORMS),
        ([built / "compare", size], ["C++"]),
    ]
    for command, forms in turns * (1 if settings.is_quick else 3):
        for work, *figures in map(str.split, run(settings, command).splitlines()):
            for form, figure in zip(forms, map(float, figures), strict=True):
                seconds[work, form] = min(figure, seconds.get((work, form), figure))
    return seconds


def seconds_of(settings: Settings, work: str, form: str) -> float:
    return comparison(settings)[work, form]


def lines_of(path: Path, function: str) -> int:
    pattern = rf"^( *)\S+ (?:fn )?{function}\(.*?^\1}}$"
    return next(re.finditer(pattern, path.read_text(), re.MULTILINE | re.DOTALL))[0].count("\n") + 1


def from_java(settings: Settings) -> Iterator[Row]:
    size = matrix_size(settings)
    sizes = {
        "product": f"{size} x {size}",
        "mandelbrot": f"{2 * size} x {2 * size}",
        "nbody": f"{16 * size:,} bodies",
        "sorted": f"{16 * size * size:,} keys",
    }
    for work, extent in sizes.items():
        plain, parallel, copied, kept, cpp = (
            attempt(seconds_of, settings, work, form) for form in [*JAVA_FORMS, "C++"]
        )
        ours, theirs = (lines_of(JAVA / name, work) for name in ("works.tdl", "Plain.java"))
        peers = {"plain Java": plain, "parallel streams": parallel}
        label = f"`{work}`, {extent}, on Java's arrays: {ours} lines, and {theirs} in Java"
        yield Row(label, "cpu, every core", MILLISECONDS, copied, peers)
        target = None if work == "sorted" else 0.9
        label = f"`{work}` on device arrays"
        yield Row(label, "cpu, every core", MILLISECONDS, kept, {"from C++": cpp}, target)


PYTHON_CALL = """
import sys, timeit, numpy, treadle
axpy = treadle.load(sys.argv[1], device="cpu").axpy
x = numpy.ones(16, numpy.float32)
assert (axpy(2, x, x) == 3).all()
print(min(timeit.repeat(lambda: axpy(2, x, x), number=10_000, repeat=9)) / 10_000)
"""


def python_call_seconds(settings: Settings) -> float:
    build = settings.binaries.parent
    if not (build / "site").is_dir():
        raise AbsentError("the Python module is not built; `./dev test` builds it")
    command = [build / "python/bin/python", "-c", PYTHON_CALL, EXAMPLES / "basics.tdl"]
    return float(run(settings, command, PYTHONPATH=build / "site"))


def from_python(settings: Settings) -> Iterator[Row]:
    seconds = attempt(python_call_seconds, settings)
    yield Row("`axpy` of 16 elements from Python", "cpu", MICROSECONDS, seconds, bound=10e-6)


BENCHMARKS = [Benchmark("java", "cpu", from_java), Benchmark("python", "cpu", from_python)]
