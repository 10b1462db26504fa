"""Writing a plan to the collection."""

import contextlib
import time
from collections.abc import Iterable
from dataclasses import replace

from linkdisc.collection import sidecar
from linkdisc.collection.collection import Collection
from linkdisc.collection.decisions import DECISIONS
from linkdisc.collection.renames import Fingerprints
from linkdisc.collection.unreviewed import UNREVIEWED
from linkdisc.editing.journal import EditedFile, Journal, Run, checksum, pack
from linkdisc.editing.plan import FileChange, Plan
from linkdisc.editing.undo import remove_records
from linkdisc.errors import LinkdiscError
from linkdisc.records import Outcome, Refusal
from linkdisc.runtime.files import rewrite_all
from linkdisc.runtime.progress import progress


def _journal_entry(change: FileChange, standing: set[str]) -> EditedFile:
    records = {name: [line for line in lines if line not in standing] for name, lines in change.records.items()}
    checksums = checksum(change.old), checksum(change.new)
    return EditedFile(change.source, change.encoding, *checksums, change.edits, pack(change.old), records=records)


def write_plan(collection: Collection, plan: Plan, command: str, own_lines: Iterable[str] = ()) -> Outcome:
    """Write the journal, then the records in `.linkdisc/`, then the files, so that `undo` works after a kill.

    `own_lines` are records that the run has saved already, and that `undo` is to take back with it.
    """
    root, journal = collection.root, Journal(collection.root)
    standing = {line for name in (DECISIONS, UNREVIEWED) for line in sidecar.read_lines(root, name)} - set(own_lines)
    files = [_journal_entry(change, standing) for change in plan.changes]
    run = Run(command, time.time(), files, pack("\0".join(collection.ids).encode(errors="replace")))
    records = Fingerprints(collection).added_to(plan.records())
    path = journal.write(run) if files else None
    sidecar.update(root, records, {})
    written: dict[str, FileChange] = {}
    refusals = list(plan.refusals)
    reasons = rewrite_all([(root / change.source, change.old, change.new) for change in plan.changes])
    try:
        for change, reason in zip(progress(plan.changes, "Writing"), reasons, strict=True):
            if reason:
                refusals.append(Refusal(change.source, reason))
            else:
                written[change.source] = change
    except OSError as error:
        raise LinkdiscError(
            f"{error.filename}: {error.strerror}; `linkdisc undo` takes back what was written"
        ) from None
    with contextlib.suppress(OSError):
        if path and len(written) < len(files):
            remove_records(root, [file for file in files if file.source not in written])
            if written:
                journal.write(replace(run, files=[file for file in files if file.source in written]), path)
            else:
                path.unlink()
        journal.trim()
    return replace(plan, changes=list(written.values()), refusals=refusals).outcome()
