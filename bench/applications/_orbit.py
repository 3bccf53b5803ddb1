"""The camera of `geometry.orbit`, for the renderers' peers."""

import numpy as np
from measure import Array


def forward(azimuth: float, elevation: float) -> Array:
    turn, rise = np.radians([azimuth, elevation])
    return np.array([-np.sin(turn) * np.cos(rise), np.cos(turn) * np.cos(rise), -np.sin(rise)])


def screen(azimuth: float, elevation: float, field: float, height: int, width: int) -> list[Array]:
    """The direction of the top left corner, its steps to the right and down, and the centre's."""
    ahead, right = forward(azimuth, elevation), forward(azimuth - 90, 0)
    pixel = 2 * np.tan(np.radians(field / 2)) / height
    right, down = pixel * right, pixel * np.cross(ahead, right)
    return [ahead - width / 2 * right - height / 2 * down, right, down, ahead]
