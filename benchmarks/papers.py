"""Rerun both papers: print their tables, and draw their figures into the docs.

python benchmarks/papers.py [erbs] [fisher] [joined] [forms]
"""

import json
import sys

from kit import IMAGES, LINKDISC, WORK, data, output, table, weights_without

from linkdisc.methods import EXPERIMENTS

LABELLED = ("cora", "webkb")


def erbs() -> None:
    for command in ("evaluate", "simulate"):
        flags = "--weights", weights_without("simplewiki"), "--plot", IMAGES / f"{command}.png"
        print(output(LINKDISC, command, data("gold", "simplewiki"), *flags), flush=True)


def fisher() -> None:
    for name in LABELLED:
        path, flags = data("labelled", f"{name}.jsonl.xz"), [f"--experiment={each}" for each in EXPERIMENTS]
        print(output(LINKDISC, "stats", path), output(LINKDISC, "classify", path), flush=True)
        print(output(LINKDISC, "classify", path, *flags, "--plot", IMAGES / f"{name}.png"), flush=True)


def _section(path: str) -> str:
    """MDN's glossary, its guides, and the parts of its reference."""
    parts = path.split("/")
    if parts[1] == "glossary":
        return "glossary"
    return "" if len(parts) < 6 else parts[4] if parts[3] == "reference" else parts[3]


def joined() -> None:
    mdn, labels = data("gold", "mdn-de"), WORK / "mdn-sections.tsv"
    names = sorted(path.relative_to(mdn).as_posix() for path in mdn.rglob("*.md"))
    labels.write_text("".join(f"{name}\t{_section(name)}\n" for name in names), encoding="utf-8")
    experiment = "--experiment", "suggested-links"
    print(output(LINKDISC, "classify", mdn, *experiment, "--labels", labels, "--weights", weights_without("mdn-de")))
    print(output(LINKDISC, "classify", data("labelled", "cora.jsonl.xz"), *experiment), flush=True)


def forms() -> None:
    """A collection as its authors saved it, beside its clean form."""

    def ap(kind: str, name: str, corpus: str) -> float:
        flags = "--weights", weights_without(corpus), "--keep", 1, "--format", "json"
        return json.loads(output(LINKDISC, "simulate", data(kind, name), *flags))["steps"][0]["systems"]["learned"][
            "ap"
        ]["mean"]

    pairs = ("obsidian-tasks", "obsidian-tasks"), ("simplewiki-html", "simplewiki")
    table(["", "as saved", "clean"], ([wild, ap("wild", wild, gold), ap("gold", gold, gold)] for wild, gold in pairs))


PARTS = {part.__name__: part for part in (erbs, fisher, joined, forms)}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
