"""A small network of every architecture, and random wirings."""

from hypothesis import strategies as st

from rnnproofs import networks

# Each has two inputs and two outputs, but for the paper's one-unit network.
ARCHITECTURES = {
    name: network.randomised(seed)
    for seed, (name, network) in enumerate(
        {
            "scalar": networks.scalar(),
            "state-space": networks.state_space(2, 3, 2),
            "elman": networks.elman(2, [3, 2], 2, head=[2]),
            "jordan": networks.jordan(2, 3, 2),
            "context-chain": networks.context_chain(2, 2, 2),
            "narx": networks.narx(2, 3, 2, 2, 2),
            "narx-open": networks.narx(0, 3, 2, 2, 2, closed=False),
            "rmlp": networks.rmlp(2, [2, 3], 2),
            "second-order": networks.second_order(2, 3, 2),
            "rtrn": networks.rtrn(2, 4),
            "gru": networks.gru(2, [2, 2], 2),
            "lstm": networks.lstm(2, [2, 2], 2),
        }.items()
    )
}


@st.composite
def wirings(draw):
    """Smooth networks of up to three groups and two contexts, in any order, with any links."""
    wiring = networks.Wiring(draw(st.integers(1, 2)), synchronous=draw(st.booleans()))
    groups = [f"group{k}" for k in range(draw(st.integers(1, 3)))]
    contexts = [f"context{k}" for k in range(draw(st.integers(0, 2)))]
    for name in draw(st.permutations(groups + contexts)):
        if name in contexts:
            earlier = contexts[: contexts.index(name)]
            wiring.context(name, draw(st.sampled_from([*groups, "input", *earlier])))
        else:
            wiring.group(
                name,
                draw(st.integers(1, 3)),
                draw(st.sampled_from(["tanh", "logistic", "identity"])),
                initial=draw(st.sampled_from([None, 0.25])),
                reset=draw(st.booleans()),
            )
    wiring.connect("input", *groups)
    pairs = st.tuples(st.sampled_from(groups + contexts), st.sampled_from(groups))
    for source, target in draw(st.lists(pairs, min_size=1, max_size=4)):
        wiring.connect(source, target)
    return wiring.build(groups[-1]).randomised(draw(st.integers(0, 99)), scale=0.7)
