"""A plan's runs as differentiable operations of PyTorch.

A run is linear, and its adjoint is the opposite run between two diagonal weightings. So a gradient
is collective too, and can be differentiated again.
"""

import importlib
import math
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._ends import END_POINTS
from ._errors import InvalidError
from ._plan import Plan
from ._problem import KINDS, NORMS

__all__ = ["backward", "forward"]

_torch: Any = importlib.import_module("torch")

_END_WEIGHTS = (0.5, 2.0)  # by side


def _kinds(plan: Plan) -> list[str]:
    problem = plan._problem
    return [KINDS[number - 1] for number in problem.kind] or ["fft"] * problem.ndim


def _period(kind: str, length: int) -> int:
    """The factor by which an unscaled round trip multiplies."""
    if kind[:3] in ("dct", "dst"):
        return 2 * (length + {"dct1": -1, "dst1": 1}.get(kind, 0))
    return 1 if kind == "none" else length


def _end_weights(plan: Plan, side: int) -> Iterator[NDArray[Any]]:
    """One for each axis that has any, over this rank's box. Orthogonal kinds have none."""
    problem, box = plan._problem, plan._boxes[side]
    for axis, kind in enumerate(_kinds(plan)):
        ends = [end % problem.shape[axis] for end in END_POINTS[side].get(kind, ())]
        if ends and NORMS[problem.norm] != "ortho":
            indices = box.start[axis] + np.arange(box.count[axis])
            weights = np.where(np.isin(indices, ends), _END_WEIGHTS[side], 1)
            yield weights.reshape(-1, *[1] * (problem.ndim - 1 - axis))


def _factors(plan: Plan, side: int) -> list[NDArray[Any]]:
    """Forward's adjoint is the output's factors, a backward run, and the input's factors."""
    factors = list(_end_weights(plan, side))
    if side == 1:
        count = math.prod(map(_period, _kinds(plan), plan._problem.shape))
        scale = {"backward": count, "forward": 1 / count}.get(NORMS[plan._problem.norm], 1)
        factors.append(scale / plan._weights().astype(np.float64))
    return [factor for factor in factors if (factor != 1).any()]


_weights: weakref.WeakKeyDictionary[Plan, dict[object, list[Any]]] = weakref.WeakKeyDictionary()


def _weighted(tensor: Any, plan: Plan, side: int, *, divides: bool) -> Any:
    known, key = _weights.setdefault(plan, {}), (side, divides)
    if key not in known:
        factors = (1 / each if divides else each for each in _factors(plan, side))
        with _torch.inference_mode(False):  # autograd cannot save that mode's tensors
            known[key] = [
                _torch.as_tensor(each.astype(plan._real)).to(tensor.device) for each in factors
            ]
    return math.prod(known[key], start=tensor)


def _run(plan: Plan, is_backward: bool, tensor: Any) -> Any:
    """Leaves the tensor as it is, whatever the plan's use of memory."""
    source, out, fault = None, None, None
    if plan._has_library_buffers:
        source = plan._empty(is_backward, _torch)
        out = None if plan._is_in_place else plan._empty(not is_backward, _torch)
    if not isinstance(tensor, _torch.Tensor):
        fault = InvalidError(f"the input is a {type(tensor).__name__}, and no tensor of PyTorch's")
    elif source is not None and (source.shape, source.dtype) == (tensor.shape, tensor.dtype):
        tensor = source.copy_(tensor)
    else:
        tensor = tensor.detach().clone() if plan._is_in_place else tensor.detach()
    return plan._run(is_backward, tensor, out, fault)


class _Run(_torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(tensor: Any, plan: Plan, is_backward: bool) -> Any:
        return _run(plan, is_backward, tensor)

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, Plan, bool], output: Any) -> None:
        _, context.plan, context.is_backward = inputs

    @staticmethod
    def backward(context: Any, gradient: Any) -> tuple[Any, None, None]:
        plan, is_backward = context.plan, context.is_backward
        gradient = _weighted(gradient, plan, int(not is_backward), divides=is_backward)
        gradient = _Run.apply(gradient, plan, not is_backward)
        return _weighted(gradient, plan, int(is_backward), divides=is_backward), None, None

    @staticmethod
    def jvp(context: Any, tangent: Any, *_: object) -> Any:
        return _Run.apply(tangent, context.plan, context.is_backward)


def _checked(plan: object) -> Plan:
    if not isinstance(plan, Plan):
        raise InvalidError(f"the plan is {plan!r}, which is no wefft.Plan")
    return plan


def forward(plan: Plan, x: Any) -> Any:
    """Collective, as is its gradient. plan.forward(x), in a new tensor that autograd follows."""
    return _Run.apply(x, _checked(plan), False)


def backward(plan: Plan, y: Any) -> Any:
    """Collective, as is its gradient. The same for plan.backward(y)."""
    return _Run.apply(y, _checked(plan), True)
