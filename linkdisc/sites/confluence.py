"""Confluence's HTML export of a space: `Title_123456.html`, with the space's name before each title."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote_plus

from linkdisc.formats.dialect import Dialect
from linkdisc.records import Document
from linkdisc.sites.sample import Sample, opening
from linkdisc.sites.site import Resemblance, Site

_FILE_ID = re.compile(r"(?<![^/_])(\d{4,})\.html$")
_LIVE_PAGE = re.compile(r"/spaces/[^/]+/pages/(\d+)|/pages/viewpage\.action\?(?:[^#]*&)?pageId=(\d+)")
_LIVE_TITLE = re.compile(r"/display/[^/~]+/([^/?#]+)")


def _is_exported(path: str | Path) -> bool:
    head = opening(path)
    return 'id="main-header"' in head and ('id="title-text"' in head or 'id="breadcrumb-section"' in head)


@dataclass(frozen=True)
class Confluence(Site):
    DIALECT = Dialect(content_selector="#main-content")
    NOT_PAGES = r"(?:[^/]*/)?(?:index\.html|attachments/.*)"

    @classmethod
    def is_at(cls, folder: Path, root: Path) -> bool:
        return os.path.isfile(folder / "styles" / "site.css") and _is_exported(folder / "index.html")

    @classmethod
    def resemblance(cls, sample: Sample) -> Resemblance:
        pages = [file for file in sample.files[:20] if _FILE_ID.search(file.id)]
        return Resemblance.CERTAIN if any(_is_exported(file.path) for file in pages[:3]) else Resemblance.NONE

    def described(self, document: Document) -> Document:
        """Remove the space's name from the title, which is `Space : Page`."""
        return replace(document, title=document.title.partition(" : ")[2] or document.title)

    def page_ids(self, document: Document) -> Iterator[str]:
        yield from _FILE_ID.findall(document.id)
        yield document.title

    def page_id_in(self, url: str) -> str:
        """Find the id or title in a link to the live site, as the export leaves some links."""
        if found := _LIVE_PAGE.search(url):
            return found[1] or found[2]
        return unquote_plus(found[1]) if (found := _LIVE_TITLE.search(url)) else ""
