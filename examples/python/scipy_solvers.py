"""SciPy's solvers: `ratecheck check examples/python/scipy_solvers.py`."""

import ratecheck

subjects = [
    ratecheck.scipy("BFGS", like="bfgs"),
    ratecheck.scipy("L-BFGS-B", like="lbfgs"),
    ratecheck.scipy("CG", like="cg"),
    ratecheck.scipy("Nelder-Mead", like="nelder-mead"),
]
