"""Claims: stating them, the ways of getting evidence for them, and running them."""

from rnnproofs.claims import tanh_map
from rnnproofs.claims.certificate import Certificate, Finding, Instance
from rnnproofs.claims.claim import Claim, Effort, Method
from rnnproofs.claims.collecting import collect
from rnnproofs.claims.counterexample import Counterexample
from rnnproofs.claims.identity import Identity, Induction
from rnnproofs.claims.kernel.calculus import derivative
from rnnproofs.claims.kernel.context import Fact, ProofError
from rnnproofs.claims.kernel.language import (
    And,
    Eq,
    Function,
    Iff,
    Implies,
    Ne,
    Or,
    accumulates,
    arcosh,
    ascending,
    converges,
    cosh,
    exp,
    limit,
    log,
    periodic,
    sqrt,
    stays_in,
    tanh,
    tends_to,
    twice,
    variables,
)
from rnnproofs.claims.kernel.proof import Proof, Use
from rnnproofs.claims.kernel.statement import Statement
from rnnproofs.claims.kernel.terms import Term, Value
from rnnproofs.claims.outcome import Evidence, Outcome, Verdict
from rnnproofs.claims.property import Property, Refutation
from rnnproofs.claims.running import run
from rnnproofs.claims.statements import Theorem, confirm, sampled, theorem
from rnnproofs.symbolic.enclosure import enclose

__all__ = [
    "And",
    "Certificate",
    "Claim",
    "Counterexample",
    "Effort",
    "Eq",
    "Evidence",
    "Fact",
    "Finding",
    "Function",
    "Identity",
    "Iff",
    "Implies",
    "Induction",
    "Instance",
    "Method",
    "Ne",
    "Or",
    "Outcome",
    "Proof",
    "ProofError",
    "Property",
    "Refutation",
    "Statement",
    "Term",
    "Theorem",
    "Use",
    "Value",
    "Verdict",
    "accumulates",
    "arcosh",
    "ascending",
    "collect",
    "confirm",
    "converges",
    "cosh",
    "derivative",
    "enclose",
    "exp",
    "limit",
    "log",
    "periodic",
    "run",
    "sampled",
    "sqrt",
    "stays_in",
    "tanh",
    "tanh_map",
    "tends_to",
    "theorem",
    "twice",
    "variables",
]
