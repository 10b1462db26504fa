"""Making weights."""

from collections.abc import Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

from linkdisc.api.options import Location, Options, as_list, log, working_on
from linkdisc.errors import LinkdiscError
from linkdisc.linker import training
from linkdisc.linker.weights import save_weights


def train(collections: Sequence[Location], output: Location, *, seed: int = 0, options: Options | None = None) -> None:
    """Train on the collections' own links, and write weights for `Options.weights`."""
    path = Path(output)
    if not path.parent.is_dir() or path.is_dir():
        raise LinkdiscError(f"{path}: cannot write a file there")
    lessons = []
    for location in as_list(collections):
        with working_on(location, options) as work:
            if len(work.collection.links):
                lessons += training.lessons_from(work.collection, work.runner, seed)
            else:
                log.warning("%s: no links to learn from", location)
    with threadpool_limits(1):
        save_weights(training.train(lessons, seed), path)
