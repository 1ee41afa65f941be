"""Subjects as users declare them, and as the protocol describes them."""

import functools
import inspect
import json
import weakref
from collections.abc import Mapping

import numpy as np

SHAPES = ("method", "create", "solve", "schedule", "transform", "lineSearch")

# JSON writes 0.0 as 0, and libraries refuse an int for these. Any other whole number stays an int.
_REALS = {"learningRate", "momentum", "rho", "beta1", "beta2", "epsilon", "weightDecay", "rateDecay", "dampening"}
_REALS |= {"initialAccumulator", "minRate", "factor", "power", "maxNorm", "c1", "c2"}
_REALS |= {"L", "mu", "lipschitz", "radius", "noise", "diameter", "beta", "optimum"}
_RATE_NAMES = ("learning_rate", "lr", "rate", "step_size")


class InputError(Exception):
    """Nothing could be checked, for the reason given."""


class Hinted(Exception):
    """A likely reason for the subject's own exception, which is its `__cause__`."""


class Subject(dict):
    """The code under test, with the same fields as in JavaScript. A plain dict serves too."""

    def __repr__(self):
        return f"<subject {self.get('name')}>"


class Values(dict):
    """`hyper` or `known`, read as `hyper.beta1` or `hyper["beta1"]`."""

    def __init__(self, *arguments, **values):
        super().__init__(*arguments, **values)
        self.__dict__ = self  # A step reads many settings, and `__getattr__` is ten times slower.

    def __reduce__(self):
        return type(self), (dict(self),)

    @classmethod
    def from_json(cls, values):
        return cls(values, **{key: float(values[key]) for key in _REALS & values.keys() if type(values[key]) is int})

    def __getattr__(self, key):
        raise AttributeError(self._absent(key))

    def __missing__(self, key):
        raise KeyError(self._absent(key))

    def _absent(self, key):
        return f"{key} was not given, only {', '.join(self) or 'nothing'}. Set it in the subject's hyper or supports."


class Known(Values):
    """The constants that the class of problems grants."""

    def _absent(self, key):
        advice = 'A claim gives it with "grants": ["optimum"]' if key == "optimum" else "This class does not grant it"
        return f"known has no {key}, only {', '.join(self) or 'nothing'}. {advice}."


def member(owner, name):
    """A field of a dict, or an attribute of anything else."""
    return owner.get(name) if isinstance(owner, Mapping) else getattr(owner, name, None)


_METHOD_SIGNATURES = weakref.WeakKeyDictionary()


def _signature(function):
    """Every run makes a new instance, and reading its `step` anew costs as much as many steps."""
    if not (inspect.ismethod(function) and inspect.isfunction(function.__func__)):
        return inspect.signature(function)
    if function.__func__ not in _METHOD_SIGNATURES:
        _METHOD_SIGNATURES[function.__func__] = inspect.signature(function)
    return _METHOD_SIGNATURES[function.__func__]


def takes_callback(method):
    """Whether it has a parameter `callback`. This is asked at each run, and a plain function's answer is remembered."""
    return (_needs_callback if inspect.isfunction(method) else _needs_callback.__wrapped__)(method)


@functools.lru_cache(64)
def _needs_callback(method):
    if inspect.isgeneratorfunction(method):
        return False
    try:
        return "callback" in _signature(method).parameters
    except ValueError:
        return False


def _is_named(parameter, name):
    """Whether a parameter has the protocol's name, or one that Python code usually gives to the rate."""
    return parameter.name == name or (name == "learningRate" and parameter.name in _RATE_NAMES)


def lenient(function, *names):
    """Lets `function` leave out the last of the arguments `names`, as a JavaScript function may.

    A parameter with a default of its own, as in `lambda hyper, kind=kind: ...`, keeps it.
    """
    try:
        parameters = _signature(function).parameters.values()
    except ValueError:
        return function
    count = 0
    for parameter, name in zip(parameters, names):
        if parameter.kind is parameter.VAR_POSITIONAL:
            return function
        wanted = parameter.default is parameter.empty or parameter.default is None or _is_named(parameter, name)
        if not wanted or parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD):
            break
        count += 1
    return lambda *arguments: function(*arguments[:count])


def listed(subjects):
    subjects = [subjects] if isinstance(subjects, Mapping) else subjects
    if not isinstance(subjects, (list, tuple)) or not all(isinstance(subject, Mapping) for subject in subjects):
        raise InputError(f"expected a ratecheck.Subject, a dict, or a list of them, but got {subjects!r:.80}")
    if not subjects:
        raise InputError("the list of subjects is empty")
    return list(subjects)


def declared_in(module):
    """The file's `subjects` or `subject`, or else every Subject at its top level."""
    names = vars(module)
    for name in ("subjects", "subject"):
        if name in names:
            return listed(names[name])
    found = {id(value): value for value in names.values() if isinstance(value, Subject)}
    if not found:
        raise InputError("the file declares no subject. Write: subject = ratecheck.Subject(name=..., like=..., ...)")
    return list(found.values())


def _plain(value):
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, (set, frozenset)):
        return sorted(value)
    raise TypeError(f"a {type(value).__name__} is not data")


def describe(subject, served):
    """The subject as data, for the answer to "hello". It, and any that it is like, join the list `served`."""
    fields = {key: value for key, value in subject.items() if value is not None}
    identity = {"id": len(served), "name": str(fields.get("name", ""))}
    served.append(subject)
    shapes = [shape for shape in (*SHAPES, "equations") if shape in fields]
    if len(shapes) != 1 or not (shapes == ["equations"] or callable(fields.pop(shapes[0]))):
        found = " and ".join(shapes) or "none"
        return {**identity, "error": f"a subject has equations or one function among {', '.join(SHAPES)}, but this has {found}."}
    if isinstance(fields.get("like"), Mapping):
        fields["like"] = describe(fields["like"], served)
    for key, value in fields.items():
        try:
            if key == "problems":
                value = [{part: callable(item) or item for part, item in dict(one).items()} for one in value]
            fields[key] = json.loads(json.dumps(value, default=_plain, allow_nan=False))
        except (TypeError, ValueError) as error:
            return {**identity, "error": f"{key}: {error}."}
    return {**fields, **identity, "shape": shapes[0]}
