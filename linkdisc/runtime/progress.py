"""Progress bars, shown only on a terminal and only when work is slow."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    if not label or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    # Its watching thread would make every later pool of processes start the slow way.
    tqdm.monitor_interval = 0
    return tqdm(items, desc=label, total=total, unit="part", leave=False, delay=0.5)
