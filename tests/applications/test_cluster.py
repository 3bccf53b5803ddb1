"""Commands under mpirun, against one process and against SciPy."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.io
import scipy.sparse
import scipy.sparse.linalg

DATA = Path(__file__).resolve().parent / "data/cluster"
JOBS = DATA / "jobs.tdl"
OPTIONS = ["--allow-run-as-root", "--oversubscribe", "--mca", "mpi_yield_when_idle", "1"]
MCML = ["mcml", "slabs.mci", "--device", "cpu"]
SLABS = """1.0
2
a.mco A
30000
0.01 0.01
20 30 5
2
1
1.4 1 100 0.9 0.1
1.3 2 50 0.5 0.1
1
b.mco A
7
0.01 0.01
2 3 1
1
1
1.5 0 0 0 0.1
1
"""

pytestmark = pytest.mark.skipif(not shutil.which("mpirun"), reason="Open MPI is not installed")


class Job:
    def __init__(self, treadle, ranks, *words, launcher=("mpirun",), **environment):
        command = [*launcher, *OPTIONS, "-n", ranks, treadle.binary, *words]
        self.process = subprocess.Popen(
            list(map(str, command)),
            cwd=treadle.folder,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def wait(self):
        try:
            self.out, self.err = self.process.communicate(timeout=300)
        finally:
            self.process.terminate()
        return self.process.returncode

    def output(self):
        assert self.wait() == 0, self.err
        return self.out

    def fails(self, saying):
        assert self.wait() != 0
        assert self.err.count(saying) == 1, self.err


@pytest.fixture
def slabs(treadle):
    (treadle.folder / "slabs.mci").write_text(SLABS)


def take_results(treadle):
    """The lines of the outputs, without their times."""
    lines = []
    for path in (treadle.folder / "a.mco", treadle.folder / "b.mco"):
        lines += [line for line in path.read_text().splitlines() if "User time" not in line]
        path.unlink()
    return lines


def totals(report):
    return [
        {key: value for key, value in run.items() if "second" not in key} for run in report["runs"]
    ]


def test_the_library_and_distributed_loops(treadle, device):
    words = ["test", DATA / "ranks.tdl", "--device", device]
    assert treadle(*words).endswith("7 passed, 0 failed\n")
    assert Job(treadle, 3, *words).output().count("7 passed, 0 failed") == 1


def test_the_interpreter_takes_part_too(treadle):
    job = Job(treadle, 2, "test", DATA / "ranks.tdl", "--device", "ref")
    assert "7 passed, 0 failed" in job.output()


@pytest.mark.parametrize(
    ("which", "message"),
    [
        (0, "a fault in the loop (on rank 1)"),
        (1, "a fault at the end (on rank 1)"),
        (2, "rank 0 has come to a barrier, and rank 1 to the end of the function"),
        (3, "a fault that the others never notice (on rank 1)"),
        (4, "the ranks do not send as much as the others expect"),
    ],
)
def test_an_error_ends_the_job_and_writes_nothing(treadle, which, message):
    words = ["run", JOBS, "fault", f"which={which}", "--device", "ref", "-o", "total.csv"]
    Job(treadle, 2, *words).fails(message)
    assert not list(treadle.folder.iterdir())


def test_only_the_first_rank_has_standard_output(treadle):
    words = ["run", JOBS, "fault", "which=9", "--device", "ref"]
    job = Job(treadle, 2, *words)
    assert job.output() == treadle(*words)
    assert "rank 1: 1\n" in job.err
    assert Job(treadle, 2, *words, TREADLE_NO_CLUSTER="1").output().count("[") == 2


def test_other_commands_run_once(treadle):
    job = Job(treadle, 3, "emit", JOBS, "fault", "--target", "ir")
    assert job.output() == treadle("emit", JOBS, "fault", "--target", "ir")
    assert job.err.count("not shared among ranks") == 1
    Job(treadle, 2, "mcml", "--photon", "1").fails("--photon")


def test_ranks_share_the_cores(treadle):
    words = ["run", JOBS, "threads", "--device", "cpu"]
    cores = len(os.sched_getaffinity(0))
    assert json.loads(Job(treadle, 1, *words).output()) == [cores]
    assert sum(json.loads(Job(treadle, 2, *words).output())) == max(cores, 2)
    bound = Job(treadle, 1, *words, launcher=["mpirun", "--bind-to", "hwthread"])
    assert json.loads(bound.output()) == [1]


def test_ranks_take_different_devices(treadle):
    two = {"POCL_DEVICES": "basic basic"}
    listed = subprocess.check_output([treadle.binary, "devices"], env=os.environ | two, text=True)
    if "opencl:1" not in listed:
        pytest.skip("there are not two OpenCL devices")
    job = Job(treadle, 2, "run", JOBS, "threads", "--device", "opencl", **two)
    job.output()
    assert "device of rank 0: opencl:0" in job.err
    assert "device of rank 1: opencl:1" in job.err


def test_mcml_gives_the_numbers_of_one_process(treadle, slabs, device):
    words = ["mcml", "slabs.mci", "--device", device, "--json"]
    alone = json.loads(treadle(*words, "--threads", 1))
    wanted = take_results(treadle)
    # The application is an export, so it needs no compiler.
    shared = json.loads(Job(treadle, 4, *words, TREADLE_CXX="absent").output())
    assert totals(shared) == totals(alone)
    assert take_results(treadle) == wanted


def test_mcml_resumes_after_a_rank_is_killed(treadle, slabs):
    checkpoint = treadle.folder / "saved"
    words = [*MCML, "--checkpoint", checkpoint]
    job = Job(treadle, 3, *words, "--photons", "1e12", "--checkpoint-seconds", 0.01)
    while not checkpoint.exists():
        assert job.process.poll() is None
        time.sleep(0.01)
    launcher = job.process.pid
    ranks = Path(f"/proc/{launcher}/task/{launcher}/children").read_text().split()
    os.kill(int(ranks[-1]), signal.SIGKILL)
    job.fails("signal 9")
    assert not list(treadle.folder.glob("*.mco"))

    done = json.loads(checkpoint.read_bytes().split(b"\n")[1])["runs"][0]["photons"]
    more = ["--photons", done + 20_000, "--json"]
    resumed = Job(treadle, 2, *words, *more)
    report = json.loads(resumed.output())
    assert f"which has {done} of" in resumed.err
    results = take_results(treadle)
    assert totals(report) == totals(json.loads(treadle(*MCML, *more, "--threads", 1)))
    assert results == take_results(treadle)


def test_a_checkpoint_must_fit_the_input(treadle, slabs):
    words = [*MCML, "--threads", 1, "--checkpoint", "saved"]
    treadle(*words, "--photons", 50)
    wanted = take_results(treadle)
    checkpoint = treadle.folder / "saved"
    good = checkpoint.read_bytes()
    treadle.refuses(*words, "--seed", 2, saying="it has the seed 1, not 2")
    treadle.refuses(*words, "--photons", 49, saying="its run 1 has 50 photons")
    treadle.refuses(*MCML, "--checkpoint", "a.mco", saying="already the output")
    treadle.refuses(*MCML, "--checkpoint", "slabs.mci", saying="would replace the input")
    for contents, message in [
        (good[:-1], "damaged or cut short"),
        (good[:24], "damaged or cut short"),
        (good[:2000] + b"\x55" + good[2001:], "damaged or cut short"),
        (good.replace(b"checkpoint 1", b"checkpoint 2"), "it has version 2"),
        (b"notes\n", "not a checkpoint"),
    ]:
        checkpoint.write_bytes(contents)
        treadle.refuses(*words, saying=message)
        assert checkpoint.read_bytes() == contents
    checkpoint.write_bytes(good)
    treadle(*words, "--photons", 50)
    assert take_results(treadle) == wanted
    (treadle.folder / "slabs.mci").write_text(SLABS.replace("1.3 2 50", "1.3 2.0000001 50"))
    treadle.refuses(*words, saying="its run 1 differs from the input in the layers")


def write_system(treadle, matrix):
    b = np.random.default_rng(2).normal(size=matrix.shape[0])
    scipy.io.mmwrite(treadle.folder / "a.mtx", matrix)
    np.save(treadle.folder / "b.npy", b)
    return b


def scattered(n):
    """Unsymmetric and diagonally dominant, with entries that join all the ranks."""
    others = scipy.sparse.random(n, n, 5 / n, random_state=1)
    return (others + scipy.sparse.diags(np.ravel(others.sum(axis=1)) * 2 + 0.1)).tocsc()


def poisson(side):
    line = scipy.sparse.diags([-1.0, 2, -1], [-1, 0, 1], (side, side))
    return scipy.sparse.kronsum(line, line).tocsc()


def damped(side):
    """Jacobi's method is quick on it, but one row that only balances leaves it without a bound."""
    damping = np.full(side * side, 2.0)
    damping[side * side // 2 + 3] = 0
    return (poisson(side) + scipy.sparse.diags(damping)).tocsc()


JACOBI = ["solve", "a.mtx", "b.npy", "--method", "jacobi", "--json", "-o", "x.npy"]


@pytest.mark.parametrize(
    ("matrix", "ranks"),
    [(scattered(1601), 4), (damped(40), 2), (scipy.sparse.csc_matrix([[2.0, 1], [1, 3]]), 3)],
    ids=["scattered", "band", "fewer rows than ranks"],
)
def test_jacobi_gives_the_solution(treadle, matrix, ranks):
    b = write_system(treadle, matrix)
    alone = json.loads(treadle(*JACOBI, "--device", "cpu", "--threads", 1))
    shared = json.loads(Job(treadle, ranks, *JACOBI, "--device", "cpu").output())
    wanted = scipy.sparse.linalg.spsolve(matrix, b)
    assert np.abs(np.load(treadle.folder / "x.npy") - wanted).max() < 1e-5
    assert shared["ranks"] == ranks
    for field in ("unknowns", "entries", "iterations", "condition_checked"):
        assert shared[field] == alone[field]
    for field in {"residual", "error_bound", "dominance", "condition"} & alone.keys():
        assert shared[field] == pytest.approx(alone[field], rel=1e-4)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ((30, 2), np.nan, "row 31, column 3 is NaN"),
        ((slice(None), 25), 0, "column 26 is zero"),
    ],
)
def test_jacobi_names_places_in_the_whole_matrix(treadle, place, value, message):
    matrix = poisson(6).tolil()
    matrix[place] = value
    write_system(treadle, matrix.tocoo())
    Job(treadle, 2, *JACOBI, "--device", "cpu").fails(message)
    assert not (treadle.folder / "x.npy").exists()


