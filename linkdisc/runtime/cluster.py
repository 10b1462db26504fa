"""Running shards on a Dask cluster. Shared arguments go once through the cache folder, which workers must see too."""

import logging
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from linkdisc.errors import LinkdiscError
from linkdisc.runtime import store
from linkdisc.runtime.homes import cache_home, private_folder
from linkdisc.runtime.shards import in_order

CONNECT_SECONDS = 3
WORKER_SECONDS = 10


@lru_cache(maxsize=8)
def _shared(path: Path) -> Any:
    threadpool_limits(1)
    try:
        return store.load(path)
    except OSError as error:
        raise LinkdiscError(f"a worker cannot read {path}: {error.strerror}; the cache folder must be shared") from None
    except store.Damaged:
        raise LinkdiscError("a worker has another version of linkdisc or of Python") from None


def _work(function: Callable[..., Any], shard: Any, paths: list[Path]) -> Any:
    return function(shard, *map(_shared, paths))


class Cluster:
    """A connection to Dask, with a folder through which its workers receive the shared arguments."""

    def __init__(self, client: Any, folder: Path) -> None:
        self._client, self._folder = client, folder
        self._saved: dict[int, tuple[Any, Path]] = {}

    def _path(self, value: Any) -> Path:
        if id(value) not in self._saved:
            self._saved[id(value)] = value, self._folder / str(len(self._saved))
            store.save(*self._saved[id(value)])
        return self._saved[id(value)][1]

    def map(self, function: Callable[..., Any], shards: Iterator[Any], shared: tuple[Any, ...]) -> Iterator[Any]:
        """Yield `function(shard, *shared)` for each shard in order, computed on the workers."""
        from distributed import KilledWorker

        paths, ahead = [self._path(value) for value in shared], 2 * sum(self._client.nthreads().values())

        def submit(shard: Any) -> Any:
            # Inside a partial, Dask takes no part of a shard for a task of its own.
            return self._client.submit(partial(_work, function, shard, paths), pure=False)

        try:
            yield from in_order(submit, shards, ahead)
        except (KilledWorker, ImportError) as error:
            raise LinkdiscError(f"the cluster's workers cannot run linkdisc: {error}") from None


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    """Connect to a Dask scheduler, and wait until it has a worker."""
    try:
        from distributed import Client
    except ImportError:
        raise LinkdiscError("--scheduler needs Dask: install linkdisc with the extra `cluster`") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LinkdiscError(f"no Dask scheduler answers at {address}: {str(error).partition(chr(10))[0]}") from None
    with client, tempfile.TemporaryDirectory(dir=private_folder(cache_home().absolute() / "cluster")) as folder:
        try:
            client.wait_for_workers(1, WORKER_SECONDS)
        except TimeoutError:
            raise LinkdiscError(f"the scheduler at {address} has no workers") from None
        yield Cluster(client, Path(folder))
