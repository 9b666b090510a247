"""Every kind of problem, against scipy.fft."""

import numpy as np
import pytest
import scipy.fft
import wefft
from support import SHAPE, assert_close, field, part

WALLS = [f"{wave}{n}" for wave in ("dct", "dst") for n in (1, 2, 3, 4)]


def check(plan, whole, spectrum):
    x, y = part(whole, plan.in_box), part(spectrum, plan.out_box).astype(plan.out_type)
    result = plan.forward(x)
    assert result.dtype == spectrum.dtype
    assert_close(result, y)
    assert_close(plan.backward(y), x)
    assert np.array_equal(x, part(whole, plan.in_box))


@pytest.mark.parametrize("shape", [(12,), (5, 8), SHAPE, (2, 3, 4, 5), (1, 1, 4)])
@pytest.mark.parametrize("dtype", ["float64", "float32", "complex128", "complex64"])
def test_types_and_shapes(comm, shape, dtype):
    whole = field(shape, dtype)
    spectrum = (scipy.fft.fftn if "complex" in dtype else scipy.fft.rfftn)(whole)
    with wefft.Plan(shape, dtype, comm=comm) as plan:
        check(plan, whole, spectrum)
        assert (plan.out_shape, plan.out_type) == (spectrum.shape, spectrum.dtype)
    assert wefft.output(shape, dtype) == (spectrum.shape, spectrum.dtype)


@pytest.mark.parametrize("norm", ["backward", "forward", "ortho"])
@pytest.mark.parametrize("kind", WALLS)
def test_kinds_and_norms(comm, kind, norm):
    whole = field()
    walls = getattr(scipy.fft, kind[:3])(whole, int(kind[3]), norm=norm)
    plan = wefft.Plan(SHAPE, "float64", kinds=("fft", "fft", kind), norm=norm, comm=comm)
    check(plan, whole, scipy.fft.rfftn(walls, axes=(0, 1), norm=norm))


def test_hartley(comm):
    whole = field()
    fourier = scipy.fft.fft(whole, axis=0)
    kinds = ("dht", "none", "none")
    check(wefft.Plan(SHAPE, kinds=kinds, comm=comm), whole, fourier.real - fourier.imag)
    with pytest.raises(ValueError, match="keeps all its modes"):
        wefft.Plan(SHAPE, kinds=kinds, modes=(2, 0, 0), comm=comm)
    alone = wefft.Plan((6,), kinds="dht")
    assert_close(alone.wavenumbers([2 * np.pi])[0], np.array([0.0, 1, 2, -3, -2, -1]))


def test_halved_axis_no_scaling_and_transpose(comm):
    whole = field()
    plan = wefft.Plan(SHAPE, kind=["RFFT", "none", "fft"], norm="none", comm=comm)
    spectrum = part(scipy.fft.rfftn(whole, axes=(2, 0)), plan.out_box)
    assert_close(plan.forward(part(whole, plan.in_box)), spectrum)
    assert_close(plan.backward(spectrum), 70 * part(whole, plan.in_box))
    check(wefft.Plan(SHAPE, kinds="none", comm=comm), whole, whole)


@pytest.mark.parametrize("axes", [(2, 0), (0, -1), 1, [1, 2, 0]])
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_numpys_keywords(comm, dtype, axes):
    whole = field(dtype=dtype)
    plan = wefft.Plan(SHAPE, dtype=whole.dtype, axes=axes, threads=2, comm=comm)
    transform = scipy.fft.fftn if "complex" in dtype else scipy.fft.rfftn
    check(plan, whole, transform(whole, axes=axes))
    assert "threads=2" in plan.options.split()


