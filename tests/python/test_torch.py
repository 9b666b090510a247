"""wefft.torch: gradients against finite differences, and against torch.fft's."""

import os
import random

import numpy as np
import pytest
import scipy.fft
import torch
import wefft
from support import SHAPE, assert_close, field, on_last, part, raises_from_last

DEVICE = os.environ.get("WEFFT_DEVICE", "cpu")
PLATFORM = "cuda" if DEVICE == "cuda" else "host"
KINDS = ["fft", "none", *(f"{wave}{n}" for wave in ("dct", "dst") for n in (1, 2, 3, 4))]
NORMS = ["backward", "forward", "ortho", "none"]

# What PyTorch says of its installation, or of its own deprecated calls, is no fault.
pytestmark = pytest.mark.filterwarnings("default")


@pytest.fixture(autouse=True, scope="module")
def device():
    if DEVICE == "cuda" and not torch.cuda.is_available():
        assert os.environ.get("WEFFT_REQUIRE_GPU") != "1"
        pytest.exit("skipped: PyTorch has no GPU", 77)


def tensor(array):
    return torch.tensor(array, device=DEVICE, requires_grad=True)


def on_host(values):
    return values.detach().cpu().numpy()


class Sum(torch.autograd.Function):
    """Over the ranks. Its adjoint is to give all ranks one value, which PyTorch does not see."""

    @staticmethod
    def forward(context, values, comm, is_copy):
        context.comm, context.is_copy = comm, is_copy
        if is_copy:
            return values.clone()
        return torch.tensor(comm.allreduce(on_host(values.resolve_conj())), device=DEVICE)

    @staticmethod
    def backward(context, gradient):
        return Sum.apply(gradient, context.comm, not context.is_copy), None, None

    @staticmethod
    def jvp(context, tangent, *_):
        return Sum.apply(tangent, context.comm, context.is_copy)


def on_whole_arrays(comm, plan, direction):
    """A run as a function of the whole array, so that gradcheck does the same on every rank."""
    boxes, shape = (plan.in_box, plan.out_box), plan.out_shape
    if direction == "backward":
        boxes, shape = boxes[::-1], plan.in_shape

    def run(whole):
        mine = Sum.apply(whole, comm, True)[(..., *boxes[0].slices)]
        mine = getattr(wefft.torch, direction)(plan, mine)
        result = mine.new_zeros((*mine.shape[: -len(shape)], *shape))
        result[(..., *boxes[1].slices)] = mine
        return Sum.apply(result, comm, False)

    return run


def check_gradients(comm, shape, dtype, is_whole=False, **keywords):
    fields = (keywords["batch"],) if keywords.get("batch") else ()
    with wefft.Plan(shape, dtype, platform=PLATFORM, comm=comm, **keywords) as plan:
        for direction, lengths, each in (
            ("forward", plan.in_shape, plan.in_type),
            ("backward", plan.out_shape, plan.out_type),
        ):
            torch.manual_seed(0)
            run, x = on_whole_arrays(comm, plan, direction), tensor(field(fields + lengths, each))
            # Runs are linear, so a long step is exact.
            settings = {
                "check_undefined_grad": is_whole,
                "eps": 0.5,
                "atol": 1e-9,
                "rtol": 1e-9,
                "fast_mode": not is_whole,
            }
            assert torch.autograd.gradcheck(run, x, check_forward_ad=True, **settings)
            assert torch.autograd.gradgradcheck(run, x, **settings | {"fast_mode": True})


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_and_norm(comm, kind, norm):
    check_gradients(comm, (4, 5), "float64", kinds=kind, norm=norm)


@pytest.mark.parametrize("shape", [(3,), (2, 2)])
@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_whole_jacobians(comm, shape, dtype):
    check_gradients(comm, shape, dtype, is_whole=True)


@pytest.mark.parametrize("seed", range(20))
def test_random_problems(comm, seed):
    chance = random.Random(seed)
    shape = [chance.randint(2, 8) for _ in range(chance.randint(2, 3))]
    keywords = {
        "kinds": [chance.choice(["fft", chance.choice(KINDS)]) for _ in shape],
        "norm": chance.choice(NORMS),
        "batch": chance.choice([None, None, 2]),
        "in_place": chance.random() < 0.3,
    }
    for name in ("points", "modes"):
        axes = zip(shape, keywords["kinds"], strict=True)
        keywords[name] = [
            0 if k == "none" else chance.choice([0, chance.randint(1, n)]) for n, k in axes
        ]
    check_gradients(comm, shape, chance.choice(["float64", "complex128"]), **keywords)


def test_a_transpose_between_strided_boxes(comm):
    rows, columns = (
        wefft.split((4, 5), grid, comm.rank) for grid in ((comm.size, 1), (1, comm.size))
    )
    columns = wefft.Box(columns.start, columns.count, (1, 6))
    check_gradients(comm, (4, 5), "complex128", kinds="none", in_box=rows, out_box=columns)


