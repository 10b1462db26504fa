"""What an installation offers."""

import sys

import pytest
from conftest import PAGES

import linkdisc


def test_the_version_is_the_commands(cli):
    assert cli("--version").out.split()[-1] == linkdisc.__version__


@pytest.fixture
def uninstall(monkeypatch):
    def hide(package):
        for name in [package, *(name for name in sys.modules if name.startswith(f"{package}."))]:
            monkeypatch.setitem(sys.modules, name, None)

    return hide


def test_only_classify_needs_scikit_learn(folder, cli, uninstall):
    uninstall("sklearn")
    root = folder(PAGES)
    assert cli("classify", root).fails_with("pip install 'linkdisc[classify]'")
    assert cli("stats", root).status == cli("suggest", root).status == 0


def test_only_charts_need_matplotlib(pottery, cli, uninstall, monkeypatch, tmp_path):
    uninstall("matplotlib")
    monkeypatch.delitem(sys.modules, "linkdisc.report.plots", raising=False)
    report = cli("stats", pottery, "--format", "html")
    assert report.status == 0 and "<table" in report.out and "pip install 'linkdisc[plot]'" in report.out
    run = cli("stats", pottery, "--plot", tmp_path / "links.png")
    assert run.status == 2 and "pip install 'linkdisc[plot]'" in run.err and not (tmp_path / "links.png").exists()


def test_a_missing_matplotlib_is_reported_before_the_collection_is_read(cli, uninstall, tmp_path):
    uninstall("matplotlib")
    run = cli("stats", tmp_path / "no such folder", "--plot", tmp_path / "links.png")
    assert run.fails_with("--plot needs the extra `plot`: pip install 'linkdisc[plot]'")
