"""What is marked in a buffer: a hint on each suggested anchor."""

from lsprotocol.types import Diagnostic, DiagnosticSeverity

from linkdisc.records import Suggestion
from linkdisc.server.page import OpenPage

SOURCE = "linkdisc"


def hint(page: OpenPage, link: Suggestion) -> Diagnostic:
    return Diagnostic(
        page.buffer.range(link.start, link.end),
        f"Could link to {page.name(link.target)}, {link.score:.2f}",
        DiagnosticSeverity.Hint,
        code="suggestion",
        source=SOURCE,
        data={"target": link.target, "score": link.score},
    )


def diagnostics(page: OpenPage) -> list[Diagnostic]:
    return [hint(page, link) for link in page.suggestions]
