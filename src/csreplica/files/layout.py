"""Cells as people lay them out -> a block of numbers, with its header and row labels."""

import re
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from csreplica.arguments import Array
from csreplica.files.cells import Cells
from csreplica.files.header import YES_NO, filled_span, find_header
from csreplica.files.numbers import (
    MISSING,
    Body,
    body_below,
    check_commas,
    could_be_keys,
    counts_up,
    is_text,
    number,
)
from csreplica.model.problem import NOT_SUMS

TOTALS = ("total", "totals", "sum")
FRACTION = re.compile(r"-?\d*[.,]\d*[1-9].*")
INDEX_TITLE = re.compile(r"(?i)|#|(.*[ _])?(id|index|idx|row|pool)|unnamed: 0")
NOTES_TITLE = re.compile(r"(?i)(.*[ _])?(note|comment|remark|description|status)s?")


@dataclass(frozen=True)
class Table:
    values: Array
    header: list[str] | None = None
    labels: list[list[str]] = field(default_factory=list)  # each column of them
    own_numbering: bool = False  # whether the first has no heading, as R and pandas write theirs
    first: list[str] = field(default_factory=list)  # the first column of values, as written
    from_cells: bool = False  # if so, a numbering may still be among the values
    yes_no: bool = False  # whether it was written as TRUE and FALSE
    bare_commas: bool = False  # if so, "1,5" may be one and a half


def are_names(cells: list[str]) -> bool:
    return all(cell and number(cell) is None and cell.lower() not in MISSING for cell in cells)


def are_distinct(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells)


def holds_only_words(body: Body, column: int) -> bool:
    words = body.words.get(column, {}).values()
    return bool(np.isnan(body.values[:, column]).all()) and any(map(is_text, words))


def frame_of(body: Body, header: list[str], columns: range) -> tuple[range, list[str]]:
    """The columns in use, less the blank ones at the sides with no heading; and their headings."""
    filled, headed = body.filled(), filled_span(header) if header else columns[:1]
    left = min(filled.argmax(axis=1).min(), headed.start, columns.start)
    used = np.asarray(filled.any(axis=0))
    right = max(np.flatnonzero(used)[-1] + 1, min(headed.stop, columns.stop))
    numbers = right
    while numbers > left + 1 and (holds_only_words(body, numbers - 1) or not used[numbers - 1]):
        numbers -= 1
    ends = numbers - filled[:, :numbers][:, ::-1].argmax(axis=1)
    for odd in np.flatnonzero((ends != ends[0]) & (ends.max() > headed.stop))[:1]:
        (first, at), (usual, found) = body.lines[[0, odd]], ends[[0, odd]] - left
        raise ValueError(f"line {at} has {found} cells, but line {first} has {usual}")

    header, width = header[left : max(right, headed.stop)], right - left
    if len(header) == width - 1 > 1 and all(header):
        # R leaves the corner out. But a last column of notes too may have no heading.
        if numbers == right or NOTES_TITLE.fullmatch(header[-1]):
            header = ["", *header]
        elif not INDEX_TITLE.fullmatch(header[0]) and are_distinct(body.text(left)):
            header = []  # it could be either
    if len(header) < numbers - left or not all(header[1 : numbers - left]):
        header = []  # only a title
    elif len(header) > width and not all(map(NOTES_TITLE.fullmatch, header[width:])):
        header = []
    return range(left, right), (header + [""] * width)[:width] if header else []


def leading_labels(body: Body, columns: range, titled: set[int]) -> list[list[str]]:
    """The first columns, while they hold names, or hold keys under a title such as "id"."""
    labels = []
    for column in columns[:-1]:
        if column not in body.words and column not in titled:
            break
        text = body.text(column)
        are_keys = (
            column in titled and are_distinct(text) and not any(map(FRACTION.fullmatch, text))
        )
        if not (are_keys or are_names(text)):
            break
        labels.append(text)
    return labels


def trailing_words(body: Body, columns: range, titles: dict[int, str]) -> list[list[str]]:
    """The last columns, while they hold notes or names. One that is titled as notes gives []."""
    found: list[list[str]] = []
    for column in reversed(columns[1:]):
        if NOTES_TITLE.fullmatch(titles.get(column, "")):
            if not np.isnan(body.values[:, column]).any():
                raise ValueError(
                    f"is its column {column + 1}, {titles[column]!r}, data? Remove it, or rename it"
                )
            found.append([])
        elif np.isnan(body.values[:, column]).all():
            if not holds_only_words(body, column) and (titles.get(column) or column in body.words):
                break
            found.append(body.text(column))
        else:
            break
    return found


def check_results(body: Body, column: int, beside: list[list[str]]) -> None:
    """Refuse one column that holds verdicts, or that only numbers the verdicts `beside` it."""
    may_be_labels = could_be_keys(body.values[:, column])
    if any(
        all(map(YES_NO.fullmatch, text)) for text in [body.text(column), *beside * may_be_labels]
    ):
        raise ValueError(f"its results are words. {NOT_SUMS}")
    numbering = body.lines.size > 2 and counts_up(body.values[:, column])
    if numbering and any(all(text) and not are_distinct(text) for text in beside):
        raise ValueError("its numbers only number the rows, and the rest of it is words")


def table_from(cells: Cells, index: bool | None = None) -> Table:
    header, before, columns, hashed = find_header(cells)
    body = body_below(cells, before, columns.start, hashed)
    columns, header = frame_of(body, header, columns)
    titles = dict(zip(columns, header, strict=False))
    titled = {
        c for c, title in titles.items() if index is not False and INDEX_TITLE.fullmatch(title)
    }
    labels = leading_labels(body, columns, titled)
    skipped, trailing = len(labels), trailing_words(body, columns[len(labels) :], titles)
    data = slice(columns.start + skipped, columns.stop - len(trailing))
    labels += [
        text for text in trailing if len(text) > 1 and are_names(text) and are_distinct(text)
    ]

    last_label = body.words.get(columns.start, {}).get(body.lines.size - 1, "")
    last_title = titles.get(data.stop - 1, "") if len(columns) > 2 else ""
    if last_label.lower() in TOTALS or last_title.lower() in TOTALS:
        raise ValueError("its last row or column is labelled as a total; remove it")
    if data.stop - data.start == 1:
        check_results(body, data.start, [] if skipped else [text for text in trailing if text])
    values = body.numbers(data)
    check_commas(cells, body, data)
    quoted = next(islice(cells.lines(), before, None)).lstrip().startswith('"')
    return Table(
        values,
        header[skipped : len(columns) - len(trailing)] or None,
        labels,
        own_numbering=skipped > 0 and titles.get(columns.start, "x").lower() in ("", "unnamed: 0"),
        first=body.text(data.start),
        from_cells=True,
        yes_no=bool(body.yes_no[data].any()),
        bare_commas=cells.separator == "," and not quoted,
    )