@pytest.mark.parametrize("norm", NORMS[:3])
@pytest.mark.parametrize("dtype", ["float64", "float32", "complex128", "complex64"])
def test_against_torchs_own_transforms(comm, dtype, norm):
    """The first and second derivatives of a loss that is not quadratic."""
    plan = wefft.Plan(SHAPE, dtype, norm=norm, platform=PLATFORM, comm=comm)
    whole, factor = field(dtype=dtype) / 4, tensor(field(plan.out_shape, plan.out_type, 1)).detach()
    pair = ("fftn", "ifftn") if "complex" in dtype else ("rfftn", "irfftn")
    forward, backward = (getattr(torch.fft, name) for name in pair)

    def derivatives(x, result):
        (first,) = torch.autograd.grad((result.abs() ** 4).sum(), x, create_graph=True)
        return result, first, *torch.autograd.grad((first.abs() ** 2).sum(), x)

    x = tensor(whole)
    expected = derivatives(x, backward(factor * forward(x, norm=norm), SHAPE, norm=norm))
    x, factor = tensor(part(whole, plan.in_box)), factor[plan.out_box.slices]
    actual = derivatives(x, wefft.torch.backward(plan, factor * wefft.torch.forward(plan, x)))
    for ours, theirs in zip(actual, expected, strict=True):
        assert ours.dtype == theirs.dtype
        assert_close(on_host(ours), part(on_host(theirs), plan.in_box))


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("options", ["", "buffers=library"])
def test_the_input_stays_whatever_the_plans_memory(comm, options, in_place):
    whole = field(dtype="complex128")
    keywords = {"in_place": in_place, "options": options, "platform": PLATFORM}
    plan = wefft.Plan(SHAPE, whole.dtype, norm="ortho", comm=comm, **keywords)
    x = tensor(part(whole, plan.in_box))
    y = wefft.torch.forward(plan, x)
    (y.abs() ** 2).sum().backward()
    assert np.array_equal(on_host(x), part(whole, plan.in_box))
    assert_close(on_host(y), part(scipy.fft.fftn(whole, norm="ortho"), plan.out_box))
    assert_close(on_host(x.grad), 2 * part(whole, plan.in_box))
    for bad, cause in ((x[0], "wrong shape"), (x.real, "wrong type"), (whole, "no tensor")):
        with raises_from_last(comm, cause):
            wefft.torch.forward(plan, on_last(comm, bad, x))


def test_functional_gradients():
    plan, x = wefft.Plan(SHAPE, norm="ortho", platform=PLATFORM), tensor(field()).detach()
    weights = plan.weights(like=x)
    energy = torch.func.grad(lambda u: (weights * wefft.torch.forward(plan, u).abs() ** 2).sum())
    assert_close(on_host(energy(x)), 2 * field())
    assert_close(on_host(energy(x)), 2 * field())


def test_only_plans_are_taken():
    with pytest.raises(wefft.InvalidError, match=r"no wefft\.Plan"):
        wefft.torch.forward(wefft.Halo(SHAPE, width=1), tensor(field()))


def test_tensors_in_wefft_fft():
    x = tensor(field(dtype="complex64"))
    with pytest.raises(wefft.InvalidError, match=r"use wefft\.torch"):
        wefft.fft.fft(x)
    x = x.detach()
    for given in (x, x.conj(), x.permute(2, 0, 1), x.conj().imag, x.real.bfloat16(), x.real > 0):
        result = wefft.fft.fftn(given, (4, 12))
        assert (type(result), result.device) == (torch.Tensor, x.device)
        values = given.resolve_conj().resolve_neg().to(result.dtype)
        assert_close(on_host(result), scipy.fft.fftn(on_host(values), (4, 12)))


def test_the_backend_gives_scipys_type_for_a_tensor_on_the_host():
    x = torch.tensor(field())
    expected = scipy.fft.rfft(x)
    with scipy.fft.set_backend(wefft.fft, only=True):
        results = [scipy.fft.rfft(x), scipy.fft.rfft(x=x)]
    for result in results:
        assert type(result) is type(expected)
        assert_close(np.asarray(result), np.asarray(expected))


def test_autograd_learns_that_a_saved_tensor_was_overwritten():
    x, saved = tensor(field()), tensor(field(seed=1)).detach()
    loss = (x * saved).sum()
    wefft.fft.dctn(saved, overwrite_x=True)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_first_gradient_in_inference_mode_spoils_no_later_one(comm):
    plan = wefft.Plan(SHAPE, platform=PLATFORM, comm=comm)
    x = tensor(part(field().real, plan.in_box))

    def energy():
        return (wefft.torch.forward(plan, x).abs() ** 2).sum()

    first = energy()
    with torch.inference_mode():
        expected = on_host(torch.autograd.grad(first, x)[0])
    (gradient,) = torch.autograd.grad(energy(), x, create_graph=True)
    (second,) = torch.autograd.grad((gradient * x.detach()).sum(), x)
    assert_close(on_host(second), expected)  # the energy is quadratic
