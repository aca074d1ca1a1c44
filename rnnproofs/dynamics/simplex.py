"""Many small linear programs over one polytope, by a dense simplex method in Numba.

The unknowns are scaled to [-1, 1], and each row to vary by 1 over that cube. The tableau gives
each basic variable's rate of change with each free one. So any row can be the objective, starting
from the vertex at which the last one ended.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rnnproofs.certificates.relaxation import Integers
from rnnproofs.networks import Floats
from rnnproofs.training.compiler import kernel

FAR = 1e30
SLACK = 1e-9
CLOSE_ENOUGH = 0.003  # of a row's range
VALUE, LOWER, UPPER = range(3)


class Simplex(NamedTuple):
    """The working arrays. Of the slots, the first `count` are basic and the next ones free."""

    tableau: Floats  # (free variables, basic variables)
    slots: Floats  # (VALUE LOWER UPPER, slots)
    occupant: Integers  # the row in each slot, or -1 for an unknown
    slot_of: Integers  # -1 for a row that is left out
    lengths: Floats  # the squared length of each free variable's edge
    rates: Floats  # the objective's rate of change with each free variable
    scratch: Floats


def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    dispatcher: Any = kernel(function, inner=function.__name__ != "_solve_all")
    dispatcher.targetoptions["fastmath"] = True  # sums may be reordered; FAR stands in for infinity
    return dispatcher


@_compiled
def _pivot(state: Simplex, count: int, entering: int, leaving: int) -> None:
    tableau, slots, column = state.tableau, state.slots, state.scratch
    inverse = 1 / tableau[entering, leaving]
    for i in range(count):
        column[i] = tableau[entering, i] * inverse
        tableau[entering, i] = 0
    column[leaving], tableau[entering, leaving] = inverse, -1
    for j in range(len(tableau)):
        factor, length = tableau[j, leaving], 1.0
        tableau[j, leaving] = 0
        for i in range(count):
            tableau[j, i] -= factor * column[i]
            length += tableau[j, i] * tableau[j, i]
        state.lengths[j] = length
    free = count + entering
    for k in range(3):
        slots[k, leaving], slots[k, free] = slots[k, free], slots[k, leaving]
    left, entered = state.occupant[leaving], state.occupant[free]
    state.occupant[leaving], state.occupant[free] = entered, left
    state.slot_of[entered], state.slot_of[left] = leaving, free


@_compiled
def _push(state: Simplex, count: int, row: int, sign: float, goal: float, enough: float) -> bool:
    """Raise sign * row to the goal and say so, or leave in `rates` the duals that stop it.

    The duals are good enough once they leave less than `enough` to gain.
    """
    tableau, slots, urgency = state.tableau, state.slots, state.scratch
    for _ in range(50 + 10 * len(tableau)):
        slot = state.slot_of[row]
        reached = sign * slots[VALUE, slot]
        if reached >= goal:
            break
        entering, steepest, gap = -1, 0.0, 0.0
        for j in range(len(tableau)):
            rate = sign * (tableau[j, slot] if slot < count else 1.0 * (count + j == slot))
            gain = rate * (slots[UPPER if rate > 0 else LOWER, count + j] - slots[VALUE, count + j])
            state.rates[j] = rate
            gap += gain
            if gain > 1e-13 and rate * rate > steepest * state.lengths[j]:
                entering, steepest = j, rate * rate / state.lengths[j]
        if entering < 0 or (gap < enough and reached + 2 * gap < goal):
            return False
        free = count + entering
        step = slots[UPPER if state.rates[entering] > 0 else LOWER, free] - slots[VALUE, free]
        for i in range(count):
            move = step * tableau[entering, i]
            above, below = slots[UPPER, i] - slots[VALUE, i], slots[VALUE, i] - slots[LOWER, i]
            room = above if move > 0 else below
            urgency[i] = abs(move) / ((room if room > 0 else 0.0) + SLACK)
        leaving, most = -1, 1.0
        for i in range(count):
            if urgency[i] > most:
                leaving, most = i, urgency[i]
        if leaving >= 0:
            move = step * tableau[entering, leaving]
            share = (slots[UPPER if move > 0 else LOWER, leaving] - slots[VALUE, leaving]) / move
            step *= share if share > 0 else 0.0
        for i in range(count):
            slots[VALUE, i] += step * tableau[entering, i]
        slots[VALUE, free] += step
        if leaving >= 0:
            _pivot(state, count, entering, leaving)
    return True


@_compiled
def _start(state: Simplex, matrix: Floats, needed: Any) -> int:
    """Stand at the centre of the cube, with no row's bounds in force. Return the count of rows."""
    slots, count = state.slots, 0
    for row in range(len(needed)):
        state.slot_of[row] = count if needed[row] else -1
        if needed[row]:
            slots[VALUE, count], slots[LOWER, count], slots[UPPER, count] = 0, -FAR, FAR
            state.occupant[count] = row
            count += 1
    for j in range(len(matrix)):
        slots[VALUE, count + j], slots[LOWER, count + j], slots[UPPER, count + j] = 0, -1, 1
        state.occupant[count + j], state.lengths[j] = -1, 1
        for i in range(count):
            state.tableau[j, i] = matrix[j, state.occupant[i]]
            state.lengths[j] += state.tableau[j, i] * state.tableau[j, i]
    return count


