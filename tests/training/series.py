"""Generated series for the tests and the benchmark of fitting."""

import numpy as np
from scipy.signal import lfilter


def two_sines(count):
    steps = np.arange(count)
    return np.sin(2 * np.pi * steps / 20) + 0.5 * np.sin(2 * np.pi * steps / 7.3)


def noisy(count, seed=0):
    """An ARMA(1,1) process around 100."""
    return 100 + 10 * lfilter([1, 0.3], [1, -0.8], np.random.default_rng(seed).normal(size=count))
