"""The broken links that `repair` finds on real sites, against those of MkDocs' validation and of lychee.

A finding is a page and a destination. Each one that only one side has is printed.
"""

import json
import posixpath
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

from builds import assembled, build
from kit import WORK, data, table

import linkdisc

Findings = set[tuple[str, str]]
VALIDATION = "validation:\n  anchors: warn\n  absolute_links: warn\n  unrecognized_links: warn\n"


def resolved(source: str, url: str) -> tuple[str, str]:
    """With the destination counted from the top, and without what a build changes in the names of pages."""
    path, mark, fragment = unquote(url).partition("#")
    whole = posixpath.normpath(posixpath.join(posixpath.dirname(source), path)) if path else source
    source, whole = (re.sub(r"(?:index|README)$", "", re.sub(r"\.(?:md|html)$", "", name)) for name in (source, whole))
    return source, whole + mark + fragment


def ours(root: Path) -> Findings:
    return {resolved(link.source, link.destination) for link in linkdisc.repair(root) if not link.wish}


def lychee(folder: Path, pattern: str) -> Findings:
    command = ["lychee", "--offline", "--include-fragments", "--no-ignore", "--root-dir", folder, "-f", "json", pattern]
    errors = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout)["error_map"]
    urls = ((source, urlsplit(error["url"])) for source in errors for error in errors[source])
    return {
        resolved(
            source, posixpath.relpath(url.path, (folder / source).parent) + f"#{url.fragment}" * bool(url.fragment)
        )
        for source, url in urls
    }


def with_mkdocs() -> tuple[Findings, Findings]:
    """Its pages link soundly to each other, so a twentieth of them are deleted, and a twentieth lose their headings."""
    root = assembled("oi-wiki-zh")
    pages = random.Random(0).sample(sorted(root.rglob("*.md")), 46)
    for page in pages[:23]:
        page.unlink()
    for page in pages[23:]:
        page.write_text(re.sub(r"(?m)^(##+ )", r"\1x", page.read_text(encoding="utf-8")), encoding="utf-8")
    with (root / "mkdocs.yml").open("a") as settings:
        settings.write(VALIDATION)
    log = subprocess.run(
        ["mkdocs", "build", "-d", "../out"], cwd=root, capture_output=True, encoding="utf-8", check=True
    )
    warnings = re.findall(r"Doc file '(.+?)' contains an? [\w ]*link '(.*?)'", log.stderr)
    return ours(root / "docs"), {resolved(*warning) for warning in warnings}


def with_mdbook() -> tuple[Findings, Findings]:
    root = assembled("rustc-dev-guide")
    build("mdbook", root)
    return ours(root / "src"), lychee(root.parent / "out", "**/*.html")


def as_markdown() -> tuple[Findings, Findings]:
    shutil.rmtree(root := WORK / "checkers" / "foam", ignore_errors=True)
    shutil.copytree(data("wild", "foam"), root)
    return ours(root), lychee(root, "**/*.md")


def compared(name: str, other: str, found: tuple[Findings, Findings]) -> list[object]:
    for side, findings in (("repair", found[0] - found[1]), (other, found[1] - found[0])):
        for finding in sorted(findings):
            print(f"{name}: only {side}:", *finding, file=sys.stderr)
    return [name, other, len(found[0] & found[1]), len(found[0] - found[1]), len(found[1] - found[0])]


if __name__ == "__main__":
    checks = (
        ("oi-wiki-zh", "mkdocs", with_mkdocs),
        ("rustc-dev-guide", "lychee on the built book", with_mdbook),
        ("foam", "lychee", as_markdown),
    )
    rows = [compared(name, other, check()) for name, other, check in checks if name in (sys.argv[1:] or name)]
    table(("site", "against", "both", "only repair", "only the other"), rows)
