"""How programs begin and end. This process itself never starts MPI."""

import os
import subprocess
import sys

import pytest

LAUNCHER = os.environ.get("WEFFT_LAUNCHER", "mpiexec -n").split()
WORLD = "from mpi4py import MPI; comm = MPI.COMM_WORLD\n"


def run(program, ranks=2):
    """Without ranks, there is no launcher."""
    launcher = [*LAUNCHER, str(ranks)] if ranks else []
    command = [*launcher, sys.executable, "-c", "import sys, numpy as np, wefft\n" + program]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)


PROGRAMS = {
    "without mpi4py": """
import atexit
atexit.register(lambda: plan.forward(np.ones((4, 4))))
plan = wefft.Plan((4, 4))
assert plan.forward(np.ones((4, 4)))[0, 0] == 16 and "mpi4py" not in sys.modules
""",
    "a plan on one rank alone": """
import os
if "0" in (os.environ.get(name) for name in ("OMPI_COMM_WORLD_RANK", "PMI_RANK")):
    assert wefft.Plan((4, 4)).forward(np.ones((4, 4)))[0, 0] == 16
""",
    "an exit that is caught, and one that succeeds": f"""{WORLD}
plan = wefft.Plan((4, 4), comm=comm)
try:
    sys.exit("caught")
except SystemExit as error:
    assert error.code == "caught"
    error.code = 3
    assert error.code == 3 and wefft._exit._Exit.status == 0
sys.exit(0)
""",
    "one rank closes what the other leaves open": f"""{WORLD}
plans = [wefft.Plan((4, 4), options=f"transport={{name}}", comm=comm)
         for name in ("rma", "rma", "rma", "auto")]
if comm.rank == 0:
    plans[2].close()
    plans[0].close()
    plans[3].close()
""",
    "a forked child leaves the plans alone": f"""{WORLD}
import os, warnings
warnings.simplefilter("ignore")
with wefft.Plan((4, 4), options="transport=rma", comm=comm) as plan:
    if os.fork() == 0:
        plan.close()
        os._exit(int(wefft.Plan(4).forward(np.ones(4))[0] != 4))
    assert os.wait()[1] == 0
    assert comm.allreduce(plan.forward(np.ones(plan.in_box.count)).sum()) == 16
""",
    "mpi4py imported later": f"""
alone = wefft.Plan(4)
{WORLD}
assert wefft.Plan((4, 4), comm=comm).in_box.count == (2, 4)
""",
    "plans, memory and a run alive": f"""{WORLD}
plan = wefft.Plan((64, 64, 64), options="transport=p2p", comm=comm)
plan.cycle, memory = plan, plan.allocate(100)
plan.start("forward", np.ones(plan.in_box.count))
""",
    "finalised by the program": f"""{WORLD}
first, second = (wefft.Plan((4, 4), comm=comm) for _ in range(2))
plans = [wefft.Plan((4, 4), options=f"buffers=library transport={{name}}", comm=comm)
         for name in ("auto", "rma")]
arrays = [plan.empty_in() for plan in plans]
MPI.Finalize()
for kept in arrays:
    kept[...] = 0
first.close()
assert wefft.Plan(4).forward(np.ones(4))[0] == 4 and not kept.any()
x = second.empty_in()
for call in (
    lambda: second.forward(x), lambda: second.gather_in(x), lambda: wefft.Plan(4, comm=comm)
):
    try:
        call()
        sys.exit("no error")
    except wefft.InvalidError as error:
        assert "MPI_Finalize" in str(error)
""",
}


@pytest.mark.parametrize("program", PROGRAMS.values(), ids=PROGRAMS)
def test_a_clean_exit(program):
    result = run(program)
    assert result.returncode == 0, result.stderr
    assert "Traceback" not in result.stderr
    assert "leaked" not in result.stderr


