"""The training benchmark's workloads in JAX and PyTorch. Each function returns the work to time."""

import os
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import torch

if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
jax.config.update("jax_enable_x64", True)
torch.set_num_threads(1)
torch.set_default_dtype(torch.float64)


def _elman_tick(weights, h, x, tanh=jnp.tanh):
    w_ih, w_hh, b_ih, b_hh, w_out, b_out = weights
    h = tanh(x @ w_ih.T + h @ w_hh.T + b_ih + b_hh)
    return h, h @ w_out.T + b_out


def jax_backpropagation(starts, inputs, targets, hoisted):
    """Scan over whole ticks or, if `hoisted`, over the recurrence alone. vmap over restarts."""
    # A lone sequence is quicker without its batch axis.
    inputs, targets = (
        jnp.asarray(data[0] if len(data) == 1 else data.transpose(1, 0, 2))
        for data in (inputs, targets)
    )

    def loss(weights, inputs, targets):
        w_ih, w_hh, b_ih, b_hh, w_out, b_out = weights

        def tick(h, drive):
            h = jnp.tanh(drive + h @ w_hh.T)
            return h, h

        zero = jnp.zeros((*inputs.shape[1:-1], len(w_hh)))
        if hoisted:
            outputs = jax.lax.scan(tick, zero, inputs @ w_ih.T + b_ih + b_hh)[1] @ w_out.T + b_out
        else:
            outputs = jax.lax.scan(partial(_elman_tick, weights), zero, inputs)[1]
        return jnp.sum((outputs - targets) ** 2)

    def gradient(weights, inputs, targets):
        value, slopes = jax.value_and_grad(loss)(weights, inputs, targets)
        return value, jnp.concatenate([slope.ravel() for slope in slopes])

    tensors = [jnp.stack([start.weights[name] for start in starts]) for name in starts[0].weights]
    if len(starts) == 1:
        tensors, compiled = [tensor[0] for tensor in tensors], jax.jit(gradient)
    else:
        compiled = jax.jit(jax.vmap(gradient, (0, None, None)))
    return lambda: compiled(tensors, inputs, targets)[1].block_until_ready()


def torch_backpropagation(starts, inputs, targets):
    """The built-in RNN module, a restart at a time."""
    inputs, targets, units = torch.tensor(inputs), torch.tensor(targets), starts[0].state_size
    models = []
    for start in starts:
        parts = {"rnn": torch.nn.RNN(1, units, batch_first=True), "fc": torch.nn.Linear(units, 1)}
        models.append(torch.nn.ModuleDict(parts))
        models[-1].load_state_dict({name: torch.tensor(w) for name, w in start.weights.items()})

    def gradient(model):
        loss = ((model.fc(model.rnn(inputs)[0]) - targets) ** 2).sum()
        slopes = torch.autograd.grad(loss, list(model.parameters()))
        return torch.cat([slope.ravel() for slope in slopes]).numpy()

    return lambda: [gradient(model) for model in models]


def _real_time_tick(library, jacrev, weights, carried, x, target):
    """Differentiate one tick in reverse mode, and carry the state's sensitivities forward."""
    h, sensitivities, gradient = carried

    def tick(weights, h):
        joined = library.concatenate(_elman_tick(weights, h, x, library.tanh))
        return joined, joined

    (by_weights, by_state), joined = jacrev(tick, argnums=(0, 1), has_aux=True)(weights, h)
    local = library.concatenate([part.reshape(len(joined), -1) for part in by_weights], 1)
    total = by_state @ sensitivities + local
    return joined[:-1], total[:-1], gradient + 2 * (joined[-1] - target[0]) * total[-1]


def _real_time_start(network, array):
    count, units = sum(w.size for w in network.weights.values()), network.state_size
    zeros = tuple(array(np.zeros(shape)) for shape in (units, (units, count), count))
    return [array(w) for w in network.weights.values()], zeros


def jax_real_time(network, inputs, targets):
    """jacrev inside a scan."""
    weights, zeros = _real_time_start(network, jnp.asarray)
    data = jnp.asarray(inputs), jnp.asarray(targets)

    @jax.jit
    def gradient(weights, data):
        def tick(carried, pair):
            return _real_time_tick(jnp, jax.jacrev, weights, carried, *pair), None

        return jax.lax.scan(tick, zeros, data)[0][2]

    return lambda: gradient(weights, data).block_until_ready()


def torch_real_time(network, inputs, targets):
    """jacrev inside a loop."""
    weights, zeros = _real_time_start(network, torch.tensor)

    def gradient():
        carried = zeros
        for pair in zip(torch.tensor(inputs), torch.tensor(targets)):
            carried = _real_time_tick(torch, torch.func.jacrev, weights, carried, *pair)
        return carried[2].numpy()

    return gradient


def unit_weights(starts):
    """A row of w1, w2, w3, b_y and b_h per one-unit network."""
    names = "w1", "w2", "w3", "b_y", "b_h"
    return np.array([[start.weights[name].item() for name in names] for start in starts])


def _unit_losses(weights, series, tanh):
    w1, w2, w3, b_y, b_h = weights
    h = total = 0.0
    for x, target in zip(series[:-1].tolist(), series[1:].tolist()):
        h = tanh(w2 * x + w3 * h + b_h)
        total += (w1 * h + b_y - target) ** 2
    return total


def jax_adam(starts, series):
    """2,000 steps on every start at once. The work returns the best loss."""
    slopes = jax.grad(lambda weights: _unit_losses(weights, series, jnp.tanh).sum())

    def step(carried, count):
        weights, mean, square = carried
        slope = slopes(weights)
        mean, square = 0.9 * mean + 0.1 * slope, 0.999 * square + 0.001 * slope**2
        change = mean / (1 - 0.9**count) / (jnp.sqrt(square / (1 - 0.999**count)) + 1e-8)
        return (weights - 0.01 * change, mean, square), None

    @jax.jit
    def best(weights):
        zero = jnp.zeros_like(weights)
        trained = jax.lax.scan(step, (weights, zero, zero), jnp.arange(1.0, 2001))[0][0]
        return _unit_losses(trained, series, jnp.tanh).min()

    weights = jnp.asarray(unit_weights(starts).T)
    return lambda: best(weights).block_until_ready()


def torch_adam(starts, series):
    """The same with torch.optim.Adam."""
    initial = unit_weights(starts).T.copy()

    def best():
        weights = torch.tensor(initial, requires_grad=True)
        optimizer = torch.optim.Adam([weights], lr=0.01)
        for _ in range(2000):
            optimizer.zero_grad()
            _unit_losses(weights, series, torch.tanh).sum().backward()
            optimizer.step()
        return _unit_losses(weights, series, torch.tanh).min().item()

    return best
