"""Measurements put in the order of the matrix's rows, by their labels."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

Key = tuple[str | int, ...]


def natural(label: Hashable) -> Key:
    """Words and numbers in turn, so that P2 comes before P10, and p02 is P2."""
    parts = re.split(r"([0-9]{1,18})", str(label).casefold())
    return tuple(int(part) if place % 2 else part for place, part in enumerate(parts))


def numbers_of(keys: list[Key]) -> list[Key]:
    """Each label's number, if the labels differ in nothing else, as P1 and P2 do."""
    alike = {(key[0], *key[2:]) for key in keys}
    return [key[1:2] for key in keys] if len(alike) == 1 and len(keys[0]) > 1 else []


def is_numbering(numbers: list[Key]) -> bool:
    return any(numbers == [(first + i,) for i in range(len(numbers) or 1)] for first in (0, 1))


def row_order(
    labels: Sequence[Hashable], wanted: Sequence[Hashable] | None, name: str
) -> list[int]:
    """Where each of the matrix's rows is among `labels`. It has the labels `wanted`, or none.

    Rows that no label matches go by position, unless the labels show another order.
    """
    in_place = list(range(len(labels)))
    keys, rows = (
        [natural(label) for label in side] for side in (labels, [] if wanted is None else wanted)
    )
    numbers, row_numbers = numbers_of(keys), numbers_of(rows)
    if not rows and is_numbering(sorted(numbers)):
        row_numbers = sorted(numbers)
    written = list(labels), [] if wanted is None else list(wanted)
    forms: list[tuple[list[Any], list[Any]]] = [written, (keys, rows), (numbers, row_numbers)]
    for found, needed in forms:
        if needed and found == needed:
            return in_place
        if needed and set(found) == set(needed):
            place = {label: position for position, label in enumerate(found)}
            if len(place) < len(found):
                raise ValueError(f"{name}: a label is repeated, so the rows cannot be matched")
            return [place[label] for label in needed]
    if set(keys) & set(rows):
        known = set(keys)
        if missing := [label for label in written[1] if natural(label) not in known]:
            raise ValueError(f"{name}: it has no measurement for the matrix's row {missing[0]!r}")
        raise ValueError(
            f"{name}: a label of the matrix is repeated, so the rows cannot be matched"
        )
    if is_numbering(numbers) or (keys == sorted(keys) and rows == sorted(rows)):
        return in_place
    shown = ", ".join(repr(str(label)) for label in written[0][:4])
    raise ValueError(
        f"{name}: its labels ({shown}, ...) match none of the matrix's rows, and are not in their "
        "order. Give both the same labels, or remove these if the rows are in the same order"
    )


def in_row_order(A: Any, values: Any, name: str = "y") -> Any:
    """The values in the order of A's rows, if both are pandas objects."""
    if not (hasattr(A, "loc") and hasattr(values, "loc")):
        return values
    if values.ndim == 2:
        values = values.iloc[:, 0] if values.shape[1] == 1 else values.squeeze(axis=0)
    rows, labels = (None if list(x.index) == list(range(len(x))) else x.index for x in (A, values))
    if values.shape != (len(A),) or (labels is None and set(A.index) != set(values.index)):
        return values
    return values.iloc[row_order(values.index, rows, name)]
