"""The names of the paper's methods and systems. It imports nothing, so that the command line can list them."""

from typing import NamedTuple

SELECTIONS = ("tokens", "ngrams", "noun-phrases", "entities", "titles", "link-anchors")
RANKINGS = ("position", "length", "tfidf", "cooccurrence", "anchor-probability", "anchor-strength")
RETRIEVALS = ("bm25", "okapi", "titles", "links")
EXPANSIONS = ("none", "first-sentence", "sentence")
LEARNED = "learned"


class Methods(NamedTuple):
    """A method for each stage, and their settings."""

    select: str = "titles"
    rank: str = "tfidf"
    targets: str = "titles"
    density: float = 0.06
    """Anchors kept for each token of a document."""
    window: int = 3
    """Tokens within which two candidates co-occur; 0 means the sentence."""
    expand: str = "none"
    """What joins the anchor in a full-text query."""


SYSTEMS = {
    "iclm": Methods("link-anchors", "anchor-strength", "links"),
    "gpnm": Methods("titles", "length", "links"),
    "titles": Methods("titles", "length", "titles"),
    "text": Methods("tokens", "cooccurrence", "bm25"),
}
