"""All the low-level code: pointers, explicit vectors, and the matrix product built on them.

Nothing here checks bounds. Counts are rounded up to whole vectors, so callers pad their rows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import factorial, log
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from rnnproofs.networks import Floats
from rnnproofs.training.compiler import subroutine

LANES = 4
Pointer = Any
_INTEGER = ir.IntType(64)


def padded(count: int) -> int:
    """The count, rounded up to whole vectors."""
    return -(-count // LANES) * LANES


def aligned(rows: int, columns: int) -> Floats:
    """A matrix of zeros that starts on a cache line, so that no vector straddles two."""
    memory = np.zeros(rows * columns + 8)
    skip = -memory.ctypes.data % 64 // 8
    return memory[skip : skip + rows * columns].reshape(rows, columns)


@intrinsic
def at(typing: Any, memory: Any, offset: Any) -> Any:
    """A pointer `offset` numbers past a pointer, or past the start of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start, distance = arguments
        if isinstance(memory, types.Array):
            start = context.make_array(memory)(context, builder, start).data
        return builder.gep(start, [distance])

    return types.CPointer(memory.dtype)(memory, types.intp), emit


@intrinsic
def heed_signals(typing: Any) -> Any:
    """Let Ctrl-C raise KeyboardInterrupt here, which compiled code would otherwise put off."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(32), [])
        check = cgutils.get_or_insert_function(builder.module, kind, "PyErr_CheckSignals")
        with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, builder.call(check, []))):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return types.void(), emit


def _operator(instruction: str, reflected: bool = False) -> Callable[..., "Vector"]:
    def apply(self: "Vector", other: "Vector | float") -> "Vector":
        operands = [self.value, self.like(other)][:: -1 if reflected else 1]
        emitted = getattr(self.builder, instruction)(*operands, flags=["contract"])
        return Vector(self.builder, emitted)

    return apply


@dataclass(frozen=True)
class Vector:
    """Several floats in the code being generated. Arithmetic on it emits instructions."""

    builder: Any
    value: Any

    __add__ = __radd__ = _operator("fadd")
    __mul__ = __rmul__ = _operator("fmul")
    __sub__, __rsub__ = _operator("fsub"), _operator("fsub", reflected=True)
    __truediv__, __rtruediv__ = _operator("fdiv"), _operator("fdiv", reflected=True)

    def like(self, other: "Vector | float") -> Any:
        """The generated value of a vector, or of a number in every lane."""
        if isinstance(other, Vector):
            return other.value
        return ir.Constant(self.value.type, [float(other)] * self.value.type.count)

    def where(self, relation: str, *operands: "Vector | float") -> "Vector":
        """Given a bound, then and otherwise: `then` in lanes so related to the bound."""
        bound, then, otherwise = map(self.like, operands)
        holds = self.builder.fcmp_ordered(relation, self.value, bound)
        return Vector(self.builder, self.builder.select(holds, then, otherwise))

    def clipped(self, low: "Vector | float", high: "Vector | float") -> "Vector":
        """Each lane moved into the range. NaN stays NaN."""
        raised = self.where("<", low, low, self)
        return raised.where(">", high, high, raised)

    def exponential(self) -> "tuple[Vector, Vector]":
        """A power of two s and a small p such that exp(x) = s (1 + p), for |x| <= 708."""
        # Adding this rounds to an integer, and leaves its biased exponent in the lowest bits.
        shift = 1.5 * 2.0**52 + 1023
        shifted = self * (1 / log(2)) + shift
        whole = shifted - shift
        r = self - whole * 0.6931471803691238 - whole * 1.9082149292705877e-10
        bits = ir.VectorType(_INTEGER, LANES)
        exponent = self.builder.shl(self.builder.bitcast(shifted.value, bits), bits([52] * LANES))
        # Estrin's scheme on the Taylor series: its depth, not its length, sets a tick's time.
        terms = [r * (1 / factorial(k + 1)) + 1 / factorial(k) for k in range(2, 14, 2)]
        square = power = r * r
        while len(terms) > 1:
            pairs = [low + high * power for low, high in zip(terms[::2], terms[1::2])]
            terms, power = pairs + terms[2 * len(pairs) :], power * power
        scale = Vector(self.builder, self.builder.bitcast(exponent, self.value.type))
        return scale, r + square * terms[0]


def _address(builder: Any, pointer: Any, offset: Any, lanes: int) -> Any:
    vector = ir.VectorType(ir.DoubleType(), lanes)
    return builder.bitcast(builder.gep(pointer, [offset]), vector.as_pointer())


def _load(builder: Any, pointer: Any, offset: Any, lanes: int) -> Vector:
    return Vector(builder, builder.load(_address(builder, pointer, offset, lanes), align=8))


def _broadcast(builder: Any, number: Any, lanes: int) -> Vector:
    blank = ir.VectorType(ir.DoubleType(), lanes)(ir.Undefined)
    first = builder.insert_element(blank, number, _INTEGER(0))
    everywhere = ir.VectorType(ir.IntType(32), lanes)(None)
    return Vector(builder, builder.shuffle_vector(first, blank, everywhere))


def lanewise(formula: Callable[..., Vector]) -> Any:
    """Turn a formula into a loop `f(count, target, *operands)` that overwrites the target.

    An operand is a pointer, or a float that stands in every lane.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        count, target, packed = arguments
        with cgutils.for_range_slice(builder, _INTEGER(0), count, _INTEGER(LANES)) as (index, _):
            operands = [
                _load(builder, operand, index, LANES)
                if isinstance(kind, types.CPointer)
                else _broadcast(builder, operand, LANES)
                for operand, kind in zip(cgutils.unpack_tuple(builder, packed), signature.args[2])
            ]
            result = formula(*operands).value
            builder.store(result, _address(builder, target, index, LANES), align=8)
        return context.get_dummy_value()

    @intrinsic
    def loop(typing: Any, count: Any, target: Any, *operands: Any) -> Any:
        return types.void(types.intp, target, types.StarArgTuple.from_types(operands)), emit

    return loop


