"""The methods of `scipy.optimize.minimize`."""

from ..subject import Subject

_WITHOUT_GRADIENTS = ("nelder-mead", "powell", "cobyla", "cobyqa")
_WITH_HESSIANS = ("newton-cg", "dogleg", "trust-ncg", "trust-krylov", "trust-exact", "trust-constr")


def scipy(method, options=None, **fields):
    """A subject from a method of `minimize`: its name, or a function. `options` is a dict, or `hyper -> dict`."""
    from scipy.optimize import minimize

    kind = method.lower() if isinstance(method, str) else None
    fields.setdefault("name", f"scipy-{kind}" if kind else getattr(method, "__name__", None))

    def solve(x0, f, _known, hyper):
        return minimize(
            f.value,
            x0,
            method=method,
            jac=None if kind in _WITHOUT_GRADIENTS else f.gradient,
            hess=f.hessian if kind in _WITH_HESSIANS else None,
            options=options(hyper) if callable(options) else options,
        )

    return Subject(solve=solve, **fields)
