"""Who keeps what alive, when it is freed, runs in flight, and threads."""

import contextlib
import gc
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.fft
import wefft
from support import SHAPE, assert_close, field, on_last, part
from wefft import _native, _team


def held():
    return sum(each.address > 0 for team in _team._holders for each in team.resources.values())


@pytest.fixture
def extra(comm):
    """Counts the plans and allocations that the test holds."""
    gc.collect()
    wefft.Plan(1, comm=comm).close()
    before = held()
    return lambda: held() - before


def test_a_loop_does_not_leak(comm, extra):
    for _ in range(10):
        own = comm.Dup()
        plan = wefft.Plan(SHAPE, options="buffers=library", comm=own)
        own.Free()
        x = plan.empty_in()
        assert extra() <= 4
    del plan, x
    wefft.Plan(1, comm=comm).close()
    assert extra() == 0


def test_only_what_all_have_dropped_is_freed(comm, extra):
    plan = wefft.Plan(SHAPE, comm=comm)
    kept = on_last(comm, [plan, plan.allocate(64)[8:]], [])
    del plan
    gc.collect()
    assert extra() == 2
    wefft.Plan(1, comm=comm).close()
    assert extra() == 2
    kept.clear()
    wefft.Plan(1, comm=comm).close()
    assert extra() == 0


@pytest.mark.parametrize("transport", ["auto", "rma"])
def test_one_rank_leaves_a_with_block_by_an_exception(comm, extra, transport):
    """The others may wait for it in a call of their own, within the block or after it."""
    options = {"transport": transport}
    with contextlib.suppress(ZeroDivisionError), wefft.Plan(SHAPE, options=options, comm=comm):
        assert 1 / on_last(comm, 0, 1)
        comm.barrier()
    if comm.rank == comm.size - 1:
        comm.barrier()
    comm.barrier()
    wefft.Plan(1, comm=comm).close()
    assert extra() == 0


def test_one_rank_closes_a_plan_that_the_others_run(comm, extra):
    plan = wefft.Plan(SHAPE, comm=comm)
    if comm.rank == comm.size - 1:
        plan.close()
    else:
        with pytest.raises(wefft.Error, match=f"rank {comm.size - 1} has destroyed"):
            plan.forward(plan.empty_in())
    del plan
    gc.collect()
    wefft.Plan(1, comm=comm).close()
    assert extra() == 0


def test_library_arrays_outlive_their_plan(comm):
    whole = field()
    with wefft.Plan(SHAPE, options="buffers=library", comm=comm) as plan:
        x, y = plan.empty_in(), plan.empty_out()
        x[...] = part(whole, plan.in_box)
        plan.forward(x, y)
        with pytest.raises(wefft.InvalidError, match="give out="):
            plan.forward(x)
        with pytest.raises(wefft.InvalidError, match="buffers=library"):
            plan.forward(x.copy(), y)
    assert_close(y, part(scipy.fft.rfftn(whole), plan.out_box))


def test_tiles_outlive_their_plan(comm):
    """Only a workspace of this size goes back to the system when it is freed."""
    whole, tiles = field((64, 64, 64)), []
    with wefft.Plan(whole.shape, comm=comm) as plan:
        plan.convolve_with(part(whole, plan.in_box), tiles.append)
        slices = [tile.data[..., ::2] for tile in tiles]
    spectrum = scipy.fft.rfftn(whole)
    assert tiles
    for tile, kept in zip(tiles, slices, strict=True):
        assert np.allclose(tile.data, spectrum[tile.box.slices])
        assert np.array_equal(kept, tile.data[..., ::2])
        assert tile.data.strides == tuple(16 * stride for stride in tile.box.stride)


def test_memory_that_was_dropped_serves_a_plan_that_lacks_some(comm, monkeypatch):
    dropped = wefft.Plan(SHAPE, comm=comm)._resource

    def create(*arguments, native=_native.create):
        if dropped.address and comm.rank == 0:
            _native.refuse(3, b"no room")
        return native(*arguments)

    monkeypatch.setattr(_native, "create", create)
    with wefft.Plan(SHAPE, comm=comm):
        assert not dropped.address


@pytest.mark.parametrize("transport", ["auto", "p2p"])
def test_given_and_shared_workspaces(comm, transport):
    options = {"workspace": "given", "transport": transport}
    whole = field()
    first, second = (wefft.Plan(SHAPE, options=options, comm=comm) for _ in range(2))
    x = part(whole, first.in_box)
    with pytest.raises(wefft.InvalidError, match="no workspace"):
        first.forward(x)
    size = first.workspace_bytes
    first.set_workspace(first.allocate(size) if transport == "auto" else np.empty(size, np.uint8))
    second.share_workspace(first)
    first.close()
    assert_close(second.forward(x), part(scipy.fft.rfftn(whole), second.out_box))


def test_runs_in_flight_keep_their_arrays(comm):
    whole = field()
    plans = [wefft.Plan(SHAPE, comm=comm) for _ in range(2)]
    x = part(whole, plans[0].in_box)
    watch = weakref.ref(x)
    for plan in plans:
        plan.start("forward", x)
    del x
    assert watch() is not None
    with pytest.raises(wefft.BusyError):
        plans[0].forward(watch())
    while not plans[1].test():
        pass
    for plan in plans:
        assert_close(plan.wait(), part(scipy.fft.rfftn(whole), plan.out_box))
        assert plan.test()
        assert plan.wait() is None
    assert watch() is None


def test_planning_advances_runs_in_flight(comm):
    whole, plan = field(), wefft.Plan(SHAPE, comm=comm)
    plan.start("forward", part(whole, plan.in_box))
    result = plan.wait() if comm.rank == 0 else None
    wefft.Plan(SHAPE, comm=comm)
    result = plan.wait() if result is None else result
    assert_close(result, part(scipy.fft.rfftn(whole), plan.out_box))
    plan.start("backward", result)
    plan.close()


def test_threads_share_a_plan_or_have_their_own(comm):
    shape = (24, 24, 24)
    common, comms = wefft.Plan(shape), [comm.Dup() for _ in range(3)]

    def work(seed):
        whole = field(shape, seed=seed)
        spectrum = scipy.fft.rfftn(whole)
        for _ in range(5):
            assert_close(common.forward(whole), spectrum)
            plan = wefft.Plan(shape, comm=comms[seed])
            assert_close(plan.forward(part(whole, plan.in_box)), part(spectrum, plan.out_box))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, range(3)))
    for each in comms:
        each.Free()


def test_a_run_releases_the_gil(monkeypatch):
    """Python never takes the GIL from a thread here, so the other runs only if it is given up."""
    plan = wefft.Plan((64, 64, 64))
    x, y, is_inside, seen = np.zeros(plan.in_shape), plan.empty_out(), [False], threading.Event()

    def run(*arguments, native=_native.run):
        is_inside[0] = True
        status = native(*arguments)
        is_inside[0] = False
        return status

    def watch():
        while not is_inside[0] and not seen.wait(1e-4):
            pass
        seen.set()

    monkeypatch.setattr(_native, "run", run)
    interval, watcher = sys.getswitchinterval(), threading.Thread(target=watch)
    sys.setswitchinterval(100)
    watcher.start()
    was_seen = any(plan.forward(x, y) is y and seen.is_set() for _ in range(2000))
    seen.set()
    watcher.join()
    sys.setswitchinterval(interval)
    assert was_seen
