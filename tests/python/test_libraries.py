"""The arrays of PyTorch and CuPy. Each test is skipped without its library and device."""

import numpy as np
import pytest
import treadle


@pytest.fixture(params=["cpu", "cuda"])
def tensor(request):
    torch = pytest.importorskip("torch")
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    return torch.arange(8, dtype=torch.float32, device=request.param)


def test_tensors_come_back_as_tensors_where_they_were(sample, tensor):
    for module in (sample.on("auto"), sample):
        for part in (tensor, tensor[1:], tensor[::2], tensor[:0]):
            result = module.axpy(2, part)
            assert result.device == tensor.device
            assert result.equal(2 * part)


def test_inout_tensors_change_in_place(sample, tensor):
    module = sample.on("auto")
    module.add_to(tensor[1:3], [10, 20])
    old = module.turn(tensor, np.array(0, np.int32))
    assert old.tolist() == [0, 11, 22, 3, 4, 5, 6, 7] == tensor.tolist()[::-1]


def test_a_tensor_with_a_gradient_is_refused(sample, tensor):
    with pytest.raises(BufferError, match="`x` of `axpy`"):
        sample.axpy(2, tensor.requires_grad_())


def test_work_on_another_stream_ends_first(sample):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    module = sample.on("auto")
    x = torch.zeros(1 << 26, device="cuda")
    module.axpy(1, x)
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(200):
            x += 1
        assert module.axpy(2, x).min().item() == 400


def test_cupy(sample):
    cupy = pytest.importorskip("cupy")
    module = sample.on("auto")
    with cupy.cuda.Stream(non_blocking=True):
        x = cupy.arange(8, dtype="f4")
        module.add_to(x[::2], x[1::2])
        result = module.axpy(2, x)
        assert isinstance(result, cupy.ndarray)
        assert result.tolist() == [2, 2, 10, 6, 18, 10, 26, 14]
        kept = module.on(keep=True).axpy(1, x)
        assert isinstance(kept, treadle.Array)
        assert cupy.from_dlpack(kept).tolist() == x.tolist()
