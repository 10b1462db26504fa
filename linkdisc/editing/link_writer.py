"""`LinkWriter`: the markup for each side of an anchor, in a form that the collection's own tool can follow."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import chain

import numpy as np

from linkdisc.checking.link_checker import LinkChecker
from linkdisc.collection.collection import Collection
from linkdisc.collection.disk import Overlay
from linkdisc.collection.link_template import filled
from linkdisc.collection.resolver import SHOWN_IN
from linkdisc.editing.link_style import LinkStyle, learn_link_style, shape_of
from linkdisc.editing.repair_rules import RepairRules
from linkdisc.editing.see_also import usual_title
from linkdisc.editing.urls import base_of, urls_to, without_base
from linkdisc.errors import Refused
from linkdisc.formats.extensions import format_of, without_extension
from linkdisc.formats.format import Markup, NewLink
from linkdisc.formats.readers import format_named
from linkdisc.linker.sections import SectionLink, section_links
from linkdisc.records import Document, Heading, Link, Syntax
from linkdisc.sites.site import LinkEnds

_NOT_IN_NAME = re.compile(r"[][#|^\r\n]")


def heading_named(page: Document, section: str | None) -> Heading | None:
    return next((heading for heading in page.headings if heading.text == section), None)


class LinkWriter:
    """`style` is `wikilink`, `markdown`, or `auto` for the collection's own. An impossible link raises `Refused`."""

    def __init__(self, collection: Collection, style: str, overlay: Overlay | None = None) -> None:
        """The files are taken to be as in `overlay`."""
        self.checker = LinkChecker(collection, overlay)
        self._collection, self._site, self._link_kind = collection, collection.site, style
        self._styles: dict[str, LinkStyle] = {}
        self._section_links: dict[int, list[SectionLink]] = {}

    def markup(
        self,
        source: Document,
        target: int,
        anchor: str,
        section: str | None,
        in_table: bool,
        neighbours: tuple[str, str] = ("", ""),
        syntax: Syntax | None = None,
    ) -> Markup:
        """Return the markup that makes `anchor` a link to `target`, or to its heading with the text `section`.

        `neighbours` are the characters on each side of the anchor. Where the format has several syntaxes, `syntax` is
        preferred to the collection's usual one.
        """
        kind, link = format_named(source.format), self.ends(source, target)
        if kind.spell is None:
            raise Refused(f"{kind.title} cannot be edited")
        heading = heading_named(link.target, section)

        def wikilink() -> Markup | None:
            is_auto = self._link_kind == "auto"
            is_wanted = self.style(source).prefers_wikilinks if is_auto else self._link_kind == "wikilink"
            name = self.wiki_name(link, heading) if is_wanted else None
            return self._site.wikilink(name, anchor, in_table) if name else None

        resolves, url = partial(self.resolves, link), partial(self.url, link, heading)
        usual = partial(self._usual, link, syntax)
        cited_as = partial(self._cited_as, target, heading)
        place = source, link.target, anchor, heading, in_table, neighbours, self._site.dialect
        return kind.spell(NewLink(*place, self._site.xrefs(link), usual, resolves, url, wikilink, cited_as))

    def _cited_as(self, target: int, heading: Heading | None) -> str:
        """Return the fragment or the label that the authors use most for a heading, or an empty string."""
        if target not in self._section_links:
            self._section_links[target] = list(section_links(self._collection, np.array([target])))
        names = Counter(link.name for link in self._section_links[target] if link.heading == heading)
        return max(names, key=names.__getitem__, default="")

    @cached_property
    def repair_rules(self) -> RepairRules:
        return RepairRules(self._collection, self.checker.disk)

    @cached_property
    def see_also_title(self) -> str:
        return usual_title(self._collection)

    def style(self, source: Document) -> LinkStyle:
        kind = format_named(source.format)
        if kind.title not in self._styles:
            self._styles[kind.title] = learn_link_style(self._collection, kind)
        return self._styles[kind.title]

    @cached_property
    def _namesakes(self) -> Counter[str]:
        """The number of files of each name in the tool's whole folder, of which the collection may be a part."""
        files = self.checker.disk.paths if self._collection.root.is_dir() else []
        paths = {*filter(format_of, files), *self._collection.ids}
        return Counter(self._site.name_key(posixpath.basename(path)) for path in paths)

    def ends(self, source: Document, target: int) -> LinkEnds:
        """Return a link's two pages. The source of a link in an included file is the page that includes it."""
        collection = self._collection
        page = collection.corpus.document(target)
        if not page.is_target and page.id in collection.unpublished:
            raise Refused(f"the site does not publish {page.id}")
        if source.properties.get(SHOWN_IN) == "":
            raise Refused("pages in different folders include this file, so no relative link works in all of them")
        if SHOWN_IN in source.properties:
            source = collection.corpus.document(collection.numbers[source.properties[SHOWN_IN]])
        relative = posixpath.relpath(f"/{page.id}", posixpath.join("/", posixpath.dirname(source.id), base_of(source)))
        return LinkEnds(source, page, relative, self.style(source).escape)

    def resolves(self, link: LinkEnds, destination: str, syntax: Syntax) -> bool:
        """Check that a destination, written in the link's source, would lead to the link's target."""
        return self.checker.leads(link.source.id, Link(0, 0, destination, syntax), link.target.id)

    def _usual(
        self, link: LinkEnds, wanted: Syntax | None, destinations: Sequence[tuple[str, Syntax]]
    ) -> tuple[str, Syntax]:
        """Of the destinations that lead to the target, choose one in the `wanted` syntax, or the commonest shape."""
        if not (leading := [destination for destination in destinations if self.resolves(link, *destination)]):
            raise Refused(f"no name is known to lead to {link.target.id}")
        shapes = self.style(link.source).shapes
        return max(leading, key=lambda destination: (destination[1] == wanted, shapes[shape_of(*destination)]))

    def fragment(self, source: Document, page: Document, heading: Heading | None, is_wiki: bool) -> str:
        """Return what follows `#` in a link from `source` to a heading of `page`. It is empty if nothing can."""
        if heading is None:
            return ""
        text, row = self._collection.corpus.source[self._collection.numbers[page.id]], page.headings.index(heading)
        if is_wiki:
            return self._site.wiki_fragments(page, text)[row]
        own = heading.fragment if source.format == page.format and not format_named(page.format).is_site_source else ""
        return self.style(source).escape_fragment(self._site.url_fragments(page, text)[row] or own)

    def _path_names(self, link: LinkEnds, form: str = "") -> Iterator[str]:
        """Yield the paths by which a note tool could find the target's file, first in `form` or the usual one."""
        path, form = self._site.home + link.target.id, form or self.style(link.source).wiki_path
        if form == "relative":
            yield link.relative
            yield f"./{link.relative}"
        elif form != "whole" and self._namesakes[self._site.name_key(posixpath.basename(path))] == 1:
            yield posixpath.basename(path)
        yield path

    def wiki_name(self, link: LinkEnds, heading: Heading | None, form: str = "") -> str | None:
        """Return the name that a wikilink gives for the target, or `None` if no wikilink can lead there.

        `form` is as `LinkStyle.wiki_path`, which it overrides.
        """
        page, implied, paths = link.target, self._site.NOTE_EXTENSION, self._path_names(link, form)
        names = [without_extension(path) if path.lower().endswith(implied) else path for path in paths]
        if self.style(link.source).wiki_path == "id":
            names = [*self._site.page_ids(page), *names]
        for name in self._site.wikilink_names(link, names):
            name = unicodedata.normalize("NFC", name)
            # In some tools a `#` begins no fragment, and may be part of a name.
            spelled = name.replace("#", "") if self._site.name_in(name) == name else name
            if not _NOT_IN_NAME.search(spelled) and self.resolves(link, name, Syntax.WIKI):
                fragment = self.fragment(link.source, page, heading, is_wiki=True)
                return f"{name}#{fragment}" if fragment else name
        return None

    def url(self, link: LinkEnds, heading: Heading | None, style: LinkStyle | None = None) -> str:
        """Return the first URL that resolves to the target, in `style` or else in the collection's own."""
        fragment = self.fragment(link.source, link.target, heading, is_wiki=False)
        if template := self._site.dialect.link_template:
            templated = filled(template, link.target, fragment, link.escape)
            if not self.resolves(link, templated, Syntax.URL):
                raise Refused(f"link-template gives {link.target.id} no destination of its own, but {templated}")
            return templated
        urls = urls_to(link, self._collection, style or self.style(link.source))
        if self._site.urls_are_names == "always":
            as_set = self._path_names(link) if self._site.link_setting[1] else ()
            urls = chain(map(link.escape, as_set), urls, [link.escape(f"./{link.relative}")])
        url = next((url for url in urls if self.resolves(link, without_base(link.source, url), Syntax.URL)), None)
        if url is None:
            advice = f"; {self._site.ADVICE}" if self._site.HAS_ADDRESSES else ""
            raise Refused(f"no address is known to lead to {link.target.id}{advice}")
        return f"{url}#{fragment}" if fragment else url
