import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import treadle


def test_arrays_settle_a_type_parameter(sample, device):
    axpy = sample.on(device).axpy
    for dtype in (np.float32, np.uint8):
        result = axpy(2, np.arange(3, dtype=dtype), shift=1)
        assert result.dtype == dtype
        assert result.tolist() == [1, 3, 5]


def test_literals_settle_it_otherwise(sample):
    assert sample.axpy(2, [1, 2]).dtype == np.int64
    assert sample.axpy(2, [0.5, 2]).tolist() == [1, 4]
    assert sample.axpy(0.5, [1, 2]).tolist() == [0.5, 1]
    assert sample.axpy(1j, np.ones(1, np.complex64)).tolist() == [1j]


@pytest.mark.parametrize(
    "form",
    [
        lambda x: x,
        np.asfortranarray,
        lambda x: x.astype(">f4"),
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
        lambda x: np.frombuffer(x.tobytes(), np.float32).reshape(x.shape),
        lambda x: np.frombuffer(b"!" + x.tobytes(), np.float32, offset=1).reshape(x.shape),
        np.ndarray.tolist,
    ],
)
def test_any_layout_is_read_and_never_returned_itself(sample, form):
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    result = sample.same(form(x))
    assert np.array_equal(result, x)
    assert not np.shares_memory(result, x)


def test_inout_changes_the_callers_array(sample, device):
    module = sample.on(device)
    x, turns = np.arange(6, dtype=np.float32), np.array(0, np.int32)
    assert module.add_to(x[::2], [10, 10, 10]) is None
    old = module.turn(x, turns)
    assert (old.tolist(), x.tolist(), turns) == ([10, 1, 12, 3, 14, 5], [5, 14, 3, 12, 1, 10], 1)


def test_numbers_and_printing(sample, capsys):
    assert sample.narrow(np.int64(7), True, 2, 1j) == (7, True, 2.0, 1j)
    assert sample.narrow(2e2)[0] == 200
    assert capsys.readouterr().out == "byte 7\nbyte 200\n"
    assert [sample.repeated(count).tolist() for count in (1, 2)] == [[1], [2, 2]]


def test_records_in_their_usual_forms(sample):
    table = np.array([(1, 2), (3, 6)], [("x", "f4"), ("y", "f4")])
    forms = [
        table,
        [(1, 2), (3, 6)],
        [{"y": 2, "x": 1}, {"x": 3, "y": 6}],
        {"x": [1, 3], "y": [2, 6]},
    ]
    for points in forms:
        result = sample.centre(points, origin=(1, 0))
        assert (result.mean.x, result.mean.y, result.xs.tolist()) == (1, 4, [1, 3])
    assert sample.centre(table, result.mean).mean.x == 1


X = np.zeros(4, np.float32)


@pytest.mark.parametrize(
    ("call", "kind", "text"),
    [
        (lambda m: m.narrow(256), OverflowError, "`byte` of `narrow`: 256 is not a `u8`"),
        (lambda m: m.narrow(1.5), TypeError, "1.5 is not a `u8`"),
        (lambda m: m.narrow("1"), TypeError, "'1' is not a `u8`"),
        (lambda m: m.narrow(1, real=1e300), OverflowError, "is not a `f32`"),
        (lambda m: m.narrow(), TypeError, "`byte` of `narrow`: it is missing"),
        (lambda m: m.narrow(1, bite=1), TypeError, "`bite` is no parameter of fn narrow"),
        (lambda m: m.narrow(1, byte=1), TypeError, "given twice"),
        (lambda m: m.same(np.zeros((1, 1))), treadle.Error, r"`x` must be .*f32`, but is .*f64"),
        (lambda m: m.same(np.zeros((1, 1), np.float16)), TypeError, "no type for float16"),
        (lambda m: m.same(np.ma.masked_all((1, 1), np.float32)), TypeError, "mask"),
        (lambda m: m.same([["a"]]), TypeError, "does not hold `f32`"),
        (lambda m: m.add_to([1.0], [1.0]), TypeError, "must be an array"),
        (lambda m: m.add_to(np.frombuffer(bytes(16), np.float32), X), ValueError, "read-only"),
        (lambda m: m.add_to(X[:3], X[1:]), treadle.Error, "`x` shares memory with `y`"),
        (lambda m: m.centre({"x": []}, (0, 0)), TypeError, "no field `y`"),
        (lambda m: m.centre([], (0, 0)), treadle.Error, r"sample.tdl:\d+:\d+: error: .*no points"),
        (lambda m: m.absent, AttributeError, "axpy"),
        (lambda m: m.on("abacus"), treadle.Error, "no device `abacus`"),
        (lambda m: treadle.compile("fn f() { x; }"), treadle.Error, "text.tdl:1:10"),
    ],
)
def test_faults_are_named(sample, call, kind, text):
    with pytest.raises(kind, match=text):
        call(sample)


