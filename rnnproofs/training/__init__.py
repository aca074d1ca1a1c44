"""Gradients and learning rules for any network. Importing this room loads Numba."""

from rnnproofs.training.examples import Example
from rnnproofs.training.gradients import (
    METHODS,
    backward_ticks,
    gradient,
    gradient_function,
    loss,
    run,
)
from rnnproofs.training.program import flatten, unflatten
from rnnproofs.training.trainer import RULES, Restart, Training, starting_points, train

__all__ = [
    "METHODS",
    "RULES",
    "Example",
    "Restart",
    "Training",
    "backward_ticks",
    "flatten",
    "gradient",
    "gradient_function",
    "loss",
    "run",
    "starting_points",
    "train",
    "unflatten",
]
