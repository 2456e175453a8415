"""The same tasks on a Dask cluster."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from csreplica.sweeps.workers import Point, Result, numbered, one_blas_thread

# Tasks travel in batches, since Dask spends a millisecond or two on each thing that it schedules.
BATCHES, LARGEST_BATCH = 500, 50


@contextmanager
def connection(client: Any) -> Iterator[Any]:
    """The user's own client, left open, or one made for the scheduler at this address."""
    try:
        from distributed import Client
    except ImportError:
        raise RuntimeError('a cluster needs Dask: pip install ".[dask]" in a clone') from None
    if isinstance(client, Client):
        yield client
    elif isinstance(client, str) and client:
        with Client(client, set_as_default=False) as made:
            yield made
    else:
        raise ValueError(f"client must be a Dask client or a scheduler's address, got {client!r}")


def run_batch(
    function: Callable[..., Result], batch: list[tuple[int, Point]]
) -> list[tuple[int, Result]]:
    with one_blas_thread():
        return [numbered(function, *pair) for pair in batch]


def run_on_cluster(
    function: Callable[..., Result], tasks: Sequence[Point], client: Any
) -> Generator[tuple[int, Result], None, None]:
    """Yield each task's index and result. Dask gives a dead worker's tasks to the others."""
    with connection(client) as connected:
        from distributed import as_completed

        size = min(max(1, len(tasks) // BATCHES), LARGEST_BATCH)
        pairs = list(enumerate(tasks))
        batches = [pairs[start : start + size] for start in range(0, len(pairs), size)]
        futures = connected.map(partial(run_batch, function), batches, pure=False)
        try:
            for future in as_completed(futures, loop=connected.loop):
                yield from future.result()
                future.release()
        finally:
            connected.cancel(futures)