def test_kinds_follow_the_axes(comm):
    whole = field()
    plan = wefft.Plan(SHAPE, axes=(2, 0), kinds=("fft", "dct2"), comm=comm)
    check(plan, whole, scipy.fft.rfft(scipy.fft.dct(whole, axis=0)))
    check(wefft.Plan(SHAPE, axes=(), comm=comm), whole, whole)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"type": "f4", "dtype": "f4"}, "type and dtype are two names"),
        ({"axes": (0, -3)}, "names an axis twice"),
        ({"axes": 3}, "there is no axis 3"),
        ({"axes": (0.5,)}, r"axes\[0\] is 0.5"),
        ({"axes": (0, 1), "kinds": ["fft"] * 3}, "kinds has 3 entries"),
        ({"threads": 0}, "threads"),
        ({"threads": "2 log=on"}, "threads"),
    ],
)
def test_faults_in_numpys_keywords(comm, keywords, cause):
    with pytest.raises(wefft.InvalidError, match=cause):
        wefft.Plan(SHAPE, comm=comm, **keywords)


def test_without_a_communicator_each_process_is_alone():
    plan = wefft.Plan(SHAPE)
    assert plan.in_box.count == SHAPE
    check(plan, field(), scipy.fft.rfftn(field()))


def test_modes_and_points(comm):
    whole = field((4, 6, 10))
    plan = wefft.Plan(SHAPE, points=(4, None, 0), modes=(5, 6, 7), comm=comm)
    spectrum = scipy.fft.rfftn(whole, SHAPE)[[0, 1, 2, -2, -1], :, :4]
    assert (plan.in_shape, plan.out_shape) == (whole.shape, spectrum.shape)
    assert_close(plan.forward(part(whole, plan.in_box)), part(spectrum, plan.out_box))


@pytest.mark.parametrize("batch", [1, 3])
def test_a_batch_is_a_leading_axis(comm, batch):
    whole = field((batch, *SHAPE))
    check(wefft.Plan(SHAPE, batch=batch, comm=comm), whole, scipy.fft.rfftn(whole, axes=(1, 2, 3)))


@pytest.mark.parametrize("options", ["", "buffers=library"])
@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize(("shape", "batch"), [((10, 0, 5), None), ((0, 4, 5), 2), (SHAPE, 0)])
def test_empty_arrays(comm, shape, batch, in_place, options):
    whole = np.zeros(shape if batch is None else (batch, *shape))
    keywords = {"batch": batch, "in_place": in_place, "options": options, "comm": comm}
    plan = wefft.Plan(shape, kinds=("none", "none", "rfft"), **keywords)
    x, y = plan.scatter_in(whole), plan.empty_out()
    assert plan.forward(x, y).shape == part(scipy.fft.rfft(whole), plan.out_box).shape
    plan.start("backward", y, x)
    assert plan.wait() is x
    assert plan.convolve(x, plan.weights(), x).shape == part(whole, plan.in_box).shape
    assert plan.convolve_with(x, pytest.fail, out=x) is x
    gathered = plan.gather_out(y)
    assert comm.rank > 0 or gathered.shape == scipy.fft.rfft(whole).shape
    halo = wefft.Halo(shape, kinds="none", width=1, periodic=True, **keywords)
    assert halo.forward(halo.empty()).size == 0


def test_an_empty_result_is_scipys():
    for whole, plan in [
        (np.zeros((10, 0, 5)), wefft.Plan((10, 0, 5), kinds=("none", "none", "rfft"))),
        (np.zeros((0, 5)), wefft.Plan(5, batch=0)),
    ]:
        found, wanted = plan.forward(whole), scipy.fft.rfft(whole)
        assert (found.shape, found.dtype) == (wanted.shape, wanted.dtype)
        assert plan.backward(found).shape == whole.shape
    assert wefft.split((10, 0, 5), (2, 1, 1), 1) == wefft.Box((5, 0, 0), (5, 0, 5))


def test_own_boxes_with_strides(comm):
    whole = field((2, *SHAPE), "complex128")
    brick = wefft.split(SHAPE, (1, 1, comm.size), comm.rank)
    interleaved = wefft.Box(brick.start, brick.count, (2, 16, 96), field_stride=1)
    out_box = wefft.split(SHAPE, (1, 1, 1), comm.rank)
    plan = wefft.Plan(SHAPE, complex, batch=2, in_box=interleaved, out_box=out_box, comm=comm)
    assert plan.empty_in().strides == (16, 32, 256, 1536)
    check(plan, whole, scipy.fft.fftn(whole, axes=(1, 2, 3)))
    assert plan.box_of("in", comm.rank) == brick
    assert plan.owner("in", (0, 0, 9)) == comm.size - 1
    assert plan.owner("out", (7, 0, 0)) is None


