"""A fault on one rank raises on all of them, and leaves the plan working."""

import copy

import numpy as np
import pytest
import scipy.fft
import wefft
from support import SHAPE, assert_close, field, on_last, part, raises_from_last

# With three ranks, the last one's boxes of the second are empty.
SHAPES = [SHAPE, (2, 1, 1)]

SPOILERS = {
    r"has the wrong shape": lambda array: np.zeros((5, *array.shape), array.dtype),
    r"has the wrong type": lambda array: np.zeros(array.shape, np.float32),
    r"cannot be used": lambda array: "text",
}


def started(plan, *arrays):
    plan.start("forward", *arrays)
    plan.wait()


# Each takes the plan, a function that spoils an array, an input and an output.
CALLS = {
    "forward": lambda plan, bad, x, y: plan.forward(bad(x)),
    "forward out": lambda plan, bad, x, y: plan.forward(x, bad(y)),
    "backward": lambda plan, bad, x, y: plan.backward(bad(y), x),
    "convolve": lambda plan, bad, x, y: plan.convolve(bad(x), y),
    "factor": lambda plan, bad, x, y: plan.convolve(x, bad(y)),
    "modulate": lambda plan, bad, x, y: plan.modulate(y, x, bad(y)),
    "callback": lambda plan, bad, x, y: plan.convolve_with(bad(x), id),
    "start": lambda plan, bad, x, y: started(plan, bad(x)),
    "start out": lambda plan, bad, x, y: started(plan, x, bad(y)),
    "gather": lambda plan, bad, x, y: plan.gather_in(bad(x)),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_bad_array(comm, shape, call):
    whole, plan = field(shape), wefft.Plan(shape, comm=comm)
    x = part(whole, plan.in_box)
    for cause, spoil in SPOILERS.items():
        with raises_from_last(comm, cause):
            call(plan, on_last(comm, spoil, np.copy), x, plan.forward(x))
        call(plan, np.copy, x.copy(), plan.forward(x))
    assert_close(plan.forward(x), part(scipy.fft.rfftn(whole), plan.out_box))


def test_all_ranks_learn_the_values_at_fault(comm):
    plan = wefft.Plan(SHAPE, comm=comm)
    x, y = np.zeros(plan.in_box.count), plan.empty_out()
    with raises_from_last(comm, r"the input has the wrong shape: it is \(3,\), and must be \(\d"):
        plan.forward(on_last(comm, np.zeros(3), x))
    with pytest.raises(TypeError, match=r"^the input .* it is int64, and must be float64$"):
        plan.forward(x.astype("int64"))
    with raises_from_last(comm, "the output cannot be used: it is read-only"):
        plan.forward(x, on_last(comm, np.broadcast_to(y, y.shape), y))
    room = np.zeros(x.size + y.size, y.dtype)
    shared_x, shared_y = (np.ndarray(each.shape, each.dtype, room) for each in (x, y))
    with raises_from_last(comm, "overlap"):
        plan.forward(on_last(comm, shared_x, x), shared_y)
    with raises_from_last(comm, "wrong shape"):
        plan.scatter_in(x[0], root=comm.size - 1)
    with raises_from_last(comm, "root is 9"):
        plan.gather_in(x, root=on_last(comm, 9, 0))
    with raises_from_last(comm, "nbytes is -1"):
        plan.allocate(on_last(comm, -1, 1))
    bare = wefft.Plan(SHAPE, options="workspace=given", comm=comm)
    memory = bare.allocate(bare.workspace_bytes)
    with raises_from_last(comm, "workspace cannot be used"):
        bare.set_workspace(on_last(comm, None, memory))
    bare.set_workspace(memory)
    with raises_from_last(comm, "no plan"):
        bare.share_workspace(on_last(comm, None, bare))


def test_several_ranks_at_fault(comm):
    plan = wefft.Plan(SHAPE, comm=comm)
    x = np.zeros(plan.in_box.count)
    first = comm.size // 2
    with pytest.raises(wefft.InvalidError, match=rf"it is \({first},\)") as caught:
        plan.forward(x if comm.rank < first else np.zeros(comm.rank))
    assert len(set(comm.allgather(str(caught.value)))) == 1


def test_bad_halo(comm):
    with raises_from_last(comm, "width has 2 entries"):
        wefft.Halo(SHAPE, width=on_last(comm, (1, 1), 1), comm=comm)
    halo = wefft.Halo(SHAPE, width=1, comm=comm)
    u = halo.empty()
    for bad, cause in [(u[halo.inner], "wrong shape"), (None, "NoneType")]:
        with raises_from_last(comm, cause):
            halo.forward(on_last(comm, bad, u))


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"shape": (7, 6.5, 10)}, r"shape\[1\] is 6.5"),
        ({"shape": (1,) * 9}, "9 axes"),
        ({"shape": (2**70, 1, 1)}, "too large"),
        ({"shape": (7, 0, 10)}, "0"),
        ({"type": "int32"}, "type is 'int32'"),
        ({"kinds": ("fft", "fft")}, "kinds has 2 entries"),
        ({"kinds": "dct5"}, "'dct5'.*'dct4'"),
        ({"norm": "unit"}, "norm is 'unit'"),
        ({"in_box": (1, 2)}, "wefft.Box"),
        ({"in_box": wefft.Box((0,), (1,))}, "in_box.start has 1"),
        ({"options": "speed=high"}, "speed"),
        ({"options": "log=off\0x"}, "options is"),
        ({"stream": "main"}, "stream is 'main'"),
        ({"precision": "float32"}, "'precision'.* type, "),
        ({"Norm": "ortho"}, "no keyword 'Norm'"),
    ],
)
def test_bad_problem(comm, keywords, cause):
    with raises_from_last(comm, cause):
        wefft.Plan(**{"shape": SHAPE} | on_last(comm, keywords, {}), comm=comm)


