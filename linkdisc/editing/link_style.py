"""How a collection spells its links."""

import re
from collections import Counter
from dataclasses import dataclass
from urllib.parse import unquote

import numpy as np

from linkdisc.collection.collection import Collection
from linkdisc.collection.resolver import NAMING_TEMPLATE, name_key, url_path
from linkdisc.formats.extensions import format_of
from linkdisc.formats.format import Format
from linkdisc.formats.readers import format_named
from linkdisc.records import Syntax

_WIKI_TOOLS = ("obsidian", "foam", "silverbullet", "logseq", "dendron")
_QUOTED = re.compile(r"""(["'])[^"']*\1""")
_SAMPLE = 20_000


@dataclass(frozen=True)
class Habits:
    form: str
    """`wiki`, `relative`, `rooted` or `template`."""
    url_form: str
    """The same, among addresses alone."""
    ending: str
    """`same` as the target's file, `html`, `slash` or `none`."""
    dot_slash: bool
    whole_path: bool
    template: str
    """A template destination in use, with NUL for the path."""
    wrapper: str
    """Likewise for a root-relative address, such as `{{ site.baseurl }}` and NUL."""
    unicode_fragments: bool
    addresses: dict[int, str]
    """A root-relative address in use for each target."""


def _ending(path: str, target: str) -> str:
    if path.endswith("/"):
        return "slash"
    return "none" if not format_of(path) else "same" if format_of(path) == format_of(target) else "html"


def _wrapper(url: str) -> str:
    if not url.startswith("{{"):
        return "\0"
    template = url[: url.rfind("}}") + 2]
    return _QUOTED.sub("\\1\0\\1", template, 1) if "|" in template else f"{template}\0"


def habits_of(collection: Collection, kind: Format) -> Habits:
    """The commonest choices in the links of documents of this format, and the tool's own where there are none."""
    corpus, dialect = collection.corpus, collection.dialect.name
    in_format = np.array([format_named(document.format).title == kind.title for document in corpus.documents])
    rows = np.flatnonzero(
        collection.is_internal & in_format[corpus.link_sources] & (corpus.links.syntax <= Syntax.WIKI)
    )
    rows = rows[:: len(rows) // _SAMPLE + 1]
    votes: dict[str, Counter[str]] = {
        name: Counter() for name in ("form", "url", "ending", "dot", "whole", "template", "wrapper")
    }
    addresses, unicode_fragments = {}, False
    for url, syntax, target in zip(
        corpus.destinations.take(rows).tolist(),
        corpus.links.syntax[rows].tolist(),
        collection.resolved[rows].tolist(),
        strict=True,
    ):
        name, path = corpus.ids[target], url_path(url)
        if syntax == Syntax.WIKI or url.startswith("[["):
            votes["form"]["wiki"] += 1
            votes["whole"].update(
                ["yes" if name_key(path) == name_key(collection.site.home + name) else "no"]
                * ("/" in collection.site.home + name)
            )
            continue
        if template := NAMING_TEMPLATE.search(url):
            form = "template"
            votes["template"].update([url.replace(template[2], "\0")] * ("#" not in url and "post_url" not in url))
        elif path.startswith("/"):
            form, addresses[target] = "rooted", path
            votes["wrapper"][_wrapper(url)] += 1
        else:
            form = "relative"
            votes["dot"].update(["yes" if path.startswith("./") else "no"] * (not path.startswith("../")))
        votes["form"][form] += 1
        votes["url"][form] += 1
        votes["ending"].update([f"{form} {_ending(path, name)}"])
        unicode_fragments |= not unquote(url.partition("#")[2]).isascii()

    def commonest(name: str, default: str, prefix: str = "") -> str:
        return next(
            (key.removeprefix(prefix) for key, _ in votes[name].most_common() if key.startswith(prefix)), default
        )

    url_form = commonest("url", "template" if kind.is_site_source and dialect in ("hugo", "jekyll") else "relative")
    return Habits(
        commonest("form", "wiki" if kind.is_site_source and dialect in _WIKI_TOOLS else url_form),
        url_form,
        commonest("ending", "same", f"{url_form} "),
        commonest("dot", "no") == "yes",
        dialect == "silverbullet" or commonest("whole", "no") == "yes",
        commonest("template", ""),
        commonest("wrapper", "\0"),
        unicode_fragments,
        addresses,
    )
