"""Ball arithmetic and the checkers that decide what is proved. This room is trusted.

Nothing here searches: evidence comes in as untrusted data, and findings go out.
"""

from rnnproofs.certificates.activations import activate, image, slope
from rnnproofs.certificates.arb_balls import ArbBalls
from rnnproofs.certificates.balls import Balls, Bounds, above, below
from rnnproofs.certificates.enclosures import BallArithmetic, Linearisation, enclose, linearise
from rnnproofs.certificates.evidence import Rejected, insist
from rnnproofs.certificates.float_balls import FloatBalls

__all__ = [
    "ArbBalls",
    "BallArithmetic",
    "Balls",
    "Bounds",
    "FloatBalls",
    "Linearisation",
    "Rejected",
    "above",
    "activate",
    "below",
    "enclose",
    "image",
    "insist",
    "linearise",
    "slope",
]
