"""Results that stay where they were computed."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._core import Device, Value

HOST, CUDA, PINNED = 1, 2, 3  # as DLPack numbers them
DTYPES: dict[str, np.dtype[Any]] = {
    "bool": np.dtype(bool),
    **{f"{kind}{8 * size}": np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)},
    **{f"f{8 * size}": np.dtype(f"f{size}") for size in (4, 8)},
    **{f"c{8 * size}": np.dtype(f"c{2 * size}") for size in (4, 8)},
}


def place_of(device: Device) -> tuple[int, int]:
    """Where DLPack finds the arrays of a device, or of the first of several."""
    kind, _, number = device.name.partition("+")[0].partition(":")
    return (CUDA, int(number)) if kind == "cuda" else (HOST, 0)


class Capsule:
    """Offers a GPU array to another library, which takes it over."""

    def __init__(self, value: Value, device: Device) -> None:
        self._value = value
        self._device = device

    def __dlpack_device__(self) -> tuple[int, int]:
        return place_of(self._device)

    def __dlpack__(self, **_: object) -> object:
        # The device has ended its work by then, so any stream may use the array at once.
        return self._value.to_capsule(self._device)


class Array:
    """An array that Treadle holds. It moves only when another device or library asks for it.

    NumPy, and through DLPack any other library, get a copy.
    """

    def __init__(self, value: Value, device: Device) -> None:
        self._value = value
        self._device = device

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._value.type().shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return DTYPES[str(self._value.type().element())]

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"treadle.Array({self._value.type()}, from {self._device.name})"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a treadle.Array is always copied")
        return np.asarray(self._value.copy().to_numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return place_of(self._device)

    def __dlpack__(self, **options: Any) -> object:
        if options.get("copy") is False:
            raise BufferError("a treadle.Array is always copied")
        wanted = options.get("dl_device") or place_of(self._device)
        if wanted == (HOST, 0):
            return self.__array__().__dlpack__(**options)
        if wanted != place_of(self._device):
            raise BufferError(f"{self!r} cannot go to the DLPack device {wanted}")
        return Capsule(self._value.copy(), self._device).__dlpack__()
