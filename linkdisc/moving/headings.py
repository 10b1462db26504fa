"""Planning the edits that keep links to a section working when its heading is reworded."""

from collections import defaultdict
from urllib.parse import unquote

import numpy as np

from linkdisc.checking.link_checker import BY_NAME, LinkChecker
from linkdisc.collection.opening import Opened, edit_collection
from linkdisc.collection.verdict import State
from linkdisc.editing.edits import Edit, Kind, in_order, splice
from linkdisc.editing.link_writer import LinkWriter
from linkdisc.errors import LinkdiscError
from linkdisc.moving.relinking import Relink, Relinking
from linkdisc.records import Link, Syntax


def _heading_reached(checker: LinkChecker, page: str, link: Link) -> int | None:
    """Return the number of the page's heading that a link's fragment names."""
    site = checker.collection.site
    is_wiki = link.syntax in BY_NAME or (link.syntax == Syntax.URL and site.takes_headings_as_fragments)
    fragments = site.fragments_in(link.destination, link.syntax in BY_NAME) if "#" in link.destination else []
    return checker.sections(page).heading_at(unquote(fragments[-1]), is_wiki) if fragments else None


def _shifted(edit: Edit, own: Edit) -> Edit:
    """Count an edit of the text that has the new heading in the text that has the old."""
    growth = len(own.opening) - (own.end - own.start)
    if edit.start < own.start + len(own.opening) and own.start < edit.end:
        raise LinkdiscError("the heading holds a link that would have to change too")
    return edit._replace(start=edit.start - growth, end=edit.end - growth) if edit.start >= own.start else edit


def plan_heading(opened: Opened, page: str, span: tuple[int, int], words: str) -> Relinking:
    """Plan putting `words` in the place of a heading's, at `span`, and the edits that the links to the page need."""
    before = LinkChecker(opened.collection)
    text, own = before.text(page), Edit(*span, words, kind=Kind.DESTINATION)
    after = edit_collection(opened, {page: splice(text, own.splices())}).collection
    writer, plan = LinkWriter(after, "auto"), Relinking()
    old_headings, headings = before.document(page).headings, writer.checker.document(page).headings
    if [heading.level for heading in old_headings] != [heading.level for heading in headings]:
        raise LinkdiscError("with those words it would not be the same heading")
    collection, relinks = before.collection, defaultdict(list)
    number, sources = collection.numbers[page], collection.corpus.link_sources
    for row in np.flatnonzero((collection.resolved == number) | (sources == number)).tolist():
        source, link = collection.ids[sources[row]], collection.corpus.link(row)
        was = before.check(source, link)
        if was.target != page or was.state == State.BROKEN:
            continue
        first_row = collection.corpus.link_bounds[sources[row]]
        link = after.corpus.link(after.corpus.link_bounds[after.numbers[source]] + row - first_row)
        heading = _heading_reached(before, page, link)
        if heading is not None and _heading_reached(writer.checker, page, link) != heading:
            relinks[source].append(Relink(link, page, headings[heading]))
        elif not writer.checker.leads(source, link, page):
            # It named the page by its title, or the section by a label that is made from the heading.
            relinks[source].append(Relink(link, page))
    for source, own_relinks in relinks.items():
        plan.relink(writer, source, source, own_relinks)
    plan.add(page, text, in_order([own, *(_shifted(edit, own) for edit in plan.edits.get(page, ()))]))
    return plan
