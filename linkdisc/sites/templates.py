"""Templates in a link's destination. Their syntax is unmistakable, so they are read in any collection."""

import re

SOURCE_TEMPLATE = re.compile(
    r"""(\{\{[<%]\s*(?:rel)?ref\s+(?:path=)?["']?|\{%-?\s*(?:link|post_url)\s+)([^"'#{}%>]+?)(?=["'#]|\s*[->%]*\})"""
)
"""A `ref` shortcode or a Liquid tag, which names a page by its file. The second group is the path."""
_BASE_TEMPLATE = re.compile(
    r"""(?:\{\{\s*site\.(?:base)?url\s*\}\})+|\{\{\s*["']([^"']*)["']\s*\|\s*(?:\w+_)?url\s*\}\}"""
)
_QUOTED = re.compile(r"""(["'])[^"']*\1""")
_BREAKS_TEMPLATE = re.compile(r"""["'(){}%#]""")
PATH = "\0"
"""Stands for the path in a template."""


def without_base_template(url: str) -> str:
    """`{{ site.baseurl }}/a` or `{{ "/a" | relative_url }}` as `/a`."""
    return _BASE_TEMPLATE.sub(lambda match: "/" + (match[1] or "").lstrip("/"), url).replace("//", "/")


def base_template(url: str) -> str:
    """What a root-relative address is wrapped in, with `PATH` in its place."""
    if not url.startswith("{{"):
        return PATH
    template = url[: url.rfind("}}") + 2]
    return _QUOTED.sub(rf"\1{PATH}\1", template, count=1) if "|" in template else template + PATH


def filled_with(template: str, path: str) -> list[str]:
    """Nothing, if the path cannot stand in a template."""
    return [] if _BREAKS_TEMPLATE.search(path) else [template.replace(PATH, path)]
