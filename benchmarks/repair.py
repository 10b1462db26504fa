"""`repair` on damaged copies of real collections.

repair.py [FOLDER]   rename a tenth of each corpus's files to meaningless names, delete a twentieth, and score
repair.py fit        make the shipped weights, and a set without each group of corpora, which the scores above use
repair.py speed      the processor time of `repair` against that of `suggest`
repair.py move       the processor time of moving simplewiki's most linked page, against the floor's
"""

import json
import os
import posixpath
import random
import re
import shutil
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from unittest import mock
from urllib.parse import quote, unquote

import numpy as np
from kit import GOLD, HELD_OUT, KIT, LINKDISC, PROSE, WORK, locate, seconds, table
from scipy.optimize import minimize

import linkdisc
from linkdisc.api.workspace import working_on
from linkdisc.checking.link_checker import LinkChecker
from linkdisc.repairs import ranker
from linkdisc.repairs.candidates import find_candidates
from linkdisc.repairs.missing_pages import MissingPages

CORPORA = (*GOLD, *PROSE)
OPTIONS = linkdisc.Options(cache=False)
LINK = re.compile(r"(?<=\]\()([^()\s#]+\.md)(?=[)#])")
WHOLE_LINK = re.compile(r"\[([^][|\n]+)\]\(([^()\s#]+\.md)(#[^()\s|]*|)\)")
RULES_ONLY = ("is part of the name", "is the one namesake", "has the name's words")
UNITS = 16
FITS = 3


def texts_of(corpus: str) -> dict[str, str]:
    root = locate(corpus)
    return {path.relative_to(root).as_posix(): path.read_text(encoding="utf-8") for path in sorted(root.rglob("*.md"))}


def target_of(source: str, url: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), unquote(url)))


def stem_of(path: str) -> str:
    return posixpath.basename(path).removesuffix(".md")


def with_wikilinks(texts: dict[str, str]) -> dict[str, str]:
    """An Obsidian vault, in which a link gives only the file's name if no other page has it."""
    counts = Counter(stem_of(name).lower() for name in texts)

    def wikilink(link: re.Match[str]) -> str:
        name = stem_of(unquote(link[2]))
        is_fit = counts[name.lower()] <= 1 and not re.search(r"[][#|^%]", name)
        return f"[[{name}{unquote(link[3])}|{link[1]}]]" if is_fit else link[0]

    return {name: WHOLE_LINK.sub(wikilink, text) for name, text in texts.items()} | {".obsidian/app.json": "{}"}


def written(texts: dict[str, str], fates: dict[str, str | None]) -> Path:
    """A folder of these pages. `fates` gives the new names of some, and `None` for those that are deleted."""
    shutil.rmtree(root := WORK / "repair" / "damaged", ignore_errors=True)
    for name, text in texts.items():
        if path := fates.get(name, name):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, encoding="utf-8")
    return root


def meaningless(name: str, rng: random.Random) -> str:
    return posixpath.join(posixpath.dirname(name), f"{rng.getrandbits(40):010x}.md")


