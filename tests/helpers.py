import json
from pathlib import Path

import linkdisc
from linkdisc.api.workspace import working_on
from linkdisc.collection.excerpts import visible_texts
from linkdisc.text.tokens import tokenize


def opened(root, **options):
    with working_on(Path(root), linkdisc.Options(**options)) as work:
        return work.collection


def anchors(root, source, target):
    """The anchors suggested from one document to another, at any score."""
    return [link.anchor for link in linkdisc.suggest(root, [source], min_score=0) if link.target == target]


def linked(collection):
    """The collection's links as (source, visible anchor, target)."""
    links, ids = collection.links, collection.ids
    anchored = links[links.last > links.first]
    texts = iter(visible_texts(collection, anchored.source, anchored))
    rows = zip(links.source, links.last > links.first, links.target, strict=True)
    return [(ids[source], next(texts) if has_anchor else "", ids[target]) for source, has_anchor, target in rows]


def words_of(page):
    read = tokenize([page.prose])
    return [read.forms[form] for form in read.tokens.form]


def snapshot(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def record(text, anchor, target="Loom.md", source="a.md", **more):
    start = text.index(anchor)
    return (
        json.dumps(
            {"source": source, "start": start, "end": start + len(anchor), "anchor": anchor, "target": target, **more}
        )
        + "\n"
    )


def link_all(root, source):
    """Write every suggestion for one page, and return its new text. Undoing that must give back the bytes."""
    before = (root / source).read_bytes()
    outcome = linkdisc.apply(root, list(linkdisc.suggest(root, [source], min_score=0)))
    after = (root / source).read_bytes()
    assert not outcome.refusals, outcome.refusals
    assert not outcome.links or (linkdisc.undo(root).links, (root / source).read_bytes()) == (outcome.links, before)
    return after.decode()


def link_mentions(root, words):
    """Ask for a link on the first of each word in every page, wherever it stands. Returns the changed pages' old texts."""
    old, records = {name: data.decode() for name, data in snapshot(root).items()}, []
    for name, text in old.items():
        for word, target in words.items():
            if (start := text.find(word)) >= 0 and name not in words.values():
                records.append(
                    linkdisc.Suggestion(name, start, start + len(word), 0, 0, word, None, None, None, target, 1)
                )
    linkdisc.apply(root, records)
    return {name: text for name, text in old.items() if (root / name).read_bytes().decode() != text}
