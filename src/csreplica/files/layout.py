"""Cells as people lay them out -> a block of numbers, with its header and row labels."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from csreplica.arguments import Array
from csreplica.files.cells import SEPARATORS, Cells, split_rows
from csreplica.files.numbers import (
    COMMENT,
    MISSING,
    Body,
    body_below,
    check_commas,
    is_comment,
    is_text,
    number,
)
from csreplica.model.problem import NOT_SUMS

TAIL = 40  # the last lines show what the data look like
TOTALS = ("total", "totals", "sum")
FRACTION = re.compile(r"-?\d*[.,]\d*[1-9].*")
INDEX_TITLE = re.compile(r"(?i)|#|(.*[ _])?(id|index|idx|row|pool)|unnamed: 0")
NOTES_TITLE = re.compile(r"(?i)(.*[ _])?(note|comment|remark|description|status)s?")
YES_NO = re.compile(r"(?i)y(es)?|no?|pos(itive)?|neg(ative)?|(not |un)?detected")
TO_NEWLINES = str.maketrans(dict.fromkeys(f'{SEPARATORS} "', "\n"))
DATA_LINE = re.compile(r"(\S+\s+)?[-+.]?\d\S*\s*($|[-+.]?\d)")  # a label at most, and then numbers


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


def could_be_keys(values: Array) -> bool:
    """Whether these are whole numbers, all different."""
    return bool((values == values.round()).all()) and np.unique(values).size == values.size


def counts_up(values: Array) -> bool:
    return values.size > 0 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def last_lines(lines: Iterable[str]) -> tuple[list[str], bool]:
    """The last lines that are not comments; and whether all the data start with #."""
    plain: deque[str] = deque(maxlen=TAIL)
    hashed: deque[str] = deque(maxlen=TAIL)
    for line in lines:
        if not COMMENT.match(start := line.lstrip(f'{SEPARATORS} "')[:100].translate(TO_NEWLINES)):
            plain.extend([line] if re.search(r"\w", line) else [])
        elif start.startswith("#") and DATA_LINE.match(start):
            hashed.append(line)
    starts = (line.lstrip(f'{SEPARATORS} "')[:100].translate(TO_NEWLINES) for line in plain)
    data = [start for start in starts if DATA_LINE.match(start)]
    if not data and hashed:
        return list(hashed), True
    return list(plain), bool(data) and all(start.startswith("#") for start in data)


def separator_of_data(lines: Iterable[str]) -> str:
    """The data decide the separator, so a title or a header may hold any punctuation."""
    tail = [line.strip() for line in last_lines(lines)[0]]
    sample = tail[len(tail) // 2 :]
    common = (mark for mark in SEPARATORS if 2 * sum(mark in t for t in sample) >= len(sample))
    return next(common, " ")


def is_pandas_header(row: list[str]) -> bool:
    """A blank corner, perhaps an old index's title, and then the columns' numbers."""
    if row[:1] != [""]:
        return False
    rest = np.array([number(cell) for cell in row[1:] if not is_text(cell)], dtype=float)
    return (counts_up(rest) and rest[0] == 0) or (rest.size > 2 and could_be_keys(rest))


def filled_span(row: list[str]) -> range:
    places = [place for place, cell in enumerate(row) if cell]
    return range(places[0], places[-1] + 1)


def numbers_end(row: list[str]) -> int:
    return next((end for end in range(len(row), 0, -1) if number(row[end - 1]) is not None), 0)


def find_header(cells: Cells) -> tuple[list[str], int, range, bool]:
    """The last row of words at the top, the line before the data, and the last rows' columns.

    Also whether the rows' labels start with #.
    """
    tail, hashed = last_lines(cells.lines())
    ending = [row for _, row in split_rows(tail, cells.separator)]
    left = min((filled_span(row).start for row in ending if numbers_end(row)), default=0)
    header: list[str] = []
    before = 0
    for line, row in split_rows(cells.lines(), cells.separator):
        filled = [cell for cell in row if cell]
        if ending and not is_comment(filled[0], hashed and len(filled) > 1):
            end = len(ending[-1])
            is_words = is_text(filled[-1]) and all(number(cell) is None for cell in filled)
            may_have_note = (header or cells.separator != " ") and numbers_end(row) == numbers_end(
                ending[-1]
            )
            is_sentence = len(row) != end and sum(map(is_text, row)) > 1 and not may_have_note
            # Under a full header, a line that looks like the data is data, however it is mistyped.
            under_header = 1 < end - left == sum(map(bool, header)) and len(row) == end
            if under_header or not (is_words or is_sentence or is_pandas_header(row[left:])):
                return header, before, range(left, end), hashed
            header = row
        before = line
    raise ValueError(
        "it holds no numbers" + (f". {NOT_SUMS}" if header and YES_NO.fullmatch(header[-1]) else "")
    )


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
    left, used = (
        min(filled.argmax(axis=1).min(), headed.start, columns.start),
        np.asarray(filled.any(axis=0)),
    )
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
    if not any(map(are_names, labels)):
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
