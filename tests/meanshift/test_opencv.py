"""`treadle.meanshift.pyramid_filter` against the real `pyrMeanShiftFiltering`."""

from pathlib import Path

import numpy as np
import pytest
import treadle
from numpy.typing import NDArray

cv2 = pytest.importorskip("cv2", reason="OpenCV is not installed")

PHOTO = cv2.imread(str(Path(__file__).parents[2] / "apps/meanshift/astronaut.png"))


@pytest.fixture(scope="module", params=["ref", "cpu", "opencl", "cuda"])
def device(request: pytest.FixtureRequest) -> str:
    if not any(name.startswith(request.param) for name in treadle.devices()):
        pytest.skip(f"there is no {request.param} device")
    return str(request.param)


def check(
    device: str,
    picture: NDArray[np.uint8],
    sp: float,
    sr: float,
    levels: int,
    passes: int = 5,
    eps: int = 1,
) -> None:
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, passes, eps)
    expected = cv2.pyrMeanShiftFiltering(picture.copy(), sp, sr, maxLevel=levels, termcrit=stop)
    result = treadle.meanshift.on(device).pyramid_filter(picture, sp, sr, levels, passes, eps)
    case = f"{picture.shape}, sp {sp}, sr {sr}, {levels} levels, {passes} passes, eps {eps}"
    np.testing.assert_array_equal(result, expected, case)


@pytest.mark.parametrize("levels", [0, 1, 3])
def test_a_photograph(device: str, levels: int) -> None:
    check(device, PHOTO[100:117, 90:112] if device == "ref" else PHOTO, 10, 20, levels)


def test_every_small_size(device: str) -> None:
    for height in range(1, 9):
        for width in range(1, 9):
            for levels in (0, 1, 8):
                check(device, PHOTO[::9, ::9][5 : 5 + height, 8 : 8 + width], 2, 60, levels)


def test_random_settings(device: str) -> None:
    random = np.random.default_rng(1)
    for _ in range(10 if device == "ref" else 150):
        top, left = random.integers(0, 160, 2)
        height, width = random.integers(1, 14 if device == "ref" else 70, 2)
        check(
            device,
            PHOTO[top : top + height, left : left + width],
            sp=random.choice([0, 0.4, 1, 1.5, 2.5, 3.3, 7, 12.5, 13, 35, 5000]),
            sr=random.choice([0, 2, 3.5, 10.7, 20, 45, 500]),
            levels=int(random.integers(0, 5)),
            passes=int(random.choice([1, 5, 20])),
            eps=int(random.choice([0, 1, 30])),
        )


def test_the_default_is_one_level_as_in_opencv() -> None:
    result = treadle.meanshift.pyramid_filter(PHOTO, sp=4, sr=15)
    np.testing.assert_array_equal(result, cv2.pyrMeanShiftFiltering(PHOTO, 4, 15))