def test_results_can_stay_on_the_device(sample, device):
    module = sample.on(device)
    kept = module.on(keep=True).axpy(2, np.ones(3, np.float32))
    earlier = np.asarray(kept)
    module.add_to(kept, [1, 2, 3])
    again = module.axpy(2, kept)
    assert isinstance(again, treadle.Array)
    assert (again.shape, again.dtype) == ((3,), np.float32)
    assert (earlier.tolist(), np.asarray(again).tolist()) == ([2, 2, 2], [6, 8, 10])


def test_threads_share_a_module(sample):
    x = np.arange(100_000, dtype=np.float32)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda a: sample.axpy(a, x)[1], range(200))) == list(range(200))


def test_the_library_and_applications_are_modules():
    assert treadle.sort.sorted(np.array([3, -1, 2], np.int32)).tolist() == [-1, 2, 3]
    steps = []
    slab = treadle.mcml.on(progress=lambda done, total: steps.append(done)).simulate(
        [{"n": 1, "mua": 10, "mus": 90, "g": 0.75, "thickness": 0.02}],
        n_above=1,
        n_below=1,
        grid={"dz": 0.01, "dr": 0.01, "nz": 2, "nr": 10, "na": 1},
        photons=1e5,
    )
    assert slab.diffuse.value == pytest.approx(0.09739, abs=0.003)  # van de Hulst's table
    assert sum(steps) == 100_000
    assert not hasattr(treadle, "no_such_module")


def test_a_named_tuple_settles_a_type_parameter():
    starts, columns = np.array([0, 2, 3], np.int32), np.array([0, 2, 1], np.int32)
    a = treadle.sparse.from_csr(starts, columns, np.array([1.0, 2, 3]), 3)
    assert treadle.sparse.multiply(a, np.array([1.0, 10, 100])).tolist() == [201, 30]


def test_functions_describe_themselves(sample):
    assert (
        sample.axpy.__doc__ == "fn axpy(a: T, x: [n]T, shift: T = 0) -> [n]T\n\nScaled and shifted."
    )
    assert "lanes" in sample.axpy.explain()


def test_the_manual_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = (Path(__file__).parents[2] / "docs/python.md").read_text().split("```python\n")[1:]
    assert blocks
    names = {}
    for block in blocks:
        exec(block.partition("```")[0], names)


def test_an_empty_list_has_the_extents_that_are_wanted():
    module = treadle.compile("pub fn count(points: [n, 3]f32) -> i64 { return n; }", device="cpu")
    assert module.count([]) == 0


def test_forked_workers_compute_and_send_records_back():
    program = """
import multiprocessing, numpy, treadle
module = treadle.compile(
    "pub fn total(x: [n]i32) -> (all: i32, count: i64) { return (sum(x), n); }", device="cpu"
).on(threads=2)
def work(count):
    return module.total(numpy.ones(count, numpy.int32))
work(4_000_000)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(work, [5_000_000]).get(60).all, work(4_000_000).count)
"""
    assert subprocess.check_output([sys.executable, "-c", program]) == b"5000000 4000000\n"


def test_vendor_libraries_can_be_turned_off() -> None:
    module = treadle.compile(
        'extern "libm.so.6" fn cbrt(x: f64) -> f64 { return -1; }'
        "pub fn root() -> f64 { return cbrt(8); }",
        device="ref",
    )
    assert (module.root(), module.on(vendor=False).root()) == (2, -1)
