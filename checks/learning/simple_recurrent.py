"""Lens's simple recurrent networks: how far an error goes back, and what a reset stops."""

import numpy as np
from hypothesis import strategies as st

from rnnproofs.claims import Claim, Property
from rnnproofs.networks import Network, Wiring

from ..lens import SOURCE
from ._tasks import architectures, lengths, random_examples, random_network, same, seeds, slopes


def simple_network(seed: int, reset: bool = True) -> Network:
    """The manual's example: a context group that copies the hidden group and projects back."""
    wiring = Wiring(2)
    wiring.context("context", "hidden")
    wiring.group("hidden", 3, reset=reset)
    wiring.group("output", 2)
    wiring.connect(["input", "context"], "hidden", "output")
    return wiring.build("output").randomised(seed)


def full_depth_is_one_sweep(architecture: str, seed: int, length: int, extra: int) -> None:
    network = random_network(architecture, seed)
    examples = random_examples(network, seed, length, 2)
    one_sweep = slopes(network, examples, "bptt")
    assert same(slopes(network, examples, "truncated", length + extra), one_sweep)


def depth_one_is_elmans_rule(seed: int, length: int) -> None:
    from rnnproofs.training import gradient

    network = simple_network(seed)
    (example,) = random_examples(network, seed, length)
    w, hidden = network.weights, np.full(3, 0.5)
    expected = {name: np.zeros_like(tensor) for name, tensor in w.items()}
    for x, target in zip(example.inputs, example.targets):
        context = hidden  # just another input, as far as the error is concerned
        net_input = w["input->hidden"] @ x + w["context->hidden"] @ context + w["hidden.bias"]
        hidden = 1 / (1 + np.exp(-net_input))
        output = 1 / (1 + np.exp(-w["hidden->output"] @ hidden - w["output.bias"]))
        output_delta = 2 * (output - target) * output * (1 - output)
        hidden_delta = output_delta @ w["hidden->output"] * hidden * (1 - hidden)
        expected["output.bias"] += output_delta
        expected["hidden->output"] += np.outer(output_delta, hidden)
        expected["hidden.bias"] += hidden_delta
        expected["input->hidden"] += np.outer(hidden_delta, x)
        expected["context->hidden"] += np.outer(hidden_delta, context)
    found = gradient(network, example, "truncated", ticks=1)[1]
    assert all(same(found[name], expected[name]) for name in w)


def cost_grows_with_depth(length: int, k: int) -> None:
    from rnnproofs.training import backward_ticks

    network = simple_network(0)
    swept = backward_ticks(network, random_examples(network, 0, length), k)
    assert swept == sum(min(k, t) for t in range(1, length + 1))


ticks = Claim(
    "backprop-ticks",
    "With backpropTicks = k, each tick's error goes back through k ticks. A k of at least the "
    "example's length gives SRBPTT's gradient, k = 1 is Elman's rule, and the cost grows with k.",
    [
        Property(
            "At full depth the gradient is that of a single backward sweep.",
            full_depth_is_one_sweep,
            {
                "architecture": architectures,
                "seed": seeds,
                "length": lengths,
                "extra": st.integers(0, 3),
            },
        ),
        Property(
            "At depth 1 it is plain backpropagation, with the context as an input.",
            depth_one_is_elmans_rule,
            {"seed": seeds, "length": lengths},
        ),
        Property(
            "Tick t costs min(k, t) backward steps, counted as the trainer takes them.",
            cost_grows_with_depth,
            {"length": st.integers(1, 60), "k": st.integers(1, 12)},
        ),
    ],
    title="How far backpropTicks sends the error",
    source=SOURCE,
    expected="tested",
)


def a_reset_parts_examples(seed: int, first: int, second: int) -> None:
    from rnnproofs.training import loss

    network = simple_network(seed)
    both, depth = random_examples(network, seed, first, second), first + second
    assert same(loss(network, both), sum(loss(network, example) for example in both))
    apart = [slopes(network, [example], "truncated", depth) for example in both]
    assert same(slopes(network, both, "truncated", depth), apart[0] + apart[1])


def no_reset_joins_examples(seed: int, first: int, second: int) -> None:
    from rnnproofs.training import Example, loss

    network = simple_network(seed, reset=False)
    a, b = random_examples(network, seed, first, second)
    joined = Example(np.vstack([a.inputs, b.inputs]), np.vstack([a.targets, b.targets]))
    assert same(loss(network, [a, b]), loss(network, joined))
    whole = slopes(network, [joined], "bptt")
    assert same(slopes(network, [a, b], "truncated", first + second), whole)
    assert not same(slopes(network, [a, b], "bptt"), whole)


PAIRS = {"seed": seeds, "first": lengths, "second": lengths}

reset = Claim(
    "context-reset",
    "If the context's source is reset on each example, the examples are independent. If not, the "
    "state crosses the boundary, and so does the error of backpropTicks, though not SRBPTT's.",
    [
        Property("With a reset, losses and gradients add up.", a_reset_parts_examples, PAIRS),
        Property("Without one, two examples act as one.", no_reset_joins_examples, PAIRS),
    ],
    title="Resetting the context between examples",
    source=SOURCE,
    expected="tested",
)
