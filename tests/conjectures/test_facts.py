import runpy

import pytest

from rnnproofs.checks.paper import curves
from rnnproofs.claims import Effort
from rnnproofs.conjectures import facts

FALSE_FACTS = [
    ("fold_chords", "slope", lambda side, s: s * s),
    ("flip_chords", "slope", lambda side, s: s),
    ("artanh_chords", "artanh_slope", lambda z: 1 + z * z),
    ("linear_bounds", "linear_bounds", lambda side, a, height: [height < a - 1]),
    ("sharp_bounds", "sharp_bounds", lambda side, a, s, height: [side * (a * s - height) < s]),
]


def test_the_facts_cite_their_claims():
    assert (curves.slopes.id, curves.bounds.id) == facts.CLAIMS


@pytest.mark.parametrize(("lemma", "name", "falsehood"), FALSE_FACTS)
def test_the_kernel_rejects_a_false_fact(monkeypatch, lemma, name, falsehood):
    assert getattr(curves, lemma).examine(Effort()).verdict == "proved"
    monkeypatch.setattr(facts, name, falsehood)
    fresh = runpy.run_path(curves.__file__, run_name=curves.__name__)
    assert fresh[lemma].examine(Effort()).verdict == "undecided"