ALONE = {
    "no MPI and no process": """
from pathlib import Path
plan, halo = wefft.Plan((8, 8)), wefft.Halo((8, 8), width=1)
plan.gather_out(plan.forward(np.ones((8, 8))))
assert not wefft._native.mpi_is_alive() and "mpi4py" not in sys.modules
assert type(vars(SystemExit)["code"]).__name__ == "member_descriptor"
assert type(sys.exit) is type(len)
assert not any(path.read_text() for path in Path("/proc/self/task").glob("*/children"))
""",
    "a child exits, and another starts MPI": f"""
import os, subprocess
plan = wefft.Plan((8, 8))
if os.fork() == 0:
    sys.exit(7)
assert os.waitstatus_to_exitcode(os.wait()[1]) == 7
job = [*{LAUNCHER}, "2", sys.executable, "-c", {WORLD + "print(comm.size)"!r}]
assert subprocess.check_output(job).count(b"2") == 2
""",
    "a forked pool": """
import multiprocessing
plan, x = wefft.Plan((64, 64, 64), options="threads=2"), np.random.rand(64, 64, 64)
y = plan.forward(x)
def inherited(scale):
    return plan.forward(scale * x)
with multiprocessing.get_context("fork").Pool(2) as pool:
    for results in (pool.map(inherited, [1, 2]), pool.map(plan.forward, [x, 2 * x])):
        assert np.allclose(results, [y, 2 * y]) and np.allclose(y, np.fft.rfftn(x))
""",
    "a fork while another thread is in the plan": """
import os, threading
plan, x = wefft.Plan((16, 16, 16)), np.random.rand(16, 16, 16)
is_inside, has_forked = threading.Event(), threading.Event()
def linger(tile):
    is_inside.set()
    has_forked.wait()
threading.Thread(target=plan.convolve_with, args=(x, linger)).start()
is_inside.wait()
if os.fork() == 0:
    assert np.allclose(plan.forward(x), np.fft.rfftn(x))
    assert np.allclose(plan.convolve_with(x, id), x)
    os._exit(0)
has_forked.set()
assert os.wait()[1] == 0
""",
}


@pytest.mark.parametrize("program", ALONE.values(), ids=ALONE)
def test_plans_without_mpi(program):
    result = run(program, ranks=0)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "failure",
    [
        'sys.exit("no input")',
        "sys.exit(1)",
        "raise SystemExit(1)",
        "1 / 0",
        'with plan: plan.start("forward", x); plan.wait(); 1 / 0',
    ],
)
def test_a_failed_exit_tells_the_others(failure):
    result = run(f"""{WORLD}
plan = wefft.Plan((4, 4), comm=comm)
x = np.ones(plan.in_box.count)
if comm.rank == 1:
    {failure}
for call in (lambda: [plan.forward(x) for _ in range(2)], lambda: plan.gather_in(x)):
    try:
        call()
    except wefft.Error as error:
        print(error, flush=True)
plan.close()
print("closed", flush=True)
""")
    assert result.returncode != 0
    assert ["rank 1" in line for line in result.stdout.splitlines()] == [True, True, False]


@pytest.mark.parametrize("failure", ["sys.exit", "raise SystemExit", "raise ValueError"])
def test_a_failed_exit_ends_ranks_that_wait_elsewhere(failure):
    result = run(f"""{WORLD}
wefft._exit.GRACE_SECONDS = 1
if comm.rank == 1:
    {failure}("the last words")
comm.barrier()
""")
    assert result.returncode != 0
    assert "the last words" in result.stderr
    assert "rank 1 has failed" in result.stderr


def test_one_rank_closes_a_plan_whose_end_waits():
    result = run(f"""{WORLD}
with wefft.Plan((4, 4), options="transport=rma", comm=comm) as plan:
    if comm.rank == 0:
        plan.forward(plan.empty_in())
""")
    assert result.returncode != 0
    assert "rank 1: it has closed the plan" in result.stderr
    assert "has failed" not in result.stderr


def test_an_exit_in_a_callback():
    result = run(f"""{WORLD}
plan = wefft.Plan((4, 4), comm=comm)
plan.convolve_with(np.ones(plan.in_box.count), lambda tile: comm.rank and sys.exit("enough"))
""")
    assert result.returncode != 0
    assert "rank 1: SystemExit: enough" in result.stderr
