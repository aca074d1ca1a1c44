"""Conjectures judged at one point by Python's own parser and mpmath, and random conjectures."""

import re

import mpmath
from mpmath import mp, mpf

from tests.scalar.oracle import curve, roots

DIGITS = 90


def evaluate(text, values):
    """Evaluate one of these tests' own expressions, to far fewer digits than are carried."""
    exact = re.sub(r"(?<![\w.])[\d.]+(e-?\d+)?", r"mpf('\g<0>')", text)
    names = {"mpf": mpf, "artanh": mpmath.atanh, **values}
    if abs(theta := values.get("theta", 0)) >= 1:
        height = curve(theta)
        names |= {"b_l": height, "b_r": -height} if theta > 0 else {"b_flip": height}
    return eval(exact, names)


def admits(given, values):
    named = {"b_l": 1, "b_r": 1, "b_flip": -1}
    if any(name in given and side * values["theta"] < 1 for name, side in named.items()):
        return False
    return evaluate(given, values)


def holds(then, theta, b, z0):
    """The conclusion at a point. `z0` may be "fixed-point"."""
    side = mpmath.sign(abs(b) - curve(theta)) if abs(theta) > 1 else 1
    if then.startswith("solutions"):
        return int(then.split("==")[1]) == (2 - side if theta > 1 else 1)
    stays = z0 == "fixed-point" or z0 == b == 0
    return (theta < -1 and side < 0 and not stays) == (then == "oscillates")


def refutes(given, then, witness):
    """Whether a witness meets the condition and fails the conclusion."""
    with mp.workdps(DIGITS):
        theta = evaluate(witness["theta"], {})
        b = evaluate(witness["b"], {"theta": theta})
        on_root = witness["z0"] == "fixed-point"
        z0 = roots(theta, b)[0] if on_root else evaluate(witness["z0"], {})
        is_admitted = admits(given, {"theta": theta, "b": b, "z0": z0})
        return is_admitted and not holds(then, theta, b, "fixed-point" if on_root else z0)


def random_conjecture(rng, bounded):
    """A condition, a conclusion, and the range of theta that is worth sampling."""
    low = round(rng.uniform(-5, 4.5), rng.choice([0, 1, 2]))
    high = round(low + rng.choice([0.1, 0.5, 1, 3]), 2)
    name = "b_flip" if high < 0 else rng.choice(["b_l", "b_l", "b_r"])

    def size():
        return round(rng.uniform(0, rng.choice([0.3, 1, 5])), rng.choice([1, 2, 4]))

    def comparison():
        left = rng.choice(["b", "abs(b)", "abs(b)", "b**2", "-b"])
        right = rng.choice(
            [
                f"{size()}",
                f"{size()}*abs(theta) - {size()}",
                f"theta**2/{1 + size():.4f}",
                f"abs(abs(theta) - 1)**{rng.choice(['0.5', '1.5'])}",
                name,
                f"{name} {rng.choice('+-')} {rng.choice(['0.125', '1e-3', '1e-9'])}",
                f"{size()}*{name}",
            ]
        )
        return f"{left} {rng.choice(['<', '<=', '>', '>='])} {right}"

    parts = [rng.choice(["{}", "{}", "not {}", "({} or {})"]).format(comparison(), comparison())]
    if rng.random() < 0.15:
        parts.append(f"b == {rng.choice([name, 0, size()])}")
    if rng.random() < (0.7 if high < 0 else 0.1):
        parts.append(rng.choice([f"z0 > {size()}", f"abs(z0) >= {size()}", "z0 != 0", "z0*b < 0"]))
    box = f"{low} {rng.choice(['<', '<='])} theta <= {high} and abs(b) <= 9"
    parts.append(box if bounded else f"theta < {high}" if high < 0 else f"theta > {low}")
    given, span = " and ".join(parts), (low, high) if bounded else (low - 20, high + 20)
    # A conclusion that holds somewhere in the region has a fair chance of holding throughout.
    options = ["converges", "oscillates", *(f"solutions == {count}" for count in (1, 2, 3))]
    with mp.workdps(DIGITS):
        point = next(admitted_points(rng, given, span), None)
        true = [then for then in options if point and holds(then, *point)]
    if true and rng.random() < 0.8:
        return given, true[-1 if point[0] > 0 else 0], span
    return given, rng.choice(options), span


def admitted_points(rng, given, span):
    """Try random points, many of them on or beside a curve."""
    for _ in range(80):
        theta = mpf(str(rng.choice([*span, rng.uniform(*span), rng.uniform(*span)])))
        height = curve(theta) if abs(theta) >= 1 else mpf(0)
        offset = rng.choice([0, 1e-10, 1e-4, 1e-2, 1, 9]) * rng.uniform(-1, 1)
        b = rng.choice([height, -height, 0]) + mpf(offset)
        z0 = mpf(rng.choice([0, rng.uniform(-1, 1), 7]))
        if admits(given, {"theta": theta, "b": b, "z0": z0}):
            yield theta, b, z0


def sampled_counterexample(rng, given, then, span):
    """An admitted point at which the conclusion fails; with no conclusion, any admitted point."""
    with mp.workdps(DIGITS):
        for theta, b, z0 in admitted_points(rng, given, span):
            if not (then and holds(then, theta, b, z0)):
                return theta, b, z0
            if then == "oscillates":
                with mp.workdps(15):
                    root = roots(theta, b)[0] if b else mpf(0)
                if admits(given, {"theta": theta, "b": b, "z0": root}):
                    return theta, b, root
    return None
