"""Build real sites with their own generators before and after `apply`, and compare what was built.

The collections hold pages alone, so each gets the least settings and templates that let it build.
"""

import re
import shutil
import sys
from collections import Counter
from pathlib import Path

from kit import PROJECT, WORK, data, table

import linkdisc

sys.path.append(str(PROJECT / "tests"))
from generators import GENERATORS, build, page_at

MKDOCS = """use_directory_urls: true
markdown_extensions:
- admonition
- attr_list
- def_list
- footnotes
- toc:
    slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}
- pymdownx.arithmatex: {generic: true}
- pymdownx.details
- pymdownx.highlight: {use_pygments: false}
- pymdownx.superfences
- pymdownx.tabbed: {alternate_style: true}
"""
SITES = {
    "oi-wiki-zh": ("mkdocs", "wild", "docs", MKDOCS),
    "engineering-playbook": ("mkdocs", "prose", "", ""),
    "cncf-glossary-en": ("hugo", "wild", "", ""),
    "go-blog": ("hugo", "prose", "", ""),
    "18f-blog": ("jekyll", "prose", "", "permalink: pretty\n"),
    "rustc-dev-guide": ("mdbook", "wild", "", "[output.html.print]\nenable = false\n"),
}
"""The generator, the kind of collection, its folder of pages, and more settings."""
OPTIONS = linkdisc.Options(jobs=None)


def assembled(name: str) -> Path:
    """A site that holds a copy of the collection."""
    tool, kind, pages, settings = SITES[name]
    generator, root = GENERATORS[tool], WORK / "builds" / name / "site"
    shutil.rmtree(root.parent, ignore_errors=True)
    shutil.copytree(data(kind, name) / pages, root / generator.pages)
    for path, text in generator.files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        # This glossary's links count from the top of its host.
        text = text.replace("/site/", "/") if name == "cncf-glossary-en" else text
        (root / path).write_text(text + settings * (path == list(generator.files)[-1]), encoding="utf-8")
    for page in (root / generator.pages).rglob("*.md") if tool in ("hugo", "jekyll") else ():
        text = page.read_text(encoding="utf-8")
        for shortcode in re.findall(r"\{\{[<%] *([\w-]+)", text) if kind == "wild" else ():
            (root / "layouts" / "shortcodes").mkdir(exist_ok=True)
            (root / "layouts" / "shortcodes" / f"{shortcode}.html").write_text(
                "{{ .Inner }}" * (f"/{shortcode}" in text)
            )
        if kind == "prose":
            # Without their links to files, these sites get the generator's own form of link, and not the authors'.
            text = re.sub(r"\[([^][]*)\]\([^()]*\.md(?:#[^()]*)?\)", r"\1", text)
            page.write_text(re.sub(r"\{(?=[{%])", "{ ", text), encoding="utf-8")
    return root


def compared(name: str) -> list[object]:
    tool, root = SITES[name][0], assembled(name)
    before, _ = build(tool, root)
    outcome = linkdisc.apply(root, min_score=0.2, options=OPTIONS)
    after, _ = build(tool, root)
    differing = [address for address in before if before[address].words != after[address].words]
    new = [link for at in before for link in (Counter(after[at].links) - Counter(before[at].links)).elements()]
    dead = [link for link in new if not page_at(after, link if link.startswith("/site/") else f"/site{link}")]
    for line in (*outcome.refusals, *differing, *dead):
        print(name, line, file=sys.stderr)
    fragments = sum(not link.endswith("#") for link in new)
    return [name, tool, outcome.links, len(outcome.refusals), len(new), fragments, len(dead), len(differing)]


if __name__ == "__main__":
    header = "site", "generator", "written", "refused", "built", "with a fragment", "dead", "pages whose text differs"
    table(header, map(compared, sys.argv[1:] or SITES))
