"""The usual way to fit a loss log: pandas, then SciPy's curve_fit of one law, from a good start, with no warm-up."""

import sys

import pandas as pd
from scipy.optimize import curve_fit

log = pd.read_csv(sys.argv[1]).dropna()
t, loss = log["step"].to_numpy(float), log["loss"].to_numpy()
(floor, scale, exponent), _ = curve_fit(lambda t, f, c, p: f + c * t**p, t, loss, p0=(0, loss[0], -1), sigma=loss)
print(f'{{"exponent": {exponent}, "floor": {floor}}}')
