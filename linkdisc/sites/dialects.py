"""Each tool's dialect of Markdown."""

from linkdisc.formats.dialect import Dialect

_ALL = (
    Dialect(),
    Dialect("obsidian", query_prefixes=("= ", "$= "), markup=(r"\([^][():\r\n]{1,60}+::(?= )",)),
    Dialect("foam"),
    Dialect("silverbullet", heading_is_title=False),
    Dialect(
        "logseq",
        heading_is_title=False,
        is_outline=True,
        markup=(
            r"\(\([0-9a-f-]{36}\)\)",
            r"(?i)#\+(?:BEGIN|END)_\w+",
            r"(?<=- )(?:TODO|DOING|DONE|LATER|NOW|WAITING|CANCELL?ED)\b",
            r"(?:SCHEDULED|DEADLINE|CLOCK): [<\[][^\r\n]*|:LOGBOOK:|:END:",
        ),
    ),
    Dialect("dendron", label_first=True, dotted_names=True),
    Dialect(
        "mkdocs",
        python_markdown=True,
        raw_blocks="html",
        markup=(r"(?m)^::: [^\r\n]*+(?:\r?\n[ \t][^\r\n]*+)*+", r"--8<--[^\r\n]*", r"\+\+(?<!\w\+\+)[\w+-]{1,60}\+\+"),
    ),
    Dialect("mdbook"),
    Dialect("hugo", raw_blocks="shortcode"),
    Dialect("jekyll", raw_blocks="html"),
    Dialect("docusaurus", is_mdx=True),
)
DIALECTS = {dialect.name: dialect for dialect in _ALL}
