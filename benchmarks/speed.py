"""Time and memory, as multiples of a yardstick that is measured in the same run.

python benchmarks/speed.py [suggest] [scale] [peer] [shortcut] [experiments] [readers]
"""

import compileall
import os
import random
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import numpy as np
from kit import KIT, LINKDISC, WORK, Cost, cost, data, floor, seconds, table

import linkdisc
from linkdisc.analysis.classifying import Material
from linkdisc.analysis.labels import read_labels
from linkdisc.api.options import Options
from linkdisc.api.workspace import working_on
from linkdisc.erbs.retrieval import retrieve
from linkdisc.erbs.selection import select
from linkdisc.methods import ClassModel, Methods

Rows = Iterator[tuple[str, str, float, str]]
READERS = {
    "Markdown": ("gold", "simplewiki"),
    "Markdown with templates": ("wild", "mdn-de"),
    "HTML": ("wild", "simplewiki-html"),
    "Plain text": ("wild", "wikispeedia"),
    "MediaWiki dump": ("wild", "enwiki-sample.xml.bz2"),
    "JSON Lines": ("labelled", "webkb.jsonl.xz"),
}


def copy_of(folder: Path) -> Path:
    shutil.rmtree(WORK / "copy", ignore_errors=True)
    return shutil.copytree(folder, WORK / "copy")


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def cold(folder: Path) -> Cost:
    return cost(LINKDISC, "suggest", folder, "--no-cache")


def words(folder: Path) -> int:
    with working_on(folder, Options(jobs=None, cache=False)) as work:
        return len(work.collection.corpus.tokens)


def suggest() -> Rows:
    wiki, long = data("gold", "simplewiki"), data("wild", "wikispeedia")
    floors, runs = zip(*((floor(wiki), cold(wiki)) for _ in range(3)), strict=True)
    base, whole = median(floors), median(run.seconds for run in runs)
    memory = max(run.gigabytes for run in runs)
    yield "simplewiki, no cache", f"floor ({base:.1f} s)", whole / base, f"{whole:.1f} s, {memory:.2f} GB"
    copy = copy_of(wiki)
    page, warm = copy / "s" / "Sun.md", []
    first = seconds(LINKDISC, "suggest", copy, page)
    for _ in range(5):
        page.write_text(page.read_text(encoding="utf-8") + "\nPlants need its light.\n", encoding="utf-8")
        warm.append(seconds(LINKDISC, "suggest", copy, page))
    yield "one page, cache empty", "floor", first / base, f"{first:.1f} s"
    yield "one page after an edit, cache warm", "floor", median(warm) / base, f"{median(warm):.2f} s"
    texts = cold(long)
    ratio = texts.seconds / words(long) / (whole / words(wiki))
    yield "wikispeedia, per word", "simplewiki", ratio, f"{texts.seconds:.1f} s, {texts.gigabytes:.2f} GB"
    pairs = [(seconds(LINKDISC, "--help"), seconds(sys.executable, "-c", "import click")) for _ in range(15)]
    ours, click = map(median, zip(*pairs, strict=True))
    yield "--help", "import click", ours / click, f"{ours:.3f} s"


def scale() -> Rows:
    wiki, grown = data("gold", "simplewiki"), WORK / "simplewiki-10"
    if not grown.exists():
        seconds(sys.executable, KIT / "bench" / "grow.py", wiki, grown, 10)
    once, tenfold = cold(wiki), cold(grown)
    detail = f"{tenfold.seconds:.0f} s, {tenfold.gigabytes:.2f} GB"
    yield "ten times simplewiki", f"simplewiki ({once.seconds:.1f} s)", tenfold.seconds / once.seconds, detail


def peer() -> Rows:
    part, program = data("gold", "simplewiki") / "s", LINKDISC.with_name("vaultlinker")
    if not program.exists():
        sys.exit("this comparison needs `pip install vaultlinker`")
    pairs = [(seconds(program, copy_of(part)), seconds(LINKDISC, "suggest", part, "--no-cache")) for _ in range(5)]
    theirs, ours = map(median, zip(*pairs, strict=True))
    yield "1,374 articles, no cache", f"vaultlinker ({theirs:.1f} s)", ours / theirs, f"{ours:.1f} s"


