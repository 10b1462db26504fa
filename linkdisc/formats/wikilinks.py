"""The parts of a `[[name|label]]`, in a page's body or its front matter."""

from linkdisc.formats.page import NO_SPAN, Span, trimmed


def wikilink_parts(text: str, start: int, end: int, label_first: bool) -> tuple[Span, Span]:
    """Split what lies between a wikilink's brackets into the spans of its name and its label, which may be missing."""
    bar = text.find("|", start, end)
    if bar < 0:
        return trimmed(text, start, end), NO_SPAN
    # In a table, the bar is escaped.
    before = start, start + len(text[start:bar].rstrip("\\"))
    after = bar + 1, end
    name, label = (after, before) if label_first else (before, after)
    return trimmed(text, *name), label
