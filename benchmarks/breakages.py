"""Break the ranker in one way at a time, and show that a test fails. Exits with 1 if a breakage goes unnoticed.

Each is a few words replaced in a copy of the source.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from kit import PROJECT, table

from linkdisc.features import batch

GROUPS = [group for name in vars(batch) if name.startswith("OF_") for group in getattr(batch, name)]
ZEROED = """def {0}(*given):
    return {{name: column * 0 for name, column in _{0}(*given).items()}}


def _{0}("""
BREAKAGES = {
    **{
        f"{group.__name__} is zeroed": (group.__module__, f"def {group.__name__}(", ZEROED.format(group.__name__))
        for group in GROUPS
    },
    "fine-tuning is skipped": ("linkdisc.linker.linker", "finetune(model, index, runner)", "model"),
    "own links count for a phrase": ("linkdisc.candidates.sources", "counts[made] -= find(", "_ = find("),
    "own links count for a target": ("linkdisc.candidates.sources", "[pairs.target] - is_own", "[pairs.target]"),
    "own anchors are known phrases": ("linkdisc.candidates.generators", "(linked > 0) |", "(phrase >= 0) |"),
    "a page is similar to itself": (
        "linkdisc.candidates.sources",
        "scores.indices != self.number.",
        "-2 != self.number.",
    ),
}
"""A module, some of its text, and what replaces that."""


def failing_test(module: str, old: str, new: str) -> str:
    """The first guard that fails, or nothing."""
    with tempfile.TemporaryDirectory() as copy:
        for name in ("linkdisc", "tests", "examples"):
            shutil.copytree(PROJECT / name, Path(copy, name))
        path = Path(copy, *module.split(".")).with_suffix(".py")
        if old not in (source := path.read_text(encoding="utf-8")):
            sys.exit(f"{module} no longer holds {old!r}")
        path.write_text(source.replace(old, new, 1), encoding="utf-8")
        command = sys.executable, "-m", "pytest", "-qx", "--tb=line", "tests/test_ranker.py"
        run = subprocess.run(command, cwd=copy, env=os.environ | {"PYTHONPATH": copy}, capture_output=True, text=True)
    failed = re.search(r"^FAILED \S+::(\S+)", run.stdout, re.M)
    # A crash would fail any test, and show nothing of the guards.
    if run.returncode and not (failed and re.search(r"test_ranker.py:\d+: (assert|AssertionError)", run.stdout)):
        sys.exit(f"no assertion was reached:\n{run.stdout}{run.stderr}")
    return failed[1] if failed else ""


if __name__ == "__main__":
    if failed := failing_test("linkdisc.errors", "", ""):
        sys.exit(f"{failed} fails with nothing broken")
    results = {name: failing_test(*BREAKAGES[name]) for name in sys.argv[1:] or BREAKAGES}
    table(["Breakage", "The first test that fails"], ([name, test or "none"] for name, test in results.items()))
    sys.exit(not all(results.values()))
