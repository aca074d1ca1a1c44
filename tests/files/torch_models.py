"""Small PyTorch forecasters, written as people write them."""

import numpy as np
import pytest

from rnnproofs.networks import simulate

torch = pytest.importorskip("torch")
nn = torch.nn
ROWS = np.random.default_rng(0).normal(0, 1.5, (6, 2))


class Forecaster(nn.Module):
    def __init__(self, recurrent, head=None, pick=lambda sequence, state: sequence[:, -1]):
        super().__init__()
        self.core = recurrent
        self.out = head or nn.Linear(getattr(recurrent, "proj_size", 0) or 4, 2)
        self.pick = pick

    def forward(self, x):
        return self.out(self.pick(*self.core(x)))


class Cells(nn.Module):
    def __init__(self, cell):
        super().__init__()
        self.cell1, self.cell2, self.linear = cell(2, 4), cell(4, 4), nn.Linear(4, 2)

    def forward(self, x):
        states = {self.cell1: None, self.cell2: None}
        for value in x.unbind(1):
            for cell in states:
                states[cell] = cell(value, states[cell])
                value = states[cell][0] if isinstance(cell, nn.LSTMCell) else states[cell]
        return self.linear(value)


def recurrent(kind, **options):
    torch.manual_seed(0)
    return getattr(nn, kind)(2, 4, batch_first=True, **options)


def assert_same(model, module, tolerance=1e-5):
    expected = module.eval()(torch.tensor(ROWS[None]).float()).detach().numpy().reshape(-1, 2)[-1]
    assert simulate(model.network, ROWS)[0][-1] == pytest.approx(expected, abs=tolerance)
