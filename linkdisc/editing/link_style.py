"""`LinkStyle`: how a collection spells its links."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from urllib.parse import quote

import numpy as np

from linkdisc.collection.collection import Collection
from linkdisc.collection.resolver import url_path
from linkdisc.formats.extensions import format_in, format_of
from linkdisc.formats.format import Format
from linkdisc.formats.readers import format_named
from linkdisc.records import Syntax
from linkdisc.sites.templates import PATH, SOURCE_TEMPLATE, base_template

_SAMPLE = 20_000
_SPELLED = (Syntax.URL, Syntax.WIKI, Syntax.LABEL, Syntax.XREF)
_REFERENCE_SAMPLE = 500
_LEAST_HABIT = 0.1
"""Links to files for each page."""
_BREAKS_LINK = r"""\s\x00-\x1f\x7f-\x9f"#%'()<>?\[\\\]`{|}"""
_OPTIONAL = "!$&*+,;=@^~"
"""Marks that work as they are, but that some tools encode."""
_LETTERS = "\x80-\U0010ffff"
_SHAPE = re.compile(r"^(?:\.{0,2}/|[a-z]+:)|#$")
_ENCODED_LETTER = re.compile("%[c-f][0-9a-f]%[89ab]", re.I)


@dataclass(frozen=True)
class LinkStyle:
    prefers_wikilinks: bool
    wiki_path: str
    """What a wikilink gives: the `shortest` path, the `relative` or the `whole` one, or the page's `id`."""
    url_form: str
    """`relative`, `rooted`, `hosted` (after the site's host name) or `template`. Empty for the tool's own form."""
    ending: str
    """`same` as the target's file, `html`, `slash` or `none`."""
    dot_slash: bool
    source_template: str
    """A template in use that names a page by its file."""
    base_template: str
    """Likewise for what wraps a root-relative address."""
    addresses: dict[int, str]
    """A root-relative address in use for each target."""
    encoded: str
    """The characters that the links percent-encode without need, as a pattern's set."""
    shapes: Counter[tuple[int, str]]
    """How many links have each `shape_of`."""
    prefers_references: bool

    def escape(self, path: str) -> str:
        """Percent-encode what would break a link, and what the collection's own links encode."""
        path = re.sub(rf"[{_BREAKS_LINK}{self.encoded}]|&(?=\w+;)", lambda found: quote(found[0], safe=""), path)
        # Before any slash, a colon would end a scheme.
        head, slash, rest = path.partition("/")
        return head.replace(":", "%3A") + slash + rest


def shape_of(destination: str, syntax: int) -> tuple[int, str]:
    """What tells one manner of naming a page from another: the syntax, how a path or scheme opens, and a bare `#`."""
    return syntax, "".join(_SHAPE.findall(destination))


def _ending(path: str, target: str) -> str:
    if path.endswith("/"):
        return "slash"
    return "none" if not format_of(path) else "same" if format_of(path) == format_of(target) else "html"


def _form(collection: Collection, url: str) -> str:
    if collection.site.plain_url("", url) != url or collection.site.page_id_in(url):
        return ""
    if SOURCE_TEMPLATE.search(url):
        return "template"
    if collection.resolver.own_address(url) is not None:
        return "hosted"
    return "rooted" if url_path(url).startswith("/") else "relative"


def style_of_link(collection: Collection, usual: LinkStyle, url: str, target: str) -> LinkStyle:
    """The manner of one link, for when it is to lead to `target` instead."""
    path = url_path(url)
    ending = _ending(path, target)
    # The old target may have been a page of another format.
    is_habit = ending != "html" or usual.ending == "html" or collection.site.HAS_ADDRESSES
    return replace(
        usual,
        url_form=_form(collection, url),
        ending=ending if is_habit else "same",
        dot_slash=path.startswith("./") or (path.startswith("../") and usual.dot_slash),
        base_template=base_template(url),
        addresses={},
        encoded=_needlessly_encoded([url]) or usual.encoded * url.isascii(),
    )


def _needlessly_encoded(urls: list[str]) -> str:
    written = "\n".join(url for url in urls if not url.startswith("{"))
    marks = (mark for mark in _OPTIONAL if written.upper().count(f"%{ord(mark):X}") > written.count(mark))
    plain = sum(not url.isascii() for url in urls)
    has_encoded_letters = sum(_ENCODED_LETTER.search(url) is not None for url in urls) > plain
    return re.escape("".join(marks)) + _LETTERS * has_encoded_letters


