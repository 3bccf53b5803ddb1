from pathlib import Path

import pytest
import treadle

HERE = Path(__file__).parent


@pytest.fixture(scope="session", params=["ref", "cpu", "opencl", "cuda"])
def device(request):
    if not any(name.startswith(request.param) for name in treadle.devices()):
        pytest.skip(f"there is no {request.param} device")
    return request.param


@pytest.fixture(scope="session")
def sample():
    return treadle.load(HERE / "sample.tdl", "cpu")
