"""Make the shipped weights, or with `held-out`, a set for each gold corpus that was trained without it."""

import sys
from pathlib import Path

from kit import GOLD, LINKDISC, PROJECT, WORK, data, family, output, weights_without
from leads import write_leads
from threadpoolctl import threadpool_limits

from linkdisc.api.options import Options
from linkdisc.api.workspace import working_on
from linkdisc.linker import training
from linkdisc.model.weights import save_weights

# None of these is another form of a gold corpus.
WILD = (
    "dendron",
    "foam",
    "logseq-docs",
    "oi-wiki-zh",
    "pico8-wiki.xml.gz",
    "ltgwiki-pages-articles.xml.bz2",
    "enwiki-sample.xml.bz2",
)
PYTHON_DOCS = Path("/usr/share/doc/python3.11/html")


def collections() -> list[Path]:
    if not PYTHON_DOCS.is_dir():
        sys.exit("training needs Debian's package python3.11-doc")
    texts, leads = data("wild", "wikispeedia"), WORK / "wikispeedia-leads.jsonl"
    write_leads(texts, texts / "links.tsv", leads)
    return [*(data("gold", name) for name in GOLD), *(data("wild", name) for name in WILD), leads, PYTHON_DOCS]


def held_out() -> None:
    """What `linkdisc train` does for each list of collections, but reading each collection once."""
    lessons = {}
    for path in collections():
        with working_on(path, Options(jobs=None, cache=False)) as work:
            lessons[path.name] = training.lessons_from(work.collection, work.runner)
    weights_without("").parent.mkdir(exist_ok=True)
    for left_out in dict.fromkeys(map(family, GOLD)):
        others = [lesson for name, some in lessons.items() if family(name) != left_out for lesson in some]
        with threadpool_limits(1):
            save_weights(training.train(others), weights_without(left_out))
        print(weights_without(left_out), flush=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["held-out"]:
        held_out()
    else:
        output(LINKDISC, "train", *collections(), "--no-cache", "--output", PROJECT / "linkdisc/linker/weights.npz")