def renamed_and_deleted(texts: dict[str, str], rng: random.Random) -> dict[str, str | None]:
    names = rng.sample(sorted(texts), len(texts))
    renamed, deleted = names[: len(names) // 10], names[len(names) // 10 : len(names) // 10 + len(names) // 20]
    return {name: meaningless(name, rng) for name in renamed} | dict.fromkeys(deleted)


def varied(name: str, folders: list[str], rng: random.Random) -> str:
    """Another name for a page, as moving, rewording or mistyping gives."""
    folder, stem = posixpath.split(name.removesuffix(".md").removesuffix("/index"))
    words, at, way = re.split(r"(?<=[-_ ])", stem), rng.randrange(len(stem)), rng.randrange(6)
    if way < 2:
        folder = rng.choice([posixpath.join(folder, "old"), "archive", rng.choice(folders)])
    if way in (2, 3):
        stem = rng.choice(
            [
                f"{stem}s",
                f"{stem}-guide",
                f"{stem} notes",
                f"01-{stem}",
                "".join(words[: max(1, len(words) - 1)]).strip("-_ "),
            ]
        )
    if way == 4:
        stem = (
            stem[:at]
            + rng.choice(["", stem[at] * 2, stem[at + 1 : at + 2] + stem[at]])
            + stem[at + 1 + rng.randrange(2) :]
        )
    path = posixpath.join(folder, (stem or "x") + ("/index.md" if name.endswith("/index.md") else ".md"))
    return meaningless(path, rng) if way == 5 else path


def mixed_damage(
    texts: dict[str, str], rng: random.Random
) -> tuple[dict[str, str], dict[str, str | None], dict[str, str]]:
    """Changed texts, changed files, and for each path that is now missing, the page that it means."""
    folders, share = sorted({posixpath.dirname(name) for name in texts}), rng.choice([0.03, 0.1, 0.2])
    fates: dict[str, str | None] = {}
    stale, taken = {}, set(map(str.lower, texts))
    for name in rng.sample(sorted(texts), max(2, round(share * len(texts)))):
        way, other = rng.random(), varied(name, folders, rng)
        if way < 0.3:
            fates[name] = None
        elif way < 0.6:
            fates[name] = meaningless(name, rng)
        elif other.lower() not in taken:
            taken.add(other.lower())
            # Either the page has a new name, or some of the links to it are out of date.
            (fates if way < 0.8 else stale)[name] = other

    def relinked(source: str, url: str) -> str:
        target, place = target_of(source, url), posixpath.dirname(fates.get(source) or source)
        is_stale = target in stale and rng.random() < 0.4
        return quote(posixpath.relpath(f"/{stale[target] if is_stale else target}", f"/{place}"))

    texts = {name: LINK.sub(lambda url, name=name: relinked(name, url[0]), text) for name, text in texts.items()}
    return texts, fates, {old: new for old, new in fates.items() if new} | {old: name for name, old in stale.items()}


def part_of(texts: dict[str, str], size: int, rng: random.Random) -> dict[str, str]:
    """Some pages that link to each other, without their links to the rest."""
    names, waiting = set[str](), []
    while len(names) < size:
        name = waiting.pop(0) if waiting else rng.choice(sorted(texts))
        if name in texts and name not in names:
            names.add(name)
            linked = [target_of(name, url) for url in LINK.findall(texts[name])]
            waiting += rng.sample(linked, min(3, len(linked)))
    return {
        name: LINK.sub(lambda url, name=name: url[0] if target_of(name, url[0]) in names else "x:", texts[name])
        for name in sorted(names)
    }


class Lesson(NamedTuple):
    corpus: str
    missing: np.ndarray
    features: dict[str, np.ndarray]
    is_right: np.ndarray


def lessons_from(corpus: str) -> list[Lesson]:
    """Small folders as well as whole collections, damaged in many ways."""
    rng, whole, lessons = random.Random(f"fit {corpus}"), texts_of(corpus), []
    sizes = [4, 4, 6, 6, 10, 10, 20, 20, 50, 50] * 6 + [min(len(whole), 1000)] * (8 + 5000 // len(whole))
    for size in sizes + [len(whole)] * (len(whole) > 2000):
        texts, fates, meant = mixed_damage(whole if size == len(whole) else part_of(whole, size, rng), rng)
        if rng.random() < 0.4:
            texts, meant = with_wikilinks(texts), meant | {stem_of(old): new for old, new in meant.items()}
        with working_on(written(texts, fates), OPTIONS) as work:
            collection = work.collection
        missing = MissingPages(collection, LinkChecker(collection).doubtful_links)
        if missing and len((found := find_candidates(missing)).page):
            right = np.array([collection.numbers.get(meant.get(path, ""), -1) for path in missing.paths])
            lessons.append(Lesson(corpus, found.missing, found.features, found.page == right[found.missing]))
    return lessons


def fitted(lessons: list[Lesson]) -> ranker.Weights:
    """Maximum likelihood under a softmax, with each corpus weighing by the root of its size."""
    names = [name for name in lessons[0].features if name not in RULES_ONLY]
    rows = np.vstack([np.column_stack([*map(one.features.get, names), np.ones(len(one.missing))]) for one in lessons])
    rows, is_right = rows.astype(np.float32), np.concatenate([one.is_right for one in lessons])
    counts = [int(one.missing.max()) + 1 for one in lessons]
    missing = np.concatenate(
        [one.missing + start for one, start in zip(lessons, np.cumsum([0, *counts]), strict=False)]
    )
    corpora = [one.corpus for one, count in zip(lessons, counts, strict=True) for _ in range(count)]
    sizes = Counter(corpora)
    weight = np.array([sizes[name] ** -0.5 for name in corpora])
    weight /= weight.sum()
    has_right, cut = np.bincount(missing, is_right, len(weight)) > 0, rows.shape[1] * UNITS

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        hidden, output = values[:cut].reshape(-1, UNITS).astype(np.float32), values[cut:].astype(np.float32)
        units = np.maximum(rows @ hidden, 0)
        chance = ranker.softmax(missing, (units @ output[:-1] + output[-1]).astype(np.float64), len(weight))
        likelihood = np.where(has_right, np.bincount(missing, chance * is_right), 1 - np.bincount(missing, chance))
        error = ((chance - is_right) * weight[missing]).astype(np.float32)
        slopes = rows.T @ (error[:, None] * output[:-1] * (units > 0)), error @ units, error.sum()
        decay = 2e-4 * np.append(values[:-1], 0)
        total = -weight @ np.log(np.maximum(likelihood, 1e-12)) + decay @ values / 2
        return total, np.concatenate([np.ravel(slope) for slope in slopes]) + decay

    starts = (np.random.default_rng(seed).normal(0, 0.3, cut + UNITS + 1) for seed in range(FITS))
    fits = [minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 200}).x for start in starts]
    # The mean of several networks is one wider network.
    output = np.append(np.concatenate([fit[cut:-1] for fit in fits]), sum(fit[-1] for fit in fits)) / FITS
    return ranker.Weights(names, np.hstack([fit[:cut].reshape(-1, UNITS) for fit in fits]), output)


