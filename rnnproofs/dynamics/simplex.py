"""Many small linear programs over one polytope, by a dense simplex method in Numba.

The unknowns are scaled to [-1, 1], and each row to vary by 1 over that cube. Variables are
numbered: first the unknowns, then the rows. The tableau gives each basic variable's rate of change
with each free one, so any variable can be the objective, starting from where the last one ended.
"""

from typing import Any

import numpy as np
from numba import njit

from rnnproofs.networks import Floats

FAR = 1e30
SLACK = 1e-9
FAST = {"nsz", "arcp", "contract", "reassoc", "nnan", "ninf"}
compiled = njit(cache=True, fastmath=FAST, error_model="numpy", nogil=True)


@compiled
def _push(
    state: Any, variable: int, sign: float, goal: float, enough: float, rates: Floats
) -> bool:
    """Raise sign * variable to the goal and say so, or leave in `rates` the duals that stop it.

    The duals are good enough once they leave less than `enough` to gain.
    """
    tableau, basic, free, names, where, urgency, norms = state
    size, count = tableau.shape
    value, lower, upper = basic[0], basic[1], basic[2]
    for _ in range(50 + 10 * size):
        place = where[variable]
        reached = sign * (value[place] if place < count else free[0, place - count])
        if reached >= goal:
            return True
        entering, best, gap = -1, 0.0, 0.0
        for j in range(size):
            rate = sign * (tableau[j, place] if place < count else 1.0 * (j == place - count))
            rates[j] = rate
            gain = rate * ((free[2, j] if rate > 0 else free[1, j]) - free[0, j])
            gap += gain
            if gain > 1e-13 and rate * rate > best * norms[j]:
                entering, best = j, rate * rate / norms[j]
        if entering < 0 or (gap < enough and reached + 2 * gap < goal):
            return False
        direction = 1.0 if rates[entering] > 0 else -1.0
        column = tableau[entering]
        for i in range(count):
            rate = direction * column[i]
            room = upper[i] - value[i] if rate > 0 else value[i] - lower[i]
            urgency[i] = abs(rate) / (max(room, 0.0) + SLACK)
        leaving, most = 0, 0.0
        for i in range(count):
            if urgency[i] > most:
                leaving, most = i, urgency[i]
        step = free[2 if direction > 0 else 1, entering] - free[0, entering]
        blocked = most * abs(step) > 1
        if blocked:
            end = upper[leaving] if direction * column[leaving] > 0 else lower[leaving]
            step = direction * max(direction * (end - value[leaving]) / column[leaving], 0.0)
        for i in range(count):
            value[i] += step * column[i]
        free[0, entering] += step
        if blocked:
            value[leaving] = end
            _pivot(state, entering, leaving)
    return True


@compiled
def _pivot(state: Any, entering: int, leaving: int) -> None:
    tableau, basic, free, names, where, column, norms = state
    size, count = tableau.shape
    inverse = 1 / tableau[entering, leaving]
    for i in range(count):
        column[i] = tableau[entering, i] * inverse
        tableau[entering, i] = 0
    column[leaving] = inverse
    for j in range(size):
        factor = -1.0 if j == entering else tableau[j, leaving]
        tableau[j, leaving] = 0
        norm = 1.0
        for i in range(count):
            entry = tableau[j, i] - factor * column[i]
            tableau[j, i] = entry
            norm += entry * entry
        norms[j] = norm
    for k in range(3):
        basic[k, leaving], free[k, entering] = free[k, entering], basic[k, leaving]
    left, entered = names[leaving], names[count + entering]
    names[leaving], names[count + entering] = entered, left
    where[entered], where[left] = leaving, count + entering


@compiled
def _start(matrix: Floats) -> Any:
    """The state at the centre of the cube, with no row's bounds in force yet."""
    size, count = matrix.shape
    basic, free, norms = np.zeros((3, count)), np.zeros((3, size)), np.ones(size)
    names, where = np.empty(count + size, np.int64), np.empty(count + size, np.int64)
    for i in range(count):
        basic[1, i], basic[2, i], names[i], where[size + i] = -FAR, FAR, size + i, i
    for j in range(size):
        free[1, j], free[2, j], names[count + j], where[j] = -1, 1, j, count + j
        for i in range(count):
            norms[j] += matrix[j, i] ** 2
    return matrix, basic, free, names, where, np.empty(count), norms


