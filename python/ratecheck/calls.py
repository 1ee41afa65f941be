"""One method for each call of the protocol, which hands it on to the user's code."""

import functools
from collections.abc import Mapping

from .instance import Instance, require_in_place, tensors_of
from .iterates import Callbacks, Iterates
from .oracle import Line, Oracle, Questions
from .runs import run
from .state import decode_state, encode_state
from .subject import InputError, Known, Values, lenient, member, takes_callback
from .wire import as_vector, encode_number


def _hyper(owner):
    return Values.from_json(owner.get("hyper", {}))


class Calls:
    def __init__(self, subjects, ask, explain):
        self._subjects, self._ask, self._explain = subjects, ask, explain
        self._instances = {}
        self._functions = {}

    def _code(self, request, *names):
        key = request["subject"]
        if key not in self._functions:
            self._functions[key] = lenient(self._subjects[key][request["call"]], *names)
        return self._functions[key]

    def _on_tensors(self, request):
        shapes = [tuple(shape) for shape in request["shapes"]]
        return self._code(request, "hyper", "sizes", "shapes")(_hyper(request), request["sizes"], shapes)

    def _on_problem(self, request, f):
        known = Known.from_json(request["known"])
        return self._code(request, "x0", "f", "known", "hyper")(request["x0"], f, known, _hyper(request))

    def _keep(self, request, function, *names, code=None):
        if not callable(function):
            wanted = "an object with a step method" if request["call"] == "create" else "a function"
            raise InputError(f"{request['call']} must return {wanted}")
        self._instances[request["instance"]] = Instance(code, lenient(function, *names))

    def create(self, request):
        rule = self._on_tensors(request)
        self._keep(request, member(rule, "step") or rule, "x", "g", "learningRate", "f", "tensors", code=rule)
        return {"has": [name for name in ("output", "save", "load") if callable(member(rule, name))]}

    def step(self, request):
        instance = self._instances[request["instance"]]
        x, g = instance.point(request), instance.gradient(request)
        tensors = tensors_of(request.get("tensors"))
        questions = Questions(self._ask)
        f = Oracle(questions, 0, request["f"]["has"])
        returned = instance.function(x, g, float(request["learningRate"]), f, tensors)
        questions.finish()
        if returned is not None:
            require_in_place(returned, x, request["x"])
        return instance.with_changed_gradient({"x": x})

    def run(self, request):
        return run(self._instances[request["instance"]], request, self._ask, self._explain)

    def output(self, request):
        instance = self._instances[request["instance"]]
        return {"x": as_vector(member(instance.code, "output")(instance.point(request)))}

    def save(self, request):
        return {"state": encode_state(member(self._instances[request["instance"]].code, "save")())}

    def load(self, request):
        member(self._instances[request["instance"]].code, "load")(decode_state(request["state"]))

    def method(self, request):
        method, has = self._subjects[request["subject"]]["method"], request["f"]["has"]

        def loop(f, callback):
            code = lenient(functools.partial(method, callback=callback), "x0", "f", "known", "hyper")
            return code(request["x0"], f, Known.from_json(request["known"]), _hyper(request))

        if takes_callback(method):
            self._instances[request["instance"]] = Callbacks(self._ask, has, loop)
        else:
            self._instances[request["instance"]] = Iterates(self._ask, has, lambda f: self._on_problem(request, f))

    def next(self, request):
        iterates = self._instances[request["instance"]]
        return iterates.onward() if request.get("onward") else iterates.next()

    def solve(self, request):
        solution = self._on_problem(request, Oracle(Questions(self._ask), 0, request["f"]["has"]))
        if not isinstance(solution, Mapping):
            return {"x": as_vector(solution)}
        converged = solution.get("converged", solution.get("success"))
        return {"x": as_vector(solution.get("x")), **({} if converged is None else {"converged": bool(converged)})}

    def schedule(self, request):
        schedule = self._code(request, "hyper")(_hyper(request))
        self._keep(request, schedule, "t", "metric", code=schedule)
        return {"has": [name for name in ("save", "load", "rebuild") if callable(member(schedule, name))]}

    def rebuild(self, request):
        member(self._instances[request["instance"]].code, "rebuild")(decode_state(request["state"]))

    def rate(self, request):
        metric = float(request["metric"]) if "metric" in request else None
        return {"learningRate": encode_number(self._instances[request["instance"]].function(request["t"], metric))}

    def transform(self, request):
        self._keep(request, self._on_tensors(request), "g")

    def apply(self, request):
        instance = self._instances[request["instance"]]
        transformed = as_vector(instance.function(instance.gradient(request)))
        return instance.with_changed_gradient({"transformed": transformed})

    def lineSearch(self, request):
        self._keep(request, self._code(request, "hyper")(_hyper(request)), "phi")

    def search(self, request):
        return {"step": encode_number(self._instances[request["instance"]].function(Line(self._ask)))}

    def _of_problem(self, request):
        problem = self._subjects[request["subject"]]["problems"][request["problem"]]
        return problem[request["call"]](request["x"])

    def value(self, request):
        return {"value": encode_number(self._of_problem(request))}

    def gradient(self, request):
        return {"g": as_vector(self._of_problem(request))}
