"""The DLPack protocol in both directions, against NumPy's implementation of it."""

import sys

import numpy as np
import pytest


class Foreign:
    """An array of some other library."""

    def __init__(self, array, place=(1, 0)):
        self.array, self.place = array, place

    def __dlpack_device__(self):
        return self.place

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class BeforeVersionOne(Foreign):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


@pytest.mark.parametrize("offer", [Foreign, BeforeVersionOne, lambda x: Foreign(x, (3, 0))])
def test_a_foreign_array_is_read_and_changed(sample, offer):
    x = np.arange(4, dtype=np.float32)
    sample.add_to(offer(x[2:]), offer(x[:2]))
    assert x.tolist() == [0, 1, 2, 4]


def test_a_strided_one_is_copied_and_copied_back(sample):
    x = np.arange(4, dtype=np.float32)
    sample.add_to(Foreign(x[::2]), Foreign(x[::-2]))
    assert x.tolist() == [3, 1, 3, 3]


def test_a_read_only_one_is_only_read(sample):
    x = np.frombuffer(np.ones(2, np.float32).tobytes(), np.float32)
    assert sample.axpy(2, Foreign(x)).tolist() == [2, 2]
    with pytest.raises(ValueError, match="`x` of `add_to`: it is `inout`, but read-only"):
        sample.add_to(Foreign(x), [1, 1])


def test_a_tensor_on_another_kind_of_gpu_is_refused(sample, monkeypatch):
    on_rocm = type("Tensor", (Foreign,), {"__module__": "torch"})(np.ones(2), (10, 0))
    monkeypatch.setitem(sys.modules, "torch", np)
    with pytest.raises(TypeError, match="neither on the host nor on a CUDA device"):
        sample.axpy(2, on_rocm)


def test_a_kept_array_goes_where_it_is_asked_to(sample, device):
    kept = sample.on(device, keep=True).axpy(2, np.ones(2, np.float32))
    assert np.from_dlpack(kept, device="cpu").tolist() == [2, 2]
    assert sample.axpy(1, Foreign(kept, kept.__dlpack_device__())).shape == (2,)
    with pytest.raises(BufferError, match="always copied"):
        np.from_dlpack(kept, copy=False)
    with pytest.raises(BufferError, match="cannot go to"):
        kept.__dlpack__(dl_device=(10, 0))
