"""PyTorch's optimizers."""

import inspect
import json

import numpy as np

from ..subject import Hinted, Subject, Values
from .generators import Generators
from .tensors import dtype_of, split

SUPPORTS = ("schedule", "groups", "missingGradients")


def load_torch():
    """The first optimizer imports much of PyTorch, which belongs to starting up and not to a step."""
    import torch

    torch.optim.SGD([torch.zeros(1)])
    return torch


def pytorch(make, *, closure=False, **fields):
    """A subject from `make(params, hyper)`, which returns a `torch.optim.Optimizer`.

    With `closure=True`, or if `step` requires one, it is given a closure that evaluates the batch again.
    """
    torch = load_torch()
    dtype = getattr(torch, dtype_of(fields), None)
    by_default = "supports" not in fields
    fields.setdefault("supports", list(SUPPORTS))
    fields.setdefault("framework", "pytorch")
    modes = []

    def create(hyper, sizes, shapes):
        rule = _Rule(torch, make, dtype, closure, hyper, sizes, shapes)
        if not modes:
            rule.generators.take()
            params = [torch.nn.Parameter(torch.ones(shape, dtype=dtype)) for shape in shapes]
            modes.append(_has_modes(make(params, hyper)))
        step = _naming_defaults(rule.step) if by_default else rule.step
        return {"step": step, "save": rule.save, "load": rule.load, "output": modes[0] and rule.output}

    return Subject(create=create, **fields)


def _naming_defaults(step):
    """Code that raises under an option which its author never listed is told where the option came from."""

    def hinted(x, g, rate, f, tensors):
        try:
            step(x, g, rate, f, tensors)
        except Exception as error:
            if any(tensor.missing for tensor in tensors or []):
                option, given = "missingGradients", "a parameter's grad was None. Skip those with `if p.grad is None`"
            elif any(tensor.hyper for tensor in tensors or []):
                option, given = "groups", "`params` was a list of parameter groups. Accept those"
            else:
                raise
            rest = json.dumps([other for other in SUPPORTS if other != option])
            raise Hinted(
                f"The PyTorch adapter exercises {option} by default, so {given}, or turn it off with supports={rest}."
            ) from error

    return hinted


def _has_modes(optimizer):
    return hasattr(optimizer, "train") and hasattr(optimizer, "eval")


class _Buffer:
    """One flat tensor, of which the optimizer's tensors are views, so a step costs one copy each way."""

    def __init__(self, torch, dtype, sizes, shapes):
        self._torch = torch
        if dtype is torch.bfloat16:  # NumPy has no such type.
            self._flat, self._array = torch.zeros(sum(sizes), dtype=dtype), None
            self.views = [view.detach() for view in split(self._flat, sizes, shapes)]
        else:
            self._array = np.zeros(sum(sizes), str(dtype).removeprefix("torch."))
            self.views = [torch.from_numpy(view) for view in split(self._array, sizes, shapes)]

    def set(self, values):
        if self._array is None:
            self._flat.copy_(self._torch.from_numpy(values))
        else:
            self._array[:] = values

    def get(self):
        return self._flat.double().numpy() if self._array is None else self._array


