"""The addresses by which one page could link to another, the most fitting first."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import quote

from linkdisc.collection.collection import Collection
from linkdisc.collection.reading import INDEX_NAMES
from linkdisc.collection.routes import declared_paths, own_mounts
from linkdisc.editing.link_style import Habits
from linkdisc.formats.extensions import without_extension
from linkdisc.formats.html_base import BASE
from linkdisc.records import Document

_TEMPLATES = {"hugo": '{{< relref "\0" >}}', "jekyll": "{% link \0 %}"}
_NOT_IN_TEMPLATE = re.compile(r"""["'(){}%#]""")
_YEAR = re.compile(r"(?<![^/])(?:19|20)\d\d/")


def base_of(page: Document) -> str:
    return page.properties.get(BASE, "") if page.format == "html" else ""


def _with_ending(path: str, ending: str) -> str:
    stem = without_extension(path)
    folder, name = posixpath.split(stem)
    is_index = name.lower() in INDEX_NAMES
    if ending in ("same", "html"):
        return path if ending == "same" else (posixpath.join(folder, "index") if is_index else stem) + ".html"
    return (folder if is_index else stem).rstrip("/") + "/" * (ending == "slash")


def _served(page: Document, ending: str) -> str:
    """With or without the closing slash, as the authors write it."""
    if ending not in ("slash", "none") or page.address.endswith(".html") or page.address == "/":
        return page.address
    return page.address.rstrip("/") + "/" * (ending == "slash")


def _mounted(path: str, collection: Collection) -> Iterator[str]:
    path = path.lstrip("/")
    for address, place in sorted(collection.mounts, key=lambda mount: -len(mount[1])):
        # A year in the address of some pages says nothing of another page's.
        if f"{path.lower()}/".startswith(place) and not _YEAR.search(address):
            yield "/" + address + path[len(place) :]


def _rooted(target: int, collection: Collection, habits: Habits) -> Iterator[str]:
    page, site = collection.corpus.documents[target], collection.site
    is_served = habits.ending != "same" or page.format == "html"
    if site.base is not None:
        # A guessed mount is good enough to read a link by, but not to write one against the site's settings.
        if not is_served:
            yield f"/{site.source_path(page)}"
        elif page.address and collection.mounts and collection.mounts[0] in own_mounts(site):
            yield site.base * bool(collection.mounts[0][0]) + _served(page, habits.ending)
        return
    if target in habits.addresses:
        yield habits.addresses[target]
    if page.address.startswith("/"):
        yield from _mounted(_served(page, habits.ending) if is_served else site.source_path(page), collection)
        return
    yield from (page.properties[key] for key in ("permalink", "url") if page.properties.get(key, "").startswith("/"))
    for path in (*(declared_paths(page) if is_served else ()), page.id):
        yield from (_with_ending(url, habits.ending) or "/" for url in _mounted(path, collection))


def _whole(page: Document, collection: Collection) -> Iterator[str]:
    """The address from the site's own settings, for where a file's name will not do."""
    base = collection.site.base
    if page.address and base is not None:
        address = quote(page.address)
        yield f'{{{{ "{address}" | relative_url }}}}' if collection.dialect.name == "jekyll" else base + address


def _templated(page: Document, relative: str, collection: Collection, habits: Habits) -> Iterator[str]:
    tool, site = collection.dialect.name, collection.site
    if tool == "jekyll" and site.base and not habits.template:
        # Jekyll 4's `link` tag adds the base address, and Jekyll 3's does not.
        yield from _whole(page, collection)
    template = habits.template or _TEMPLATES.get(tool, "")
    path = relative if "ref" in template else site.source_path(page)
    if template and not _NOT_IN_TEMPLATE.search(path):
        yield template.replace("\0", path)
    yield from _whole(page, collection)


def _takes_templates(source: Document, collection: Collection) -> bool:
    """Jekyll copies a page without front matter as it is."""
    is_post = "_posts/" in collection.site.source_path(source)
    return collection.dialect.name != "jekyll" or is_post or source.has_front_matter


def urls_to(target: int, source: Document, collection: Collection, habits: Habits) -> Iterator[str]:
    """In the collection's manner, then in the tool's own, and last as the plain relative path."""
    page, site, tool = collection.corpus.documents[target], collection.site, collection.dialect.name
    if base_of(source).startswith("/"):
        # Where that base lies among the files is known only from root-relative links.
        yield from map(quote, _rooted(target, collection, habits))
        return
    relative = posixpath.relpath(f"/{page.id}", posixpath.join("/", posixpath.dirname(source.id), base_of(source)))
    dot = "./" * habits.dot_slash
    takes_templates, names_files = _takes_templates(source, collection), habits.ending == "same"
    if habits.url_form == "rooted" and (takes_templates or habits.wrapper == "\0"):
        yield from (habits.wrapper.replace("\0", quote(path)) for path in _rooted(target, collection, habits))
    if site.part(source) != site.part(page):
        yield from _whole(page, collection)
        return
    if habits.url_form == "relative" and not names_files:
        if tool in _TEMPLATES and source.address and page.address:
            served = _served(page, habits.ending)
            way = posixpath.relpath(served, posixpath.dirname(source.address)) + "/" * served.endswith("/")
            yield dot * (not way.startswith(".")) + quote(way)
        elif habits.ending != "slash" and tool not in ("mkdocs", "docusaurus", *_TEMPLATES):
            yield dot * (not relative.startswith("../")) + quote(_with_ending(relative, habits.ending))
    if takes_templates and (habits.url_form == "template" or (tool in _TEMPLATES and not names_files)):
        yield from _templated(page, relative, collection, habits)
    if tool == "mdbook" and posixpath.basename(relative).lower() == "readme.md":
        # mdBook builds such a chapter as `index.html`, and does not mend the links to it.
        relative = _with_ending(relative, "html")
    yield dot * (not relative.startswith("../")) + quote(relative)
