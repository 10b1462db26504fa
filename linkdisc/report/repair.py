"""Broken links as text for a person, and as JSON Lines or CSV for a program."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import TextIO

from linkdisc.gate.finding import PROBLEMS, target_and_section
from linkdisc.records import BrokenLink
from linkdisc.repairs.broken_links import most_wanted
from linkdisc.report.editing import shell_words
from linkdisc.report.safety import json_text, printable, write_csv
from linkdisc.report.suggestions import Ink
from linkdisc.report.wording import Places, counted, passed_over

FIELDS = tuple(field.name for field in fields(BrokenLink))
_WISHES_SHOWN = 10
_values = attrgetter(*FIELDS)


def write_jsonl(out: TextIO, links: Iterable[BrokenLink]) -> None:
    for link in links:
        record = {name: value for name, value in zip(FIELDS, _values(link), strict=True) if value is not None}
        out.write(json_text(record) + "\n")


def write_table(out: TextIO, links: Iterable[BrokenLink]) -> None:
    write_csv(out, FIELDS, map(_values, links))


def write_text(out: TextIO, links: Sequence[BrokenLink], places: Places, ink: Ink) -> None:
    for link in (link for link in links if not link.wish):
        place = ink.bold(f"{places(link.source)}:{link.line}:{link.column}")
        out.write(f"{place}: {PROBLEMS[link.problem]}: {printable(link.destination)}\n")
        if link.target:
            meant = ink.target(target_and_section(link))
            out.write(f"  {link.score:.2f}  → {meant}  {ink.faint(printable(link.why))}\n")
        elif link.why:
            out.write(f"        {ink.faint(printable(link.why))}\n")
    if wishes := most_wanted(links):
        out.write("\n" * (not all(link.wish for link in links)) + "The most wanted pages that are not yet written:\n")
        out.writelines(
            f"  {counted(wish.pages, 'page'):>10}  {printable(wish.name)}\n" for wish in wishes[:_WISHES_SHOWN]
        )
    out.write("\n" * bool(links))


def summary(links: Sequence[BrokenLink], collection: str, arguments: Sequence[str], old: int) -> str:
    """Count the links, and give the command that mends them. `arguments` chose them, and left out `old` others."""
    broken = [link for link in links if not link.wish]
    mendable, wished = sum(link.replacement is not None for link in broken), len(links) - len(broken)
    words = f"{counted(len(broken), 'broken link')} in {counted(len({link.source for link in broken}), 'document')}"
    words = words if broken else "No new broken links" if old else "No broken links"
    words += f"; {counted(wished, 'link')} to pages not yet written" * bool(wished) + "." + passed_over(old)
    named = shell_words(collection, *arguments)
    command = f"linkdisc repair {named} --format jsonl | linkdisc apply {shell_words(collection)} -"
    return f"{words} To mend {mendable:,} of them:\n  {printable(command)}" if mendable else words
