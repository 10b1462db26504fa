"""`Site`: one tool's rules. The base class holds those of a plain folder, and each tool overrides what differs."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple, Self
from urllib.parse import unquote, urlsplit

from linkdisc.collection.files import File
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.extensions import format_of, without_extension
from linkdisc.formats.format import Markup
from linkdisc.formats.fragments import explicit_id, github_slug, heading_source, numbered, shown_text
from linkdisc.formats.readers import format_named
from linkdisc.records import Document, Heading
from linkdisc.sites.configuration import way
from linkdisc.sites.sample import Sample

MARKDOWN = ("markdown", "mdx")
_NAMESPACE = "user|template|category|file|image|help|module|mediawiki|portal|draft|special|project"
_NEVER_PAGES = (
    r"_(?i:sidebar|navbar|header|footer|coverpage)\.md|"
    rf"(?i:(?:.*/)?(?:talk|(?:{_NAMESPACE})(?:[ _]talk)?)(?::|%3a).*\.(?:wiki|mediawiki|wikitext))"
)
_GENERATED_INDEXES = r"(?:.*/)?(?:(?:genindex[\w-]*|py-modindex|search)\.html|_(?:static|sources|modules)/.*)"
_NOT_IN_LABEL = re.compile(r"[][|`*<\\&$\r\n]")
_TEMPLATE = re.compile(r"\{[{%]")
_USUALLY_GENERATED = re.compile(
    r"(?:/.*)?/(?:(?:feed|index|rss|atom|sitemap)\.(?:xml|json|rss|atom)|feed|404(?:\.html)?|search|page/\d+)/?|"
    r"(?:/[^/]+){0,2}/(?:tags?|categor(?:y|ies)|authors?|archives?|series)(?:/.*)?|/"
)
_ZETTEL_ID = re.compile(r"(?<![^\W_])\d{8}(?:[T-]?\d{4}(?:\d\d)?)(?![^\W_])")


def lower_case(text: str) -> str:
    """Composed, too. Case folding would go too far: `SS` is no spelling of `ß` to any tool."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text).lower()


@lru_cache(1 << 16)
def name_key(name: str) -> str:
    """A page's name without what differs between spellings of it: case, extension, escapes and underscores."""
    return " ".join(lower_case(without_extension(unquote(name))).replace("___", "/").replace("_", " ").split())


def loose_key(text: str) -> str:
    """Its letters and digits alone, in which a heading and its slug agree."""
    return re.sub(r"[\W_]+", "", lower_case(text))


class Resemblance(IntEnum):
    """How much a folder without settings looks like a tool's."""

    NONE = 0
    FAINT = 1
    SYNTAX = 2
    FILE_NAMES = 3
    CERTAIN = 4


class LinkEnds(NamedTuple):
    """The two pages of a link that is to be spelled."""

    source: Document
    target: Document
    relative: str
    """The path from the source's folder to the target's file."""
    escape: Callable[[str], str]
    """Percent-encodes a path as the collection does."""


