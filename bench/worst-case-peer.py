"""One worst case in PEPit: worst-case-peer.py CASE SOLVER [SECONDS]. Prints its value and the time from model to answer."""
import json
import sys
import time

from PEPit import PEP
from PEPit.functions import ConvexFunction, SmoothConvexFunction, SmoothStronglyConvexFunction
from PEPit.primitive_steps import proximal_step

case, solver = json.loads(sys.argv[1]), sys.argv[2]
limit = {"SCS": "time_limit_secs", "CLARABEL": "time_limit"}[solver]
options = {limit: float(sys.argv[3])} if len(sys.argv) > 3 else {}


def worst_case(steps):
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
    for t in range(steps):
        y = x + case["hyper"].get("momentum", 0 if case["subject"] == "gd" else max(t - 1, 0) / (t + 2)) * (x - previous)
        previous, x = x, y - step * f.gradient(y if case["lookAhead"] else x)
        if h:
            x, _, _ = proximal_step(x, h, step)
    problem.set_performance_metric(objective(x) - objective(minimizer))
    return problem.solve(solver=solver, verbose=0, **options)


worst_case(1)  # PEPit imports CVXPY and the solver on first use.
wall, cpu = time.perf_counter(), time.process_time()
value = worst_case(case["steps"])
print(json.dumps({"value": value, "wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}))
