"""A numba type for as many floats as fill eight SIMD registers, with arithmetic on all of them at once.

The compiler will not keep a Python-level array in registers, and will not vectorise `exp`. With this
type the kernel and the solver are written once, for both precisions and for any processor.

    Instructions    float32 lanes    float64 lanes
    AVX-512              128              64
    AVX, AVX2             64              32
    SSE, NEON             32              16

A value of the type behaves like a short numpy array: `+ - * /` and `maximum` work lane by lane, and a scalar
operand stands for itself in every lane. Eight registers give the processor eight independent chains of
arithmetic, which hides the latency of each instruction.

The functions here are numba *intrinsics*, which only compiled code can call. Each runs while its caller is being
compiled. It receives the *types* of the arguments, and returns a signature and an `emit` function. That in turn
receives the arguments as LLVM `values`, and writes the instructions with llvmlite's `builder`.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import extending
from numba.core import cgutils, config, types
from numba.core.codegen import get_host_cpu_features
from numba.extending import models, overload, register_model
from numpy.polynomial import Chebyshev, Polynomial

Lanes = Any
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic
_Typed = tuple[Any, Callable[..., Any]]


def _register_bytes() -> int:
    """The size of a SIMD register on the processor that numba compiles for."""
    features = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
    if "+avx512f" in features:
        return 64
    if "+avx" in features:
        return 32
    return 16


LANE_BYTES = 8 * _register_bytes()
"""The size of one set of lanes."""
HAS_SPARE_REGISTERS = LANE_BYTES == 512
"""AVX-512 has 32 registers, which is enough to accumulate two sets of lanes at once."""

_INT32 = ir.IntType(32)
# numba lets LLVM reorder any arithmetic that has no flags of its own, which would undo exp2's rounding.
_IN_ORDER = ("contract",)


class _LanesType(types.Type):
    """The type as numba's type inference sees it."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.count = LANE_BYTES * 8 // dtype.bitwidth
        self.llvm = ir.VectorType(ir.FloatType() if dtype.bitwidth == 32 else ir.DoubleType(), self.count)
        super().__init__(f"Lanes({dtype})")

    def constant(self, value: float) -> Any:
        return ir.Constant(self.llvm, [float(value)] * self.count)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    """Tells numba to hold the type as one LLVM vector, which LLVM splits among registers."""

    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        super().__init__(manager, lanes, lanes.llvm)


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, lanes: _LanesType) -> Any:
    """The value itself if it is lanes already, else the scalar in every lane."""
    if isinstance(kind, _LanesType):
        return value
    blank = ir.Constant(lanes.llvm, None)
    first = builder.insert_element(blank, context.cast(builder, value, kind, lanes.dtype), _INT32(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(_INT32, lanes.count), None))


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, vector: Any) -> Any:
    """A pointer to the vector that starts at a flat index of the array."""
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _slice(builder: Any, vector: Any, start: int, count: int) -> Any:
    indices = ir.Constant(ir.VectorType(_INT32, count), list(range(start, start + count)))
    return builder.shuffle_vector(vector, vector, indices)


