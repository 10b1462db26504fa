"""What `repair --format jsonl | apply -` writes into damaged copies of real collections, among decoys.

pipe.py [CORPUS]...

A tenth of the pages are moved, in two commits and in the work tree, and a twentieth are deleted. Half of the moved
pages go to another folder, a third lose a fifth of their paragraphs, and a third of those get a new title. Each deleted
page gets a decoy: its opposite, its sequel, or an older version. Links are added to unwritten opposites and sequels of
pages and headings. A link is right if it leads to the page that it led to at first, and shows the same words.
"""

import posixpath
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote

from kit import table
from repair import CORPORA, OPTIONS, WHOLE_LINK, meaningless, stem_of, target_of, texts_of, with_wikilinks, written

import linkdisc

ANY_LINK = re.compile(r"\[\[([^][|#\n]+)(#[^][|\n]*|)(?:\|([^][\n]*))?\]\]|(?<=\]\()([^()\s#]+\.md)(#[^()\s]*|)(?=\))")
TITLE = re.compile(r"^title: *[\"']?(.*?)[\"']?$", re.M)
STEPS = 3


def retitled(text: str, pattern: str) -> str:
    return TITLE.sub(lambda title: f'title: "{pattern.format(title[1].replace(chr(34), ""))}"', text, count=1)


def shortened(text: str, share: float, rng: random.Random) -> str:
    """A page with this share of its paragraphs, and its front matter."""
    front, *paragraphs = text.split("\n\n")
    return "\n\n".join([front, *(paragraph for paragraph in paragraphs if rng.random() < share)])


def beside(name: str, pattern: str) -> str:
    """The path of a page with a like name. An index page's name is its folder's."""
    ending = "/index.md" if name.endswith("/index.md") else ".md"
    folder, stem = posixpath.split(name.removesuffix(ending))
    return posixpath.join(folder, pattern.format(stem)) + ending


def with_whole_paths(texts: dict[str, str]) -> dict[str, str]:
    """Make wikilinks also of the links to pages that share a name, by their whole paths, as Obsidian writes them."""

    def wikilink(source: str, link: re.Match[str]) -> str:
        path = target_of(source, link[2]).removesuffix(".md")
        return link[0] if re.search(r"[][#|^%]", path) else f"[[{path}{unquote(link[3])}|{link[1]}]]"

    return {name: WHOLE_LINK.sub(partial(wikilink, name), text) for name, text in texts.items()}


class Damage:
    def __init__(self, corpus: str, as_vault: bool, seed: int) -> None:
        self.rng = rng = random.Random(f"pipe {seed}")
        texts = texts_of(corpus)
        names, folders = rng.sample(sorted(texts), len(texts)), sorted(set(map(posixpath.dirname, texts)))
        tenth, twentieth = len(names) // 10, len(names) // 20
        moved, self.deleted, others = names[:tenth], names[tenth : tenth + twentieth], names[tenth + twentieth :]
        for name, wished in zip(others[:twentieth], reversed(others), strict=False):
            texts[name] += "\n\n" + self._wishes(name, wished, texts[wished], as_vault)
        self.texts = with_whole_paths(with_wikilinks(texts)) if as_vault else texts
        self.others = others
        self.fates: dict[str, str] = {}
        for name in moved:
            folder = rng.choice([*folders, "moved"]) if rng.random() < 0.5 else posixpath.dirname(name)
            self.fates[name] = meaningless(f"{folder}/x".lstrip("/"), rng)
        self.versions = {f"v1/{name}": re.sub(ANY_LINK, "x", texts[name]) for name in self.deleted[::3] if not as_vault}
        self.edited = dict(self.texts)

    def _wishes(self, source: str, page: str, text: str, as_vault: bool) -> str:
        """Links to pages and sections that are not written, but whose opposites and sequels are."""
        names = [beside(page, pattern) for pattern in ("un{}", "{} II")]
        path = quote(posixpath.relpath(page, posixpath.dirname(source) or "."))
        headings = re.findall(r"^## (\w[\w ]+)$", text, re.M)[:1]
        links = [f"[no]({path}#un{heading.lower().replace(' ', '-')})" for heading in headings]
        return " ".join([*links, *(f"[[{stem_of(name.removesuffix('/index.md'))}]]" for name in names if as_vault)])

    def _decoy(self, name: str, number: int) -> tuple[str, str]:
        """A new page that has a third of a deleted one's text, and more from elsewhere."""
        pattern = "un{}" if number % 3 == 1 else "{} II"
        other = self.texts[self.rng.choice(self.others)].split("\n\n", 1)[-1]
        text = retitled(shortened(self.texts[name], 1 / 3, self.rng), pattern) + "\n\n" + other
        return beside(name, pattern), re.sub(ANY_LINK, "x", text)

    def make(self) -> Path:
        root, rng = written(self.texts | self.versions, {}), self.rng

        def git(*words: str) -> None:
            identity = "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "gc.auto=0"
            subprocess.run(["git", *identity, *words], cwd=root, check=True, capture_output=True)

        def write(name: str, text: str) -> None:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8")

        git("init")
        for step in range(STEPS):
            git("add", "-A")
            git("commit", "--allow-empty", "-m", "Change")
            for old, new in list(self.fates.items())[step::STEPS]:
                if (luck := rng.random()) < 1 / 3:
                    self.edited[old] = shortened(self.texts[old], 0.8, rng)
                    self.edited[old] = retitled(self.edited[old], "About {}" if luck < 1 / 9 else "{}")
                (root / old).unlink()
                write(new, self.edited[old])
            for number, name in enumerate(self.deleted):
                if number // 3 % STEPS == step:
                    (root / name).unlink()
                    if number % 3:
                        write(*self._decoy(name, number))
        return root


