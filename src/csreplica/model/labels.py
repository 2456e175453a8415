"""Measurements put in the order of the matrix's rows, by their labels."""

import re
from collections.abc import Hashable, Sequence
from itertools import product
from typing import Any

Key = tuple[str | int, ...]
Labels = Sequence[Hashable]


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


def is_in_order(labels: Labels) -> bool:
    """Rising, or as the wells of a plate are when read down its columns: A1, B1, ..., A2."""
    keys = [natural(label) for label in labels]
    are_wells = all(len(key) == 3 and len(str(key[0])) == 1 for key in keys)
    return keys == sorted(keys) or (are_wells and keys == sorted(keys, key=lambda key: key[1::-1]))


def matched(found: list[Any], needed: list[Any], name: str) -> list[int] | None:
    """Where each of `needed` is in `found`, if they hold the same."""
    if not needed or set(found) != set(needed):
        return None
    if found == needed:
        return list(range(len(found)))
    place = {label: position for position, label in enumerate(found)}
    if len(place) < len(found):
        raise ValueError(f"{name}: a label is repeated, so the rows cannot be matched")
    return [place[label] for label in needed]


def row_order(columns: Sequence[Labels], rows: Sequence[Labels], name: str) -> list[int]:
    """Where each of the matrix's rows is among the measurements. Both have columns of labels.

    Labels are compared as written, then by their words and numbers, then by their numbers alone.
    Rows that none of these match go by position, unless some labels show another order.
    """
    written = [[list(labels) for labels in side] for side in (columns, rows)]
    keys = [[[natural(label) for label in labels] for labels in side] for side in written]
    numbers = [[numbers_of(labels) for labels in side] for side in keys]
    if not rows:
        numbers[1] = [sorted(found) for found in numbers[0] if is_numbering(sorted(found))]
    forms: list[Any] = [written, keys, numbers]
    for form in forms:
        orders = [order for pair in product(*form) if (order := matched(pair[0], pair[1], name))]
        if any(order != orders[0] for order in orders):
            raise ValueError(f"{name}: two columns of labels give different orders; remove one")
        if orders:
            return orders[0]
    for found, (labels, needed) in product(map(set, keys[0]), zip(rows, keys[1], strict=True)):
        missing = [label for label, key in zip(labels, needed, strict=True) if key not in found]
        if 0 < len(missing) < len(needed):
            raise ValueError(f"{name}: it has no measurement for the matrix's row {missing[0]!r}")
    for labels in (*columns, *rows):
        if not is_in_order(labels):
            shown = ", ".join(repr(str(label)) for label in list(labels)[:4])
            raise ValueError(
                f"{name}: its labels match none of the matrix's rows, and {shown}, ... are not in "
                "order. Give both the same labels, or remove these if the rows are in one order"
            )
    return list(range(len(columns[0])))


def in_row_order(A: Any, values: Any, name: str = "y") -> Any:
    """The values in the order of A's rows, if both are pandas objects."""
    if not (hasattr(A, "loc") and hasattr(values, "loc")):
        return values
    if values.ndim == 2:
        values = values.iloc[:, 0] if values.shape[1] == 1 else values.squeeze(axis=0)
    numbered_A, numbered_y = (list(side.index) == list(range(len(side))) for side in (A, values))
    if values.shape != (len(A),) or (numbered_y and set(A.index) != set(values.index)):
        return values
    return values.iloc[row_order([values.index], [] if numbered_A else [A.index], name)]