@intrinsic
def load(typing: Any, array: Any, index: Any) -> _Typed:
    """The lanes that start at a flat index of a contiguous array."""
    lanes = _LanesType(array.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values[0], values[1], lanes.llvm), align=4)

    return lanes(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> _Typed:
    """Write the lanes at a flat index of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, values[0], values[1], lanes.llvm), align=4)

    return types.void(array, types.intp, lanes), emit


@intrinsic
def fill(typing: Any, like: Any, value: Any) -> _Typed:
    """The value in every lane, in the precision of the array `like`."""
    lanes = _LanesType(like.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _broadcast(context, builder, values[1], value, lanes)

    return lanes(like, value), emit


def _lanewise(operation: Callable[[Any, Any, Any], Any]) -> Any:
    """An operation on two operands, either of which may be a scalar."""

    @intrinsic
    def apply(typing: Any, a: Any, b: Any) -> _Typed:
        lanes = a if isinstance(a, _LanesType) else b

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            left = _broadcast(context, builder, values[0], a, lanes)
            right = _broadcast(context, builder, values[1], b, lanes)
            return operation(builder, left, right)

        return lanes(a, b), emit

    return apply


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    """Make a Python operator emit this LLVM instruction whenever an operand is lanes."""
    apply = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_IN_ORDER))

    @overload(symbol)
    def choose(a, b):  # type: ignore[no-untyped-def]  # numba compares this signature with the lambda's
        if _LanesType in (type(a), type(b)):
            return lambda a, b: apply(a, b)
        return None


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
maximum = _lanewise(_larger)


@intrinsic
def greatest(typing: Any, lanes: Any) -> _Typed:
    """The largest value in any lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = values[0]
        count = lanes.count
        while count > 1:  # Fold the upper half onto the lower, until one lane is left.
            count //= 2
            lower = _slice(builder, vector, 0, count)
            upper = _slice(builder, vector, count, count)
            vector = _larger(builder, lower, upper)
        return builder.extract_element(vector, _INT32(0))

    return lanes.dtype(lanes), emit


@intrinsic
def find(typing: Any, lanes: Any, value: Any) -> _Typed:
    """The first lane that holds the value, or the number of lanes if none does."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        equal = builder.fcmp_ordered("==", values[0], _broadcast(context, builder, values[1], value, lanes))
        # Read as an integer with a bit per lane, the comparison has as many trailing zeros as lanes before a match.
        first = builder.cttz(builder.bitcast(equal, ir.IntType(lanes.count)), cgutils.false_bit)
        if lanes.count > 64:
            return builder.trunc(first, ir.IntType(64))
        return builder.zext(first, ir.IntType(64))

    return types.int64(lanes, value), emit


class _Exp2Settings(NamedTuple):
    mantissa_bits: int
    polynomial_degree: int
    floor: int
    """A smaller x is raised to this, because arithmetic on denormal numbers is very slow."""


_EXP2_SETTINGS = {32: _Exp2Settings(23, 5, -80), 64: _Exp2Settings(52, 11, -800)}


@intrinsic
def exp2(typing: Any, lanes: Any) -> _Typed:
    """2 ** x for x up to about 0, to the lanes' precision.

    x is split into a whole number n and a fraction f. A polynomial gives 2**f, and adding n to the exponent
    bits of that multiplies it by 2**n.
    """
    bits = lanes.dtype.bitwidth
    mantissa, degree, floor = _EXP2_SETTINGS[bits]
    # 2**f = 1 + f·p(f) on [-1/2, 1/2]: this form makes 2**0 exactly 1.
    slope = Chebyshev.interpolate(lambda f: np.expm1(f * math.log(2)) / f, degree - 1, [-0.5, 0.5 + 1e-9])
    coefficients = [1.0, *slope.convert(kind=Polynomial).coef]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        integers = ir.VectorType(ir.IntType(bits), lanes.count)
        x = _larger(builder, values[0], lanes.constant(floor))
        # Adding this constant rounds x to a whole number, which lands in the sum's lowest bits.
        rounder = lanes.constant(1.5 * 2**mantissa)
        rounded = builder.fadd(x, rounder, flags=_IN_ORDER)
        fraction = builder.fsub(x, builder.fsub(rounded, rounder, flags=_IN_ORDER), flags=_IN_ORDER)
        power = lanes.constant(coefficients[-1])
        for coefficient in coefficients[-2::-1]:  # Horner's rule.
            product = builder.fmul(power, fraction, flags=_IN_ORDER)
            power = builder.fadd(product, lanes.constant(coefficient), flags=_IN_ORDER)
        shift = ir.Constant(integers, [mantissa] * lanes.count)
        exponent = builder.shl(builder.bitcast(rounded, integers), shift)
        return builder.bitcast(builder.add(builder.bitcast(power, integers), exponent), lanes.llvm)

    return lanes(lanes), emit
