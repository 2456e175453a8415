"""Whether a cvxpy statement is a |x| + b x + c x^2 / 2 on an interval, read from its tree.

Each node is either understood exactly or ends the reading. Nothing is inferred from values.
"""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import cvxpy as cp
import numpy as np
from cvxpy.atoms.affine.add_expr import AddExpression
from cvxpy.atoms.affine.binary_operators import DivExpression, MulExpression
from cvxpy.atoms.affine.index import index, special_index
from cvxpy.atoms.affine.sum import Sum
from cvxpy.atoms.affine.unary_operators import NegExpression
from cvxpy.atoms.pnorm import Pnorm
from cvxpy.constraints import Equality, Inequality

from csreplica.arguments import Array, Indices
from csreplica.convex.statement import NO_POINT, Statement
from csreplica.solvers.quadratic.penalty import Separable

ABS, LINEAR, SQUARE, CONSTANT = range(4)


class NotSeparableError(Exception):
    """The statement holds something outside the family."""


def require(condition: Any) -> None:
    if not np.all(condition):
        raise NotSeparableError


def is_a(node: Any, name: str) -> bool:
    """By name, since some of cvxpy's atoms have moved or gained subclasses between releases."""
    return any(kind.__name__.lower() == name for kind in type(node).__mro__)


def constant(node: Any) -> Array:
    require(node.is_constant() and node.ndim <= 1 and node.is_real())
    return np.asarray(node.value, dtype=float)


@dataclass(frozen=True)
class Terms:
    """A vector whose element i is a function of x[entry[i]], with the four `factors` above."""

    entry: Indices
    factors: Array

    def times(self, scale: Array | float) -> "Terms":
        require(np.size(scale) in (1, self.entry.size))
        return Terms(self.entry, self.factors * scale)

    def plus(self, other: "Terms | Array") -> "Terms":
        if isinstance(other, Terms):
            require(np.array_equal(self.entry, other.entry))
            return Terms(self.entry, self.factors + other.factors)
        require(other.size in (1, self.entry.size))
        factors = self.factors.copy()
        factors[CONSTANT] += other
        return Terms(self.entry, factors)

    def line(self) -> tuple[Array, Array]:
        require(self.factors[[ABS, SQUARE]] == 0)
        return self.factors[LINEAR], self.factors[CONSTANT]

    def squared(self) -> "Terms":
        slope, height = self.line()
        return Terms(self.entry, np.array([0 * slope, 2 * slope * height, 2 * slope**2, height**2]))