@pytest.mark.parametrize("dtype", ["float64", "complex64"])
def test_in_place(comm, dtype):
    whole = field(dtype=dtype)
    spectrum = (scipy.fft.fftn if "complex" in dtype else scipy.fft.rfftn)(whole)
    plan = wefft.Plan(SHAPE, dtype, in_place=True, comm=comm)
    x = plan.empty_in()
    x[...] = part(whole, plan.in_box)
    y = plan.forward(x)
    assert y.ctypes.data == x.ctypes.data
    assert_close(y, part(spectrum, plan.out_box))
    assert plan.backward(y, out=x) is x
    assert_close(x, part(whole, plan.in_box))

    # An array without room to spare must not spill over its neighbours.
    three = np.stack([part(whole, plan.in_box)] * 3)
    assert_close(plan.forward(three[1]), part(spectrum, plan.out_box))
    assert np.array_equal(three[2], three[0])
    assert_close(plan.forward(three[0], plan.empty_out()), part(spectrum, plan.out_box))


def test_products(comm):
    whole, phase = field((2, *SHAPE)), field(seed=1)
    spectrum = scipy.fft.rfftn(whole, axes=(1, 2, 3))
    plan = wefft.Plan(SHAPE, batch=2, comm=comm)
    for factor in (field(plan.out_shape), scipy.fft.rfftn(phase)):
        expected = scipy.fft.irfftn(spectrum * factor, SHAPE)
        x = part(whole, plan.in_box)
        assert plan.convolve(x, part(factor, plan.out_box), out=x) is x
        assert_close(x, part(expected, plan.in_box))
    expected = scipy.fft.rfftn(whole * phase, axes=(1, 2, 3))
    result = plan.modulate(part(spectrum, plan.out_box), part(phase, plan.in_box))
    assert_close(result, part(expected, plan.out_box))


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_wavenumbers_and_weights_broadcast(comm, dtype):
    plan = wefft.Plan(SHAPE, dtype, comm=comm)
    x, y, z = np.ix_(*(np.arange(n) / n for n in SHAPE))
    wave = part(np.sin(2 * np.pi * (2 * x - y + 3 * z)), plan.in_box).astype(dtype)
    slope = part(np.cos(2 * np.pi * (2 * x - y + 3 * z)), plan.in_box)
    for k, rate in zip(plan.wavenumbers((1, 2, 3)), (4, -1, 2), strict=True):
        assert_close(plan.convolve(wave, 1j * k), rate * np.pi * slope)
    whole = field(dtype=dtype)
    power = plan.weights() * abs(plan.forward(part(whole, plan.in_box))) ** 2
    assert comm.allreduce(power.sum()) == pytest.approx(whole.size * (whole**2).sum(), rel=1e-5)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_a_derivative_is_the_same_along_every_axis(comm, dtype):
    whole = field((64, 64, 64), dtype)
    plan = wefft.Plan(whole.shape, dtype, comm=comm)
    k = np.where(np.arange(64) == 32, 0, np.fft.fftfreq(64, 1 / 64))
    slope = np.fft.ifft(1j * k * np.fft.fft(whole))
    for axis, odd in enumerate(plan.wavenumbers(odd=True)):
        found = plan.convolve(part(whole.swapaxes(axis, 2), plan.in_box), 1j * odd)
        assert_close(found, part(slope.swapaxes(axis, 2), plan.in_box))


