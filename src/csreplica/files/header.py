"""Where a table's data start: its separator, and the titles and header above them."""

import re
from collections import deque
from collections.abc import Iterable

import numpy as np

from csreplica.files.cells import SEPARATORS, Cells, split_rows
from csreplica.files.numbers import (
    COMMENT,
    could_be_keys,
    counts_up,
    is_comment,
    is_text,
    number,
)
from csreplica.model.problem import NOT_SUMS

TAIL = 40  # the last lines show what the data look like
YES_NO = re.compile(r"(?i)y(es)?|no?|pos(itive)?|neg(ative)?|(not |un)?detected")
TO_NEWLINES = str.maketrans(dict.fromkeys(f'{SEPARATORS} "', "\n"))
DATA_LINE = re.compile(r"(\S+\s+)?[-+.]?\d\S*\s*($|[-+.]?\d)")  # a label at most, and then numbers


def first_cells(line: str) -> str:
    """The start of a line with one cell to a line, whatever separates them."""
    return line.lstrip(f'{SEPARATORS} "')[:100].translate(TO_NEWLINES)


def last_lines(lines: Iterable[str]) -> tuple[list[str], bool]:
    """The last lines that are not comments; and whether all the data start with #."""
    plain: deque[str] = deque(maxlen=TAIL)
    hashed: deque[str] = deque(maxlen=TAIL)
    for line in lines:
        if not COMMENT.match(start := first_cells(line)):
            plain.extend([line] if re.search(r"\w", line) else [])
        elif start.startswith("#") and DATA_LINE.match(start):
            hashed.append(line)
    data = [start for start in map(first_cells, plain) if DATA_LINE.match(start)]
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
            ends_alike = numbers_end(row) == numbers_end(ending[-1])
            may_have_note = ends_alike and (header or cells.separator != " ")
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
