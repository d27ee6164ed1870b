"""Spreads an export's tasks over threads, or over the workers of a Dask cluster."""

import logging
import multiprocessing
import os
import socket
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol

lazy from distributed import Client, Future, KilledWorker
lazy from distributed.client import ClosedClientError
lazy from distributed.comm.core import CommClosedError

from workbench.errors import WorkbenchError
from workbench.wording import duration

CONNECT_SECONDS = 10
WORKER_SECONDS = 600  # enough for a cluster that starts machines on demand
_POLL_SECONDS = 3
_MOST_THREADS = 2  # each holds a chunk's work in memory, and polars uses the other cores anyway

log = logging.getLogger(__name__)


class Spread(Protocol):
    """As `map`: results, and errors, come in the order of the items."""

    def __call__[Item, Result](self, task: Callable[[Item], Result], items: Sequence[Item], /) -> Iterator[Result]: ...


@contextmanager
def threads() -> Iterator[Spread]:
    pool = ThreadPoolExecutor(min(_MOST_THREADS, os.process_cpu_count() or 1))
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def cluster(address: str, shared: Sequence[Path]) -> Iterator[Spread]:
    """Every worker has to see the `shared` paths."""
    with _quiet_client(), _connected(address) as client:
        yield partial(_spread, client, address, shared)


@contextmanager
def _quiet_client() -> Iterator[None]:
    """On losing its scheduler it would log tracebacks, where one message says it all."""
    its_log, nothing = logging.getLogger("distributed.client"), logging.Filter("nothing")
    its_log.addFilter(nothing)
    try:
        yield
    finally:
        its_log.removeFilter(nothing)


def _connected(address: str) -> Client:
    if not find_spec("distributed"):
        raise WorkbenchError('--scheduler needs Dask. Install it with `pip install "labeling-workbench[dask]"`.')
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise WorkbenchError(
            f'No Dask scheduler answers at "{address}". '
            "Start one with `dask scheduler`, and give the address that it prints, such as tcp://HOST:8786."
        ) from error


def _spread(
    client: Client, address: str, shared: Sequence[Path], task: Callable[[Any], Any], items: Sequence[Any]
) -> Iterator[Any]:
    try:
        # Wrapped, or Dask would look inside the items for tasks of its own.
        futures = deque(client.submit(partial(_on_worker, shared, task, item), pure=False) for item in items)
        while futures:  # each is let go, or Dask would compute it again when its worker dies
            yield _result(futures.popleft(), client, address)
    except KilledWorker as error:
        raise WorkbenchError(
            "Several Dask workers died on the same chunk. See their logs; most often they need more memory."
        ) from error
    except (CancelledError, ClosedClientError, CommClosedError) as error:
        raise WorkbenchError(f"The Dask scheduler at {address} has gone, or dropped the export.") from error


def _result[Result](future: Future[Result], client: Client, address: str) -> Result:
    """Dask waits indefinitely once no worker is left, even for a finished task whose worker held the result."""
    while future.status != "error":
        with suppress(TimeoutError):
            return future.result(timeout=_POLL_SECONDS)
        if not client.nthreads():
            lack = f"The Dask scheduler at {address} has no workers."
            log.warning("%s Waiting up to %s for one.", lack, duration(WORKER_SECONDS))
            try:
                client.wait_for_workers(1, WORKER_SECONDS)
            except TimeoutError as error:
                raise WorkbenchError(f"{lack} Start one, or leave out --scheduler.") from error
    return future.result()  # Raises the task's exception, which may be a TimeoutError too.


def _on_worker[Item, Result](shared: Sequence[Path], task: Callable[[Item], Result], item: Item) -> Result:
    for path in shared:
        if not path.exists():
            raise WorkbenchError(
                f"{path}: the Dask worker on {socket.gethostname()} cannot reach it. "
                "Keep the project, the input and the output on storage that all workers have under the same path."
            )
    multiprocessing.current_process().daemon = False  # as Dask starts it, it could start none for Python LFs
    return task(item)
