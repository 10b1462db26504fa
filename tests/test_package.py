"""What an installation offers."""

import sys

from conftest import PAGES

import linkdisc


def test_the_version_is_the_commands(cli):
    assert cli("--version").out.split()[-1] == linkdisc.__version__


def test_only_classify_needs_scikit_learn(folder, cli, monkeypatch):
    for name in ["sklearn", *(name for name in sys.modules if name.startswith("sklearn."))]:
        monkeypatch.setitem(sys.modules, name, None)
    root = folder(PAGES)
    assert cli("classify", root).fails_with("pip install 'linkdisc[classify]'")
    assert cli("stats", root).status == cli("suggest", root).status == 0