@lanewise
def tanh(x: Vector) -> Vector:
    """Within a few units in the last place, near zero too."""
    scale, small = (x + x).clipped(-40, 40).exponential()
    return (scale * small + (scale - 1)) / (scale * small + (scale + 1))


@lanewise
def logistic(x: Vector) -> Vector:
    """Within a few units in the last place, down to 1e-307."""
    scale, small = (0 - x).clipped(-708, 708).exponential()
    return 1 / (scale * small + (scale + 1))


copy = lanewise(lambda x: x)
product = lanewise(lambda x, y: x * y)
add_product = lanewise(lambda total, x, y: total + x * y)


@subroutine
def add_scaled(count: int, total: Pointer, x: Pointer, scale: float) -> None:
    """total += scale * x, on exactly `count` numbers."""
    whole = count & -LANES
    add_product(whole, total, total, x, scale)
    for k in range(count & (LANES - 1)):
        total[whole + k] += scale * x[whole + k]


def _tile(rows: int, lanes: int) -> Any:
    """A block of a matrix product, small enough to be summed in registers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        c, a, b, layout = arguments
        c_row, a_row, a_step, b_step, depth, fresh = cgutils.unpack_tuple(builder, layout)
        places = [_address(builder, c, builder.mul(c_row, _INTEGER(i)), lanes) for i in range(rows)]
        zero = ir.VectorType(ir.DoubleType(), lanes)(None)
        sums = [cgutils.alloca_once_value(builder, zero) for _ in places]
        with builder.if_then(builder.not_(fresh)):
            for place, total in zip(places, sums):
                builder.store(builder.load(place, align=8), total)
        with cgutils.for_range(builder, depth) as loop:
            right = _load(builder, b, builder.mul(loop.index, b_step), lanes)
            column = builder.gep(a, [builder.mul(loop.index, a_step)])
            for i, total in enumerate(sums):
                number = builder.load(builder.gep(column, [builder.mul(a_row, _INTEGER(i))]))
                term = _broadcast(builder, number, lanes) * right
                builder.store((Vector(builder, builder.load(total)) + term).value, total)
        for place, total in zip(places, sums):
            builder.store(builder.load(total), place, align=8)
        return context.get_dummy_value()

    @intrinsic
    def tile(typing: Any, c: Any, a: Any, b: Any, layout: Any) -> Any:
        return types.void(c, a, b, layout), emit

    return tile


_4x8, _4x4 = _tile(4, 8), _tile(4, 4)
_1x32, _1x16, _1x8, _1x4 = _tile(1, 32), _tile(1, 16), _tile(1, 8), _tile(1, 4)


@subroutine
def multiply(c: Pointer, a: Pointer, b: Pointer, rows: int, columns: int, layout: Any) -> None:
    """C += A B, or C = A B if fresh. The layout is (c_row, a_row, a_step, b_step, depth, fresh).

    C[i, j] is c[i * c_row + j], A[i, k] is a[i * a_row + k * a_step], B[k, j] is b[k * b_step + j].
    """
    while rows > 0:
        height, j = 4 if rows >= 4 else 1, 0
        while j < columns:
            target, right, left_over = at(c, j), at(b, j), columns - j
            if height == 4 and left_over > 4:
                _4x8(target, a, right, layout)
                j += 8
            elif height == 4:
                _4x4(target, a, right, layout)
                j += 4
            elif left_over <= 4:
                _1x4(target, a, right, layout)
                j += 4
            elif left_over <= 12:
                _1x8(target, a, right, layout)
                j += 8
            elif left_over <= 28:
                _1x16(target, a, right, layout)
                j += 16
            else:
                _1x32(target, a, right, layout)
                j += 32
        c, a, rows = at(c, height * layout[0]), at(a, height * layout[1]), rows - height
