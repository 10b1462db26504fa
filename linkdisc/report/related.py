"""Related pages as text for a person, and as JSON Lines or CSV for a program."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import TextIO

from linkdisc.collection.collection import Collection
from linkdisc.index.inner_names import title_of
from linkdisc.records import RelatedPage
from linkdisc.report.safety import json_text, printable, write_csv
from linkdisc.report.suggestions import Ink
from linkdisc.report.wording import Places, counted

FIELDS = ("source", "target", "score", "why")
_values = attrgetter(*FIELDS)


def _titles(collection: Collection) -> Callable[[str], str]:
    return cache(lambda name: title_of(collection, collection.numbers[name]))


def write_jsonl(out: TextIO, pages: Iterable[RelatedPage]) -> None:
    out.writelines(json_text(dict(zip(FIELDS, _values(page), strict=True))) + "\n" for page in pages)


def write_table(out: TextIO, pages: Iterable[RelatedPage]) -> None:
    write_csv(out, FIELDS, map(_values, pages))


def write_text(out: TextIO, collection: Collection, pages: Iterable[RelatedPage], places: Places, ink: Ink) -> None:
    title = _titles(collection)
    for source, group in groupby(pages, attrgetter("source")):
        out.write(f"{ink.bold(places(source))}  {printable(title(source))}\n")
        for page in group:
            out.write(f"  {page.score:.2f}  → {ink.target(page.target)}  {printable(title(page.target))}\n")
            out.write(f"        {ink.faint(printable(page.why))}\n")
        out.write("\n")


def write_sources(out: TextIO, pages: list[RelatedPage], places: Places, ink: Ink) -> None:
    """Write the list that ends `suggest --to`: related pages whose text has no place for a link."""
    if pages:
        out.write("\nRelated pages with no suggestion; `linkdisc related --to` gives records for “See also”:\n")
        out.writelines(f"  {places(p.source)}  {p.score:.2f}  {ink.faint(printable(p.why))}\n" for p in pages)


def summary(count: int, searched: int, is_to_one_page: bool) -> str:
    return f"{counted(count, 'related page')} {'among' if is_to_one_page else 'for'} {counted(searched, 'document')}."