class _Rule:
    def __init__(self, torch, make, dtype, closure, hyper, sizes, shapes):
        self._torch, self._make, self._closure, self._hyper = torch, make, closure, hyper
        self._new_buffer = lambda: _Buffer(torch, dtype, sizes, shapes)
        self._x, self._g, self._given = self._new_buffer(), None, None
        self._params = [torch.nn.Parameter(view) for view in self._x.views]
        self._addresses = [param.data_ptr() for param in self._params]
        # The optimizer is made at the first step, when the starting point and the groups are known.
        self._optimizer = self._saved = None
        self.generators = Generators(torch)

    def _build(self, tensors):
        owns = [tensor.hyper for tensor in tensors or []]
        self._grouped = any(owns)
        if self._grouped:
            groups = [{"params": [param], **self._settings_of(param, own)} for param, own in zip(self._params, owns)]
            self._rates = [own.get("learningRate", self._hyper.get("learningRate")) for own in owns]
        else:
            groups, self._rates = list(self._params), [self._hyper.get("learningRate")]
        self._optimizer = self._make(groups, self._hyper)
        self._scales = [self._scale_of(k, group, owns) for k, group in enumerate(self._optimizer.param_groups)]
        parameter = inspect.signature(self._optimizer.step).parameters.get("closure")
        self._closure |= parameter is not None and parameter.default is parameter.empty
        if self._saved:
            self.load(self._saved)
        if _has_modes(self._optimizer):
            self._optimizer.train()

    def _settings_of(self, param, own):
        """A group's settings under the optimizer's own names, read from one that is made with them."""
        if not own:
            return {}
        group = self._make([param.detach().clone().requires_grad_()], Values(self._hyper, **own)).param_groups[0]
        return {key: value for key, value in group.items() if key != "params"}

    def _scale_of(self, k, group, owns):
        """The rate that `make` gives a group, as a multiple of the one asked for. None if the group has no rate."""
        asked = self._rates[k if self._grouped else 0]
        if not asked:  # A rate of 0 hides the multiple, so `make` is asked again, for a rate that any optimizer takes.
            asked, params = 2.0**-10, [param.detach().clone().requires_grad_() for param in self._params]
            hyper = Values(self._hyper, **{**(owns[k] if self._grouped else {}), "learningRate": asked})
            group = self._make(params, hyper).param_groups[0 if self._grouped else k]
        return None if group.get("lr") is None else float(group["lr"]) / asked

    def _set_rates(self, rate, tensors):
        """Sets the rates as a scheduler does: each group's own rate is scaled, and a tensor is filled in place."""
        rates = [tensor.hyper.get("learningRate", rate) for tensor in tensors] if self._grouped else [rate]
        if rates == self._rates:
            return
        for k, (group, scale) in enumerate(zip(self._optimizer.param_groups, self._scales)):
            own = k if self._grouped else 0
            if scale is None or rates[own] == self._rates[own]:
                continue
            if isinstance(group["lr"], self._torch.Tensor):
                group["lr"].fill_(scale * rates[own])
            else:
                group["lr"] = scale * rates[own]
        self._rates = rates

    def _hand_over(self, g, tensors):
        if g is not self._given:  # Gradients share their memory only when ratecheck's do, so that aliasing shows as such.
            self._g, self._given = self._new_buffer(), g
        self._g.set(g)
        for k, (param, view) in enumerate(zip(self._params, self._g.views)):
            grad = None if tensors and tensors[k].missing else view
            if param.grad is not grad:
                param.grad = grad

    def _point(self):
        for param, view, address in zip(self._params, self._x.views, self._addresses):
            if param.data_ptr() != address:  # `p.data = ...` has moved it out of the buffer.
                param.data = view.copy_(param.data)
        return self._x.get()

    def step(self, x, g, rate, f, tensors):
        self._x.set(x)
        self.generators.take()
        if self._optimizer is not None:
            return self._step(x, g, rate, f, tensors)
        self.generators.seed(0)
        unused = self.generators.state()
        self._build(tensors)
        self._step(x, g, rate, f, tensors)
        if not self._saved:
            self.generators.reseed_if_used(unused, f)

    def _step(self, x, g, rate, f, tensors):
        self._set_rates(rate, tensors)
        self._hand_over(g, tensors)
        if self._closure:
            self._step_with_closure(g, f, tensors)
        else:
            given = self._g.get().tobytes()
            self._optimizer.step()
            if self._g.get().tobytes() != given:
                g[:] = self._g.get()
        x[:] = self._point()

    def _step_with_closure(self, g, f, tensors):
        start = self._point().copy()

        def closure():
            y = self._point()
            self._hand_over(g if (y == start).all() else f.gradient(y), tensors)
            return self._torch.tensor(f.value(y))

        self._optimizer.step(closure)

    def output(self, x):
        """A schedule-free optimizer holds the point to score in its evaluation mode."""
        self._x.set(x)
        self.generators.take()
        self._optimizer.eval()
        point = self._point().copy()
        self._optimizer.train()
        self._point()
        return point

    def save(self):
        if self._optimizer is None:
            return self._saved
        self.generators.take()
        return self._optimizer.state_dict(), self._rates, self.generators.state()

    def load(self, state):
        self._saved = state
        if self._optimizer is not None and state:
            self._optimizer.load_state_dict(state[0])
            self._rates = state[1]
            if state[2:]:  # A checkpoint from version 0.1 has no generators.
                self.generators.take()
                self.generators.restore(state[2])
