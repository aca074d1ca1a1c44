"""The random networks and sequences on which the learning rules are tested."""

from typing import TYPE_CHECKING

import numpy as np
from hypothesis import strategies as st
from numpy.typing import ArrayLike

from rnnproofs import networks
from rnnproofs.networks import Floats, Network

if TYPE_CHECKING:
    from rnnproofs.training import Example

BUILDERS = {
    builder.__name__: builder
    for builder in (
        networks.state_space,
        networks.elman,
        networks.jordan,
        networks.context_chain,
        networks.narx,
        networks.rmlp,
        networks.second_order,
        networks.rtrn,
        networks.gru,
        networks.lstm,
    )
}
architectures = st.sampled_from(list(BUILDERS))
seeds = st.integers(0, 10**6)
lengths = st.integers(3, 12)


def random_network(architecture: str, seed: int) -> Network:
    """Two inputs, three hidden units and two outputs."""
    return BUILDERS[architecture](2, 3, 2).randomised(seed)


def random_examples(network: Network, seed: int, *ticks: int) -> "list[Example]":
    """Normal inputs and targets, one example for each length."""
    from rnnproofs.training import Example

    normal = np.random.default_rng([seed, 1]).standard_normal
    return [Example(normal((n, network.inputs)), normal((n, network.outputs))) for n in ticks]


def slopes(
    network: Network, examples: "list[Example]", method: str, ticks: int | None = None
) -> Floats:
    """The trainer's gradient, as one vector."""
    from rnnproofs.training import flatten, gradient_function

    return gradient_function(network, examples, method, ticks)(flatten(network))[1]


def same(left: ArrayLike, right: ArrayLike) -> bool:
    """Equal to 1e-10, relative to the largest entry."""
    return bool(np.abs(np.subtract(left, right)).max() <= 1e-10 * max(1, np.abs(right).max()))
