"""The same tasks on a Dask cluster."""

import logging
import queue
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

from csreplica.sweeps.workers import Point, Result, numbered, one_blas_thread

# Tasks travel in batches, since Dask spends a millisecond or two on each thing that it schedules.
BATCHES, LARGEST_BATCH = 500, 50
PATIENCE = 5  # seconds without a result, before asking whether there are workers
LOST = "the Dask scheduler was lost. With a checkpoint, the same run resumes where it stopped"


def has_no_traceback(record: logging.LogRecord) -> bool:
    return not record.exc_info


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
        # Dask logs a traceback for a lost scheduler, which we report in one line.
        log = logging.getLogger("distributed.client")
        with ExitStack() as stack:
            log.addFilter(has_no_traceback)
            stack.callback(log.removeFilter, has_no_traceback)
            yield stack.enter_context(Client(client, set_as_default=False))
    else:
        raise ValueError(f"client must be a Dask client or a scheduler's address, got {client!r}")


def run_batch(
    function: Callable[..., Result], batch: list[tuple[int, Point]]
) -> list[tuple[int, Result]]:
    with one_blas_thread():
        return [numbered(function, *pair) for pair in batch]


def finished(futures: list[Any], client: Any) -> Iterator[Any]:
    """Each future once it is done. Workers may be queued for hours, so their lack is no error."""
    done: queue.SimpleQueue[Any] = queue.SimpleQueue()
    for future in futures:
        future.add_done_callback(done.put)
    left, had_workers = len(futures), True
    while left:
        try:
            yield done.get(timeout=PATIENCE)
            left -= 1
        except queue.Empty:
            if client.status != "running":
                raise ConnectionError(LOST) from None
            if not (has_workers := bool(client.nthreads())) and had_workers:
                logging.getLogger("csreplica").warning(
                    "The Dask cluster has no workers. Waiting for one; Ctrl-C stops. "
                    "To start one: dask worker %s --nthreads 1",
                    client.scheduler.address,
                )
            had_workers = has_workers


def run_on_cluster(
    function: Callable[..., Result], tasks: Sequence[Point], client: Any
) -> Generator[tuple[int, Result], None, None]:
    """Yield each task's index and result. Dask gives a dead worker's tasks to the others."""
    with connection(client) as connected:
        from distributed.comm import CommClosedError

        size = min(max(1, len(tasks) // BATCHES), LARGEST_BATCH)
        pairs = list(enumerate(tasks))
        batches = [pairs[start : start + size] for start in range(0, len(pairs), size)]
        futures = connected.map(partial(run_batch, function), batches, pure=False)
        try:
            for future in finished(futures, connected):
                yield from future.result()
                future.release()
        except (CancelledError, CommClosedError):
            raise ConnectionError(LOST) from None
        finally:
            if connected.status == "running":
                with suppress(OSError):
                    connected.cancel(futures)
