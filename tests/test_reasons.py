"""Every kind of reason for a suggestion is true. The oracle reads the files itself, without the index."""

import random
import re

import pytest
import yaml
from conftest import EXAMPLES, PAGES
from helpers import linked

import linkdisc
from linkdisc.text.stems import stems_of


def why(root, target):
    """The reason for the link from `a.md` to a page."""
    (link,) = [link for link in linkdisc.suggest(root, ["a.md"], min_score=0) if link.target == target]
    return link.why.removesuffix(", similar subject")


NAMES = {
    "title": ("x.md", "# Tablet Weaving", "tablet-weaving", "its title"),
    "plural": ("x.md", "# Tapestry", "tapestries", "a form of its title"),
    "stem of a title": ("x.md", "# Materialism", "material", "resembles the title “Materialism”"),
    "stem of a file": (
        "distributed_rl.md",
        "# Actors",
        "Distributional RL",
        "resembles the file name “distributed rl”",
    ),
    "file": ("distributed_rl.md", "# Actors", "distributed RL", "its file name"),
    "file with the title's stem": ("knitter.md", "# Knitters", "knitter", "its file name"),
    "dated file": ("2020-01-05-felting.md", "# Soap", "felting", "part of the file name “2020-01-05-felting”"),
    "folder": ("felting/index.md", "# Soap", "felting", "its folder name"),
    "alias with the title's stem": ("x.md", "---\naliases: [knitted]\n---\n# Knitting", "knitted", "its alias"),
    "one of two aliases": ("x.md", "---\naliases: [mica, mouse]\n---\n# Pest", "mice", "resembles the alias “mouse”"),
    "no acronym": ("x.md", "# NAT", "Nat", "resembles the title “NAT”"),
    "without a qualifier": ("x.md", "# Reed (weaving)", "reed", "part of the title “Reed (weaving)”"),
    "stem of a part": ("x.md", "# Felted winter hats", "felting", "resembles part of the title “Felted winter hats”"),
    "initials": ("x.md", "# Wraps Per Inch", "WPI", "the initials of “Wraps Per Inch”"),
    "no initials": ("x.md", "# Plain Cotton Sheet", "PCs", "resembles the initials of “Plain Cotton Sheet”"),
    "heading": ("x.md", "# Soap\n\nIt helps.\n\n## Wet felting", "wet felting", "a heading there"),
    "stem of a heading": (
        "x.md",
        "# Soap\n\nIt helps.\n\n## Wet felting",
        "wet felt",
        "resembles the heading “Wet felting”",
    ),
    "inferred": ("004512.md", "**Wet felting** takes soap.", "wet felting", "its inferred name"),
    "Chinese": ("x.md", "# 背包 DP", "背包", "part of the title “背包 DP”"),
}


@pytest.mark.parametrize(("name", "page", "anchor", "reason"), NAMES.values(), ids=NAMES)
def test_an_anchor_is_called_a_name_only_if_it_is_one(folder, name, page, anchor, reason):
    root = folder({**PAGES, name: f"{page}\n\nIt is an old craft.\n", "a.md": f"We talked about {anchor} at noon.\n"})
    assert why(root, name) == reason


@pytest.mark.parametrize(
    ("language", "title", "text"),
    [("hi", "किताब", "मैंने कई किताबें पढ़ीं।"), ("ru", "Система", "Мы говорили о системе."), ("de", "Stuhl", "Zwei Stühle.")],
)
def test_an_ending_is_seen_in_other_languages(folder, language, title, text):
    root = folder({"x.md": f"# {title}\n", "a.md": text, "linkdisc.toml": f'language = "{language}"\n'})
    assert why(root, "x.md") == f"resembles the title “{title}”"


def test_a_caption_is_not_taken_for_the_heading_above_it(folder):
    page = '# Soap\n\nIt helps.\n\n## Use\n\n??? info "Step $n$ wet felting"\n    Rub it in.\n'
    root = folder({**PAGES, "x.md": page, "a.md": "We tried wet felting.\n", "linkdisc.toml": 'dialect = "mkdocs"\n'})
    assert why(root, "x.md") == "a heading or a caption there"


@pytest.mark.parametrize(("anchor", "which"), [("warped boards", "these"), ("warping boards", "such")])
def test_other_pages_link_these_words_only_if_they_are_the_same(folder, anchor, which):
    links = {f"{number}.md": f"# Day {number}\n\nI saw [warped boards](Loom.md).\n" for number in range(3)}
    root = folder({**PAGES, **links, "a.md": f"We talked about {anchor} at noon.\n"})
    assert why(root, "Loom.md") == f"3 other pages link {which} words to it"


def words(text):
    return re.findall(r"[^\W_]+", text.lower())


def stems(text):
    return stems_of(words(text), "en")


def holds(whole, part):
    return any(whole[start : start + len(part)] == part for start in range(len(whole)))


