"""Saving and loading, against NumPy's own files."""

import numpy as np
import pytest
import wefft
from support import SHAPE, field, on_last, part, raises_from_last


@pytest.fixture
def path(comm, tmp_path):
    yield comm.bcast(tmp_path) / "state é.npy"
    comm.Barrier()


def put(comm, path, whole):
    comm.Barrier()
    if comm.rank == 0:
        np.save(path, whole)
    comm.Barrier()


@pytest.mark.parametrize("batch", [None, 1, 3])
@pytest.mark.parametrize("options", ["", "buffers=library"])
def test_numpy_reads_what_is_saved(comm, path, batch, options):
    plan = wefft.Plan(SHAPE, "float32", batch=batch, comm=comm, options=options)
    whole = field((*[batch][: bool(batch)], *plan.out_shape), "complex64")
    plan.save_out(path, np.asfortranarray(part(whole, plan.out_box)))
    np.testing.assert_array_equal(np.load(path), whole, strict=True)
    loaded = plan.load_out(str(path))
    np.testing.assert_array_equal(loaded, part(whole, plan.out_box), strict=True)
    plan.backward(loaded, plan.empty_in())


@pytest.mark.parametrize("form", [np.asfortranarray, lambda whole: whole.astype(">f8")])
def test_what_numpy_saves_is_loaded(comm, path, form):
    put(comm, path, form(field()))
    for plan in (wefft.Plan(SHAPE, comm=comm, in_place=True), wefft.Plan(SHAPE)):
        np.testing.assert_array_equal(plan.load_in(path), part(field(), plan.in_box))
        out = np.zeros(plan.in_box.count[::-1]).T
        assert plan.load_in(path, out) is out
        np.testing.assert_array_equal(out, part(field(), plan.in_box))


def test_a_halo_saves_its_interior(comm, path):
    halo = wefft.Halo(SHAPE, width=2, comm=comm)
    ghosted = halo.empty()
    ghosted[...] = np.nan
    ghosted[halo.inner] = part(field(), halo.interior)
    halo.save_in(path, ghosted)
    np.testing.assert_array_equal(np.load(path), field())


def test_faults(comm, path):
    plan = wefft.Plan(SHAPE, comm=comm)
    mine = part(field(), plan.in_box)
    with pytest.raises(wefft.InvalidError, match=r"state é.npy: No such file"):
        plan.load_in(path)
    for whole, cause in [(field(dtype="f4"), "type float32"), (field((2, *SHAPE)), r"shape \(2, ")]:
        put(comm, path, whole)
        with pytest.raises(wefft.InvalidError, match=f"state é.npy has the {cause}"):
            plan.load_in(path)
    with raises_from_last(comm, "wrong shape"):
        plan.save_in(path, on_last(comm, mine[..., 1:], mine))
    with raises_from_last(comm, "null character"):
        plan.save_in(on_last(comm, f"{path}\0", path), mine)
    with raises_from_last(comm, "int"):
        plan.load_in(on_last(comm, 3, path))
    with pytest.raises(wefft.InvalidError, match="batch 0"):
        wefft.Plan(SHAPE, batch=0, comm=comm).load_in(path)
    assert np.load(path).shape == (2, *SHAPE)
