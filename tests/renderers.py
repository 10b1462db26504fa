"""What a page shows, according to parsers that linkdisc does not use."""

import re

import lxml.html
from markdown_it import MarkdownIt
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

WIKILINK = re.compile(r"\[\[([^][\n]+)\]\]")
TEMPLATE = re.compile(r"\]\((?:\{[{%][^()\n]*|\[\[[^][\n]*\]\])\)")


def markdown_renderer(label_first):
    def wikilink(state, silent):
        match = WIKILINK.match(state.src, state.pos, state.posMax)
        if match and not silent:
            parts = re.split(r"\\?\|", match[1], maxsplit=1)
            state.push("link_open", "a", 1).attrs = {"href": "wiki"}
            state.push("text", "", 0).content = parts[0 if label_first else -1]
            state.push("link_close", "a", -1)
        if match:
            state.pos = match.end()
        return bool(match)

    renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(admon_plugin).use(front_matter_plugin)
    renderer.inline.ruler.before("link", "wikilink", wikilink)
    return renderer


RENDERERS = {label_first: markdown_renderer(label_first) for label_first in (False, True)}


def shown(text, kind, dialect="markdown"):
    """The page's text, its elements other than links, and its number of links."""
    text = text.removeprefix("\ufeff")
    if kind != "html":
        # Logseq's outlines nest by tabs, and a site generator fills in templates before Markdown sees them.
        text = TEMPLATE.sub("](x)", re.sub(r"(?m)^\t+", "\n", text) if dialect == "logseq" else text)
        text = f"<body>{RENDERERS[dialect in ('dendron', 'github-wiki', 'gitlab-wiki')].render(text)}</body>"
    tree = lxml.html.document_fromstring(text.encode(), lxml.html.HTMLParser(encoding="utf-8"))
    tags = [element.tag for element in tree.iter() if isinstance(element.tag, str)]
    return tree.text_content().split(), [tag for tag in tags if tag != "a"], tags.count("a")
