"""Plans without a communicator: their memory and their copies."""

import copy
import gc
import pickle
import weakref

import numpy as np
import pytest
import scipy.fft
import wefft
from support import SHAPE, Foreign, assert_close, field

COPIERS = {
    "pickle": lambda plan: pickle.loads(pickle.dumps(plan)),
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
}


@pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)
@pytest.mark.parametrize("options", ["threads=2", "workspace=given", "effort=measure repeats=1"])
def test_a_copy_outlives_its_plan(copier, options):
    whole = field((2, *SHAPE), "float32")
    with wefft.Plan(SHAPE, "float32", batch=2, norm="ortho", options=options) as plan:
        if "given" in options:
            plan.set_workspace(np.empty(plan.workspace_bytes, np.uint8))
        plan.label = "mine"
        other = copier(plan)
        assert (other.options, other.out_box, other.label) == (plan.options, plan.out_box, "mine")
    assert_close(other.forward(whole), scipy.fft.rfftn(whole, axes=(1, 2, 3), norm="ortho"))
    with pytest.raises(wefft.InvalidError, match="closed"):
        copier(plan)


@pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)
def test_a_copy_of_a_halo(copier):
    halo = copier(wefft.Halo(SHAPE, width=1, periodic=True))
    u = halo.empty()
    u[halo.inner] = field()
    assert np.array_equal(halo.forward(u), np.pad(field(), 1, "wrap"))


def test_what_is_dropped_is_freed_at_once():
    plan = wefft.Plan(SHAPE, options="buffers=library")
    x = plan.empty_in()[1:]
    plan.start("forward", plan.empty_in(), plan.empty_out())
    resources = [weakref.ref(each) for each in plan._team.resources]
    assert len(resources) == 4
    del plan
    gc.collect()
    assert sum(each() is not None for each in resources) == 1
    x[...] = 1
    del x
    assert not any(each() for each in resources)


def test_a_refused_start_does_not_keep_its_plan():
    plan = wefft.Plan(SHAPE)
    plan.start("forward", Foreign(None))
    resource = weakref.ref(plan._resource)
    del plan
    gc.collect()
    assert resource() is None


def test_a_callback_may_assign_to_its_tile():
    def times_six(tile):
        tile.data *= 2
        tile.data = 3 * tile.data

    assert_close(wefft.Plan(SHAPE).convolve_with(field(), times_six), 6 * field())


def test_retuning():
    plan = wefft.Plan(SHAPE, options="effort=measure repeats=1", retune=True)
    assert "chosen" in plan.ranking
    assert_close(plan.forward(field()), scipy.fft.rfftn(field()))


def test_shared_workspace():
    first, second = (wefft.Plan(SHAPE, options="workspace=given") for _ in range(2))
    first.set_workspace(first.allocate(first.workspace_bytes))
    second.share_workspace(first)
    del first
    assert_close(second.forward(field()), scipy.fft.rfftn(field()))


def test_faults_leave_the_plan_working():
    with pytest.raises(wefft.InvalidError, match=r"^norm is 'unit'"):
        wefft.Plan(SHAPE, norm="unit")
    plan = wefft.Plan(SHAPE)
    with pytest.raises(wefft.InvalidError, match=r"^the input has the wrong shape"):
        plan.forward(np.zeros(3))
    with pytest.raises(wefft.InvalidError, match=r"^root is 1"):
        plan.gather_in(field(), root=1)
    plan.start("forward", np.zeros(3))
    with pytest.raises(wefft.InvalidError, match=r"^the input has the wrong shape"):
        plan.wait()
    assert_close(plan.gather_out(plan.forward(plan.scatter_in(field()))), scipy.fft.rfftn(field()))
