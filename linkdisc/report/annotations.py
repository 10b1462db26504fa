"""Findings for a CI service: GitHub's workflow commands, and SARIF 2.1.0."""

import os
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

from linkdisc import __version__
from linkdisc.collection.collection import Collection
from linkdisc.gate.finding import Finding
from linkdisc.report.safety import json_text, printable
from linkdisc.runtime.git import repository_of

RULES = {
    "missing-link": ("Missing link", "A phrase should probably link to another page.", "Make it a link."),
    "no-page": ("Broken link", "A link leads to no page.", "Correct its destination."),
    "no-section": ("Broken link", "A link names a section that its page lacks.", "Correct its fragment."),
    "no-file": ("Broken link", "A link or an image leads to no file.", "Correct its destination."),
    "letter-case": ("Broken link", "A link works only where letter case is ignored.", "Spell it as the file is."),
}
"""Each rule's title, what it finds, and what to do."""
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
Paths = Callable[[str], str]


def repository_paths(collection: Collection) -> Paths:
    """Return a function from a document's id to its path from the repository's top, or else the working folder."""
    top, folder = repository_of(collection.root) or Path.cwd(), collection.root.resolve()
    drafts = set(collection.ids[collection.size :])

    @cache
    def path_of(document: str) -> str:
        path = Path(document).resolve() if document in drafts else folder / document
        return Path(os.path.relpath(path, top) if path.anchor == top.anchor else path).as_posix()

    return path_of


def _escaped(text: str, marks: str = "") -> str:
    return re.sub(f"[%{marks}]", lambda mark: quote(mark[0]), printable(text))


def write_github(out: TextIO, findings: Iterable[Finding], path_of: Paths, level: str) -> None:
    """Write an annotation a line. Users' text is escaped, so it cannot end a property or begin a command."""
    for finding in findings:
        line, column, end_line, end_column = finding.region
        # GitHub takes columns only within one line, and counts the last one in.
        extent = f"endLine={end_line}" if end_line > line else f"col={column},endColumn={max(column, end_column - 1)}"
        place = f"file={_escaped(path_of(finding.source), ':,')},line={line},{extent}"
        out.write(f"::{level} {place},title={RULES[finding.rule][0]}::{_escaped(finding.message)}\n")


def _sarif_text(message: str) -> str:
    """Escape braces and brackets, which SARIF takes for placeholders and links (sections 3.11.5 and 3.11.6)."""
    return re.sub(r"[][\\]", r"\\\g<0>", printable(message)).replace("{", "{{").replace("}", "}}")


def _result(finding: Finding, path: str, level: str) -> dict[str, Any]:
    region = dict(zip(("startLine", "startColumn", "endLine", "endColumn"), finding.region, strict=True))
    location = {"artifactLocation": {"uri": quote(os.fsencode(path)), "uriBaseId": "%SRCROOT%"}, "region": region}
    return {
        "ruleId": finding.rule,
        "level": level,
        "message": {"text": _sarif_text(finding.message)},
        "locations": [{"physicalLocation": location}],
    }


def write_sarif(out: TextIO, findings: Iterable[Finding], path_of: Paths, level: str) -> None:
    rules = [
        {"id": name, "shortDescription": {"text": title}, "fullDescription": {"text": finds}, "help": {"text": remedy}}
        for name, (title, finds, remedy) in RULES.items()
    ]
    run = {
        "tool": {"driver": {"name": "linkdisc", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "results": [_result(finding, path_of(finding.source), level) for finding in findings],
    }
    out.write(json_text({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n")


WRITERS = {"github": write_github, "sarif": write_sarif}
