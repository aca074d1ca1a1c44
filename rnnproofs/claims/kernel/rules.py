"""The textbook lemmas that the kernel trusts, one rule each.

A rule checks no premise. It returns an implication that is always valid, for some value of the
fresh variables that come with it, so no rule can make a proof contradictory. A premise "for all
x" appears as a condition at a fresh would-be counterexample.
"""

from rnnproofs.claims.kernel.calculus import derivative
from rnnproofs.claims.kernel.context import Context, Fact
from rnnproofs.claims.kernel.language import (
    And,
    Eq,
    Iff,
    Implies,
    accumulates,
    ascending,
    converges,
    limit,
    periodic,
    stays_in,
    twice,
)
from rnnproofs.claims.kernel.terms import Term, Value


class Rules(Context):
    """Each rule is about a function `h` that is smooth on the whole line."""

    def intermediate_value(self, h: Term, low: Value, high: Value) -> tuple[Term, Fact]:
        """If h has opposite signs at low < high, it has a zero c between them."""
        h, low, high = self._smooth(h, low, high)
        c = self._fresh("c", h, low, high)
        crosses = ascending(h(low), 0, h(high)) | ascending(h(high), 0, h(low))
        zero = ascending(low, c, high) & Eq(h(c), 0)
        return c, self._rule("Intermediate value theorem", Implies((low < high) & crosses, zero))

    def mean_value(self, h: Term, low: Value, high: Value) -> tuple[Term, Fact]:
        """If low < high, the slope of h at some c between them is that of the chord."""
        h, low, high = self._smooth(h, low, high)
        c = self._fresh("c", h, low, high)
        chord = Eq(h(high) - h(low), derivative(h)(c) * (high - low))
        law = Implies(low < high, ascending(low, c, high) & chord)
        return c, self._rule("Mean value theorem", law)

    def local_growth(self, h: Term, point: Value) -> tuple[Term, Term, Fact]:
        """If h' > 0 at the point, h is lower at some c before it and higher at some d after it."""
        h, point = self._smooth(h, point)
        c, d = self._fresh("c", h, point), self._fresh("d", h, point)
        grows = ascending(c, point, d) & ascending(h(c), h(point), h(d))
        law = Implies(derivative(h)(point) > 0, grows)
        return c, d, self._rule("Definition of the derivative", law)

    def induction(self, h: Term, start: Value, low: Value, high: Value) -> tuple[Term, Fact]:
        """If h(start) is in [low, high], and h keeps every c there, the orbit stays there."""
        h, start, low, high = self._smooth(h, start, low, high)
        c = self._fresh("c", h, low, high)
        step = Implies(_within(c, low, high), _within(h(c), low, high))
        law = Implies(_within(h(start), low, high) & step, stays_in(h, start, low, high))
        return c, self._rule("Induction", law)

    def bolzano_weierstrass(self, h: Term, start: Value, low: Value, high: Value) -> Fact:
        """A bounded orbit has a convergent subsequence."""
        h, start, low, high = self._smooth(h, start, low, high)
        law = Implies(stays_in(h, start, low, high), accumulates(h, start))
        return self._rule("Bolzano-Weierstrass theorem", law)

    def monotone_iteration(
        self, h: Term, start: Value, low: Value, high: Value
    ) -> tuple[Term, Term, Fact]:
        """Let h map [low, high] into itself and keep the order of every c <= d in it.

        Then an orbit in it is monotone, and converges to a fixed point in it.
        """
        h, start, low, high = self._smooth(h, start, low, high)
        c, d = self._fresh("c", h, low, high), self._fresh("d", h, low, high)
        keeps_order = Implies((low <= c) & (c <= d) & (d <= high), h(c) <= h(d))
        premise = And(_within(start, low, high), h(low) >= low, h(high) <= high, keeps_order)
        end = limit(h, start)
        conclusion = And(
            _settles(h, start),
            _within(end, low, high),
            Implies(h(start) >= start, end >= start),
            Implies(h(start) <= start, end <= start),
        )
        return c, d, self._rule("Monotone convergence", Implies(premise, conclusion))

    def banach(self, h: Term, start: Value, bound: Value) -> tuple[Term, Fact]:
        """If |h'| <= bound < 1 at every c, the orbit converges to a fixed point."""
        h, start, bound = self._smooth(h, start, bound)
        c = self._fresh("c", h, bound)
        contracts = (bound < 1) & _within(derivative(h)(c), -bound, bound)
        return c, self._rule("Banach's theorem", Implies(contracts, _settles(h, start)))

    def even_iterates(self, h: Term, start: Value) -> Fact:
        """An orbit converges exactly when every second point tends to a fixed point of h."""
        h, start = self._smooth(h, start)
        end = limit(twice(h), start)
        law = And(
            Iff(converges(h, start), converges(twice(h), start) & Eq(h(end), end)),
            Implies(converges(h, start), Eq(limit(h, start), end)),
        )
        return self._rule("Even and odd iterates", law)

    def periodic_orbit(self, h: Term, start: Value) -> Fact:
        """If every second point of a periodic orbit converges, those points are all the same."""
        h, start = self._smooth(h, start)
        law = Implies(periodic(h, start) & converges(twice(h), start), Eq(twice(h)(start), start))
        return self._rule("A periodic sequence that converges is constant", law)

    def _smooth(self, h: Term, *points: Value) -> list[Term]:
        derivative(h)
        return self._known(h, *points)

    def _rule(self, name: str, law: Term) -> Fact:
        return self._record(law, f"{name}: {law}")


def _within(x: Term, low: Term, high: Term) -> Term:
    return (low <= x) & (x <= high)


def _settles(h: Term, start: Term) -> Term:
    return converges(h, start) & Eq(h(limit(h, start)), limit(h, start))