def test_failed_runs_may_end_in_any_order(comm):
    plans = [wefft.Plan(SHAPE, comm=comm) for _ in range(2)]
    x = np.zeros(plans[0].in_box.count)
    plans[0].start("forward", x[0] if comm.rank == 0 else x)
    plans[1].start(on_last(comm, "sideways", "forward"), x)
    for plan in plans[:: -1 if comm.rank == 0 else 1]:
        with pytest.raises(wefft.InvalidError, match=r"wrong shape: it is|'sideways'"):
            plan.wait()


def test_a_plan_without_fields(comm):
    plan = wefft.Plan(SHAPE, batch=0, comm=comm)
    x = plan.empty_in()
    with raises_from_last(comm, "wrong shape"):
        plan.forward(on_last(comm, np.zeros(plan.in_box.count), x))
    plan.start("forward", on_last(comm, np.zeros(plan.in_box.count), x))
    with pytest.raises(wefft.InvalidError, match=r"wrong (shape|argument)"):
        plan.wait()
    plan.start("forward", x)
    assert plan.wait().shape == (0, *plan.out_box.count)
    if comm.size > 1:
        with pytest.raises(wefft.InvalidError, match=f"disagree.* {comm.size - 1} has batch 0"):
            wefft.Plan(SHAPE, batch=on_last(comm, 0, 1), comm=comm)


def test_a_run_in_flight_on_one_rank(comm):
    plan = wefft.Plan(SHAPE, comm=comm)
    x, y = part(field(), plan.in_box), part(scipy.fft.rfftn(field()), plan.out_box)
    for call in (plan.forward, lambda x: plan.convolve(x, y), lambda x: plan.convolve_with(x, id)):
        plan.start("forward", x)
        result = None if comm.rank == comm.size - 1 else plan.wait()
        with pytest.raises(wefft.BusyError, match="in flight"):
            call(x)
        assert_close(plan.wait() if result is None else result, y)
    assert_close(plan.forward(x), y)


def test_a_callbacks_exception(comm):
    plan = wefft.Plan(SHAPE, comm=comm)
    x = np.zeros(plan.in_box.count)
    with pytest.raises(wefft.Error, match="ZeroDivisionError") as caught:
        plan.convolve_with(x, lambda tile: 1 / on_last(comm, 0, 1))
    assert isinstance(caught.value.__cause__, on_last(comm, ZeroDivisionError, type(None)))
    with pytest.raises(wefft.BusyError, match="callback"):
        plan.convolve_with(x, lambda tile: plan.forward(x))


def test_faults_that_need_no_other_rank(comm):
    from mpi4py import MPI

    for bad in (MPI.COMM_NULL, "world"):
        with pytest.raises(wefft.InvalidError, match="comm"):
            wefft.Plan(SHAPE, comm=bad)
    with pytest.raises(wefft.InvalidError, match="grid"):
        wefft.split(SHAPE, (2, 2), 0)
    with wefft.Plan(SHAPE, comm=comm) as plan, pytest.raises(wefft.InvalidError, match="copied"):
        copy.copy(plan)
    plan.close()
    with pytest.raises(wefft.InvalidError, match="closed"):
        plan.forward(plan.empty_in())


@pytest.mark.parametrize("lie", ["Get_library_version", "get_vendor"])
def test_mpi4py_with_another_mpi(comm, monkeypatch, lie):
    from mpi4py import MPI

    other = "MPICH" if MPI.get_vendor()[0] == "Open MPI" else "Open MPI"
    monkeypatch.setattr(MPI, lie, lambda: (other, (1, 0, 0)) if lie == "get_vendor" else other)
    with pytest.raises(wefft.UnsupportedError, match="mpi4py uses another MPI"):
        wefft.Plan(SHAPE, comm=comm)
