"""Progress on standard error: a bar where a line can be redrawn, and a few lines in a log."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

LINES_IN_A_LOG = 5


def counted(items: Iterable[Item], total: int, unit: str) -> Iterator[Item]:
    """Pass the items on, and count them as `unit`s. With no unit, nothing is shown."""
    if not (unit and total):
        yield from items
        return
    from tqdm import tqdm

    if sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel"):
        yield from tqdm(items, total=total, unit=unit)
        return
    started = time.monotonic()
    for done, item in enumerate(items, 1):
        if done * LINES_IN_A_LOG % total < LINES_IN_A_LOG:
            elapsed = tqdm.format_interval(time.monotonic() - started)
            print(f"{done:,} of {total:,} {unit}s after {elapsed}", file=sys.stderr, flush=True)
        yield item
