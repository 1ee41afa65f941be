"""One worst case in PEPit: splitting-peer.py METHOD STEPS SOLVER [SECONDS]. Prints its value and its time."""

import json
import sys
import time

from PEPit import PEP
from PEPit.functions import ConvexFunction, ConvexIndicatorFunction, SmoothConvexFunction
from PEPit.operators import LipschitzOperator, MonotoneOperator
from PEPit.primitive_steps import linear_optimization_step, proximal_step


def halpern(problem: PEP, steps: int) -> None:
    operator = problem.declare_function(LipschitzOperator, L=1)
    solution, _, _ = operator.fixed_point()
    x = start = problem.set_initial_point()
    problem.set_initial_condition((start - solution) ** 2 <= 1)
    for t in range(steps):
        x = start / (t + 2) + (1 - 1 / (t + 2)) * operator.gradient(x)
    problem.set_performance_metric((x - operator.gradient(x)) ** 2)


def monotone_proximal_point(problem: PEP, steps: int) -> None:
    operator = problem.declare_function(MonotoneOperator)
    x = problem.set_initial_point()
    problem.set_initial_condition((x - operator.stationary_point()) ** 2 <= 1)
    for _ in range(steps):
        x, residual, _ = proximal_step(x, operator, 1)
    problem.set_performance_metric(residual**2)


def convex_proximal_point(problem: PEP, steps: int) -> None:
    f = problem.declare_function(ConvexFunction)
    solution = f.stationary_point()
    x = problem.set_initial_point()
    problem.set_initial_condition((x - solution) ** 2 <= 1)
    for _ in range(steps):
        x, _, value = proximal_step(x, f, 1)
    problem.set_performance_metric(value - f(solution))


def douglas_rachford(problem: PEP, steps: int) -> None:
    f = problem.declare_function(SmoothConvexFunction, L=1)
    h = problem.declare_function(ConvexFunction)
    whole = f + h
    solution = whole.stationary_point()
    w = problem.set_initial_point()
    for t in range(steps):
        p, _, _ = proximal_step(w, f, 1)
        if t == 0:
            problem.set_initial_condition((p - solution) ** 2 <= 1)
        x, _, value = proximal_step(2 * p - w, h, 1)
        w = w + x - p
    problem.set_performance_metric(f(x) + value - whole(solution))


def frank_wolfe(problem: PEP, steps: int) -> None:
    f = problem.declare_function(SmoothConvexFunction, L=1)
    domain = problem.declare_function(ConvexIndicatorFunction, D=1)
    solution = (f + domain).stationary_point()
    x = problem.set_initial_point()
    domain(x)
    for t in range(steps):
        vertex, _, _ = linear_optimization_step(f.gradient(x), domain)
        x = x + 2 / (t + 2) * (vertex - x)
    problem.set_performance_metric(f(x) - f(solution))


METHODS = [halpern, monotone_proximal_point, convex_proximal_point, douglas_rachford, frank_wolfe]


def worst_case(name: str, steps: int, solver: str, seconds: list[str]) -> float:
    limit = {"SCS": "time_limit_secs", "CLARABEL": "time_limit"}[solver]
    problem = PEP()
    next(method for method in METHODS if method.__name__ == name)(problem, steps)
    options = {limit: float(seconds[0])} if seconds else {}
    return float(problem.solve(solver=solver, verbose=0, **options))


def main() -> None:
    name, steps, solver, *seconds = sys.argv[1:]
    worst_case(name, 1, solver, seconds)  # PEPit imports CVXPY and the solver on first use.
    wall, cpu = time.perf_counter(), time.process_time()
    value = worst_case(name, int(steps), solver, seconds)
    print(json.dumps({"value": value, "wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}))


main()