def links_in(name: str, text: str, by_stem: dict[str, str]) -> list[tuple[str, str, str]]:
    """Each link's page, its fragment, and for a wikilink the words that it shows."""
    return [
        (by_stem.get(wiki, f"{wiki}.md"), part, label or wiki + part) if wiki else (target_of(name, url), fragment, "")
        for wiki, part, label, url, fragment in ANY_LINK.findall(text)
    ]


def tally(damage: Damage, root: Path) -> Counter[str]:
    """Run the pipe, and compare each link in the result with where it led at first."""
    records = linkdisc.repair(root, options=OPTIONS)
    counts = Counter(refused=len(linkdisc.apply(root, records, options=OPTIONS).refusals))
    names = [*damage.texts, *damage.fates.values()]
    by_stem = {stem_of(name): name for name in names} | {name.removesuffix(".md"): name for name in names}
    for old, text in damage.edited.items():
        if old in damage.deleted or not old.endswith(".md"):
            continue
        name = damage.fates.get(old, old)
        states = (old, text), (name, text), (name, (root / name).read_text(encoding="utf-8"))
        for at_first, before, after in zip(*(links_in(*state, by_stem) for state in states), strict=True):
            meant = damage.fates.get(at_first[0], at_first[0])
            is_mendable = before[0] != meant and meant not in damage.deleted and at_first[0] in damage.texts
            # A fragment may be spelled anew, with the same words.
            is_same_section = len({tuple(re.findall(r"[^\W_]+", link[1].lower())) for link in (before, after)}) == 1
            is_right = after[0] == meant and after[2] == before[2] and is_same_section
            counts["mendable"] += is_mendable
            counts["mended"] += is_mendable and is_right
            counts["written"] += after != before
            counts["right"] += after != before and is_right
            if after != before and not is_right:
                print(f"wrong in {name}: {before} became {after}", file=sys.stderr)
    return counts


def measured(corpus: str, as_vault: bool, with_git: bool) -> Counter[str]:
    counts = Counter[str]()
    for seed in range(max(1, min(3, 1000 // len(texts_of(corpus))))):
        root = (damage := Damage(corpus, as_vault, seed)).make()
        if not with_git:
            shutil.rmtree(root / ".git")
        counts += tally(damage, root)
    return counts


def row(name: str, with_git: Counter[str], without: Counter[str]) -> list[object]:
    mended = with_git["mended"] / max(with_git["mendable"], 1)
    wrong = (counts["written"] - counts["right"] for counts in (with_git, without))
    return [name, with_git["mendable"], mended, with_git["written"], next(wrong), without["written"], next(wrong)]


if __name__ == "__main__":
    results = {
        f"{corpus}{' as a vault' if as_vault else ''}": [
            measured(corpus, as_vault, with_git) for with_git in (True, False)
        ]
        for corpus in sys.argv[1:] or CORPORA
        for as_vault in (False, True)
    }
    totals = [sum((pair[side] for pair in results.values()), Counter()) for side in (0, 1)]
    header = "corpus", "links to mend", "mended", "written", "wrong", "without Git: written", "wrong"
    table(header, [*(row(name, *pair) for name, pair in results.items()), row("all", *totals)])
    print(f"refused: {totals[0]['refused']}")