@_compiled
def _record(state: Simplex, count: int, sign: float, multipliers: Floats) -> None:
    for j in range(len(state.rates)):
        if state.occupant[count + j] >= 0 and abs(state.rates[j]) > 1e-12:
            multipliers[state.occupant[count + j]] = sign * state.rates[j]


@_compiled
def _enter(state: Simplex, count: int, ends: Floats, multipliers: Floats) -> bool:
    """Reach the polytope, worst row first, or record why it is empty."""
    slots = state.slots
    while True:
        worst, sign, most = -1, 0.0, 0.0
        for slot in range(count):
            if slots[LOWER, slot] == -FAR:
                row = state.occupant[slot]
                short, over = ends[0, row] - slots[VALUE, slot], slots[VALUE, slot] - ends[1, row]
                if short <= 0 and over <= 0:
                    slots[LOWER, slot], slots[UPPER, slot] = ends[0, row], ends[1, row]
                elif short > most or over > most:
                    worst, sign, most = (
                        row,
                        1.0 if short > 0 else -1.0,
                        short if short > 0 else over,
                    )
        if worst < 0:
            return True
        near, far = (0, 1) if sign > 0 else (1, 0)
        slots[LOWER + far, state.slot_of[worst]] = ends[far, worst]
        if not _push(state, count, worst, sign, sign * ends[near, worst], FAR):
            _record(state, count, -sign, multipliers)
            multipliers[worst] = 1
            return False
        slots[LOWER + near, state.slot_of[worst]] = ends[near, worst]


@_compiled
def _solve_all(
    state: Simplex,
    matrices: Floats,
    ends: Floats,
    needed: Any,
    goals: Floats,
    aims: Integers,
    multipliers: Floats,
) -> None:
    for box in range(len(matrices)):
        count, found = _start(state, matrices[box], needed[box]), 0
        if not _enter(state, count, ends[box], multipliers[box, 0]):
            continue
        while True:
            # The goal nearest to the present vertex comes next. One that is met needs no program.
            row, side, least = -1, 0, FAR / 2
            for target in range(goals.shape[2]):
                for end in range(2):
                    goal = goals[box, end, target]
                    if goal > -FAR:
                        distance = goal - (2 * end - 1) * state.slots[VALUE, state.slot_of[target]]
                        if distance <= 0:
                            goals[box, end, target] = -FAR
                        elif distance < least:
                            row, side, least = target, end, distance
            if row < 0:
                break
            sign, enough = 2.0 * side - 1, CLOSE_ENOUGH * (ends[box, 1, row] - ends[box, 0, row])
            if not _push(state, count, row, sign, goals[box, side, row], enough):
                _record(state, count, sign, multipliers[box, found])
                aims[box, found] = row
                found += 1
            goals[box, side, row] = -FAR


@np.errstate(all="ignore")
def best_multipliers(matrices: Floats, ends: Floats, goals: Floats) -> tuple[Integers, Floats]:
    """For each polytope ends[0] <= x matrix <= ends[1] in the cube, the duals that bound its rows.

    `goals` (polytopes, 2, targets) has a low and a high value for each of the first rows, or NaN.
    A goal that the row cannot reach gives that row as an aim, with its multipliers. An empty
    polytope gives the aim -1, and so does the padding.
    """
    count, size, rows = matrices.shape
    targets = goals.shape[-1]
    inverses = 1 / np.abs(matrices).sum(axis=1, keepdims=True)
    sound = (inverses > 1 / FAR) & (inverses < FAR)
    ends = np.fmax(np.fmin(ends * inverses, 2), -2) + [[-100 * SLACK], [100 * SLACK]]
    goals = goals * inverses[..., :targets] * [[-1], [1]]
    goals = np.where(sound[..., :targets] & np.isfinite(goals), goals, -FAR)
    needed = sound[:, 0] & ((ends[:, 0] > -1) | (ends[:, 1] < 1))
    needed[:, :targets] |= (goals > -FAR).any(axis=1)
    aims = np.full((count, 2 * targets), -1)
    multipliers = np.zeros((*aims.shape, rows), dtype=np.float32)
    state = Simplex(
        tableau=np.empty((size, rows)),
        slots=np.empty((3, size + rows)),
        occupant=np.empty(size + rows, dtype=np.int64),
        slot_of=np.empty(size + rows, dtype=np.int64),
        lengths=np.empty(size),
        rates=np.empty(size),
        scratch=np.empty(rows),
    )
    arrays = map(np.ascontiguousarray, (matrices * inverses, ends, needed, goals))
    _solve_all(state, *arrays, aims, multipliers)
    most = max(1, (aims >= 0).sum(axis=1).max())
    aims, scales = aims[:, :most], np.where(sound, inverses, 0).astype(np.float32)
    own = np.where(aims >= 0, np.take_along_axis(scales[:, 0], aims, axis=1), 1)
    return aims, multipliers[:, :most] * scales / own[..., None]