def save(weights: ranker.Weights, path: Path) -> None:
    hidden = ",\n".join(json.dumps(row) for row in weights.hidden.round(3).tolist())
    names, output = json.dumps(weights.features), json.dumps(weights.output.round(3).tolist())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'{{"features": {names},\n"hidden": [\n{hidden}],\n"output": {output}}}\n', encoding="utf-8")


def weights_without(corpus: str) -> Path:
    """The shipped ones, for a collection that they have not seen."""
    group = next((group for group in HELD_OUT if corpus in group), None)
    return WORK / "repair" / f"without-{group[0]}.json" if group else ranker.WEIGHTS


def fit() -> None:
    lessons = [lesson for corpus in CORPORA for lesson in lessons_from(corpus)]
    save(fitted(lessons), ranker.WEIGHTS)
    for group in HELD_OUT:
        save(fitted([lesson for lesson in lessons if lesson.corpus not in group]), weights_without(group[0]))


def scored(corpus: str, as_vault: bool) -> list[object]:
    """Over several draws for a small corpus. The weights have not seen the corpus."""
    texts, counts = texts_of(corpus), Counter[str]()
    for seed in range(max(1, min(10, 3000 // len(texts)))):
        fates = renamed_and_deleted(texts, random.Random(f"score {seed}"))
        old_names = {fates.get(name, name): name for name in texts}
        links = Counter(
            (fates.get(name, name), target_of(name, url)) for name in texts for url in LINK.findall(texts[name])
        )
        wanted = Counter({link: count for link, count in links.items() if link[0] and link[1] in fates})
        root = written(with_wikilinks(texts) if as_vault else texts, fates)
        ranker.shipped_weights.cache_clear()
        with mock.patch.object(ranker, "WEIGHTS", weights_without(corpus)):
            found = [link for link in linkdisc.repair(root, options=OPTIONS) if link.problem == "no-page"]
        by_stem, paths = {stem_of(name): name for name in fates}, (link.destination.partition("#")[0] for link in found)
        old_targets = [
            by_stem.get(path) or target_of(old_names[link.source], path)
            for link, path in zip(found, paths, strict=True)
        ]
        sure = [
            (link.target, fates.get(old))
            for link, old in zip(found, old_targets, strict=True)
            if (link.score or 0) >= 0.5
        ]
        counts["broken"] += wanted.total()
        counts["reported"] += (wanted & Counter(zip((link.source for link in found), old_targets, strict=True))).total()
        counts["mendable"] += sum(count for (_, target), count in wanted.items() if fates[target])
        counts["sure"] += len(sure)
        counts["right"] += sum(target == meant for target, meant in sure)
    precision, recall = counts["right"] / max(counts["sure"], 1), counts["right"] / max(counts["mendable"], 1)
    return [corpus, counts["broken"], counts["reported"], precision, recall]


def scores(corpora: list[str]) -> None:
    rows = [[*scored(corpus, False), *scored(corpus, True)[3:]] for corpus in corpora]
    means = [float(np.mean([row[column] for row in rows])) for column in range(3, 7)]
    header = "corpus", "broken links", "reported", "precision", "recall", "as wikilinks: precision", "recall"
    table(header, [*rows, ["mean", "", "", *means]])


def processor_time(*command: object) -> float:
    before = sum(os.times()[2:4])
    seconds(*command)
    return sum(os.times()[2:4]) - before


def speed(corpus: str) -> list[object]:
    texts = texts_of(corpus)
    root = written(texts, renamed_and_deleted(texts, random.Random(0)))
    times = [processor_time(LINKDISC, verb, root, "--no-cache", "--jobs", 1) for verb in ("repair", "suggest")]
    return [corpus, *times, times[0] / times[1]]


def move_speed() -> list[object]:
    """Move the page without a cache, and then back with one."""
    texts = texts_of("simplewiki")
    root = written(texts, {})
    targets = Counter(target_of(name, url) for name, text in texts.items() for url in LINK.findall(text))
    ((page, links),) = targets.most_common(1)
    floor = processor_time(sys.executable, KIT / "bench" / "floor.py", root)
    cold = processor_time(LINKDISC, "move", root, page, "moved/page.md", "--no-cache")
    seconds(LINKDISC, "stats", root)
    warm = processor_time(LINKDISC, "move", root, "moved/page.md", page)
    return [page, links, floor, cold, cold / floor, warm, warm / floor]


if __name__ == "__main__":
    if sys.argv[1:] == ["fit"]:
        fit()
    elif sys.argv[1:] == ["speed"]:
        table(("corpus", "repair, s", "suggest, s", "ratio"), map(speed, ("simplewiki", "mdn-de", "obsidian-tasks")))
    elif sys.argv[1:] == ["move"]:
        table(("page", "links", "floor, s", "no cache, s", "ratio", "cache, s", "ratio"), [move_speed()])
    else:
        scores(sys.argv[1:] or list(CORPORA))
