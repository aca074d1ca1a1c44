"""Units that grow without bound while the forecast settles.

An LSTM cell whose hard forget gate is fully open adds its input at every step, for ever. If the
rest of the network sees the cell only through a saturated tanh, the rest still converges: it is a
contraction under a disturbance that vanishes.
"""

import numpy as np

from rnnproofs.certificates.evidence import insist
from rnnproofs.certificates.form_arithmetic import unclipped
from rnnproofs.certificates.forms import Form, ends
from rnnproofs.certificates.traps import Trap
from rnnproofs.networks import RAMPS, Activation, Affine, Copy, Delay, Floats, Product, groups

# Past this, tanh is nearer its limit than the slack that each of its enclosures has to spare.
# So an enclosure with a unit at LEVEL holds for every value beyond.
SATURATED = 20.0
LEVEL = 24.0


def check_runaway(trap: Trap, signs: Floats) -> None:
    """Check that the signed units, once past LEVEL, rise for ever and change nothing else.

    Each unit of each group gets a tag: 0 if it does not grow, or +-(j + 1) if it is a bounded
    quantity plus exactly the excess of state unit j over its level.
    """
    network = trap.loop.network
    insist(trap.period == 1 and not trap.loop.window, "only a resting state can have runaway units")
    box = Form.box(
        np.where(signs, signs * LEVEL, trap.center)[None], trap.radius[None] * (signs == 0)
    )
    values, own = groups(network, trap.loop.forms, box), signs * np.arange(1, signs.size + 1)
    tags: dict[str, Floats] = {}
    ones = {name: np.zeros(size, dtype=bool) for name, size in network.sizes.items()}
    first = 0
    for step in network.operations:
        tag = np.zeros(network.sizes[step.target])
        match step:
            case Delay():
                tag, first = own[first : first + step.size], first + step.size
            case Copy():
                tag = np.concatenate([tags[name] for name in step.sources])[list(step.units)]
            case Affine():
                for weight, name in step.terms:
                    if tags[name].any():
                        plain = weight == 1 and not (tag * tags[name]).any()
                        insist(plain, "a runaway unit is weighted, or added to another")
                        tag = tag + tags[name]
            case Product():
                for name, other in ((step.left, step.right), (step.right, step.left)):
                    insist(ones[other][tags[name] != 0], "a runaway unit's gate is not fully open")
                    tag = tag + tags[name]
            case Activation():
                source, sign = values[step.source], np.sign(tags[step.source])
                depth = sign * source.center[0] - source.radius[0]
                needed = SATURATED if step.function == "tanh" else np.inf
                insist(depth[sign != 0] > needed, "a runaway unit does not saturate")
                if step.function in RAMPS and RAMPS[step.function].ceiling == 1:
                    ones[step.target] = ends(*unclipped(step.function, source))[0][0] >= 1
        tags[step.target] = tag
    sources = [delay.source for delay in network.delays]
    kept = np.concatenate([tags[name] for name in sources])
    insist(
        (kept == own).all() and not tags[network.output].any(),
        "a runaway unit is copied into the output or another unit",
    )
    following = trap.loop.forms.gather([values[name] for name in sources], range(signs.size))
    lowest = ends(signs * following.center[0], following.radius[0])[0]
    insist(lowest[signs != 0] > LEVEL, "a runaway unit does not keep growing")
