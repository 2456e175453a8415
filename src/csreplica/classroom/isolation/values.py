"""Values on their way from a student's code to the tests.

Unpickling runs code, and so does parsing a SymPy expression. So values travel as JSON, and only
the types named here are ever built from it. Any other object stays behind, known by a number.
"""

import base64
import re
import sys
from collections import namedtuple
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

COLLECTIONS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
SYMPY_CONSTANTS = "Pi Exp1 ImaginaryUnit Infinity NegativeInfinity ComplexInfinity NaN EulerGamma"
SYMPY_CLASSES = (
    "Add Mul Pow Abs sign Min Max floor ceiling re im conjugate exp log sin cos tan cot sec csc "
    "asin acos atan atan2 sinh cosh tanh coth sech csch asinh acosh atanh erf erfc erfinv erfcinv "
    "gamma loggamma factorial binomial Heaviside DiracDelta KroneckerDelta Piecewise ExprCondPair "
    "And Or Not ITE Equality Unequality LessThan StrictLessThan GreaterThan StrictGreaterThan "
    "lowergamma uppergamma arg UnevaluatedExpr "
    "Tuple Integral Derivative Sum BooleanTrue BooleanFalse"
)
KEPT: list[Any] = []  # in the student's process, the objects that stayed behind


def kept(number: int) -> Any:
    return KEPT[number]


def encode_sympy(value: Any) -> list[Any]:
    name = type(value).__name__
    if value.is_Symbol:
        return ["Symbol", value.name, value.assumptions0]
    if value.is_Rational:
        return ["Rational", hex(value.p), hex(value.q)]
    if value.is_Float:
        return ["Float", float(value)]
    if name not in f"{SYMPY_CONSTANTS} {SYMPY_CLASSES}".split():
        raise TypeError(name)
    return [name, *map(encode_sympy, value.args)]


def decode_sympy(tree: list[Any]) -> Any:
    import sympy
    from sympy.functions.elementary.piecewise import ExprCondPair

    name, *parts = tree
    if name == "Symbol" and re.fullmatch(r"[\w\\{}^]+", parts[0]):  # lambdify runs names as code
        return sympy.Symbol(parts[0], **{str(key): bool(fact) for key, fact in parts[1].items()})
    if name == "Rational":
        return sympy.Rational(int(parts[0], 16), int(parts[1], 16))
    if name == "Float":
        return sympy.Float(float(parts[0]))
    if name in SYMPY_CONSTANTS.split():
        return getattr(sympy.S, name)
    if name in ("BooleanTrue", "BooleanFalse"):
        return sympy.true if name == "BooleanTrue" else sympy.false
    if name not in SYMPY_CLASSES.split():
        raise TypeError(f"a SymPy {name!r} cannot be passed to a test")
    build = ExprCondPair if name == "ExprCondPair" else getattr(sympy, name)
    return build(*map(decode_sympy, parts))


def encode(value: Any) -> list[Any]:
    sympy = sys.modules.get("sympy")
    if isinstance(value, np.ndarray | np.generic):
        array = np.asarray(value)
        if array.dtype.kind in "biufc":
            data = base64.b64encode(array.tobytes()).decode()
            return ["array", array.dtype.str, array.shape, data]
        return encode(array.tolist())
    if value is None or isinstance(value, bool | float | str):
        return ["plain", value]
    if isinstance(value, int | Fraction):
        kind = "int" if isinstance(value, int) else "fraction"
        return [kind, hex(value.numerator), hex(value.denominator)]
    if isinstance(value, complex):
        return ["complex", value.real, value.imag]
    if isinstance(value, dict):
        return ["dict", [[encode(key), encode(item)] for key, item in value.items()]]
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return ["named", value._fields, [encode(item) for item in value]]
    for kind, collection in COLLECTIONS.items():
        if isinstance(value, collection):
            return [kind, [encode(item) for item in value]]
    if sympy and isinstance(value, sympy.MatrixBase):
        return ["matrix", [[encode_sympy(entry) for entry in row] for row in value.tolist()]]
    if sympy and isinstance(value, sympy.Basic):
        return ["sympy", encode_sympy(value)]
    KEPT.append(value)
    return ["kept", len(KEPT) - 1]


def decode(tree: list[Any], stand_in: Callable[[int], Any]) -> Any:
    """`stand_in` makes what a test gets for an object that stayed behind."""
    match tree:
        case ["plain", None | bool() | float() | str() as value]:
            return value
        case ["int", numerator, _]:
            return int(numerator, 16)
        case ["fraction", numerator, denominator]:
            return Fraction(int(numerator, 16), int(denominator, 16))
        case ["complex", real, imaginary]:
            return complex(real, imaginary)
        case ["array", str(dtype), shape, data] if re.fullmatch(r"[<>|][biufc]\d+", dtype):
            return np.frombuffer(base64.b64decode(data), dtype).reshape(shape).copy()[()]
        case ["dict", pairs]:
            return {decode(key, stand_in): decode(item, stand_in) for key, item in pairs}
        case ["named", fields, items]:
            return namedtuple("Result", fields, rename=True)(*(decode(i, stand_in) for i in items))
        case [str(kind), items] if kind in COLLECTIONS:
            return COLLECTIONS[kind](decode(item, stand_in) for item in items)
        case ["matrix", rows]:
            import sympy

            return sympy.Matrix([[decode_sympy(entry) for entry in row] for row in rows])
        case ["sympy", expression]:
            return decode_sympy(expression)
        case ["kept", int(number)]:
            return stand_in(number)
    raise TypeError("the student's process sent something that is not a value")
