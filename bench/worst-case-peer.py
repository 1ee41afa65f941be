"""One worst case in PEPit. Takes a JSON case and a solver; prints the value and the seconds from model to answer."""
import json
import sys
import time

import cvxpy  # noqa: F401  PEPit would import it inside the timed part.
from PEPit import PEP
from PEPit.functions import ConvexFunction, SmoothConvexFunction, SmoothStronglyConvexFunction
from PEPit.primitive_steps import proximal_step

case, solver = json.loads(sys.argv[1]), sys.argv[2]
limits = {"time_limit": float(sys.argv[3])} if len(sys.argv) > 3 else {}
started = time.perf_counter(), time.process_time()

problem = PEP()
if case.get("mu"):
    f = problem.declare_function(SmoothStronglyConvexFunction, L=1, mu=case["mu"])
else:
    f = problem.declare_function(SmoothConvexFunction, L=1)
h = problem.declare_function(ConvexFunction) if case["class"].startswith("composite") else None
objective = f + h if h else f
minimizer = objective.stationary_point()
x = previous = problem.set_initial_point()
problem.set_initial_condition((x - minimizer) ** 2 <= 1)

step = case["hyper"]["learningRate"]
for t in range(case["steps"]):
    y = x + case["hyper"].get("momentum", max(t - 1, 0) / (t + 2)) * (x - previous)
    previous, x = x, y - step * f.gradient(y if case["lookAhead"] else x)
    if h:
        x, _, _ = proximal_step(x, h, step)

problem.set_performance_metric(objective(x) - objective(minimizer))
value = problem.solve(solver=solver, verbose=0, **limits)
print(json.dumps({"value": value, "wall": time.perf_counter() - started[0], "cpu": time.process_time() - started[1]}))
