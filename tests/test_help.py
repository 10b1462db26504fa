import re

import pytest

from linkdisc.cli import linkdisc
from linkdisc.cli.help import PAPERS_COMMANDS, PAPERS_OPTIONS

OF_THE_PAPERS = {
    "suggest": "system select rank targets density window expand",
    "select": "method",
    "rank": "method density window",
    "targets": "method top expand",
    "evaluate": "every knowledge-from",
    "simulate": "every",
    "classify": "model alpha factors stems neighbours cited drop-stop-links experiment",
}


def options(text):
    return re.findall(r"^  (?:-h, )?--([\w-]+)", text, re.M)


@pytest.mark.parametrize("name", linkdisc.commands)
def test_the_papers_options_come_last_and_no_option_is_lost(cli, name):
    everyday, _, papers = cli(name, "--help").out.partition(PAPERS_OPTIONS)
    shown = [option for option in linkdisc.commands[name].params if not getattr(option, "hidden", True)]
    declared = [option.opts[0].removeprefix("--") for option in shown]
    assert options(papers) == OF_THE_PAPERS.get(name, "").split()
    assert sorted(options(everyday + papers)) == sorted([*declared, "help"])
    assert "\n  COLLECTION" not in everyday.partition("Options:")[2]


def test_the_papers_commands_come_last(cli):
    everyday, _, papers = cli("--help").out.partition(PAPERS_COMMANDS)
    assert re.findall(r"^  (\w+) ", papers, re.M) == ["select", "rank", "targets", "simulate"]
    assert "\n  suggest " in everyday and "\n  rank " not in everyday and "pre-commit" not in everyday
