"""Stretches of a page that another program reads: templates, comments and TeX."""

import re
from bisect import bisect_right
from collections.abc import Iterator

_TEX = re.compile(r"\$\$|\\\(|\\\[(?=[ \t]*[\r\n])|\\begin\{")
_OPENER = re.compile(r"\{\{|\{%|%%|\$\{|#\+BEGIN_(SRC|QUERY|EXAMPLE|EXPORT|COMMENT)|" + _TEX.pattern)
_CLOSER = {"{{": "}}", "{%": "%}", "%%": "%%", "$$": "$$", "\\(": "\\)", "\\[": "\\]", "\\begin{": "\\end{"}
_BRACE = re.compile(r"[{}]")
_LIQUID_BLOCK = re.compile(r"\{%-?\s*(highlight|comment|raw|capture)\b")
_HUGO_BLOCK = re.compile(r"\{\{[<%]\s*(highlight|mermaid|katex|math|code)\b")


class _Closers:
    """Finds what closes an opener. A closer that is missing once is missing from then on, which keeps this linear."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._missing: set[str] = set()
        self._partners: dict[int, int] | None = None

    def after(self, pattern: str, start: int) -> int | None:
        match = None if pattern in self._missing else re.compile(pattern).search(self._text, start)
        if match is None:
            self._missing.add(pattern)
        return match and match.end()

    def after_brace(self, opening: int) -> int | None:
        if self._partners is None:
            self._partners, unclosed = {}, []
            for brace in _BRACE.finditer(self._text):
                if brace[0] == "{":
                    unclosed.append(brace.start())
                elif unclosed:
                    self._partners[unclosed.pop()] = brace.end()
        return self._partners.get(opening)

    def end_of(self, opener: re.Match[str]) -> int | None:
        if opener[0] == "${":
            return self.after_brace(opener.start() + 1)
        if opener.lastindex:
            return self.after(rf"#\+END_{opener[1]}", opener.end())
        end = None
        if block := _LIQUID_BLOCK.match(self._text, opener.start()):
            end = self.after(rf"end{block[1]}\s*-?%\}}", opener.end())
        elif block := _HUGO_BLOCK.match(self._text, opener.start()):
            end = self.after(rf"/\s*{block[1]}\s*[>%]\}}\}}", opener.end())
        return end or self.after(re.escape(_CLOSER[opener[0]]), opener.end())


def find_templates(
    text: str, start: int, literal: list[tuple[int, int]], tex_only: bool = False
) -> Iterator[tuple[int, int]]:
    """Their spans, in order. An opener inside one of the sorted `literal` ranges (code, formulas) opens nothing."""
    closers = _Closers(text)
    while opener := (_TEX if tex_only else _OPENER).search(text, start):
        start = opener.end()
        before = bisect_right(literal, (opener.start(), len(text) + 1))
        if before and opener.start() < literal[before - 1][1]:
            continue
        if end := closers.end_of(opener):
            yield opener.start(), end
            start = end