@pytest.mark.parametrize(("batch", "threads"), [(None, 1), (2, 2)])
def test_callback(comm, batch, threads):
    whole = field((batch, *SHAPE) if batch else SHAPE)
    plan = wefft.Plan(SHAPE, batch=batch, options={"threads": threads}, comm=comm)
    factor = field((batch or 1, *plan.out_shape))

    def multiply(tile):
        assert tile.box.count[0] == SHAPE[0]
        fields = slice(tile.first_field, tile.first_field + len(tile.data)) if batch else 0
        tile.data[...] *= part(factor[fields], tile.box)

    spectrum = scipy.fft.rfftn(whole, axes=(-3, -2, -1)) * (factor if batch else factor[0])
    result = plan.convolve_with(part(whole, plan.in_box), multiply, axis=0)
    assert_close(result, part(scipy.fft.irfftn(spectrum, SHAPE), plan.in_box))


@pytest.mark.parametrize("order", "CF")
def test_halo(comm, order):
    whole = field()
    slab = wefft.split(SHAPE, (comm.size, 1, 1), comm.rank)
    halo = wefft.Halo(SHAPE, width=(2, 1, 0), periodic=(True, False, False), in_box=slab, comm=comm)
    u = np.full(halo.box.count, 7.0, order=order)
    u[halo.inner] = part(whole, halo.interior)
    padded = np.pad(whole, [(2, 2), (0, 0), (0, 0)], "wrap")
    padded = np.pad(padded, [(0, 0), (1, 1), (0, 0)], constant_values=7)
    shifted = wefft.Box(tuple(np.add(halo.box.start, (2, 1, 0))), halo.box.count)
    assert halo.forward(u) is u
    assert np.array_equal(u, part(padded, shifted))

    plan = wefft.Plan(SHAPE, in_box=halo.interior, comm=comm)
    assert_close(plan.forward(u[halo.inner]), part(scipy.fft.rfftn(whole), plan.out_box))

    u[...] = 1
    halo.start("backward", u)
    assert halo.wait() is u
    assert comm.allreduce(u[halo.inner].sum()) == (7 + 4 * comm.size) * 6 * 10


def test_halo_of_the_output(comm):
    halo = wefft.Halo(SHAPE, "float32", width=1, side="out", batch=2, comm=comm)
    count = wefft.Plan(SHAPE, comm=comm).out_box.count
    assert (halo.empty().dtype, halo.empty()[halo.inner].shape) == (np.complex64, (2, *count))


@pytest.mark.parametrize("options", ["", "buffers=library"])
def test_gather_and_scatter(comm, options):
    whole, root = field((2, *SHAPE)), comm.size - 1
    spectrum = scipy.fft.rfftn(whole, axes=(1, 2, 3))
    plan = wefft.Plan(SHAPE, batch=2, options=options, comm=comm)
    x = plan.scatter_in(whole if comm.rank == root else None, root)
    assert np.array_equal(x, part(whole, plan.in_box))
    assert np.array_equal(plan.scatter_out(spectrum), part(spectrum, plan.out_box))
    gathered = plan.gather_out(plan.forward(x, plan.empty_out()), root), plan.gather_in(x, root)
    if comm.rank == root:
        assert_close(gathered[0], spectrum)
        assert np.array_equal(gathered[1], whole)
    else:
        assert gathered == (None, None)


def test_options_and_questions(comm, tmp_path):
    wisdom = comm.bcast(tmp_path) / "it's mine.txt"
    options = {"grid": (comm.size, 1), "transport": ["p2p"], "log": False, "wisdom": wisdom}
    options |= {"effort": "measure", "repeats": 1, "warmup": 0}
    plan = wefft.Plan(SHAPE, options=options, retune=True, comm=comm)
    assert bool(plan.ranking) == (comm.rank == 0)
    assert comm.rank > 0 or wisdom.exists()
    assert wefft.Plan(SHAPE, options=plan.options, comm=comm).options == plan.options
    assert f"forward, on rank {comm.rank}" in plan.report()
    assert plan.setup_time[0] > 0
    assert "forward" in wefft.schedule(SHAPE, ranks=4)
    assert wefft.__version__ in wefft.info()
    assert "`effort`" in wefft.option_table()
    assert (wefft.next_fast_size(97), wefft.next_fast_size(100, "dct1")) == (98, 101)
