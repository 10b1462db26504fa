"""How much the suggestions move when the collection hardly does.

python benchmarks/steadiness.py [unrelated] [warm] [drifted] [FOLDER]...
"""

import random
import shutil
import sys
from pathlib import Path

import numpy as np
from kit import WORK, data, table

import linkdisc

COLD, WARM = linkdisc.Options(jobs=None, cache=False), linkdisc.Options(jobs=None)
UNRELATED = "# Notes on sourdough\n\nFeed the starter the evening before. Fold the dough four times, and bake it hot.\n"


def copy_of(folder: Path) -> Path:
    shutil.rmtree(WORK / "copy", ignore_errors=True)
    return shutil.copytree(folder, WORK / "copy")


def scores(folder: Path, pages: list[Path], min_score: float, options: linkdisc.Options) -> dict[tuple, float]:
    found = linkdisc.suggest(folder, pages, min_score=min_score, options=options)
    return {(link.source, link.start, link.end, link.target): link.score for link in found}


def overlap(one: set, other: set) -> float:
    return len(one & other) / len(one | other) if one or other else 1.0


def unrelated(folder: Path) -> list:
    """Two runs without the cache, before and after one unrelated page is added."""
    copy = copy_of(folder)
    before = scores(copy, [], 0.3, COLD)
    (copy / "a-note-on-sourdough.md").write_text(UNRELATED, encoding="utf-8")
    after = {key: score for key, score in scores(copy, [], 0.3, COLD).items() if "sourdough" not in key[0]}
    shared = before.keys() & after.keys()
    gaps = [abs(before[key] - after[key]) for key in shared]
    return [folder.name, len(before), overlap(set(before), set(after)), np.mean(gaps), max(gaps)]


def warm(folder: Path, share: float = 0, seed: int = 0) -> list:
    """One page, and this share of the rest, each gain a paragraph, and one is added. They and 200 others are scored."""
    copy, rng = copy_of(folder), random.Random(seed)
    pages = sorted(copy.rglob("*.md"))
    edited, others = rng.sample(pages, int(len(pages) * share) + 1), rng.sample(pages, min(len(pages) // 25, 200))
    linkdisc.suggest(copy, pages[:1], options=WARM)
    for page in edited:
        paragraph = max(rng.choice(pages).read_text(encoding="utf-8").split("\n\n"), key=len)
        page.write_text(f"{page.read_text('utf-8')}\n{paragraph.replace('](', '] (')[:600]}\n", encoding="utf-8")
    (copy / "a-note-on-sourdough.md").write_text(UNRELATED, encoding="utf-8")
    kept, fresh = (scores(copy, edited + others, 0, options) for options in (WARM, COLD))
    shown = [{key for key, score in side.items() if score >= 0.3} for side in (kept, fresh)]
    gaps = [abs(kept[key] - fresh[key]) for key in kept.keys() & fresh.keys()]
    return [folder.name, len(gaps), overlap(*shown), np.mean(gaps), max(gaps)]


def drifted(folder: Path) -> list:
    """The same with a thousandth of the pages edited: the worst of three draws."""
    return max((warm(folder, 0.001, seed) for seed in range(3)), key=lambda row: row[-1])


PARTS = {
    "unrelated": (unrelated, ("simplewiki", "mdn-de", "bitcoinops", "obsidian-tasks", "silverbullet")),
    "warm": (warm, ("simplewiki", "mdn-de", "bitcoinops")),
    "drifted": (drifted, ("simplewiki",)),
}

if __name__ == "__main__":
    folders = [Path(name) for name in sys.argv[1:] if name not in PARTS]
    for name in [name for name in sys.argv[1:] if name in PARTS] or PARTS:
        part, usual = PARTS[name]
        header = name, "suggestions", "shared ÷ all at 0.3", "mean difference of score", "largest"
        table(header, map(part, folders or [data("gold", corpus) for corpus in usual]))
