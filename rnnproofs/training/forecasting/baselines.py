"""What a network has to beat, and the cycle that a series shows by itself."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from rnnproofs.networks import Floats
from rnnproofs.networks.gaps import interpolated

Integers = NDArray[np.int64]

_MOST_LAGS = 40
_CHUNK = 20_000


@dataclass(frozen=True, eq=False)
class Autoregression:
    """A linear prediction from a constant and the last `order` rows, newest first.

    `noise` is its mean squared error on the rows that it was fitted to.
    """

    order: int
    coefficients: Floats
    noise: float

    @classmethod
    def fit(cls, rows: Floats) -> Self:
        """Least squares, at the order that Akaike's corrected criterion prefers. NaN is a gap."""
        count, width = rows.shape
        most = max(1, min(int(10 * np.log10(count)), count // (4 * width), _MOST_LAGS // width))
        filled, size = interpolated(rows), 1 + most * width
        origins = np.arange(most - 1, count - 1)
        known = origins[~np.isnan(rows[origins + 1]).any(axis=1)]
        origins = known if len(known) > size else origins
        # One triangular factor, built up in chunks, holds the fit of every order.
        factor = np.zeros((size + width, size + width))
        for chunk in np.array_split(origins, len(origins) // _CHUNK + 1):
            block = np.hstack([_regressors(_lags(filled, chunk, most)), filled[chunk + 1]])
            factor = np.asarray(np.linalg.qr(np.vstack([factor, block]), mode="r"))

        def noise(order: int) -> float:
            return float((factor[1 + order * width :, size:] ** 2).sum()) / (len(origins) * width)

        def criterion(order: int) -> float:
            used = 1 + order * width
            return np.log(noise(order) + 1e-24) + 2 * used / max(len(origins) - used - 1, 1e-9)

        order = min(range(1, most + 1), key=criterion)
        used = 1 + order * width
        coefficients = np.linalg.lstsq(factor[:used, :used], factor[:used, size:], rcond=1e-12)[0]
        return cls(order, coefficients, noise(order))

    def forecasts(self, filled: Floats, origins: Integers, steps: int) -> Floats:
        """From each origin, the predictions of the next rows: (origins, steps, columns)."""
        parts = np.array_split(origins, len(origins) // _CHUNK + 1)
        return np.concatenate([self._onward(_lags(filled, p, self.order), steps) for p in parts])

    def _onward(self, lags: Floats, steps: int) -> Floats:
        predictions = []
        for _ in range(steps):
            predictions.append(_regressors(lags) @ self.coefficients)
            lags = np.concatenate([predictions[-1][:, None], lags[:, :-1]], axis=1)
        return np.stack(predictions, axis=1)


def _lags(filled: Floats, origins: Integers, order: int) -> Floats:
    """The rows up to each origin, newest first: (origins, order, columns)."""
    windows = sliding_window_view(filled, order, axis=0)
    return windows[origins - order + 1, :, ::-1].transpose(0, 2, 1)


def _regressors(lags: Floats) -> Floats:
    return np.hstack([np.ones((len(lags), 1)), lags.reshape(len(lags), -1)])


def seasonal_period(values: Floats) -> int | None:
    """The lag at which a column, less its trend, clearly comes back to itself. An estimate."""
    count = len(values)
    steps = np.arange(count)
    rest = values - np.polynomial.Polynomial.fit(steps, values, 1)(steps)
    if count < 8 or rest.std() <= 1e-9 * values.std():
        return None
    size = 1 << (2 * count).bit_length()
    sums = np.fft.irfft(abs(np.fft.rfft(rest, size)) ** 2)[: count // 2 + 2]
    correlation = sums / sums[0]
    middle = correlation[1:-1]
    peaks = 1 + np.flatnonzero((middle > correlation[:-2]) & (middle >= correlation[2:]))
    # Noise and random walks have low peaks too, but not after so deep a trough.
    rise = (correlation - np.minimum.accumulate(correlation))[peaks]
    clear = peaks[(correlation[peaks] > 0.35) & (rise > min(0.5 + 2 / np.sqrt(count), 0.8))]
    if not len(clear):
        return None
    return int(clear[np.argmax(correlation[clear] >= 0.95 * correlation[clear].max())])
