"""Claims: stating them, the ways of getting evidence for them, and running them."""

from rnnproofs.claims.certificate import Certificate, Finding, Instance
from rnnproofs.claims.claim import Claim, Effort, Method
from rnnproofs.claims.collecting import collect
from rnnproofs.claims.counterexample import Counterexample
from rnnproofs.claims.identity import Identity, Induction
from rnnproofs.claims.outcome import Evidence, Outcome, Verdict
from rnnproofs.claims.property import Property, Refutation
from rnnproofs.claims.running import run
from rnnproofs.symbolic.enclosure import enclose

__all__ = [
    "Certificate",
    "Claim",
    "Counterexample",
    "Effort",
    "Evidence",
    "Finding",
    "Identity",
    "Induction",
    "Instance",
    "Method",
    "Outcome",
    "Property",
    "Refutation",
    "Verdict",
    "collect",
    "enclose",
    "run",
]
