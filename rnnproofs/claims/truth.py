"""Three-valued logic: None stands for unknown, which is neither true nor false."""

from collections.abc import Iterable

Truth = bool | None

# Bits of ball arithmetic, tried in turn until a comparison is decided.
PRECISIONS = (160, 640, 2560)


def negation(truth: Truth) -> Truth:
    """The opposite, where it is known."""
    return None if truth is None else not truth


def conjunction(truths: Iterable[Truth]) -> Truth:
    """False at the first that is false; true only if all are known to be true."""
    result: Truth = True
    for truth in truths:
        if truth is None:
            result = None
        elif not truth:
            return False
    return result


def disjunction(truths: Iterable[Truth]) -> Truth:
    """True at the first that is true; false only if all are known to be false."""
    return negation(conjunction(map(negation, truths)))