@compiled
def _enter(state: Any, lower: Floats, upper: Floats, rates: Floats) -> tuple[int, float]:
    """Reach the polytope, worst row first. Return a row and side that cannot be met, or -1."""
    tableau, basic, _, _, where, _, _ = state
    size, count = tableau.shape
    while True:
        worst, sign, most = -1, 0.0, 0.0
        for row in range(count):
            place = where[size + row]
            if place < count and basic[1, place] == -FAR:
                short, over = lower[row] - basic[0, place], basic[0, place] - upper[row]
                if max(short, over) <= 0:
                    basic[1, place], basic[2, place] = lower[row], upper[row]
                elif max(short, over) > most:
                    worst, sign, most = row, 1.0 if short > 0 else -1.0, max(short, over)
        if worst < 0:
            return -1, 0.0
        place = where[size + worst]
        basic[1, place] = -FAR / 2 if sign > 0 else lower[worst]
        basic[2, place] = upper[worst] if sign > 0 else FAR / 2
        if not _push(
            state, size + worst, sign, lower[worst] if sign > 0 else -upper[worst], FAR, rates
        ):
            return worst, sign
        ends, place = (basic, where[size + worst])
        if place >= count:
            ends, place = state[2], place - count
        ends[1, place], ends[2, place] = lower[worst], upper[worst]


@compiled
def _record(state: Any, rates: Floats, factor: float, rows: Any, scales: Floats, out: Any) -> None:
    """Write the duals as multipliers of the unscaled rows."""
    size, count = state[0].shape
    for j in range(size):
        row = state[3][count + j] - size
        if row >= 0 and abs(rates[j]) > 1e-12:
            out[rows[row]] = max(-FAR, min(FAR, factor * rates[j] / scales[row]))


@compiled
def _solve(matrix: Floats, ends: Floats, goals: Floats, aims: Any, multipliers: Any) -> int:
    size, targets = len(matrix), goals.shape[1]
    scales = np.zeros(matrix.shape[1])
    for j in range(size):
        for i in range(len(scales)):
            scales[i] += abs(matrix[j, i])
    rows, count = np.empty(len(scales), np.int64), 0
    for i in range(len(scales)):
        wanted = i < targets and goals[0, i] > -FAR
        if scales[i] > 1 / FAR and (wanted or ends[0, i] > -scales[i] or ends[1, i] < scales[i]):
            rows[count], scales[count] = i, scales[i]
            count += 1
    scaled, lower, upper = np.empty((size, count)), np.empty(count), np.empty(count)
    wanted_goals = np.full((2, count), -FAR)
    for k in range(count):
        row, inverse = rows[k], 1 / scales[k]
        for j in range(size):
            scaled[j, k] = matrix[j, row] * inverse
        lower[k] = max(min(ends[0, row] * inverse, 2.0), -2.0) - 100 * SLACK
        upper[k] = max(min(ends[1, row] * inverse, 2.0), -2.0) + 100 * SLACK
        if row < targets and goals[0, row] > -FAR:
            wanted_goals[0, k], wanted_goals[1, k] = (
                -goals[0, row] * inverse,
                goals[1, row] * inverse,
            )
    state, rates = _start(scaled), np.empty(size)
    row, sign = _enter(state, lower, upper, rates)
    if row >= 0:
        _record(state, rates, -sign * scales[row], rows, scales, multipliers[0])
        multipliers[0, rows[row]] = 1
        return 1
    found = 0
    while True:
        # The goal nearest to the present vertex comes next. One that is met needs no program.
        row, side, least = -1, 0, FAR / 2
        for k in range(min(count, targets)):
            place = state[4][size + k]
            value = state[1][0, place] if place < count else state[2][0, place - count]
            for s in range(2):
                distance = wanted_goals[s, k] - (2 * s - 1) * value
                if distance <= 0:
                    wanted_goals[s, k] = -FAR
                elif distance / (upper[k] - lower[k]) < least:
                    row, side, least = k, s, distance / (upper[k] - lower[k])
        if row < 0:
            return found
        sign, goal = 2.0 * side - 1, wanted_goals[side, row]
        wanted_goals[side, row] = -FAR
        if not _push(state, size + row, sign, goal, 0.003 * (upper[row] - lower[row]), rates):
            _record(state, rates, sign * scales[row], rows, scales, multipliers[found])
            aims[found] = rows[row]
            found += 1


@compiled
def _solve_all(matrices: Floats, ends: Floats, goals: Floats, aims: Any, multipliers: Any) -> int:
    most = 0
    for box in range(len(matrices)):
        most = max(most, _solve(matrices[box], ends[box], goals[box], aims[box], multipliers[box]))
    return most


def best_multipliers(matrices: Floats, ends: Floats, goals: Floats) -> tuple[Any, Floats]:
    """For each polytope ends[0] <= x matrix <= ends[1] in the cube, the duals that bound its rows.

    `goals` (polytopes, 2, targets) has a low and a high value for each of the first rows, or -inf
    to skip it. A goal that the row cannot reach gives that row as an aim, with its multipliers.
    An empty polytope gives the aim -1, and so does the padding.
    """
    count, _, rows = matrices.shape
    aims = np.full((count, 2 * goals.shape[-1] + 1), -1)
    multipliers = np.zeros((*aims.shape, rows), dtype=np.float32)
    arrays = (np.ascontiguousarray(np.fmin(np.fmax(a, -FAR), FAR)) for a in (matrices, ends, goals))
    most = _solve_all(*arrays, aims, multipliers)
    return aims[:, :most], multipliers[:, :most].astype(float)
