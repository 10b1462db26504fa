"""`Gate`: which of a command's findings are new."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from linkdisc.collection.collection import Collection
from linkdisc.errors import LinkdiscError
from linkdisc.gate.baseline import Baseline, record_findings
from linkdisc.gate.changes import Changes
from linkdisc.gate.finding import Command, Finding
from linkdisc.gate.revision import Revision, path_key
from linkdisc.runtime.arrays import DocIds, Mask

File = str | os.PathLike[str]


class Gate:
    """With neither a revision nor a baseline, every finding is new."""

    def __init__(
        self,
        command: Command,
        collection: Collection,
        since: str | None = None,
        baseline: File | None = None,
        write_baseline: File | None = None,
    ) -> None:
        if write_baseline is not None and (since is not None or baseline is not None):
            raise LinkdiscError("--write-baseline records every finding, so it goes without --since and --baseline")
        self._command, self._collection, self._output = command, collection, write_baseline
        self._baseline = Baseline() if baseline is None else Baseline.read(Path(baseline))
        self.revision = None if since is None else Revision.named(collection.root, since)
        self.changes = None if self.revision is None else Changes(collection, self.revision)
        self.is_narrow = since is not None or baseline is not None

    def changed_among(self, sources: DocIds) -> DocIds:
        """The sources that have a changed line."""
        if self.changes is None:
            return sources
        numbers = self._collection.numbers
        return sources[np.isin(sources, [numbers[name] for name, lines in self.changes.lines.items() if lines])]

    def on_changed_lines(self, findings: Sequence[Finding]) -> Mask:
        return np.array([self.changes is None or self.changes.touch(finding) for finding in findings], bool)

    def new_among(self, findings: Sequence[Finding], caused: Mask | bool = False) -> Mask:
        """`caused` marks the findings that the change brought about outside its own lines."""
        is_new = self.on_changed_lines(findings) | caused
        # Of two like findings, the baseline's one entry is for the older.
        order = np.argsort(is_new, kind="stable")
        is_held = self._baseline.holds(self._command, [findings[row] for row in order.tolist()], self._collection.ids)
        is_new[order[np.array(is_held, bool)]] = False
        return is_new

    def record(self, findings: Iterable[Finding], searched: DocIds) -> None:
        """Write the baseline, if that was asked for."""
        if self._output is not None:
            ids = self._collection.ids
            unsearched = {path_key(ids[number]) for number in np.setdiff1d(np.arange(len(ids)), searched).tolist()}
            record_findings(Path(self._output), self._command, findings, unsearched)
