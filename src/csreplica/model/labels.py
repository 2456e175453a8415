"""Matching values to a matrix's rows by their labels."""

from collections.abc import Hashable, Sequence


def row_order(labels: Sequence[Hashable], wanted: Sequence[Hashable], name: str) -> list[int]:
    """Where each wanted row is among `labels`. If they share no label, rows go by position."""
    if list(labels) == list(wanted) or not set(labels) & set(wanted):
        return list(range(len(labels)))
    place = {label: position for position, label in enumerate(labels)}
    if len(place) < len(labels) or len(set(wanted)) < len(wanted):
        raise ValueError(f"{name}: a label is repeated, so the rows cannot be matched")
    if missing := [label for label in wanted if label not in place]:
        raise ValueError(f"{name}: it has no measurement for the matrix's row {missing[0]!r}")
    return [place[label] for label in wanted]
