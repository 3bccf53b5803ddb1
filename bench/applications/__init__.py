"""A module for each application, whose BENCHMARKS join the others."""

import importlib
import pkgutil

from measure import Benchmark


def benchmarks() -> list[Benchmark]:
    names = [each.name for each in pkgutil.iter_modules(__path__) if not each.name.startswith("_")]
    modules = [importlib.import_module(f"{__name__}.{name}") for name in names]
    return [benchmark for module in modules for benchmark in module.BENCHMARKS]
