"""`pytest checks`: one test for each claim of the ledger."""

import pytest

from rnnproofs.checks.ledger import ledger
from rnnproofs.claims import Claim, run

CLAIMS = [claim for claims in ledger().values() for claim in claims]


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
def test_claim(claim: Claim) -> None:
    (outcome,) = run([claim])
    assert outcome.as_expected, f"{outcome.verdict}, not {outcome.expected}. {outcome.reason}"
