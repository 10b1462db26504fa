"""`Contents`: telling by its sentences which present page an earlier text has become."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable

from linkdisc.collection.collection import Collection
from linkdisc.collection.reading import name_from_path, read_entries
from linkdisc.errors import Unreadable
from linkdisc.formats.decoding import decode
from linkdisc.formats.extensions import format_in
from linkdisc.formats.page import Entry
from linkdisc.records import Document
from linkdisc.repairs.contrasts import are_contrasted
from linkdisc.runtime.cached import cached_property
from linkdisc.text.prose import BLOCK_END

_SENTENCE_END = re.compile(rf"[.!?。！？{BLOCK_END}]+")
_LEAST_KEPT = 0.5
"""The share of its own text that a page must keep to be the same page."""


def _sentences(visible: str) -> set[str]:
    """Split a text into its sentences, without white space, so that wrapping it anew changes none."""
    return {"".join(sentence.split()) for sentence in _SENTENCE_END.split(visible)} - {""}


class Contents:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection

    @cached_property
    def _holders(self) -> dict[int, list[str]]:
        """The ids of the pages that hold each sentence, by the sentence's hash."""
        holders, corpus = defaultdict(list), self._collection.corpus
        for number, name in enumerate(self._collection.ids[: self._collection.size]):
            for sentence in _sentences(corpus.visible[number]):
                holders[hash(sentence)].append(name)
        return holders

    def _read(self, path: str, data: bytes) -> tuple[Document, set[str]] | None:
        dialect = self._collection.dialect
        try:
            corpus, _ = read_entries([Entry(path, format_in(dialect, path), decode(data).text)], dialect)
        except Unreadable:
            return None
        return (corpus.document(0), _sentences(corpus.visible[0])) if len(corpus) else None

    def _is_contrasted(self, old: Document, page: str) -> bool:
        """Tell whether a page is by its title or its name the opposite or the sequel of an old one."""
        new = self._collection.corpus.document(self._collection.numbers[page])
        if old.has_title and new.has_title:
            return are_contrasted(old.title, new.title)
        return are_contrasted(name_from_path(old.id), name_from_path(new.id))

    def _heir(self, old: Document, sentences: set[str], may_inherit: Callable[[str], bool]) -> str:
        own_length, kept = 0, Counter[str]()
        for sentence in sentences:
            holders = self._holders.get(hash(sentence), [])
            # A sentence that other pages have too, such as a template's, shows nothing.
            if len(holders) < 2 and all(map(may_inherit, holders)):
                own_length += len(sentence)
                kept.update(dict.fromkeys(holders, len(sentence)))
        page, length = max(kept.items(), key=lambda pair: pair[1], default=("", 0))
        return page if length > _LEAST_KEPT * own_length and not self._is_contrasted(old, page) else ""

    def heir(self, path: str, data: bytes, may_inherit: Callable[[str], bool]) -> str:
        """Return the page that has most of the text that only the old page had, or an empty string."""
        old = self._read(path, data)
        return self._heir(*old, may_inherit) if old else ""

    def is_same_page(self, path: str, data: bytes, page: str) -> bool:
        """Tell whether a present page has an old one's title, or most of the text that only that had."""
        if page not in self._collection.numbers or not (read := self._read(path, data)):
            return False
        old, sentences = read
        new = self._collection.corpus.document(self._collection.numbers[page])
        return (old.has_title and old.title == new.title) or self._heir(old, sentences, page.__eq__) == page
