"""Tasks spread over this machine's cores."""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cache
from typing import Any, TypeAlias, TypeVar

from csreplica import arguments, limits
from csreplica.sweeps.progress import counted

Task = TypeVar("Task")
Result = TypeVar("Result")
Point: TypeAlias = tuple[Any, ...]  # one value from each of some axes


def worker_count(workers: int | None) -> int:
    """The number asked for, or else all the cores that this process may use."""
    import joblib

    if workers is None:
        return int(joblib.cpu_count())
    return arguments.integer("workers", workers, 1, limits.WORKERS)


@cache
def blas_libraries() -> Any:
    """Found once, since the search takes longer than many a task."""
    import scipy.linalg  # noqa: F401  (SciPy's own BLAS must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def one_blas_thread() -> Any:
    """A context in which cores are not oversubscribed, and sums come out the same everywhere."""
    return blas_libraries().limit(limits=1)


def exit_with_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end if it is killed outright, not minutes later."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def numbered(function: Callable[..., Result], index: int, point: Point) -> tuple[int, Result]:
    return index, function(*point)


def run_locally(
    function: Callable[..., Result], tasks: Sequence[Point], workers: int
) -> Generator[tuple[int, Result], None, None]:
    """Yield each task's index and result as soon as it is done."""
    import joblib

    processes = max(1, min(workers, len(tasks)))
    with joblib.parallel_config(
        "loky", inner_max_num_threads=1, initializer=exit_with_parent, initargs=(os.getpid(),)
    ):
        parallel = joblib.Parallel(processes, return_as="generator_unordered")
    with one_blas_thread():
        yield from parallel(joblib.delayed(numbered)(function, *pair) for pair in enumerate(tasks))


def run_in_threads(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    threads: int,
    progress: str = "",
    cancel: threading.Event | None = None,
) -> list[Result]:
    """For tasks that only wait on processes of their own. `cancel` tells them to stop."""
    pool = ThreadPoolExecutor(threads)
    try:
        futures = [pool.submit(function, task) for task in tasks]
        for future in counted(as_completed(futures), len(futures), progress):
            future.result()
    finally:
        if cancel:
            cancel.set()
        pool.shutdown(cancel_futures=True)
    return [future.result() for future in futures]
