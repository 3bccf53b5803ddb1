"""Runs `treadle` as a user would, in a folder of the test's own.

A test that asks for `device` runs on each device, and the others only with the CPU.
"""

import json
import os
import subprocess
from pathlib import Path

import pytest

SKIPPED = 77


class Treadle:
    def __init__(self, binary, folder):
        self.binary, self.folder = binary, folder

    def start(self, *words):
        command = [self.binary, *map(str, words)]
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=600, check=False
        )

    def __call__(self, *words):
        done = self.start(*words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *words):
        return json.loads(self(*words, "--json"))

    def refuses(self, *words, saying):
        """It fails with the message, and leaves no file behind."""
        before = set(self.folder.rglob("*"))
        done = self.start(*words)
        assert done.returncode in (1, 2), done.stderr
        assert saying in done.stderr
        assert set(self.folder.rglob("*")) == before


def pytest_addoption(parser):
    built = Path(__file__).resolve().parents[2] / "build/bin/treadle"
    parser.addoption("--treadle", default=str(built))
    parser.addoption("--device", default="cpu")


def pytest_collection_modifyitems(config, items):
    device = config.getoption("device")
    if device == "cpu":
        return
    items[:] = [item for item in items if "device" in item.fixturenames]
    listed = subprocess.check_output([config.getoption("treadle"), "devices"], text=True)
    is_present = any(
        line.startswith(device) and "not available" not in line for line in listed.splitlines()
    )
    if not is_present and device == "opencl" and os.environ.get("TREADLE_REQUIRE_OPENCL"):
        pytest.exit("there is no OpenCL device", 1)
    if not is_present or not items:
        pytest.exit(f"nothing runs on {device}", SKIPPED)


@pytest.fixture(scope="session")
def device(request):
    return request.config.getoption("device")


@pytest.fixture
def treadle(request, tmp_path):
    return Treadle(request.config.getoption("treadle"), tmp_path)
