"""The second phase of reading: what depends on the whole collection."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from linkdisc.collection import boilerplate
from linkdisc.collection.corpus import Corpus, Role
from linkdisc.collection.reading import name_from_path
from linkdisc.collection.resolver import Resolver
from linkdisc.records import Document
from linkdisc.sites.site import Site

_LONGEST_CHAIN = 20


def _placed(document: Document, site: Site, is_published: bool) -> Document:
    """The tool's name for a page is the title of one that has none, and another name of one that has."""
    title, aliases = document.title, document.aliases
    if (name := site.title(document)) and name != title:
        title, aliases = (title, (*aliases, name)) if document.has_title else (name, aliases)
    is_target = document.is_target and is_published
    return replace(document, title=title, aliases=aliases, address=site.address(document), is_target=is_target)


def _fold_redirects(corpus: Corpus, site: Site) -> Corpus:
    """Make each redirect an alias, and an address, of the page at the end of its chain."""
    documents, resolver = corpus.documents, Resolver(corpus, site)
    onward = {n: resolver.resolve(d.id, *d.redirect[2:]) for n, d in enumerate(documents) if d.redirect}
    arrivals = defaultdict(list)
    for number, target in onward.items():
        for _ in range(_LONGEST_CHAIN):
            target = onward.get(target, target)
        arrivals[target].append(documents[number])
    kept = [number for number in range(len(documents)) if number not in onward]
    pages = [
        replace(
            documents[number],
            aliases=(*documents[number].aliases, *(redirect.title for redirect in arrivals[number])),
            routes=(*documents[number].routes, *(redirect.id for redirect in arrivals[number])),
        )
        for number in kept
    ]
    return corpus.take(np.array(kept, np.int64)).with_documents(pages)


def _titled(corpus: Corpus, site: Site) -> Corpus:
    unpublished = site.unpublished(corpus.documents)
    documents = [_placed(document, site, document.id not in unpublished) for document in corpus.documents]
    web = np.flatnonzero(corpus.roles & (Role.WEB | Role.REDIRECT) == Role.WEB).tolist()
    for number, document in zip(web, boilerplate.without_site_name([documents[number] for number in web]), strict=True):
        documents[number] = document
    for number, document in enumerate(documents):
        if document.redirect and corpus.roles[number] & Role.WEB:
            documents[number] = replace(document, title=name_from_path(document.id))
    return corpus.with_documents(documents)


def assemble(corpus: Corpus, site: Site, is_folder: bool) -> tuple[Corpus, int]:
    """The corpus with titles and addresses settled and redirects and boilerplate gone, and the number of redirects."""
    if type(site) is not Site or (corpus.roles & Role.WEB).any():
        corpus = _titled(corpus, site)
    if redirects := int(np.count_nonzero(corpus.roles & Role.REDIRECT)):
        corpus = _fold_redirects(corpus, site)
    if is_folder and not site.dialect.content_selector:
        corpus = boilerplate.without_repeated_blocks(corpus, np.flatnonzero(corpus.roles & Role.WEB))
        for kind in (Role.WEB, Role.PLAIN):
            corpus = boilerplate.with_stock_phrases_barred(corpus, np.flatnonzero(corpus.roles & kind))
    return corpus, redirects
