"""What the benchmarks share: where the data is, and how a command is timed and a table printed."""

import os
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

PROJECT = Path(__file__).resolve().parent.parent
KIT = Path(os.environ.get("LINKDISC_KIT", PROJECT.parent / "shared"))
WORK = Path(os.environ.get("LINKDISC_WORK", Path(tempfile.gettempdir()) / "linkdisc-benchmarks"))
IMAGES = PROJECT / "docs" / "images"
LINKDISC = Path(sys.executable).with_name("linkdisc")
GOLD = (
    "simplewiki",
    "bitcoinops",
    "mdn-de",
    "obsidian-tasks",
    "silverbullet",
    "rust-reference",
    "rustc-dev-guide",
    "cncf-glossary-en",
    "cncf-glossary-ja",
    "cncf-glossary-zh-cn",
)

os.environ["LINKDISC_CACHE_DIR"], os.environ["LINKDISC_STATE_DIR"] = str(WORK / "cache"), str(WORK / "state")


def data(kind: str, name: str) -> Path:
    """A collection of the kit, unpacked if it is an archive."""
    given, unpacked = KIT / kind / name, WORK / kind / name
    if given.is_file():
        return given
    if not unpacked.exists():
        archive = given.with_name(f"{name}.tar.xz")
        if not archive.exists():
            sys.exit(f"{archive} is missing; set LINKDISC_KIT as benchmarks/README.md describes")
        with tarfile.open(archive) as opened:
            opened.extractall(unpacked.parent, filter="data")
    return unpacked


def family(corpus: str) -> str:
    """Translations of one text are left out together."""
    return "cncf-glossary" if corpus.startswith("cncf-glossary") else corpus


def weights_without(corpus: str) -> Path:
    return WORK / "weights" / f"without-{family(corpus)}.npz"


def output(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), encoding="utf-8")


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    """The peak of the resident memory of all its processes together."""


def cost(*command: object) -> Cost:
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    while True:
        with suppress(psutil.TimeoutExpired):
            if status := process.wait(0.1):
                sys.exit(f"{command} ended with {status}")
            return Cost(time.perf_counter() - began, peak / 1e9)
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(part.memory_info().rss for part in (process, *process.children(recursive=True))))


def seconds(*command: object) -> float:
    began = time.perf_counter()
    subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def floor(folder: Path) -> float:
    return seconds(sys.executable, KIT / "bench" / "floor.py", folder)


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    def line(cells: Sequence[object]) -> None:
        print("| " + " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells) + " |", flush=True)

    line(header)
    print("|---" * len(header) + "|")
    for row in rows:
        line(row)
    print()