def test_a_profile_has_every_rank(treadle):
    words = ["profile", JOBS, "shares", "n=3000", "rounds=100", "slow=1", "--device", "cpu"]
    profile = json.loads(Job(treadle, 2, *words, "--json").output())
    assert profile["ranks"] == 2
    (kernel,) = [i for i, site in enumerate(profile["sites"]) if site.get("iterations") == 3000]
    tracks = profile["tracks"]
    assert {tracks[span[1]]["rank"] for span in profile["spans"] if span[0] == kernel} == {0, 1}
    assert all(times["host_seconds"] > 0 for times in profile["sites"][0]["by_rank"])


def test_a_job_crosses_network_namespaces(treadle, slabs):
    isolated = ["unshare", "--map-root-user", "--net", "--mount", "sh", DATA / "two_machines.sh"]
    trial = subprocess.run(
        isolated, cwd=treadle.folder, capture_output=True, text=True, check=False
    )
    if trial.returncode != 0:
        pytest.skip(f"network namespaces cannot be made here: {trial.stderr.strip()}")

    treadle(*MCML, "--threads", 1)
    wanted = take_results(treadle)
    Job(treadle, 4, *MCML, launcher=isolated).output()
    assert take_results(treadle) == wanted

    matrix = scattered(1601)
    b = write_system(treadle, matrix)
    job = Job(treadle, 3, *JACOBI, "--device", "cpu", launcher=isolated)
    iterations = json.loads(job.output())["iterations"]
    x = np.load(treadle.folder / "x.npy")
    assert np.linalg.norm(b - matrix @ x) <= 1e-8 * np.linalg.norm(b)
    lines = (treadle.folder / "traffic").read_text().splitlines()
    (link,) = [line.split() for line in lines if "link3:" in line]
    # The last rank's 534 unknowns are nearly all in the others' halos.
    assert int(link[1]) > iterations * 500 * 8


HOST_PROGRAM = """
import ctypes, sys, treadle
mpi = ctypes.CDLL("libmpi.so.40", ctypes.RTLD_GLOBAL)
mpi.MPI_Init_thread(None, None, int(sys.argv[1]), ctypes.byref(ctypes.c_int()))
text = "pub fn f() -> i64 { var t = 0; @distributed parallel i in 0..100 { t += i; } return t; }"
try:
    print(treadle.compile(text, "ref").f())
except treadle.Error as error:
    print(error)
mpi.MPI_Finalize()
"""


@pytest.mark.parametrize(("level", "outcome"), [(0, "MPI_THREAD_SERIALIZED"), (2, "4950")])
def test_a_host_program_starts_mpi_with_a_thread_level(treadle, level, outcome):
    python = SimpleNamespace(binary=sys.executable, folder=treadle.folder)
    site = str(Path(treadle.binary).parents[1] / "site")
    assert Job(python, 2, "-c", HOST_PROGRAM, level, PYTHONPATH=site).output().count(outcome) == 2