class Reader:
    def __init__(self, x: Any) -> None:
        self.x, self.low, self.high = x, np.full(x.size, -np.inf), np.full(x.size, np.inf)

    def absolute(self, terms: Terms) -> Terms:
        """|slope x + height| is a line if the bounds fix its sign. Otherwise its kink must be 0."""
        slope, height = terms.line()
        with np.errstate(invalid="ignore"):
            ends = height + np.where(
                slope == 0, 0, slope * [self.low[terms.entry], self.high[terms.entry]]
            )
        sign = np.select([ends.min(axis=0) >= 0, ends.max(axis=0) <= 0], [1, -1])
        require((sign != 0) | (height == 0))
        return Terms(
            terms.entry,
            np.array([abs(slope) * (sign == 0), sign * slope, 0 * slope, sign * height]),
        )

    def terms(self, node: Any) -> Terms:
        require(node.ndim <= 1)
        if node is self.x:
            return Terms(np.arange(node.size), np.eye(4)[:, [LINEAR] * node.size])
        varying = [arg for arg in node.args if not arg.is_constant()]
        fixed = [constant(arg) for arg in node.args if arg.is_constant()]
        require(bool(varying))
        first, *others = map(self.terms, varying)
        if isinstance(node, AddExpression):
            return reduce(Terms.plus, fixed, reduce(Terms.plus, others, first))
        require(not others)
        if isinstance(node, NegExpression):
            return first.times(-1)
        if isinstance(node, cp.multiply):
            return first.times(fixed[0])
        if isinstance(node, DivExpression) and varying[0] is node.args[0]:
            return first.times(1 / fixed[0])
        if isinstance(node, index | special_index):
            kept = np.ravel(node.numeric([np.arange(first.entry.size)]))
            return Terms(first.entry[kept], first.factors[:, kept])
        if isinstance(node, cp.abs):
            return self.absolute(first)
        if isinstance(node, cp.maximum | cp.minimum) and len(fixed) == 1 and not fixed[0].any():
            require(node.size == first.entry.size)  # these two broadcast with no node to show it
            sign = 1 if isinstance(node, cp.maximum) else -1
            return self.absolute(first).times(sign).plus(first).times(1 / 2)
        require(is_square(node))
        return first.squared()

    def parts(self, node: Any) -> list[Terms]:
        """Vectors whose elements all add up to those of this node, but for constants."""
        args = node.args
        if node.is_constant():
            return [Terms(np.zeros(1, np.int64), np.eye(4)[:, [CONSTANT]] * constant(node).sum())]
        if isinstance(node, AddExpression) and all(arg.shape == node.shape for arg in args):
            return [part for arg in args for part in self.parts(arg)]
        if isinstance(node, Sum):
            return self.parts(args[0])
        if isinstance(node, cp.norm1):
            return [self.absolute(self.terms(args[0]))]
        if isinstance(node, cp.quad_over_lin):
            require(constant(args[1]) > 0)
            return [self.terms(args[0]).squared().times(1 / constant(args[1]))]
        if is_square(node) and isinstance(args[0], Pnorm) and args[0].p == 2:
            return [self.terms(args[0].args[0]).squared()]
        if isinstance(node, NegExpression):
            return [part.times(-1) for part in self.parts(args[0])]
        if node.size == 1 and isinstance(node, MulExpression | DivExpression):
            fixed, varying = args if args[0].is_constant() else args[::-1]
            require(isinstance(node, MulExpression) or fixed is args[1])
            scale = constant(fixed) ** (1 if isinstance(node, MulExpression) else -1)
            inner = self.parts(varying) if scale.size == 1 else [self.terms(varying)]
            return [part.times(scale) for part in inner]
        return [self.terms(node)]

    def limit(self, terms: Terms) -> None:
        """Narrow the bounds so that each element is at most 0."""
        kink, slope, square, height = terms.factors
        require((square == 0) & (kink >= 0))
        for side in (slope + kink, slope - kink):  # a |x| + b x is the greater of two lines
            if (height[side == 0] > 0).any():
                raise ValueError(f"the program has no minimiser: {NO_POINT}")
            for bound, tighten, where in (
                (self.high, np.minimum, side > 0),
                (self.low, np.maximum, side < 0),
            ):
                tighten.at(bound, terms.entry[where], -height[where] / side[where] + 0.0)

    def constrain(self, constraint: Any) -> None:
        require(isinstance(constraint, Inequality | Equality))
        left, right = constraint.args
        if isinstance(constraint, Inequality) and isinstance(left, cp.abs | cp.norm_inf):
            require(right.size == 1 or isinstance(left, cp.abs))
            for sign in (1, -1):
                self.limit(self.terms(left.args[0]).times(sign).plus(-constant(right)))
            return
        for sign in (1, -1) if isinstance(constraint, Equality) else (1,):
            self.limit(self.terms(constraint.expr).times(sign))


def is_square(node: Any) -> bool:
    return is_a(node, "power") and float(getattr(node.p, "value", node.p)) == 2


def read(statement: Statement) -> tuple[Separable, float] | None:
    """The statement's penalty and its constant term; None if it is outside the family."""
    reader, n = Reader(statement.x), statement.x.size
    try:
        with np.errstate(invalid="ignore"):  # an infinite bound times 0
            for constraint in statement.constraints:
                reader.constrain(constraint)
        parts = reader.parts(statement.penalty)
    except NotSeparableError:
        return None
    if (reader.low > reader.high).any():
        raise ValueError(f"the program has no minimiser: {NO_POINT}")
    entry, factors = np.hstack([p.entry for p in parts]), np.hstack([p.factors for p in parts])
    a, b, c, height = (np.bincount(entry, row, n).astype(float) for row in factors)
    if not np.isfinite(factors).all():
        raise ValueError("the program's penalty has a factor that is not finite")
    return Separable(a, b, c, reader.low, reader.high), float(height.sum())
