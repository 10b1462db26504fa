"""Sphinx's roles and directives, which reStructuredText and MyST spell differently and mean alike."""

import re
from enum import Enum, auto

from linkdisc.formats.format import NewLink
from linkdisc.records import Syntax

LINK_ROLES = {"doc": Syntax.XREF, "ref": Syntax.LABEL, "numref": Syntax.LABEL, "term": Syntax.TERM}
_ROLE_OF = {Syntax.XREF: "doc", Syntax.LABEL: "ref", Syntax.TERM: "term"}


class Body(Enum):
    """What a directive holds."""

    TEXT = auto()
    """Prose, from the directive's own line on."""
    TITLED = auto()
    """Arguments and options, and then prose."""
    OPAQUE = auto()
    """Code, data or navigation."""
    UNKNOWN = auto()
    """Perhaps prose, so that its links count but it gets no new ones."""


_BODIES = {
    Body.TEXT: """attention caution danger error hint important note tip warning seealso todo compound epigraph
        highlights pull-quote version-?(?:added|changed|removed|deprecated) deprecated""",
    Body.OPAQUE: """code code-(?:block|cell|tab) sourcecode literalinclude include math raw toctree autosummary contents
        doctest test(?:code|output|setup|cleanup) ipython plot jupyter-execute graphviz (?:di)?graph mermaid uml
        productionlist index meta image highlight prompt eval-rst bibliography nbgallery""",
    Body.TITLED: r"""admonition topic sidebar container only ifconfig figure table list-table hlist glossary rst-class
        margin tabs? group-tab tab-(?:set|item) dropdown card grid(?:-item(?:-card)?)? auto\w+ (?:\w+:)?(?:function
        class (?:class|static)?method attribute property data exception module decorator type member macro struct var
        (?:cmd)?option envvar confval describe object)""",
}
"""Regular expressions for the directives' names, separated by spaces."""
_DIRECTIVE = re.compile(
    "|".join(f"(?P<{body.name}>{'|'.join(names.split())})" for body, names in _BODIES.items()), re.I
)


def body_of(directive: str) -> Body:
    match = _DIRECTIVE.fullmatch(directive)
    return Body[match.lastgroup] if match and match.lastgroup else Body.UNKNOWN


def split_title(content: str) -> tuple[int, str]:
    """Split `label <target>` into the label's length, which is 0 if there is none, and the target."""
    label, bracket, target = content.rpartition("<")
    if bracket and target.endswith(">") and not label.endswith("\\"):
        return len(label.rstrip()), " ".join(target[:-1].split())
    return 0, " ".join(content.split())


def role_destinations(link: NewLink) -> list[tuple[str, Syntax]]:
    """List what a role could name: a glossary's term, else a labelled section, else the page or its label."""
    target, heading = link.target, link.heading
    for term in (link.anchor, *([heading.text] if heading else [])):
        if link.leads(term, Syntax.TERM):
            return [(" ".join(term.split()), Syntax.TERM)]
    if heading and heading.fragment and link.leads(heading.fragment, Syntax.LABEL):
        return [(heading.fragment, Syntax.LABEL)]
    labels = [(first.fragment, Syntax.LABEL) for first in target.headings[:1] if first.fragment]
    return [*((name, Syntax.XREF) for name in link.xrefs), *labels]


def role_parts(anchor: str, destination: str, syntax: Syntax) -> tuple[str, str]:
    """Return the role's name, and what follows the anchor inside its backticks."""
    return _ROLE_OF[syntax], "" if syntax == Syntax.TERM and destination == anchor else f" <{destination}>"
