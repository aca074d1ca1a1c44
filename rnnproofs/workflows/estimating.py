"""The estimates that go beside an analysis's proofs, in the user's units."""

from time import monotonic

import numpy as np

from rnnproofs.certificates.findings import Examiner
from rnnproofs.dynamics import estimates
from rnnproofs.networks import Floats
from rnnproofs.results.analyze import Analysis, Basins, Estimates, Movement


def estimate(analysis: Analysis, examiner: Examiner, seconds: float) -> Estimates:
    """How fast the limit attracts, or how the forecast moves, and where other starts end."""
    loop, fate, limit = examiner.loop, analysis.course, analysis.limit_states
    resting = {
        k: examiner.state_at(point)
        for k, point in enumerate(analysis.fixed_points)
        if point.stability == "attracting"
    }
    times: tuple[int | None, ...] = ()
    if analysis.setting.loop == "hold":
        times = tuple(
            estimates.settling_time(loop, resting[k]) if k in resting else None
            for k in range(len(analysis.fixed_points))
        )
    if fate is None:
        return Estimates(settling_times=times)
    half_life = movement = None
    if limit is None:
        movement = _movement(examiner, seconds)
    elif fate.attracting or fate.runaway:
        half_life = estimates.forgetting(loop, limit[0], len(limit), fate.runaway).half_life
    return Estimates(half_life, movement, _basins(analysis, examiner, resting, seconds), times)


def _movement(examiner: Examiner, seconds: float) -> Movement:
    motion = estimates.motion(examiner.loop, examiner.setting.start, monotonic() + seconds)
    ends = np.array([motion.low, motion.high])
    low, high = ends if motion.diverges else np.sort(examiner.to_data(ends), axis=0)
    return Movement(low, high, motion.period, motion.lyapunov, motion.diverges, motion.steps)


def _basins(
    analysis: Analysis, examiner: Examiner, resting: dict[int, Floats], seconds: float
) -> Basins | None:
    census, limit, setting = analysis.census, analysis.limit_states, analysis.setting
    cycles = [limit] if limit is not None and len(limit) > 1 else []
    attractors = [state[None] for state in resting.values()] + cycles
    if census is None or census.contraction or not attractors:
        return None
    span = (-1.0, 1.0)
    if setting.window and analysis.model.data_range is not None:
        seen = setting.scaling.to_model(analysis.model.data_range)
        span = (seen.min(), seen.max())
    sampled = estimates.shares(examiner.loop, attractors, monotonic() + seconds, span)
    if sampled.other == 1:  # Too short a run says nothing.
        return None
    by_point = dict(zip(resting, sampled.shares))
    shares = tuple(map(by_point.get, range(len(census.fixed_points))))
    of_cycle = sampled.shares[-1] if cycles else None
    return Basins(shares, of_cycle, sampled.other, sampled.samples, sampled.steps)
