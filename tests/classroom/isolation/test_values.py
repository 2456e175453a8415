import json
from collections import namedtuple
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

from csreplica.classroom.checks import close, equivalent
from csreplica.classroom.isolation import values

x = sp.Symbol("x", positive=True)


def carried(value):
    return values.decode(json.loads(json.dumps(values.encode(value))), lambda number: "kept")


@pytest.mark.parametrize(
    "value",
    [
        [None, True, -(2**70), 0.1, float("inf"), 1j, "é", Fraction(1, 3)],
        {(1, 2): {3}, "a": namedtuple("Result", "x y")(1, 2)},
        np.arange(6, dtype="f4").reshape(2, 3).T,
        [np.float64(0.5), np.int8(3), np.True_, np.empty((0, 2))],
        sp.Piecewise((sp.erfc(x) / 3, (x > 1) & (x < sp.pi)), (sp.Max(x, 2) ** -0.5, True)),
        sp.Matrix([[x, sp.oo], [sp.E, sp.sqrt(2)]]),
    ],
)
def test_values_arrive_unchanged(value):
    assert repr(carried(value)) == repr(value)


def test_other_objects_stay_behind():
    assert carried([len, object()]) == ["kept", "kept"]


@pytest.mark.parametrize(
    "tree",
    [
        ["array", "|O8", [1], "AAAAAAAAAAA="],
        ["sympy", ["sympify", ["Symbol", "x", {}]]],
        ["sympy", ["exp", "1 + 1"]],
        ["sympy", ["Symbol", "print(1)", {}]],
        ["plain", [1]],
    ],
)
def test_nothing_else_is_built(tree):
    with pytest.raises(TypeError):
        values.decode(tree, str)


@pytest.mark.parametrize("found", [None, np.nan, "1", [1, 1], 1j, 1.1, object()])
def test_close_refuses(found):
    with pytest.raises(AssertionError, match="the value"):
        close("the value", found, 1, 0.01)


@pytest.mark.parametrize(
    "found", ["x", x + 1e-6, sp.nan, sp.Symbol("y"), x + sp.I, sp.Integral(1, (x, 0, x))]
)
def test_equivalent_refuses(found):
    equivalent("it", sp.log(sp.exp(sp.Symbol("x"))), x, {x: (1, 2)})
    with pytest.raises(AssertionError, match="it "):
        equivalent("it", found, x, {x: (1, 2)})