def shortcut() -> Rows:
    """As many pages as the shortcut allows each gain a paragraph from another, and are scored warm and cold."""
    copy, rng = copy_of(data("gold", "simplewiki")), random.Random(0)
    pages = rng.sample(sorted(copy.rglob("*.md")), 2 * 77)
    linkdisc.suggest(copy, pages[:1], options=Options(jobs=None))
    for page, other in zip(pages[::2], pages[1::2], strict=True):
        paragraph = max(other.read_text(encoding="utf-8").split("\n\n"), key=len).replace("](", "] (")[:600]
        page.write_text(f"{page.read_text(encoding='utf-8')}\n{paragraph}\n", encoding="utf-8")
    warm, fresh = (
        {(s.source, s.start, s.target): s.score for s in linkdisc.suggest(copy, pages, min_score=0, options=options)}
        for options in (Options(jobs=None), Options(jobs=None, cache=False))
    )
    for name, some in (("77 edited pages", pages[::2]), ("77 other pages", pages[1::2])):
        ids = {page.relative_to(copy).as_posix() for page in some}
        shown = [{key for key, score in side.items() if score >= 0.3 and key[0] in ids} for side in (warm, fresh)]
        gaps = [abs(warm[key] - fresh[key]) for key in shown[0] | shown[1] if key in warm and key in fresh]
        detail = (
            f"{len(shown[1])} suggestions; scores differ by {np.mean(gaps):.3f} on average, {max(gaps):.2f} at most"
        )
        yield f"suggestions that stay in {name}", "cold run", len(shown[0] & shown[1]) / len(shown[1]), detail


def _queries_a_second(wiki: Path) -> list[float]:
    with working_on(wiki, Options()) as work:
        evidence, rates = work.evidence(), []
        anchors = select("titles", np.arange(0, work.collection.size, 100), evidence)
        for method, asked in (("bm25", anchors), ("okapi", anchors[:: len(anchors) // 200])):
            retrieve(asked[:1], evidence, Methods(targets=method), 10)
            rates.append(len(asked) / timed(lambda: retrieve(asked, evidence, Methods(targets=method), 10)))  # noqa: B023
        return rates


def experiments() -> Rows:
    wiki = data("gold", "simplewiki")
    base = median(floor(wiki) for _ in range(3))
    for command in ("evaluate", "simulate"):
        run = cost(LINKDISC, command, wiki, "--no-cache")
        yield f"{command} on simplewiki", f"floor ({base:.1f} s)", run.seconds / base, f"{run.seconds:.0f} s"
    ours, okapi = _queries_a_second(wiki)
    yield "bm25 queries a second", f"rank-bm25 ({okapi:.0f})", ours / okapi, f"{ours:,.0f}"
    with working_on(data("labelled", "cora.jsonl.xz"), Options()) as work:
        model = Material(work.collection, read_labels(work.collection, None, None, None), ClassModel("plsi-phits")).plsi
        fit = timed(lambda: model.fit(np.arange(work.collection.size), 0))
    yield "one PLSI+PHITS fit on Cora", "floor", fit / base, f"{fit:.1f} s"


def readers() -> Rows:
    wiki = data("gold", "simplewiki")
    base = sum(path.stat().st_size for path in wiki.rglob("*.md")) / floor(wiki)
    for name, place in READERS.items():
        path, began = data(*place), time.perf_counter()
        with working_on(path, Options(jobs=None, cache=False)) as work:
            rate = len(work.collection.corpus.source.data) / (time.perf_counter() - began)
        yield f"{name} ({place[1]}), bytes a second", "floor", rate / base, f"{rate / 1e6:.1f} MB/s"


PARTS = {part.__name__: part for part in (suggest, scale, peer, shortcut, experiments, readers)}

if __name__ == "__main__":
    # An installed package has its byte code, and a checkout may not.
    compileall.compile_dir(Path(linkdisc.__file__).parent, quiet=1)
    print(f"{os.cpu_count()} cores\n")
    table(["work", "against", "ratio", "measured"], (row for name in sys.argv[1:] or PARTS for row in PARTS[name]()))