@dataclass(frozen=True)
class Site:
    """Its fields are plain values, since it is cached and sent to workers."""

    dialect: Dialect
    home: str = ""
    """The way from the tool's own folder down to the collection, with a closing slash."""
    pages: tuple[str, ...] = ("",)
    """The folders of the collection that hold the pages."""
    base: str | None = None
    """What a root-relative link must put before an address, where the settings are there to tell."""
    url: str = ""
    """What stands before every address on the live site, from the scheme on. Empty where that is not known."""

    DIALECT: ClassVar[Dialect] = Dialect()
    MARKERS: ClassVar[tuple[str, ...]] = ()
    """Files or folders, any of which marks a folder as the tool's own."""
    NOT_PAGES: ClassVar[str] = ""
    """A pattern for the paths of navigation, templates and build output."""
    HAS_ADDRESSES: ClassVar[bool] = False
    """Whether pages are served elsewhere than their files lie, so that a browser counts relative links from there."""
    FILE_LINKS: ClassVar[Literal["always", "by plugin", "never"]] = "always"
    """When the tool turns a Markdown link to a page's file into one to its address."""
    FORMATS: ClassVar[tuple[str, ...]] = (*MARKDOWN, "html", "wikitext", "text")
    """Of a tool that has addresses, the formats for which it has them."""
    PREFERS_WIKILINKS: ClassVar[bool] = False
    LISTS_FOLDERS: ClassVar[bool] = False
    """Whether a folder of pages gets a page that lists them."""
    ADVICE: ClassVar[str] = "set site-url in linkdisc.toml"
    """What to do when a page's address is not known."""

    # Recognising the tool

    @classmethod
    def is_at(cls, folder: Path, root: Path) -> bool:
        """Whether `folder`, which is the collection `root` or lies above it, is the tool's own."""
        return any(os.path.exists(folder / marker) for marker in cls.MARKERS)

    @classmethod
    def resemblance(cls, sample: Sample) -> Resemblance:
        return Resemblance.NONE

    @classmethod
    def load(cls, root: Path, folder: Path, dialect: Dialect, files: list[File]) -> Self:
        """Read the tool's settings, which may be missing, from `folder`."""
        return cls(dialect, way(folder, root))

    def is_in_use(self) -> bool:
        """Whether the tool reads the collection, and its settings do not merely lie in a folder above."""
        return True

    def served_at(self, url: str) -> Self:
        """With the live site's address, which may be a path alone, as the user gives it."""
        url = url.rstrip("/")
        return replace(self, url=url * ("//" in url), base=urlsplit(url).path if self.HAS_ADDRESSES else self.base)

    # Its pages

    def pages_among(self, files: list[File]) -> list[File]:
        """Without navigation, templates and build output."""
        patterns = [_NEVER_PAGES, self.NOT_PAGES]
        patterns += [_GENERATED_INDEXES] * any(file.id.endswith("genindex.html") for file in files)
        not_page = re.compile("|".join(patterns))
        files = [file for file in files if format_of(file.id) in self.FORMATS] if self.HAS_ADDRESSES else files
        return [file for file in files if file.id.startswith(self.pages) and not not_page.fullmatch(file.id)]

    @property
    def describes_pages(self) -> bool:
        """Whether `described` or `unpublished` can change anything, which saves looking at every document."""
        names = "described", "title", "address", "unpublished"
        return any(getattr(type(self), name) is not getattr(Site, name) for name in names)

    def described(self, document: Document) -> Document:
        """With its address. The tool's name for a page is the title of one that has none, and else an alias."""
        title, aliases = document.title, document.aliases
        if (name := self.title(document)) and name != title and name not in aliases:
            title, aliases = (title, (*aliases, name)) if document.has_title else (name, aliases)
        return replace(document, title=title, aliases=aliases, address=self.address(document))

    def title(self, document: Document) -> str:
        """What the tool calls a page, if it has a name of its own for it."""
        return ""

    def address(self, document: Document) -> str:
        """Where the tool serves a page, after `base`. Empty where that is not known."""
        return ""

    def unpublished(self, documents: list[Document]) -> set[str]:
        """The pages that are not built, so that a link to one is dead or stops the build."""
        return set()

    def source_path(self, document: Document) -> str:
        """A page's file, counted from where the tool looks for pages."""
        return self.home + document.id

    def part(self, document: Document) -> str:
        """A link that names a file works only between pages of one part, such as a language."""
        return ""

    def included_file(self, document: Document, path: str) -> str:
        """The id of the file that the dialect's `include` directive names."""
        return posixpath.normpath(posixpath.join(posixpath.dirname(document.id), path))

    # What a link means

    def plain_url(self, folder: str, url: str) -> str:
        """A destination in the tool's own syntax, written in a page in `folder`, as an ordinary one."""
        return url

    def page_ids(self, document: Document) -> Iterator[str]:
        """Ids that a link may give in place of the page's name. Here, those of a Zettelkasten."""
        yield from _ZETTEL_ID.findall(posixpath.basename(document.id))
        yield from filter(None, map(document.properties.get, ("id", "uid", "zettel-id")))

    def page_id_in(self, url: str) -> str:
        """The id by which an address names a page, if it does."""
        return ""

    def xref_path(self, folder: str, xref: str) -> str | None:
        """The id, perhaps without its extension, that an `XREF` in `folder` names. `None` for another project's."""
        return posixpath.normpath(posixpath.join(folder, xref.partition("#")[0]))

    def knows_label(self, label: str) -> bool:
        """Whether a link to a label that no page has is broken, and cannot lead out of the collection."""
        return False

    @property
    def has_absolute_links(self) -> bool:
        """Whether a link that begins with a host's name can lead to one of the pages."""
        return bool(self.url or self.dialect.link_template) or type(self).page_id_in is not Site.page_id_in

    def name_key(self, name: str) -> str:
        """A wikilink's name, or a page's, without the differences that the tool ignores."""
        return name_key(name)

    def name_in(self, destination: str) -> str:
        """The page's name in a wikilink's destination."""
        return destination.partition("#")[0].strip()

    @property
    def wiki_names(self) -> tuple[Literal["path", "title", "id"], ...]:
        """What a wikilink may name a page by, in order: the end of its path, its title or an alias, or its id."""
        return "path", "title", "id"

    @property
    def urls_are_names(self) -> Literal["always", "as a fallback", "never"]:
        """When a Markdown link's path is looked up as a wikilink's name is."""
        return "never"

    # Whether a link works

    @property
    def ignores_case(self) -> bool:
        """Whether a Markdown link works whatever the case of its letters."""
        return False

    @property
    def served_folders(self) -> tuple[str, ...]:
        """The folders, from the tool's own, whose files are served at the top of the site."""
        return ("",)

    @property
    def has_theme(self) -> bool:
        """Whether the site also serves files from a theme, which need not be here."""
        return False

    def generates(self, address: str, is_page: Callable[[str], bool]) -> bool:
        """Whether the tool may serve something there that comes from no one file, such as a feed or a list of tags."""
        return self.HAS_ADDRESSES and _USUALLY_GENERATED.fullmatch(address) is not None

    def reaches(self, path: str) -> bool:
        """Whether a link can lead to the file at this path from the collection."""
        return True

    def is_built_in(self, name: str) -> bool:
        """Whether a wikilink's name is that of something which the tool has without any file."""
        return False

    # Spelling a link

    @property
    def link_setting(self) -> tuple[Literal["wiki", "url", ""], Literal["shortest", "relative", "whole", ""]]:
        """The kind of link, and of path, that the tool is set to write. Empty where the existing links decide."""
        return "", ""

    def takes_templates(self, source: Document) -> bool:
        """Whether a template in a link's destination is expanded."""
        return True

    def required_urls(self, link: LinkEnds) -> Iterator[str]:
        """Destinations that come before any in the authors' manner."""
        return iter(())

    def own_urls(self, link: LinkEnds) -> Iterator[str]:
        """The tool's own ways to link, for where the authors' manner is not known or will not do."""
        if self.FILE_LINKS == "always" and (link.source.format in MARKDOWN or not self.HAS_ADDRESSES):
            yield link.escape(link.relative)
        else:
            yield from self.address_urls(link)

    def address_urls(self, link: LinkEnds) -> Iterator[str]:
        """Destinations that give the target's address, and not its file."""
        if link.target.address and self.base is not None:
            yield self.base + link.escape(link.target.address)

    def xrefs(self, link: LinkEnds) -> list[str]:
        """The `XREF`s that name the target, the plainest first."""
        return [link.relative]

    def wikilink_names(self, link: LinkEnds, names: list[str]) -> list[str]:
        """The names that a wikilink could give, the best first. `names` come from the target's path."""
        return names

    def wikilink(self, name: str, anchor: str, in_table: bool) -> Markup | None:
        """`None` where a wikilink cannot hold the anchor."""
        bar = "\\|" if in_table else "|"
        if _NOT_IN_LABEL.search(anchor):
            return None
        if anchor == name and "/" not in name:
            return Markup("[[", "]]")
        return Markup("[[", f"{bar}{name}]]") if self.dialect.label_first else Markup(f"[[{name}{bar}", "]]")

    # Fragments

    def slug(self, heading: str) -> str:
        """The id of a heading with this Markdown. Empty where it gets none, or that is not known."""
        return github_slug(shown_text(heading))

    def unique_slugs(self, slugs: list[str], taken: list[str]) -> list[str]:
        """A page's slugs, told apart from each other and from the ids that its author gave."""
        return numbered(slugs, taken)

    def given_id(self, attributes: str) -> str | None:
        """The id in a heading's attribute list, such as `{#id}`. `None` if the tool shows that list as text."""
        return explicit_id(attributes)

    def url_fragments(self, document: Document, text: str) -> list[str]:
        """For each heading of a page, what follows `#` in an address. Empty where there is no way to name it."""
        if not format_named(document.format).is_site_source:
            return [heading.fragment for heading in document.headings]
        given, slugs = [], []
        for source, attributes in (heading_source(text, heading) for heading in document.headings):
            own = self.given_id(attributes) if attributes else ""
            is_unknown = own or (_TEMPLATE.search(source) and self.HAS_ADDRESSES)
            given.append(own or "")
            slugs.append("" if is_unknown else self.slug(f"{source} {attributes}" if own is None else source))
        return [own or slug for own, slug in zip(given, self.unique_slugs(slugs, given), strict=True)]

    def fragments_in(self, destination: str, is_wikilink: bool) -> list[str]:
        """The places that a destination names in its page."""
        return [destination.partition("#")[2].strip()]

    def fragment_key(self, fragment: str, is_wiki: bool) -> str:
        """A fragment without the differences that the tool ignores. A note tool takes a heading's text or its slug."""
        return loose_key(fragment) if is_wiki else fragment if self.HAS_ADDRESSES else fragment.lower()

    def wiki_fragments(self, document: Document, text: str) -> list[str]:
        """The same, for a wikilink."""
        return [_wiki_fragment(heading) for heading in document.headings]


def _wiki_fragment(heading: Heading) -> str:
    return "" if re.search(r"[][#|^:\\]", heading.text) else heading.text
