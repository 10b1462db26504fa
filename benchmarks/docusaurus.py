"""A Docusaurus site, built before and after each way of editing it. Needs `docusaurus` on the PATH.

The site is Jest's: `docs/` beside `website/`, the current docs and one version, and a French translation of every third
page. Any link to a file that Docusaurus cannot follow stops its build.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import lxml.html
from kit import WORK, data, table

import linkdisc

VERSION = "30.4"
CONFIG = """export default {
  title: "x", url: "https://example.org", baseUrl: "/site/", onBrokenLinks: "warn", onBrokenAnchors: "warn",
  markdown: {hooks: {onBrokenMarkdownLinks: "throw", onBrokenMarkdownImages: "ignore"}},
  i18n: {defaultLocale: "en", locales: ["en", "fr"]},
  presets: [["classic", {docs: {path: "../docs", sidebarPath: "./sidebars.json"}, blog: false}]],
};
"""
FRENCH = "website/i18n/fr/docusaurus-plugin-content-docs/current"
BROKEN = re.compile(r"-> linking to (\S+)")


def git(top: Path, *words: object) -> None:
    identity = "-c", "user.name=Test", "-c", "user.email=test@example.org"
    subprocess.run(["git", *identity, *map(str, words)], cwd=top, check=True, capture_output=True)


def assembled(program: Path) -> Path:
    source, top = data("wild", "jest-site"), WORK / "docusaurus"
    shutil.rmtree(top, ignore_errors=True)
    for folder in ("docs", f"website/versioned_docs/version-{VERSION}"):
        shutil.copytree(source / folder, top / folder)
    for file in ("website/sidebars.json", f"website/versioned_sidebars/version-{VERSION}-sidebars.json"):
        (top / file).parent.mkdir(exist_ok=True)
        shutil.copy(source / file, top / file)
    for page in top.rglob("*.md"):
        # The video player is a package of its own.
        page.write_text(re.sub(r".*LiteYouTubeEmbed.*", "", page.read_text("utf-8")), "utf-8")
    (top / FRENCH).mkdir(parents=True)
    for page in {*sorted(top.glob("docs/*.md"))[::3], *top.glob("docs/_*.md")}:
        shutil.copy(page, top / FRENCH)
    files = {"docusaurus.config.mjs": CONFIG, "versions.json": f'["{VERSION}"]', "package.json": "{}"}
    (top / "website/src/pages").mkdir(parents=True)
    for name, text in (files | {"src/pages/index.md": "# Home"}).items():
        (top / "website" / name).write_text(text)
    (top / ".gitignore").write_text("node_modules\nbuild\n.docusaurus\n")
    modules = next(folder for folder in program.parents if folder.name == "node_modules")
    for folder in (top, top / "website"):
        (folder / "node_modules").symlink_to(modules)
    git(top, "init")
    # A copy of a page may hold a relative link that a translation cannot have.
    linkdisc.apply(top, linkdisc.repair(top))
    return top


def build(program: Path, top: Path) -> tuple[int, list[str], int]:
    """The number of links in the built pages, the pages' texts, and the number of dead links and anchors."""
    done = subprocess.run([program, "build", "--no-minify"], cwd=top / "website", capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    # React pads its buffer with zero bytes where a character would not fit, so they come and go with any edit.
    pages = (page.read_text("utf-8").replace("\0", "") for page in (top / "website/build").rglob("*.html"))
    trees = map(lxml.html.document_fromstring, pages)
    articles = [part for tree in trees for part in tree.xpath("//div[contains(@class, 'theme-doc-markdown')]")]
    texts = sorted(" ".join(article.text_content().split()) for article in articles)
    links = sum(len(article.xpath(".//a")) for article in articles)
    return links, texts, len(BROKEN.findall(done.stdout + done.stderr))


def bulk(top: Path) -> int:
    return linkdisc.apply(top, min_score=0.1).links


def pipe(top: Path) -> int:
    """Move pages with Git, each with its translation, and mend what that broke."""
    git(top, "add", "-A")
    git(top, "commit", "-m", "Links")
    for name in ("CLI.md", "Configuration.md", "MockFunctions.md", "GettingStarted.md"):
        for folder in (top / "docs", top / FRENCH):
            if (folder / name).exists():
                (folder / "guides").mkdir(exist_ok=True)
                git(top, "mv", folder / name, folder / "guides")
    return linkdisc.apply(top, linkdisc.repair(top)).links


def move(top: Path) -> int:
    return linkdisc.move(top, "docs/guides", "docs/reference/all").links


if __name__ == "__main__":
    if not (found := shutil.which("docusaurus")):
        sys.exit("docusaurus is not on the PATH")
    top = assembled(program := Path(found))
    links, first_texts, dead = build(program, top)
    rows = [["as it is", 0, links, dead, 0]]
    for name, edit in (("apply --min-score 0.1", bulk), ("git mv, and the pipe", pipe), ("move of a folder", move)):
        written = edit(top)
        links, texts, dead = build(program, top)
        rows.append([name, written, links, dead, len(set(texts) - set(first_texts))])
        print(rows[-1], file=sys.stderr)
    table(("after", "links written", "links built", "dead links and anchors", "pages whose text differs"), rows)
