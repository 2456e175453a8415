"""The spatially coupled ensembles of paper 2, rebuilt from what its text says of Figure 1."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments, limits
from csreplica.arguments import Array, Mask
from csreplica.model.parameters import checked_length, measurement_counts


@dataclass(frozen=True, eq=False, init=False)
class Coupling:
    """A matrix of Gamma x Gamma blocks. The entries of block (r, c) have variance J[r, c] / L.

    Most users want `Coupling.seeded` or `Coupling.periodic`.

    Parameters
    ----------
    J
        Square and non-negative. Each row has mean 1, so that every measurement has the power that
        it has without coupling, and no column is all zero.
    boundary
        The numbers of the blocks that form the seed, counted from 0, or a mask with one
        boolean for each block. It is stored as a mask.

    Examples
    --------
    >>> chain = Coupling.seeded(6, w=1, seed_blocks=1)
    >>> chain.J[:2]
    array([[3., 3., 0., 0., 0., 0.],
           [2., 2., 2., 0., 0., 0.]])
    >>> chain.boundary.astype(int)
    array([1, 0, 0, 0, 0, 1])
    """

    J: Array
    boundary: Mask

    def __init__(self, J: ArrayLike, boundary: ArrayLike = ()) -> None:
        J = arguments.non_negative("J", J).copy()
        if J.ndim != 2 or J.shape[0] != J.shape[1] or not 1 <= len(J) <= limits.BLOCKS:
            raise ValueError(f"J must be square, of size 1 to {limits.BLOCKS}, got shape {J.shape}")
        arguments.real_array(
            "each row's mean in J", J.mean(axis=1), "1", lambda v: abs(v - 1) < 1e-9
        )
        arguments.positive("each column's mean in J", J.mean(axis=0))
        mask = _seed_mask(boundary, len(J))
        if mask.all():
            raise ValueError(f"boundary must leave a block hidden, got all {len(J)} blocks")
        for name, array in [("J", J), ("boundary", mask)]:
            array.flags.writeable = False
            object.__setattr__(self, name, array)

    @classmethod
    def periodic(cls, blocks: int, w: int, seed_blocks: int = 0) -> Self:
        """A ring: J = Gamma / (2w + 1) within cyclic distance `w`, for Gamma = `blocks`.

        w = 0 gives Gamma separate problems, and 2w + 1 = Gamma the uncoupled model. The paper's
        ring has no seed; `seed_blocks` puts that many on each side of the join.
        """
        distance = _distances(blocks, w)
        return cls._banded(np.minimum(distance, blocks - distance) <= w, seed_blocks)

    @classmethod
    def seeded(cls, blocks: int, w: int, seed_blocks: int | None = None) -> Self:
        """An open chain, with a seed of `seed_blocks` (by default 2w) at each end.

        The band is cut at the ends, and the rows there are scaled up to keep their mean at 1.
        """
        band = _distances(blocks, w) <= w
        if seed_blocks is None and blocks <= 4 * w:
            raise ValueError(
                f"blocks must be more than 4w = {4 * w} to hold the default seed, got {blocks}; "
                f"or pass a smaller seed_blocks"
            )
        return cls._banded(band, 2 * w if seed_blocks is None else seed_blocks)

    @classmethod
    def _banded(cls, band: Mask, seed_blocks: int) -> Self:
        size = arguments.integer("seed_blocks", seed_blocks, 0, (len(band) - 1) // 2)
        ends = [*range(size), *range(len(band) - size, len(band))]
        return cls(band / band.mean(axis=1, keepdims=True), ends)

    @property
    def blocks(self) -> int:
        """Gamma."""
        return len(self.J)

    @property
    def revealed_fraction(self) -> float:
        """The share of the signal that the seed gives away."""
        return float(self.boundary.mean())

    def uncoupled(self) -> Self:
        """The fair control: the same seed, and a matrix whose blocks all have the same variance."""
        return type(self)(np.ones_like(self.J), self.boundary)


def _seed_mask(boundary: ArrayLike, blocks: int) -> Mask:
    arguments.real_array("boundary", boundary)
    listed, mask = np.ravel(boundary), np.zeros(blocks, dtype=bool)
    if listed.dtype == bool and listed.size == blocks:
        return listed.astype(bool)
    for block in listed.tolist():
        mask[arguments.integer("each block in boundary", block, 0, blocks - 1)] = True
    return mask


def _distances(blocks: int, w: int) -> Array:
    position = np.arange(arguments.integer("blocks", blocks, 1, limits.BLOCKS), dtype=np.float64)
    arguments.integer("w", w, 0, (blocks - 1) // 2)
    return np.abs(position[:, None] - position)


def check_coupling(coupling: object) -> None:
    if not isinstance(coupling, Coupling):
        raise ValueError(
            f"coupling must be a Coupling, such as Coupling.seeded(64, 2), got {coupling!r}"
        )


def block_shape(coupling: Coupling, L: int, B: int, alpha: float) -> tuple[int, int]:
    """The rows and columns of one block. The rows are rounded to the nearest integer."""
    check_coupling(coupling)
    if checked_length(L, "L") % coupling.blocks:
        raise ValueError(f"L must be a multiple of the {coupling.blocks} blocks, got {L}")
    columns = int(L) // coupling.blocks * B
    return int(arguments.single("alpha", measurement_counts(columns, alpha))), columns