class Claims:
    """What can be said of one suggestion, each as a pattern with the check of what it claims."""

    def __init__(self, root, links, link):
        self.anchor, self.text = link.sentence[1], (root / link.target).read_text(encoding="utf-8")
        self.source = (root / link.source).read_text(encoding="utf-8")
        self.links = [(source, anchor) for source, anchor, target in links if target == link.target]
        self.links = [(source, anchor) for source, anchor in self.links if source != link.source]
        front = yaml.safe_load(self.text.split("---")[1]) if self.text.startswith("---") else {}
        self.names = {
            "title": re.findall(r"^(?:# |title: )(.*)", self.text, re.M),
            "alias": front.get("aliases", []),
            "file name": [link.target.rpartition("/")[2].removesuffix(".md").replace("_", " ")],
            "heading": re.findall(r"^#+ (.*)", self.text, re.M),
        }
        self.prose = re.sub(r"\A---.*?\n---|^#[^\n]*|\]\([^)]*\)", "", self.text, flags=re.M | re.S)

    def is_name(self, noun="heading"):
        return "".join(words(self.anchor)) in ["".join(words(name)) for name in self.names[noun]]

    def is_form(self, noun="heading"):
        def singular(text):
            return [re.sub("(ie|e|y)?s*$", "", word) for word in words(text)]

        return not self.is_name(noun) and singular(self.anchor) in map(singular, self.names[noun])

    def is_part(self, noun, name):
        return name in self.names[noun] and holds(words(name), words(self.anchor)) and not self.is_name(noun)

    def resembles(self, noun, name):
        is_joined = stems("".join(words(name))) == stems(self.anchor)
        return name in self.names[noun] and (holds(stems(name), stems(self.anchor)) or is_joined)

    def is_linked(self, count, which):
        read = words if which == "these" else stems
        return int(count) == len({source for source, anchor in self.links if read(anchor) == read(self.anchor)})

    def is_marked(self, resembles):
        read = stems if resembles else words
        return any(holds(read(term), read(self.anchor)) for _, term in re.findall(r"(\*+|`)(.+?)\1", self.text))

    def is_repeated(self, resembles):
        said, text = stems(self.anchor), stems(self.text)
        count = sum(text[start : start + len(said)] == said for start in range(len(text)))
        return count > 1 and (resembles or holds(words(self.text), words(self.anchor)))

    def opens(self, resembles):
        read = stems if resembles else words
        return holds(read(self.prose)[:24], read(self.anchor))

    def is_initials(self, title):
        initials = "".join(word[0] for word in words(title))
        return title in self.names["title"] and re.fullmatch(".*".join(self.anchor.lower().rstrip("s")), initials)

    def shares_title(self, verb, title):
        read = words if verb == "shares" else stems
        return title in self.names["title"] and set(read(title)) & set(read(self.anchor))

    def checks(self):
        noun = "(title|alias|file name|heading)"
        return {
            f"its {noun}": self.is_name,
            "a heading there": self.is_name,
            f"a form of its {noun}": self.is_form,
            "a form of a heading there": self.is_form,
            f"part of the {noun} “(.*)”": self.is_part,
            f"resembles (?:part of )?the {noun} “(.*)”": self.resembles,
            "the initials of “(.*)”": self.is_initials,
            r"(\d+) other pages? links? (these|such) words to it": self.is_linked,
            "(resembles )?a term marked there": self.is_marked,
            "(resembles )?a phrase repeated there": self.is_repeated,
            "(resembles )?a phrase in its opening": self.opens,
            "includes its title": lambda: holds(words(self.anchor), words(self.names["title"][0])),
            "(shares|resembles) words (?:with|of) the title “(.*)”": self.shares_title,
            "(?:some )?words used there too": lambda: set(words(self.anchor)) & set(words(self.text)),
            "resembles words used there": lambda: set(stems(self.anchor)) & set(stems(self.text)),
            "similar subject": lambda: {w for w in stems(self.source) if len(w) > 3} & set(stems(self.text)),
        }


def checked_kinds(root):
    """Check every reason of every suggestion, and return the patterns that occurred."""
    found, seen = linkdisc.suggest(root, min_score=0), set()
    links = linked(found.collection)
    for link in found:
        checks = Claims(root, links, link).checks()
        for claim in re.split(r", (?![^“]*”)", link.why):
            (pattern,) = [pattern for pattern in checks if re.fullmatch(pattern, claim)]
            assert checks[pattern](*re.fullmatch(pattern, claim).groups()), (link.sentence, link.target, claim)
            seen.add(pattern)
    return seen


ROOTS = "knit felt spin twist card comb warp braid hook loop press wash print fold knot stitch quilt darn mend".split()  # noqa: SIM905


def random_pages(seed):
    """Pages whose names, headings, terms and links are made of a few words, with endings that a stemmer removes."""
    draw = random.Random(seed)

    def phrase():
        return " ".join(
            root + draw.choice(["", "s", "ing", "ed"]) for root in draw.sample(ROOTS, draw.choice([1, 2, 2]))
        )

    names = sorted({phrase().replace(" ", "_") + ".md" for _ in range(25)})
    pages = {}
    for name in names:
        sentences = [f"We saw the {phrase()} with a {phrase()}." for _ in range(6)]
        sentences += [f"It has *{phrase()}* too.", f"See [{phrase()}]({draw.choice(names)})."]
        head = f"---\naliases: [{phrase()}, {phrase()}]\n---\n# {phrase().title()}\n\nThe {phrase()} is old.\n\n"
        pages[name] = f"{head}## {phrase()}\n\n{' '.join(sentences)}\n"
    return pages


@pytest.mark.parametrize("seed", range(4))
def test_reasons_are_true_in_random_collections(folder, seed):
    assert len(checked_kinds(folder(random_pages(seed)))) >= 7


def test_reasons_are_true_in_the_sample():
    assert len(checked_kinds(EXAMPLES)) >= 9


def test_the_papers_methods_give_no_reason():
    assert {link.why for link in linkdisc.suggest(EXAMPLES, methods=linkdisc.Methods())} == {""}
