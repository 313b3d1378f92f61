"""Sixteen floats that kernels treat as one number, held in the processor's vector registers.

`+`, `-` and `*` work lane by lane, and a plain number on either side stands for itself in every lane.
These functions exist in compiled code only.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

WIDTH = 16
Lanes = Any

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
_FREELY = ("contract", "reassoc", "nsz")
_MANTISSA_BITS = 23
_EXPONENT_BIAS = 127
# Polynomials for log2(1 + x) and 2**x on [0, 1), highest power first; both are within 0.0003.
_LOG2 = (-0.0821307, 0.3211890, -0.6777840, 1.4387257, 0.0)
_EXP2 = (0.0780245, 0.2260672, 0.6958335, 1.0)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LANES:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_FLOATS(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _generator(emit: Callable[..., Any]) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, value, kind) for value, kind in operands))

    return generate


def _unary(emit: Callable[..., Any], result: Any = _LANES) -> Any:
    return intrinsic(lambda _, only: (result(only), _generator(emit)))


def _binary(emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda _, left, right: (_LANES(left, right), _generator(emit)))


def _define_operator(operation: Any, instruction: str) -> None:
    class Typing(AbstractTemplate):  # type: ignore[misc]
        def generic(self, operands: Any, _: Any) -> Any:
            return _LANES(*map(types.unliteral, operands)) if _LANES in operands else None

    infer_global(operation)(Typing)
    generate = _generator(
        lambda builder, left, right: getattr(builder, instruction)(left, right, flags=_FREELY)
    )
    for operands in ((_LANES, _LANES), (_LANES, types.Number), (types.Number, _LANES)):
        lower_builtin(operation, *operands)(generate)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, values[0])
    parts = [(values[1], index_type)]
    if isinstance(index_type, types.BaseTuple):
        parts = list(zip(cgutils.unpack_tuple(builder, values[1]), index_type, strict=True))
    index = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    element = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(element, _FLOATS.as_pointer())


def _type_load(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4, typ=_FLOATS)

    return (_LANES(array, index), generate) if array.dtype == types.float32 else None


def _type_store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        value = _spread(context, builder, values[2], signature.args[2])
        builder.store(value, _address(context, builder, signature, values), align=4)

    return (types.none(array, index, lanes), generate) if array.dtype == types.float32 else None


def _call(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
    return builder.call(function, operands, fastmath=(*_FREELY, "afn", "arcp"))


def _polynomial(builder: Any, coefficients: tuple[float, ...], x: Any) -> Any:
    value = _FLOATS(coefficients[0])
    for coefficient in coefficients[1:]:
        value = builder.fadd(builder.fmul(value, x, flags=_FREELY), _FLOATS(coefficient), flags=_FREELY)
    return value


def _emit_log2(builder: Any, x: Any) -> Any:
    bits = builder.bitcast(x, _INTEGERS)
    exponent = builder.sub(builder.lshr(bits, _INTEGERS(_MANTISSA_BITS)), _INTEGERS(_EXPONENT_BIAS))
    mantissa = builder.sitofp(builder.and_(bits, _INTEGERS(2**_MANTISSA_BITS - 1)), _FLOATS)
    fraction = builder.fmul(mantissa, _FLOATS(2.0**-_MANTISSA_BITS))
    return builder.fadd(builder.sitofp(exponent, _FLOATS), _polynomial(builder, _LOG2, fraction))


def _emit_exp2(builder: Any, x: Any) -> Any:
    # The floor keeps products clear of subnormal numbers, which are slow.
    x = _emit_larger(builder, x, _FLOATS(-60.0))
    whole = _call(builder, "floor", _FLOATS, x)
    exponent = builder.add(builder.fptosi(whole, _INTEGERS), _INTEGERS(_EXPONENT_BIAS))
    power = builder.bitcast(builder.shl(exponent, _INTEGERS(_MANTISSA_BITS)), _FLOATS)
    return builder.fmul(power, _polynomial(builder, _EXP2, builder.fsub(x, whole)))


def _emit_larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _emit_smaller(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


def _emit_where_positive(builder: Any, test: Any, value: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", test, _FLOATS(0.0)), value, _FLOATS(0.0))


def _emit_total(builder: Any, x: Any) -> Any:
    return _call(builder, "vector.reduce.fadd", ir.FloatType(), ir.FloatType()(0.0), x)


def _emit_lowest(builder: Any, x: Any) -> Any:
    return _call(builder, "vector.reduce.fmin", ir.FloatType(), x)


def _emit_inverse_root(builder: Any, x: Any) -> Any:
    return builder.fdiv(_FLOATS(1.0), _call(builder, "sqrt", _FLOATS, x))


for _operation, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul"}.items():
    _define_operator(getattr(operator, _operation), _instruction)
    _define_operator(getattr(operator, f"i{_operation}"), _instruction)

load = intrinsic(_type_load)
"""`load(array, index)`: the sixteen floats that begin at an index or a tuple of indexes."""
store = intrinsic(_type_store)
spread = _unary(lambda _, x: x)
log2 = _unary(_emit_log2)
"""Of positive numbers."""
exp2 = _unary(_emit_exp2)
"""Of numbers below 128."""
inverse_root = _unary(_emit_inverse_root)
total = _unary(_emit_total, types.float32)
floor = _unary(lambda builder, x: _call(builder, "floor", _FLOATS, x))
lowest = _unary(_emit_lowest, types.float32)
larger = _binary(_emit_larger)
smaller = _binary(_emit_smaller)
where_positive = _binary(_emit_where_positive)
"""`where_positive(test, value)`: `value` in the lanes where `test` is above zero, and zero elsewhere."""
