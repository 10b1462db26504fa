"""Samples of each version of what users store, written out here so that no change of the program can change them."""

import hashlib
import json

import numpy as np
import pytest
from conftest import PAGES

import linkdisc
from linkdisc.model.model import SHIFT, SLOPE
from linkdisc.model.network import sigmoid


def test_decisions_of_version_1(folder):
    lines = (
        '{"version": 1, "verdict": "reject", "source": "a.md", "phrase": "loom", "target": "Loom.md"}\n'
        '{"version": 1, "verdict": "reject", "phrase": "wool"}\n'
        '{"version": 1, "verdict": "accept", "source": "b.md", "phrase": "dye", "target": "Dye.md"}\n'
    )
    root = folder(PAGES | {"a.md": "The loom, the wool, the dye.", ".linkdisc/decisions.jsonl": lines})
    assert [link.target for link in linkdisc.suggest(root, ["a.md"], min_score=0) if link.anchor != "wool"] == [
        "Dye.md"
    ]
    assert "wool" not in [link.anchor for link in linkdisc.suggest(root, min_score=0)]


def test_a_journal_of_version_1(folder, tmp_path):
    old, new = b"The loom ran.", b"The [loom](Loom.md) ran."
    root = folder({"a.md": new}).resolve()
    link = {"at": 4, "opening": "[", "anchor": "loom", "closing": "](Loom.md)", "before": "The ", "after": " ran."}
    file = {
        "source": "a.md",
        "encoding": "utf-8",
        "old": hashlib.sha256(old).hexdigest(),
        "new": hashlib.sha256(new).hexdigest(),
        "links": [link],
    }
    run = f"journal/{hashlib.blake2b(bytes(root), digest_size=12).hexdigest()}/000000001.json"
    folder({run: json.dumps({"format_version": 1, "root": str(root), "files": [file]})}, "state")
    assert linkdisc.undo(root).links == 1 and (root / "a.md").read_bytes() == old


def test_weights_of_version_1(folder, pottery, tmp_path):
    arrays = {"format_version": 1}
    for name in ("first", "second"):
        arrays |= {
            f"{name}.names": np.array(["by_title", "long forgotten"], "S"),
            f"{name}.mean": [0, 0],
            f"{name}.scale": [1, 1],
        }
        arrays |= {
            f"{name}.low": [0, 0],
            f"{name}.high": [1, 1],
            f"{name}.weights.0": [[np.log(3)], [5]],
            f"{name}.bias.0": [0],
        }
    np.savez(tmp_path / "w.npz", **arrays)
    options = linkdisc.Options(weights=tmp_path / "w.npz")
    (link,) = linkdisc.suggest(folder(PAGES | {"a.md": "The loom."}), ["a.md"], options=options)
    assert link.score == pytest.approx(sigmoid(SLOPE * np.log(3) + SHIFT), abs=1e-4)
    assert len(linkdisc.suggest(pottery, options=options)) > 0