def _wiki_path(collection: Collection, destination: str, target: int) -> list[str]:
    """The form of a wikilink's name, where one can tell."""
    site = collection.site
    key, path = site.name_key(site.name_in(destination)), site.name_key(site.home + collection.ids[target])
    if key.startswith(("./", "../")):
        return ["relative"]
    if not f"/{path}".endswith(f"/{key}"):
        return ["id"] * ("id" in site.wiki_names and target in collection.resolver.names.by_id.get(key, ()))
    return ["whole" if key == path else "shortest"] * ("/" in path) or ["bare"]


def uses_references(collection: Collection, kind: Format) -> bool:
    """As the settings say, or else whether most links in this format's pages are reference links."""
    if kind.references is None or collection.settings.reference_links is not None:
        return bool(kind.references and collection.settings.reference_links)
    corpus, votes = collection.corpus, Counter[bool]()
    links = corpus.links
    rows = np.flatnonzero(collection.is_internal & (links.syntax == Syntax.URL) & (links.end > links.start))
    for row in rows[:: len(rows) // _REFERENCE_SAMPLE + 1].tolist():
        source = corpus.link_sources[row]
        if format_named(format_in(collection.dialect, corpus.names[source])).title == kind.title:
            votes[kind.references.is_reference(corpus.source[source], int(links.end[row]))] += 1
    return votes[True] > votes[False]


def learn_link_style(collection: Collection, kind: Format) -> LinkStyle:
    """What the tool is set to write, else the commonest choices in the links of documents of this format."""
    corpus, site = collection.corpus, collection.site
    formats = [format_in(site.dialect, name) for name in corpus.ids]
    alike = {name for name in set(formats) if format_named(name).title == kind.title}
    in_format = np.array([name in alike for name in formats])
    is_written = collection.is_internal & in_format[corpus.link_sources] & np.isin(corpus.links.syntax, _SPELLED)
    rows = np.flatnonzero(is_written)
    rows = rows[:: len(rows) // _SAMPLE + 1]
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    addresses, urls = {}, []
    links = (
        corpus.destinations.take(rows).tolist(),
        corpus.links.syntax[rows].tolist(),
        collection.resolved[rows].tolist(),
    )
    for url, syntax, target in zip(*links, strict=True):
        if syntax > Syntax.WIKI:
            continue
        if syntax == Syntax.WIKI or url.startswith("[["):
            votes["kind"]["wiki"] += 1
            votes["wiki path"].update(_wiki_path(collection, url, target))
            continue
        path = url_path(url)
        form = _form(collection, url)
        if template := SOURCE_TEMPLATE.search(url):
            votes["source"].update([url.replace(template[2], PATH)] * ("#" not in url and "post_url" not in url))
        elif form == "rooted":
            addresses[target] = path
            votes["base"][base_template(url)] += 1
        elif form == "relative":
            votes["dot"].update(["yes" if path.startswith("./") else "no"] * (not path.startswith("../")))
        votes["kind"]["url"] += 1
        votes["form"][form] += 1
        votes[f"{form} ending"][_ending(path, corpus.ids[target])] += 1
        urls.append(url)

    def commonest(name: str, default: str = "") -> str:
        return next((choice for choice, count in votes[name].most_common(1) if count), default)

    # A page at the top shows that names are given and not ids, but not how much of a path is.
    if votes["wiki path"].pop("bare", 0) + votes["wiki path"].total() > 2 * votes["wiki path"]["id"]:
        del votes["wiki path"]["id"]
    link_kind, path_form = site.link_setting
    # Such links may be a sign of a plugin that follows them, but a few on a large site are more likely mistakes.
    if site.FILE_LINKS == "by plugin" and 0 < votes["relative ending"]["same"] < _LEAST_HABIT * in_format.sum():
        votes["form"]["relative"] -= votes["relative ending"].pop("same")
    form = commonest("form")
    return LinkStyle(
        (link_kind or commonest("kind", "wiki" * site.PREFERS_WIKILINKS)) == "wiki" and not site.dialect.link_template,
        path_form or commonest("wiki path", "shortest"),
        form,
        commonest(f"{form} ending", "same"),
        commonest("dot") == "yes",
        commonest("source"),
        commonest("base", PATH),
        addresses,
        _needlessly_encoded(urls),
        Counter(map(shape_of, links[0], links[1])),
        uses_references(collection, kind),
    )
