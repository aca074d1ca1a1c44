"""Merging the boxes that a search leaves open into a few regions."""

import numpy as np

from rnnproofs.networks import Floats

MAX_REGIONS = 8
NEAR = 1e-3


@np.errstate(all="ignore")
def merged(boxes: Floats) -> Floats:
    """A few boxes (2, regions, unknowns) that hold all of these, parted at the widest gaps."""
    parts = [boxes] if boxes.size else []
    while 0 < len(parts) < MAX_REGIONS:
        gaps = [_widest_gap(part) for part in parts]
        widest = int(np.argmax([width for width, _ in gaps]))
        width, before = gaps[widest]
        if width <= NEAR:
            break
        parts[widest : widest + 1] = parts[widest][:, before], parts[widest][:, ~before]
    hulls = np.array([[part[0].min(axis=0), part[1].max(axis=0)] for part in parts])
    lower, upper = hulls.reshape(-1, 2, boxes.shape[-1]).swapaxes(0, 1)
    # The margin absorbs another platform's rounding.
    margin = 1e-3 * (upper - lower) + 1e-13 * (1 + np.abs(lower))
    return np.stack([lower - margin, upper + margin])


def _widest_gap(boxes: Floats) -> tuple[float, np.ndarray]:
    """The widest stretch of any axis that no box covers, and which boxes lie before it."""
    starts, stops = np.sort(boxes, axis=1)
    gaps = np.nan_to_num(np.roll(starts, -1, axis=0) - stops, nan=0)
    last, axis = np.unravel_index(np.argmax(gaps), gaps.shape)
    return gaps[last, axis], boxes[1, :, axis] <= stops[last, axis]
